//! Translates a method's bytecode to a [`Program`](crate::model::Program), at its first call.

// Lowest first: the operand stack, the jumps, and the instructions.
mod operands;
mod jumps;
mod instructions;

pub use self::instructions::{program_of, resumption};
