//! The `jvmkit` command: arguments, wiring and printing.
//!
//! As a library, with `default-features = false`, it is the command line of the sweep for a
//! [`Backend`] of your own. This whole program lists the large methods of a JDK or of some jars,
//! with the options, the reports and the exit status of `jvmkit ctw`:
//!
//! ```no_run
//! use jvmkit::{Backend, BackendError, Context, Method, SweepCommand};
//!
//! struct LargeMethods(usize);
//!
//! impl Backend for LargeMethods {
//!     type Worker = ();
//!
//!     fn worker(&self) {}
//!
//!     fn method(&self, (): &mut (), class: &mut Context<'_>, method: Method<'_>) -> Result<(), BackendError> {
//!         if method.code().is_some_and(|code| code.bytecode().len() > self.0) {
//!             class.print(format_args!("{}.{}", method.class().name(), method.name()));
//!         }
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     SweepCommand::new("large", "List large methods.")
//!         .option("above", "BYTES", "The size from which a method is large")
//!         .main(|options| Ok(LargeMethods(options.value("above")?.unwrap_or(8000))))
//! }
//! ```
//!
//! | Feature | Adds to the `jvmkit` command | Adds to a [`SweepCommand`] |
//! |---|---|---|
//! | `cranelift` | The compiler behind `ctw` | |
//! | `dump`, `gc` | The command of that name | |
//! | `perf` | `jvmkit perf` | `--perf`, `--perf-file` |
//! | `trace` | `jvmkit trace` | `--trace` |

#![cfg_attr(docsrs, feature(doc_cfg))]

// Lowest first: what all commands share, the sweep for any backend, and the commands.
mod escape;
mod outcome;
mod output;
mod class_path;
/// The tracepoints of `sweep.tdf`.
#[cfg(feature = "trace")]
mod trace {
    include!(concat!(env!("OUT_DIR"), "/trace.rs"));
}
mod sweep;
mod commands;

// For the binary alone.
#[doc(hidden)]
pub use commands::main;
pub use sweep::{BackendOptions, SweepCommand};
pub use vm_classfile::{self, Method};
pub use vm_classpath;
pub use vm_classpath::sweep::{Backend, BackendError, Context, Problem};
