#![cfg_attr(
    all(feature = "codegen", feature = "engine", feature = "format"),
    doc = include_str!("../README.md")
)]
#![cfg_attr(
    not(all(feature = "codegen", feature = "engine", feature = "format")),
    doc = "OpenJ9-style tracepoints for Rust VMs, from .tdf file to formatted trace."
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

// Lowest first; a module imports only from those before it. Plumbing, then what a tracepoint is,
// then the three users of that, which do not know each other.
mod escape;
#[cfg(feature = "engine")]
mod create_log;
mod replace;
#[cfg(feature = "engine")]
mod ticks;
#[cfg_attr(not(feature = "format"), allow(dead_code))]
mod version;
mod error;
#[cfg_attr(not(all(feature = "engine", feature = "format")), allow(dead_code))]
mod text;
mod kind;
// The writer and the reader each use a part of the layout, and the parser a part of the templates.
#[cfg_attr(not(all(feature = "engine", feature = "format")), allow(dead_code))]
mod layout;
#[cfg_attr(not(all(feature = "engine", feature = "format")), allow(dead_code, unused_imports))]
mod template;
pub mod tdf;
pub mod catalog;
#[cfg(feature = "codegen")]
pub mod codegen;
#[cfg(feature = "format")]
pub mod format;
#[cfg(feature = "engine")]
mod engine;

#[cfg(feature = "engine")]
#[doc(hidden)]
pub use engine::generated as __private;
#[cfg(feature = "engine")]
pub use engine::{
    Address, Component, Engine, EngineBuilder, Hit, Text, ThreadTrace, UnmountedTrace,
};
pub use error::{Error, ErrorKind, Warning};
pub use kind::Kind;
pub use template::{ArgType, Value};
