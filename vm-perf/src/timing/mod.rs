//! Nested timers: what is timed, each thread's stack of scopes, and the table of results.

mod stack;
mod table;
mod thread;
mod timer;

pub use table::TimeTable;
pub use thread::{OpenScope, Scope, ThreadTimers};
pub use timer::{Timer, TimerBuilder};
