//! The real tables, called as C would, over a toy VM.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "the tests play C's part")]

#[macro_use]
mod rules;
mod toy;
mod functions;
mod invocation;
mod linking;
mod natives;
mod references;
