//! Java's and HotSpot's text for stacks.

mod dump;
mod element;
#[cfg(feature = "alloc")]
mod graph;
mod thread;
#[cfg(feature = "alloc")]
mod throwable;

pub use dump::{DumpStyle, ThreadDump, ThreadStack};
pub use element::StackTraceElement;
#[cfg(feature = "alloc")]
pub use graph::{ThrowableGraph, ThrowableId};
pub use thread::{LockObject, ThreadInfo, ThreadState};
#[cfg(feature = "alloc")]
pub use throwable::{Throwables, print_stack_trace};
