//! The meanings of texts that recent classes had, so that each is parsed once and not in each class.

use alloc::vec::Vec;

use crate::reader::padded_at;
use crate::text::Text;

pub(super) const ROWS: usize = 4096;
const KEPT_TEXT: usize = 256 << 10;

/// A text has one row, which it takes from any other. So a weak hash costs only speed, and no
/// input makes a search long.
#[derive(Debug, Default)]
pub(super) struct Recent {
    text: Vec<u8>,
    /// Empty until a second class is verified.
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Row {
    start: u32,
    length: u32,
    meaning: u32,
}

impl Recent {
    pub fn is_stale(&self) -> bool {
        self.text.len() > KEPT_TEXT
    }

    pub fn is_on(&self) -> bool {
        !self.rows.is_empty()
    }

    /// Starts to remember, or starts again.
    pub fn reset(&mut self) {
        self.text.clear();
        self.rows.clear();
        self.rows.resize(ROWS, Row::default());
    }

    /// The meaning of a text, which is never 0.
    #[inline(always)]
    pub fn get(&self, text: Text<'_>) -> Option<u32> {
        let row = self.rows.get(row_of(text.bytes()))?;
        let is_it = row.length as usize == text.len()
            && self.text[row.start as usize..][..text.len()] == *text.bytes();
        Some(row.meaning).filter(|&meaning| is_it && meaning != 0)
    }

    pub fn insert(&mut self, text: Text<'_>, meaning: u32) {
        if let Some(row) = self.rows.get_mut(row_of(text.bytes())) {
            *row = Row { start: self.text.len() as u32, length: text.len() as u32, meaning };
            self.text.extend_from_slice(text.bytes());
        }
    }
}

/// Goes by the length, the middle and the end, where names differ most.
#[inline(always)]
pub(super) fn row_of(text: &[u8]) -> usize {
    const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
    let sample = match text.last_chunk() {
        Some(&end) => {
            let middle = u64::from_le_bytes(padded_at(text, (text.len() - 8) / 2));
            u64::from_le_bytes(end).wrapping_mul(MIXER).rotate_left(29) ^ middle
        }
        None => text.iter().fold(0, |sample, &byte| sample << 8 | u64::from(byte)),
    };
    (sample.wrapping_add(text.len() as u64).wrapping_mul(MIXER) >> (64 - ROWS.ilog2())) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_share_a_row_are_not_taken_for_each_other() {
        let [a, b] = [b"(La/Alike;Ljava/lang/String;)V", b"(Lb/Alike;Ljava/lang/String;)V"];
        assert_eq!(row_of(a), row_of(b));
        let [a, b] = [a, b].map(|text| Text::new(text, 0, text.len()));
        let mut recent = Recent::default();
        recent.reset();
        recent.insert(a, 7);
        assert_eq!((recent.get(a), recent.get(b)), (Some(7), None));
        recent.insert(b, 8);
        assert_eq!((recent.get(a), recent.get(b)), (None, Some(8)));
        assert_eq!(recent.get(Text::new(b"", 0, 0)), None);
    }
}
