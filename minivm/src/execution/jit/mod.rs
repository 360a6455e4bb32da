//! `-Xcomp`: `vm-cranelift` compiles each method when it is first called.
//!
//! Compiled methods call each other directly. On the Java stack, one frame stands for all those
//! between a call from the interpreter ([`run`]) and a call back into the VM (`service`).

// Lowest first: what the compiler is told, what its code asks for, and the way in.
mod answers;
mod service;
mod compiler;

pub use self::compiler::{compile, run, start_compiler};
