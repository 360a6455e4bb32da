//! The operands of `tableswitch` and `lookupswitch`.

use crate::CodeOffset;
use crate::reader::{Reader, i32_at};

/// The cases of a `tableswitch` or a `lookupswitch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    offset: CodeOffset,
    default: i32,
    /// The lowest key of a table. A lookup has its keys in `rows`.
    low: Option<i32>,
    padding: &'a [u8],
    rows: &'a [u8],
}

impl<'a> Switch<'a> {
    /// `reader` stands after the opcode. `None` if it is cut off or its bounds make no sense.
    pub(super) fn read(
        reader: &mut Reader<'a>,
        offset: CodeOffset,
        is_table: bool,
    ) -> Option<Self> {
        let padding = reader.take(3 - offset.index() % 4)?;
        let default = reader.i32()?;
        let (low, size) = if is_table {
            let (low, high) = (reader.i32()?, reader.i32()?);
            (Some(low), (low <= high).then(|| (i64::from(high) - i64::from(low) + 1) * 4)?)
        } else {
            (None, i64::from(reader.i32()?) * 8)
        };
        Some(Self { offset, default, low, padding, rows: reader.take(size.try_into().ok()?)? })
    }

    /// Where execution goes if no key matches.
    #[inline]
    pub fn default_target(self) -> CodeOffset {
        self.offset.jump(self.default)
    }

    /// Each key with its target, in the order of the file.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (i32, CodeOffset)> + Clone + use<'a> {
        let row_size = if self.low.is_some() { 4 } else { 8 };
        (0..self.rows.len() / row_size).map(move |row| self.case(row))
    }

    /// Where execution goes for this key. A lookup's keys must be sorted, as verified ones are.
    pub fn target(self, key: i32) -> CodeOffset {
        let row = match self.low {
            Some(low) => Some(key.wrapping_sub(low) as u32 as usize),
            None => {
                let (rows, _) = self.rows.as_chunks::<8>();
                rows.binary_search_by_key(&key, |row| i32_at(row, 0)).ok()
            }
        };
        row.filter(|&row| row < self.cases().len())
            .map_or(self.default_target(), |r| self.case(r).1)
    }

    /// The bytes that align the operands: up to three, and normally zero.
    pub fn padding(self) -> &'a [u8] {
        self.padding
    }

    #[inline]
    fn case(self, row: usize) -> (i32, CodeOffset) {
        let (key, distance) = match self.low {
            Some(low) => (low.wrapping_add(row as i32), i32_at(self.rows, row * 4)),
            None => (i32_at(self.rows, row * 8), i32_at(self.rows, row * 8 + 4)),
        };
        (key, self.offset.jump(distance))
    }
}
