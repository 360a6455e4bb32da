//! Running methods: interpreted, compiled or native.

// Lowest first: what instructions mean, the three ways to run, and the loop that joins them.
mod linking;
mod handlers;
mod translate;
mod native;
mod jit;
mod execute;
mod resolving;
mod interpreter;

pub use self::interpreter::{compile_from_now_on, run};
pub use self::jit::start_compiler;
pub use self::linking::{Loaded, TARGET, member_target};
pub use self::native::open_libjava;
