//! The `jvmkit` command: arguments, wiring and printing.
//!
//! As a library, with `default-features = false`, it is the command line of the sweep for a
//! [`Backend`] of your own: see [`SweepCommand`].

mod escape;
mod class_path;
mod commands;
mod outcome;
mod output;
mod sweep;
/// The tracepoints of `sweep.tdf`.
#[cfg(feature = "trace")]
mod trace {
    include!(concat!(env!("OUT_DIR"), "/trace.rs"));
}

// For the binary alone.
#[doc(hidden)]
pub use commands::main;
pub use sweep::{BackendOptions, SweepCommand};
pub use vm_classfile::{self, Method};
pub use vm_classpath;
pub use vm_classpath::sweep::{Backend, BackendError, Context, Problem};
