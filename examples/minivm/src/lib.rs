#![doc = include_str!("../README.md")]

mod classes;
mod dynamic;
mod interpreter;
mod jit;
mod launcher;
mod memory;
mod natives;
mod options;
mod runtime;
mod telemetry;
mod vm;

/// The tracepoints of `minivm.tdf`.
mod trace {
    include!(concat!(env!("OUT_DIR"), "/trace.rs"));
}

/// Compiles the code in the guide.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

/// Compiles the code in the manual of the parser.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/parsing.md")]
struct Parsing;

pub use self::launcher::run;
pub use self::options::{Options, Request, USAGE};
