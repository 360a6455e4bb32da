//! What is needed of each processor.

use std::ops::Range;

/// That of a method's first byte.
pub(crate) const ALIGNMENT: usize = 32;
/// The size of a stack check, which keeps the code after it aligned.
pub(crate) const STACK_CHECK_SIZE: usize = ALIGNMENT;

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
