//! The `jvmkit` command: arguments, wiring and printing.

mod commands;
mod outcome;
mod text;

pub use commands::main;
