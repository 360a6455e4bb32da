//! The few instructions that are written by hand.
//!
//! Each basic block costs Cranelift as much as several instructions, and a check with a call on
//! its failing side makes two. So the commonest checks are kept from it: the stack is checked in
//! front of its code, and its conditional traps, which need no block, are turned into calls.

mod aarch64;
mod x86_64;

use std::ops::Range;

use crate::{CompiledMethod, Target};

/// The size of a stack check, which keeps the code after it aligned.
pub(crate) const STACK_CHECK_SIZE: usize = CompiledMethod::ALIGNMENT;

/// Code that jumps away if a frame would pass the thread's stack limit, and else falls through.
pub(crate) struct StackCheck {
    pub(crate) bytes: [u8; STACK_CHECK_SIZE],
    /// The offset of the jump's relocation.
    pub(crate) jump: u32,
}

pub(crate) trait Machine {
    /// The name that Cranelift knows it by.
    fn triple(&self) -> &'static str;

    fn stack_check(&self, frame_size: u32) -> StackCheck;

    /// Makes a call of the trap at `trap`, which the instructions in `check` may branch to.
    /// Gives the offset of the call's relocation, whose four bytes end the call.
    fn call_instead_of_trap(
        &self,
        code: &mut Vec<u8>,
        check: Range<usize>,
        trap: usize,
    ) -> Option<usize>;

    /// The four bytes of a relocation, aimed this far from their own start.
    fn aim(&self, bytes: [u8; 4], distance: i64) -> Option<[u8; 4]>;
}

impl Target {
    pub(crate) fn machine(self) -> &'static dyn Machine {
        match self {
            Self::X86_64 => &x86_64::X86_64,
            Self::Aarch64 => &aarch64::Aarch64,
        }
    }
}
