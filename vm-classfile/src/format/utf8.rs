//! Whether text is well-formed modified UTF-8 (JVMS 4.4.7).

use crate::text::{BLOCK, Block, Text};

/// Nearly all texts are plain ASCII, which takes one look.
#[inline(always)]
pub(super) fn is_legal(text: Text<'_>, allow_overlong: bool) -> bool {
    let plain = text.find(Block::not_plain_ascii);
    plain >= text.len() || is_well_formed(text.skip(plain), allow_overlong)
}

/// Each block is classified into bit masks, so that no branch depends on a single byte.
#[inline(never)]
fn is_well_formed(text: Text<'_>, allow_overlong: bool) -> bool {
    // One bit for each byte of the block, from the last two bytes of the block before.
    let (mut continuations_due, mut after_c0, mut after_e0, mut left) = (0, 0, 0, text.len());
    let first_fault = text.find(|block| {
        // What follows the text counts as letters.
        let inside = (1_u64 << left.min(BLOCK)) - 1;
        left = left.saturating_sub(BLOCK);
        let [from_80, from_a0, from_c0, from_e0, from_f0] =
            [0x80, 0xa0, 0xc0, 0xe0, 0xf0].map(|least| u64::from(block.at_least(least)) & inside);
        let [nul, is_80, is_c0, is_c1, is_e0] =
            [0, 0x80, 0xc0, 0xc1, 0xe0].map(|byte| u64::from(block.any_of(&[byte])) & inside);
        continuations_due |= from_c0 << 1 | from_e0 << 2;
        after_c0 |= is_c0 << 1;
        after_e0 |= is_e0 << 1;
        let overlong = is_c1 | after_c0 & !is_80 | after_e0 & !from_a0;
        let faults = nul
            | from_f0
            | (continuations_due ^ from_80 & !from_c0)
            | if allow_overlong { 0 } else { overlong };
        let is_cut_off = left == 0 && continuations_due & !inside != 0;
        for carried in [&mut continuations_due, &mut after_c0, &mut after_e0] {
            *carried >>= BLOCK;
        }
        (faults & inside) as u32 | u32::from(is_cut_off)
    });
    first_fault == text.len()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::string::{encoded_length, first_unit};

    fn decodes(mut text: &[u8], allow_overlong: bool) -> bool {
        while let Some((unit, length)) = first_unit(text) {
            if !allow_overlong && length != encoded_length(unit) {
                return false;
            }
            text = &text[length..];
        }
        text.is_empty()
    }

    #[test]
    fn the_masks_agree_with_the_decoder_wherever_a_block_ends() {
        const EDGES: [u8; 14] =
            [0, 1, 0x7f, 0x80, 0x81, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xdf, 0xe0, 0xef, 0xf0];
        for number in 0..EDGES.len().pow(3) {
            let triple =
                [0, 1, 2].map(|digit| EDGES[number / EDGES.len().pow(digit) % EDGES.len()]);
            let places =
                [0, 26, 27, 28, 29, 30, 31, 32].into_iter().flat_map(|n| [(n, 0), (n, 40)]);
            for ((before, after), start) in
                places.flat_map(|it| [(it, &b""[..]), (it, b"\xc3\xa9")])
            {
                let text = [start, &[b'a'; 32][..before], &triple, &[b'a'; 40][..after]].concat();
                // What follows a text must not complete it.
                let file = [&text[..], b"\x80\x80"].concat();
                for lenient in [false, true] {
                    assert_eq!(
                        is_legal(Text::new(&file, text.len()), lenient),
                        decodes(&text, lenient),
                        "{text:x?}"
                    );
                }
            }
        }
    }
}
