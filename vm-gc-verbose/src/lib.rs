#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Lowest first. After the plain types, the order is that of an event's way out, seen from the
// inside: `assemble` pairs starts with ends into a `record`, a `format` makes text of that, an
// `agent` delivers the text, `chain` queues events for them, and `log` is what a VM holds.
// Reading comes last, since it converts into the same formats.
mod sync;
mod error;
mod escape;
mod create_log;
mod text;
mod names;
mod time;
mod clock;
pub mod event;
mod pause;
mod record;
mod format;
mod assemble;
mod agent;
mod output;
mod chain;
mod log;
#[cfg(feature = "read")]
pub mod read;
#[cfg(feature = "plot")]
mod plot;

pub use agent::{Agent, LogFile, Record};
pub use clock::Clock;
pub use error::{Error, ErrorKind};
pub use format::Format;
pub use log::{GcLog, GcLogBuilder};
pub use pause::Pause;
#[cfg(feature = "plot")]
pub use plot::Plot;
pub use time::Period;
