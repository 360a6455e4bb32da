#![doc = include_str!("../README.md")]
#![deny(clippy::print_stderr, clippy::print_stdout)]

// Lowest first. What holds for the whole process:
mod console;
mod release;
mod options;
mod process;
/// The tracepoints of `minivm.tdf`.
mod trace {
    include!(concat!(env!("OUT_DIR"), "/trace.rs"));
}
mod telemetry;
// The VM, from its objects to its doors. `state::Upcalls` has the calls back up this order.
mod model;
mod state;
mod heap;
mod classes;
mod threads;
mod execution;
mod invoke;
mod natives;
mod entry;

/// Compiles the code in the guide.
#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
struct Guide;

/// Compiles the code in the manual of the parser.
#[cfg(doctest)]
#[doc = include_str!("../../docs/parsing.md")]
struct Parsing;

pub use self::entry::launch;
