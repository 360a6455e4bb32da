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
    let (mut continuations_due, mut start) = (0, 0);
    loop {
        let block = text.block(start);
        let [from_80, from_c0, from_e0] = [0x80, 0xc0, 0xe0].map(|least| block.at_least(least));
        let left = text.len() - start;
        let inside = if left < BLOCK { (1 << left) - 1 } else { u32::MAX };
        continuations_due |= u64::from(from_c0 & inside) << 1 | u64::from(from_e0 & inside) << 2;
        if continuations_due as u32 != from_80 & !from_c0 & inside {
            return false;
        }
        let mut doubtful = (block.any_of(&[0, 0xc0, 0xc1, 0xe0]) | block.at_least(0xf0)) & inside;
        while doubtful != 0 {
            let at = start + doubtful.trailing_zeros() as usize;
            match text.bytes()[at..] {
                [0xc0, 0x80, ..] | [0xe0, 0xa0..=0xff, ..] => {}
                [0xc0 | 0xc1 | 0xe0, ..] if allow_overlong => {}
                _ => return false,
            }
            doubtful &= doubtful - 1;
        }
        continuations_due >>= BLOCK;
        if left <= BLOCK {
            return continuations_due == 0;
        }
        start += BLOCK;
    }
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
                        is_legal(Text::new(&file, 0, text.len()), lenient),
                        decodes(&text, lenient),
                        "{text:x?}"
                    );
                }
            }
        }
    }
}
