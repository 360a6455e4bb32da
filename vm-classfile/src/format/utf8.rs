//! Whether text is well-formed modified UTF-8 (JVMS 4.4.7).

use crate::string::{encoded_length, first_unit};
use crate::text::{Block, Text};

#[inline]
pub(super) fn is_well_formed(text: Text<'_>, allow_overlong: bool) -> bool {
    let plain = text.find(Block::not_plain_ascii);
    plain == text.len() || decodes(text.skip(plain).bytes(), allow_overlong)
}

#[inline(never)]
fn decodes(mut text: &[u8], allow_overlong: bool) -> bool {
    loop {
        // Character tables are long runs of three-byte units that cannot be overlong.
        while let [0xe1..=0xef, 0x80..=0xbf, 0x80..=0xbf, rest @ ..] = text {
            text = rest;
        }
        match first_unit(text) {
            Some((unit, length)) if allow_overlong || length == encoded_length(unit) => {
                text = &text[length..];
            }
            _ => return text.is_empty(),
        }
    }
}
