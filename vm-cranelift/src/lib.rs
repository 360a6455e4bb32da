#![doc = include_str!("../README.md")]

#[cfg(all(
    feature = "host",
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
pub mod host;
#[cfg(feature = "sweep")]
pub mod sweep;

mod code;
mod compiler;
mod error;
#[cfg(feature = "sweep")]
mod escape;
mod finish;
mod flow;
mod ir;
mod listing;
mod machine;
mod options;
mod runtime;
mod translate;

pub use self::code::{CallSite, CallSites, CompiledMethod, Relocation, Symbol};
pub use self::compiler::Compiler;
pub use self::error::{Error, ErrorKind, Result};
pub use self::options::{Listing, Optimization, Options, Request, Target};
pub use self::runtime::{
    Callee, ClassField, Field, Helper, Initialization, Layout, Runtime, Thread, Use, WriteBarrier,
};
