//! Reads an instruction's operands, and so finds where the next one starts.

use crate::reader::{i32_at, u16_at};
use crate::verify::boundaries::decoded_end;
use crate::{CodeOffset, PoolIndex, Result};

/// An opcode and the four bytes after it, which hold the operands of all but a few instructions.
pub(in crate::verify) type Window = [u8; 5];

/// One instruction, as far as it has been read. Each arm of the dispatch reads what its opcode
/// has, so its length is a constant there, and the next offset waits for no table.
pub(in crate::verify) struct Fetch<'a> {
    pub at: usize,
    /// It may lie past the end of the code.
    pub end: usize,
    bytes: &'a Window,
}

impl<'a> Fetch<'a> {
    /// `bytes` are what the code has at `at`.
    #[inline(always)]
    pub fn new(at: usize, bytes: &'a Window) -> Self {
        Self { at, end: at + 1, bytes }
    }

    #[inline(always)]
    pub(super) fn opcode(&self) -> u8 {
        self.bytes[0]
    }

    /// Takes operands of this many bytes, and gives the whole instruction.
    #[inline(always)]
    pub(super) fn operands(&mut self, length: usize) -> &'a Window {
        self.end = self.at + 1 + length;
        self.bytes
    }

    #[inline(always)]
    pub(super) fn byte(&mut self) -> u8 {
        self.operands(1)[1]
    }

    #[inline(always)]
    pub(super) fn local(&mut self) -> usize {
        self.byte().into()
    }

    #[inline(always)]
    pub(super) fn index(&mut self) -> PoolIndex {
        PoolIndex(u16_at(self.operands(2), 1))
    }

    #[inline(always)]
    pub(super) fn target(&mut self) -> usize {
        let distance = u16_at(self.operands(2), 1).cast_signed();
        CodeOffset(self.at as u32).jump(distance.into()).index()
    }

    #[inline(always)]
    pub(super) fn far_target(&mut self) -> usize {
        CodeOffset(self.at as u32).jump(i32_at(self.operands(4), 1)).index()
    }

    /// Takes an instruction whose length varies. Fails if it is malformed, or no instruction.
    #[inline(always)]
    pub(super) fn decode(&mut self, code: &[u8]) -> Result<()> {
        self.end = decoded_end(code, self.at)?;
        Ok(())
    }
}
