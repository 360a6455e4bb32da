//! Where a method's instructions start.

use alloc::vec::Vec;

use crate::attribute::Code;
use crate::error::ensure;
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

/// The offset of the instruction after the one at `offset`.
#[inline]
pub(super) fn next_offset(code: &[u8], offset: usize) -> Result<usize> {
    let end = offset + usize::from(LENGTHS[usize::from(code[offset])]);
    if end > offset && end <= code.len() { Ok(end) } else { decoded_end(code, offset) }
}

#[cold]
fn decoded_end(code: &[u8], offset: usize) -> Result<usize> {
    Ok(Instruction::decode(code, CodeOffset(offset as u32))?.end.index())
}

#[derive(Debug, Default)]
pub(super) struct Boundaries {
    starts: Vec<bool>,
}

impl Boundaries {
    /// Fails unless the code is a sequence of whole instructions.
    pub fn scan(&mut self, code: &[u8]) -> Result<()> {
        let length = code.len();
        ensure!(
            (1..=Code::MAX_LENGTH).contains(&length),
            ClassFormat,
            "its code has {length} bytes"
        );
        self.starts.clear();
        self.starts.resize(length, false);
        let mut offset = 0;
        while let Some(start) = self.starts.get_mut(offset) {
            *start = true;
            offset = next_offset(code, offset)?;
        }
        Ok(())
    }

    #[inline]
    pub fn is_start(&self, offset: usize) -> bool {
        self.starts.get(offset) == Some(&true)
    }

    /// Whether the range starts at an instruction, and ends at one or with the code.
    #[inline]
    pub fn is_range(&self, start: usize, end: usize) -> bool {
        self.is_start(start) && (end == self.starts.len() || self.is_start(end))
    }
}
