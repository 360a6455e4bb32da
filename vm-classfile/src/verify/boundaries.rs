//! Where a method's instructions start.

use alloc::vec::Vec;
use core::hint::select_unpredictable;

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

/// The most bytes that are marked in one go. A switch wastes what remains of them.
const STRIDE: usize = 128;

/// The offset of the instruction after the one at `offset`, which is known to be whole.
#[inline(always)]
pub(super) fn next_offset(code: &[u8], offset: usize) -> Result<usize> {
    match LENGTHS[usize::from(code[offset])] {
        0 => decoded_end(code, offset),
        length => Ok(offset + usize::from(length)),
    }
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
        ensure!((1..=Code::MAX_LENGTH).contains(&length), CodeLength(length));
        self.starts.clear();
        self.starts.resize(length, false);
        let mut next = 0;
        while next < length {
            // Visiting every byte is faster than hopping from opcode to opcode, where each hop
            // has to wait for two loads. `next` stays behind at an instruction of length 0.
            let stretch = next..length.min(next + STRIDE);
            let bytes = code[stretch.clone()].iter().zip(&mut self.starts[stretch.clone()]);
            for (offset, (&byte, is_start)) in stretch.clone().zip(bytes) {
                *is_start = offset == next;
                let end = offset + usize::from(LENGTHS[usize::from(byte)]);
                next = select_unpredictable(offset == next, end, next);
            }
            if next < stretch.end {
                next = decoded_end(code, next)?;
            }
        }
        if next > length {
            let cut_off = self.starts.iter().rposition(|&is_start| is_start);
            decoded_end(code, cut_off.unwrap_or(0))?;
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
