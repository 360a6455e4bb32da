//! Typed tracepoint calls from .tdf files, for a build script.
//!
//! The generated module holds, all `pub(crate)`:
//!
//! - a macro for each tracepoint that is not obsolete, under the tracepoint's name;
//! - a function `TrcEnabled_<name>()` for each one that has `Test`;
//! - a `Component` for each file, under its name in capitals, and `COMPONENTS`, which lists them;
//! - `CATALOG`, the text of the .dat file.
//!
//! An argument of the wrong type does not compile. Here the template has `%zu`:
//!
//! ```compile_fail,E0308
//! # mod trace { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/demo/vm.rs")); }
//! fn loaded(thread: &vm_trace::ThreadTrace, bytes: i32) {
//!     trace::Trc_VM_load_Exit!(thread, bytes);
//! }
//! # fn main() {}
//! ```

// Lowest first: the code of a condition, of a tracepoint, and of a module.
mod assertion;
mod call;
mod module;
mod generator;

pub use generator::{Generated, Generator};
