//! The engine: from a tracepoint's call to a ring in memory or a file.
//!
//! A hit goes through `dispatch` to its thread's `recorder`, which appends a `record` to a `tape`.
//! A full tape is copied into a `page`, and the page is kept for a `snap` or sent to a `stream`.

// Lowest first: the way of a record to its file, what selects it, the engine's state, its threads,
// and what the VM calls.
mod sync;
mod clock;
mod args;
mod record;
mod tape;
mod page;
mod header;
mod component;
mod event;
mod options;
mod stream;
mod recorder;
mod print;
mod trigger;
mod selection;
mod core;
mod configure;
mod snap;
mod thread;
mod current;
mod dispatch;
mod hit;
mod handle;
mod builder;
#[cfg(feature = "tracing")]
mod forward;
#[cfg(loom)]
pub mod models;
pub mod generated;

pub use args::{Address, Text};
pub use builder::EngineBuilder;
pub use component::Component;
pub use handle::Engine;
pub use hit::Hit;
pub use thread::{ThreadTrace, UnmountedTrace};
