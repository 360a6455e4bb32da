//! Nested timers: what is timed, each thread's stack of scopes, and the table of results.

// Lowest first: a timer, then what charges it and what shows it.
mod timer;
mod stack;
mod thread;
mod table;

pub use table::TimeTable;
pub use thread::{OpenScope, Scope, ThreadTimers};
pub(crate) use timer::Counters;
pub use timer::Timer;
