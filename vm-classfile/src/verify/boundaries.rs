//! Where a method's instructions start.

use alloc::vec::Vec;

use crate::attribute::Code;
use crate::error::ensure;
use crate::flaw::FormatFlaw::CodeLength;
use crate::instruction::{Instruction, Opcode};
use crate::{CodeOffset, Result};

/// The length of each instruction; 0 where it varies, or where the byte is no opcode.
static LENGTHS: [u8; 256] = {
    let (mut lengths, mut byte) = ([0; 256], 0);
    while let Some(opcode) = Opcode::from_byte(byte) {
        if let Some(length) = opcode.encoding().length() {
            lengths[byte as usize] = length as u8;
        }
        byte += 1;
    }
    lengths
};

/// The offset of the instruction after the one at `offset`, which starts with this byte. It may
/// lie past the end of the code.
#[inline(always)]
fn next_offset(code: &[u8], offset: usize, byte: u8) -> Result<usize> {
    let length = usize::from(LENGTHS[usize::from(byte)]);
    if length == 0 {
        return decoded_end(code, offset);
    }
    Ok(offset + length)
}

#[cold]
pub(super) fn decoded_end(code: &[u8], offset: usize) -> Result<usize> {
    Ok(Instruction::decode(code, CodeOffset(offset as u32))?.end.index())
}

/// They are either [scanned](Self::scan), or [presumed](Self::presume) and marked on the way.
#[derive(Debug, Default)]
pub(super) struct Boundaries {
    starts: Vec<bool>,
    is_presumed: bool,
    /// The offsets that were taken for starts while nothing was known.
    presumed: Vec<u16>,
}

impl Boundaries {
    /// From now on any offset in the code passes for a start, and is noted.
    #[inline]
    pub fn presume(&mut self, code: &[u8]) -> Result<()> {
        ensure!((1..=Code::MAX_LENGTH).contains(&code.len()), CodeLength(code.len()));
        self.starts.clear();
        self.starts.resize(code.len(), false);
        self.presumed.clear();
        self.is_presumed = true;
        Ok(())
    }

    /// One flag for each offset, for a walk over the code to set.
    #[inline]
    pub fn marks(&mut self) -> &mut [bool] {
        &mut self.starts
    }

    /// Ends the presuming, and marks every start. Fails unless the code is a sequence of whole instructions.
    pub fn scan(&mut self, code: &[u8]) -> Result<()> {
        self.is_presumed = false;
        let (mut last, mut next) = (0, 0);
        while let Some((&byte, is_start)) = code.get(next).zip(self.starts.get_mut(next)) {
            (*is_start, last) = (true, next);
            next = next_offset(code, next, byte)?;
        }
        if next > code.len() { decoded_end(code, last).map(drop) } else { Ok(()) }
    }

    pub fn are_scanned(&self) -> bool {
        !self.is_presumed
    }

    /// Whether all that was presumed has been marked since.
    #[inline]
    pub fn presumed_rightly(&self) -> bool {
        self.presumed.iter().all(|&offset| self.starts[usize::from(offset)])
    }

    /// Like [`is_start`](Self::is_start), for a caller that checks the offset again itself.
    #[inline]
    pub fn may_be_start(&self, offset: usize) -> bool {
        self.starts.get(offset).is_some_and(|&is_marked| is_marked | self.is_presumed)
    }

    #[inline]
    pub fn is_start(&mut self, offset: usize) -> bool {
        if self.is_presumed && offset < self.starts.len() {
            self.presumed.push(offset as u16);
            return true;
        }
        self.may_be_start(offset)
    }

    /// Whether the range starts at an instruction, and ends at one or with the code.
    #[inline]
    pub fn is_range(&mut self, start: usize, end: usize) -> bool {
        (start == 0 || self.is_start(start)) && (end == self.starts.len() || self.is_start(end))
    }
}
