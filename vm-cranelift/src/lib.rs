#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Lowest first: plain data, what a VM says, what it gets, the stages between the two, and the two
// ways to use the compiler.
#[cfg(feature = "sweep")]
mod escape;
mod sync;
mod numbers;
mod error;
mod options;
mod runtime;
mod machine;
mod exit;
mod code;
mod ir;
mod translate;
mod finish;
mod listing;
mod compiler;
#[cfg(all(
    feature = "host",
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
pub mod host;
#[cfg(feature = "sweep")]
pub mod sweep;

pub use self::code::{CallSite, CallSites, CompiledMethod, Inlined, Relocation, Symbol};
pub use self::compiler::Compiler;
pub use self::error::{Error, ErrorKind, Result};
pub use self::exit::{ExitFrame, Source};
pub use self::numbers::{
    Address, ClassWord, FieldOffset, FrameOffset, HeaderOffset, MachineOffset, MethodWord,
    Reference, ThreadOffset, VtableOffset,
};
pub use self::options::{Listing, Optimization, Options, Request, Target};
pub use self::runtime::{
    Access, Body, Bump, Callee, ClassField, Constant, Facts, Field, Guard, Guess, Helper,
    Initialization, Intrinsic, Itable, Layout, Probe, Resolution, Resolved, Runtime, ThinLocks,
    Thread, TypeTest, Use, WriteBarrier,
};
