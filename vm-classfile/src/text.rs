//! Searches the text of a constant 32 bytes at a time.

use wide::i8x32;

use crate::reader::padded;

pub(crate) const BLOCK: usize = 32;

/// Text inside a class file. It also sees the bytes that follow, so that even a short text can be
/// read as a whole block, with no branch on its length.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    onward: &'a [u8],
    length: usize,
}

/// Part of a [`Text`]. Its searches give one bit for each byte, the first byte's lowest.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    bytes: i8x32,
}

impl<'a> Text<'a> {
    /// The first `length` bytes of `onward`, which it must have.
    #[inline]
    pub fn new(onward: &'a [u8], length: usize) -> Self {
        Self { onward, length }
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.onward[..self.length]
    }

    #[inline]
    pub fn len(self) -> usize {
        self.length
    }

    /// The text without its first `count` bytes, which it must have.
    #[inline]
    pub fn skip(self, count: usize) -> Self {
        Self { onward: &self.onward[count..], length: self.length - count }
    }

    /// The position of the first byte that `search` finds, or the length if there is none.
    /// `search` sees the blocks in order.
    #[inline(always)]
    pub fn find(self, mut search: impl FnMut(Block) -> u32) -> usize {
        let mut start = 0;
        loop {
            let spare;
            let bytes = match self.onward.get(start..start + BLOCK).and_then(<[u8]>::first_chunk) {
                Some(whole) => whole,
                None => {
                    spare = padded(self.onward, start);
                    &spare
                }
            };
            let stops = search(Block::new(*bytes));
            if stops != 0 {
                return self.length.min(start + stops.trailing_zeros() as usize);
            }
            start += BLOCK;
            if start >= self.length {
                return self.length;
            }
        }
    }
}

impl Block {
    #[inline(always)]
    pub fn new(bytes: [u8; BLOCK]) -> Self {
        Self { bytes: i8x32::from_array(bytes.map(u8::cast_signed)) }
    }

    /// Where any of these bytes is. Bits past the end of the text mean nothing.
    #[inline(always)]
    pub fn any_of<const N: usize>(self, wanted: &[u8; N]) -> u32 {
        let is = |byte: &u8| self.bytes.simd_eq(i8x32::splat(byte.cast_signed()));
        wanted.iter().fold(i8x32::splat(0), |found, byte| found | is(byte)).to_bitmask()
    }

    /// Where a byte is NUL, or is not ASCII.
    #[inline(always)]
    pub fn not_plain_ascii(self) -> u32 {
        self.bytes.simd_lt(i8x32::splat(1)).to_bitmask()
    }

    /// Where a byte is `least` or more. `least` is not ASCII.
    #[inline(always)]
    pub fn at_least(self, least: u8) -> u32 {
        self.bytes.to_bitmask()
            & !self.bytes.simd_lt(i8x32::splat(least.cast_signed())).to_bitmask()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_agrees_with_a_plain_loop_and_ignores_what_follows() {
        for (length, wanted) in (0..70).flat_map(|length| (0..80).map(move |at| (length, at))) {
            let mut file = [b'a'; 80];
            file[wanted] = b';';
            let found = Text::new(&file, length).find(|block| block.any_of(b".;"));
            assert_eq!(found, wanted.min(length));
        }
    }
}
