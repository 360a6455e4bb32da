//! Java's and HotSpot's text for stacks.

// Lowest first: the parts of a line, then the texts that are made of them.
mod element;
mod thread;
mod dump;
#[cfg(feature = "alloc")]
mod throwable;
#[cfg(feature = "alloc")]
mod graph;

pub use dump::{DumpStyle, ThreadDump, ThreadStack};
pub use element::StackTraceElement;
#[cfg(feature = "alloc")]
pub use graph::{ThrowableGraph, ThrowableId};
pub use thread::{LockObject, ThreadInfo, ThreadState};
#[cfg(feature = "alloc")]
pub use throwable::{Throwables, print_stack_trace};
