#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Lowest first; a module imports only from those before it. Plumbing, then the format and the
// memory that holds it, then those who read it, then those who write it.
mod escape;
mod replace;
mod sync;
mod ticks;
mod error;
mod clock;
mod entry;
mod format;
mod region;
mod os;
mod snapshot;
#[cfg(feature = "read")]
mod reader;
#[cfg(feature = "read")]
mod process;
mod handles;
mod catalog;
mod timing;
mod registry;
mod builder;
mod timer_builder;
mod sets;

pub use builder::RegistryBuilder;
pub use clock::{Clock, CycleClock, ManualClock, MonotonicClock};
pub use entry::{Entry, Unit, Value, Variability};
pub use error::{Error, ErrorKind};
pub use handles::{Counter, TextVariable, Variable};
#[cfg(feature = "read")]
pub use process::Process;
pub use registry::Registry;
pub use sets::{ClassLoading, Compilation, GarbageCollection, Space};
pub use snapshot::Snapshot;
pub use timer_builder::TimerBuilder;
pub use timing::{OpenScope, Scope, ThreadTimers, TimeTable, Timer};
