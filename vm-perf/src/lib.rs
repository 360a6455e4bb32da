#![doc = include_str!("../README.md")]

mod builder;
mod catalog;
mod clock;
mod entry;
mod error;
mod escape;
mod format;
mod handles;
mod os;
#[cfg(feature = "read")]
mod reader;
#[cfg(feature = "read")]
mod process;
mod region;
mod registry;
mod replace;
mod sets;
mod snapshot;
mod sync;
mod ticks;
mod timing;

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
pub use timing::{OpenScope, Scope, ThreadTimers, TimeTable, Timer, TimerBuilder};
