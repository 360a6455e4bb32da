//! Whether text is well-formed modified UTF-8 (JVMS 4.4.7).

use crate::string::{encoded_length, first_unit};

const BLOCK: usize = 32;

/// Whether the first `length` bytes of `from` are all ASCII, and none is NUL.
///
/// It looks at whole blocks and masks what lies past the text, so that a short text takes one
/// pass with no branch on its length. Near the end of the file it may say `false` for good text.
#[inline]
pub(super) fn is_plain_ascii(mut from: &[u8], mut length: usize) -> bool {
    while let Some((block, rest)) = from.split_first_chunk::<BLOCK>() {
        let inside = length.min(BLOCK) as u8;
        let mut odd = false;
        for (position, &byte) in block.iter().enumerate() {
            odd |= (byte as i8 <= 0) & ((position as i8) < inside as i8);
        }
        if odd || length <= BLOCK {
            return !odd;
        }
        (from, length) = (rest, length - BLOCK);
    }
    false
}

pub(super) fn is_well_formed(mut text: &[u8], allow_overlong: bool) -> bool {
    while !text.is_empty() {
        match first_unit(text) {
            Some((unit, length)) if allow_overlong || length == encoded_length(unit) => {
                text = &text[length..];
            }
            _ => return false,
        }
    }
    true
}
