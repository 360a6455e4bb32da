//! The JIT: what `vm-cranelift` is told of minivm, and what its code asks of it.
//!
//! Compiled methods call each other directly. On the Java stack, one frame stands for all those
//! between a call from the interpreter (`entering`) and a call back into the VM (`service`).

// Lowest first: what the compiler is told, what its code asks for, and the threads that compile.
mod layout;
mod balance;
mod compilation;
mod constants;
mod intrinsics;
mod handles;
mod callees;
mod answers;
mod resuming;
mod service;
mod compiler;

pub use self::compilation::CAN_SURVIVE_PANIC;
pub use self::compiler::compile_from_now_on;
