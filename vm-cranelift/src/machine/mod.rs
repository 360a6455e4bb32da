//! The few instructions that are written by hand.
//!
//! Each basic block costs Cranelift as much as several instructions, and a check with a call on
//! its failing side makes two. So the commonest checks are kept from it: the stack is checked in
//! front of its code, and its conditional traps, which need no block, are turned into calls.

// Lowest first: the trait, then each processor, and what this one adds.
mod patches;
mod aarch64;
mod x86_64;
mod extensions;

pub(crate) use self::extensions::{Processor, extensions};
use self::patches::Machine;
pub(crate) use self::patches::{ALIGNMENT, STACK_CHECK_SIZE};
use crate::Target;

impl Target {
    pub(crate) fn machine(self) -> &'static dyn Machine {
        match self {
            Self::X86_64 => &x86_64::X86_64,
            Self::Aarch64 => &aarch64::Aarch64,
        }
    }
}
