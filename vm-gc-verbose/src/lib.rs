#![doc = include_str!("../README.md")]

// An event travels one way: `log` stamps it, `chain` queues it, `assemble` pairs starts with ends
// into a `record`, a `format` makes text of that, and an `agent` delivers the text.
mod agent;
mod assemble;
mod chain;
mod clock;
mod error;
mod escape;
pub mod event;
mod format;
mod log;
mod output;
mod pause;
#[cfg(feature = "plot")]
mod plot;
#[cfg(feature = "read")]
pub mod read;
mod record;
mod sync;
mod time;

pub use agent::{Agent, LogFile, Record};
pub use clock::Clock;
pub use error::{Error, ErrorKind};
pub use format::Format;
pub use log::{GcLog, GcLogBuilder};
pub use pause::Pause;
#[cfg(feature = "plot")]
pub use plot::Plot;
pub use time::Period;
