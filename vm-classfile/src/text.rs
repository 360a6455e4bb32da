//! Searches the text of a constant 32 bytes at a time.

use wide::i8x32;

use crate::reader::padded;

pub(crate) const BLOCK: usize = 32;

/// Text inside a class file. It also sees the bytes that follow, so that even a short text can be
/// read as a whole block, with no branch on its length.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    file: &'a [u8],
    start: u32,
    length: u32,
}

/// Part of a [`Text`]. Its searches give one bit for each byte, the first byte's lowest.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    bytes: i8x32,
}

impl<'a> Text<'a> {
    /// The `length` bytes that `file` must have from `start` on.
    #[inline]
    pub fn new(file: &'a [u8], start: usize, length: usize) -> Self {
        Self { file, start: start as u32, length: length as u32 }
    }

    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        &self.file[self.start as usize..self.start as usize + self.len()]
    }

    #[inline]
    pub fn len(self) -> usize {
        self.length as usize
    }

    /// The text without its first `count` bytes, which it must have.
    #[inline]
    pub fn skip(self, count: usize) -> Self {
        Self::new(self.file, self.start as usize + count, self.len() - count)
    }

    /// The bytes from a position on, whether or not they are the text's.
    #[inline(always)]
    pub fn block(self, at: usize) -> Block {
        let start = (self.start + at as u32) as usize;
        match self.file.get(start..start + BLOCK).and_then(<[u8]>::first_chunk) {
            Some(&whole) => Block::new(whole),
            None => Block::new(padded(self.file, start)),
        }
    }

    /// The position of the first byte that `search` finds, or the length if there is none.
    /// `search` sees the blocks in order.
    #[inline(always)]
    pub fn find(self, mut search: impl FnMut(Block) -> u32) -> usize {
        // Most texts end in their first block, which so needs no loop.
        match search(self.block(0)).trailing_zeros() as usize {
            passed if passed >= self.len() => self.len(),
            BLOCK => self.find_from(BLOCK, search),
            found => found,
        }
    }

    /// The same from a position on, where the first block starts.
    #[inline(always)]
    pub fn find_from(self, mut at: usize, mut search: impl FnMut(Block) -> u32) -> usize {
        loop {
            let passed = search(self.block(at)).trailing_zeros() as usize;
            at += passed;
            // This test comes first, as finds past the end are too irregular to branch on.
            if at >= self.len() {
                return self.len();
            } else if passed < BLOCK {
                return at;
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
        let mut found = i8x32::splat(0);
        for byte in wanted {
            found |= self.bytes.simd_eq(i8x32::splat(byte.cast_signed()));
        }
        found.to_bitmask()
    }

    /// Where a byte is NUL, or is not ASCII: signed and less one, those are negative.
    #[inline(always)]
    pub fn not_plain_ascii(self) -> u32 {
        self.bytes.saturating_sub(i8x32::splat(1)).to_bitmask()
    }

    /// Where a byte is `least` or more. `least` is not ASCII.
    #[inline(always)]
    pub fn at_least(self, least: u8) -> u32 {
        // Signed, the bytes from 0x80 on are the negative ones, in the same order.
        let least = i8x32::splat(least.cast_signed());
        (self.bytes & !self.bytes.simd_lt(least)).to_bitmask()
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
            let found = Text::new(&file, 0, length).find(|block| block.any_of(b".;"));
            assert_eq!(found, wanted.min(length));
        }
    }
}
