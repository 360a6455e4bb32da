//! Running methods: interpreted, compiled or native.

// Lowest first: what instructions mean, the ways out of the interpreter, the interpreter, and the JIT,
// whose code comes back to it.
mod linking;
mod handlers;
mod translate;
mod native;
mod requests;
mod counting;
mod entering;
mod execute;
mod resolving;
mod interpreter;
mod jit;

pub use self::interpreter::run;
pub use self::jit::{CAN_SURVIVE_PANIC, compile_from_now_on};
pub use self::linking::{Loaded, TARGET, member_target};
pub use self::native::{in_libjava, open_libjava};
