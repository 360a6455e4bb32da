//! Whether text is well-formed modified UTF-8 (JVMS 4.4.7).

use alloc::vec::Vec;

use crate::pool::{Pool, Tag, fixed_size};
use crate::text::{BLOCK, Block};

/// The most bytes that a constant has between its tag and its text.
const WORD: usize = 8;

/// Whether all `Utf8` constants surely are well formed.
///
/// Most texts are short, and a loop over each would spend its time on mispredicted ends. So the
/// pool is copied to `joined` with a letter in place of each number, and checked as one text.
pub(super) fn all_well_formed(pool: Pool<'_>, allow_overlong: bool, joined: &mut Vec<u8>) -> bool {
    join(pool, joined).is_some_and(|text| is_well_formed(text, allow_overlong))
}

/// `None` if the pool is empty, or the file is cut off behind it.
fn join<'j>(pool: Pool<'_>, joined: &'j mut Vec<u8>) -> Option<&'j [u8]> {
    /// For each tag, the bytes of the body's first word that are no text.
    const NUMBERS: [u64; 32] = {
        let (mut masks, mut tag) = ([0; 32], 0);
        while tag < masks.len() {
            if let Some(body) = fixed_size(tag as u8).checked_sub(1) {
                masks[tag] = u64::MAX >> (8 * (WORD - body));
            }
            tag += 1;
        }
        masks
    };
    const LETTERS: u64 = u64::from_le_bytes([b'a'; WORD]);

    let first = *pool.slots.get(1)?;
    let last = *pool.slots.iter().rfind(|slot| slot.tag_byte() != 0)?;
    let text = if last.is(Tag::Utf8) { pool.text_of(last).len() } else { 0 };
    let end = last.body() - 1 + fixed_size(last.tag_byte()) + text;
    let original = pool.bytes.get(..end + WORD)?;
    joined.clear();
    joined.extend_from_slice(original);
    // A word may reach into the next constant, which then writes its own. Unusable slots point
    // at the file's header.
    for slot in pool.slots {
        let word = u64::from_le_bytes(*original.get(slot.body()..)?.first_chunk()?);
        let numbers = NUMBERS[usize::from(slot.tag_byte())];
        *joined.get_mut(slot.body()..)?.first_chunk_mut()? =
            (word & !numbers | LETTERS & numbers).to_le_bytes();
    }
    joined.get(first.body()..end)
}

/// Each block is classified into bit masks, so that no branch depends on a single byte.
pub(super) fn is_well_formed(text: &[u8], allow_overlong: bool) -> bool {
    // One bit for each byte of the block, from the last two bytes of the block before.
    let (mut continuations_due, mut after_c0, mut after_e0) = (0, 0, 0);
    let mut fits = |block: Block| {
        if block.not_plain_ascii() == 0 {
            return continuations_due == 0;
        }
        let [from_80, from_a0, from_c0, from_e0, from_f0] =
            [0x80, 0xa0, 0xc0, 0xe0, 0xf0].map(|least| u64::from(block.at_least(least)));
        let [nul, is_80, is_c0, is_c1, is_e0] =
            [0, 0x80, 0xc0, 0xc1, 0xe0].map(|byte| u64::from(block.any_of(&[byte])));
        continuations_due |= from_c0 << 1 | from_e0 << 2;
        after_c0 |= is_c0 << 1;
        after_e0 |= is_e0 << 1;
        let overlong = is_c1 | after_c0 & !is_80 | after_e0 & !from_a0;
        let faults = nul
            | from_f0
            | (continuations_due ^ from_80 & !from_c0)
            | if allow_overlong { 0 } else { overlong };
        for carried in [&mut continuations_due, &mut after_c0, &mut after_e0] {
            *carried >>= BLOCK;
        }
        faults as u32 == 0
    };
    let (blocks, tail) = text.as_chunks();
    let mut last = [b'a'; BLOCK];
    last[..tail.len()].copy_from_slice(tail);
    blocks.iter().chain([&last]).all(|&bytes| fits(Block::whole(bytes)))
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
    fn no_number_in_a_pool_is_taken_for_text() {
        let constants: [&[u8]; 8] = [
            b"\x01\0\x01A",
            b"\x07\0\x01",
            b"\x05\xff\0\xff\0\xff\0\xff\0",
            b"\x01\0\0",
            b"\x03\xff\0\xff\0",
            b"\x0f\0\0\0",
            b"\x0c\0\x01\0\x01",
            b"\x01\0\x02\xc3\xa9",
        ];
        let rest = b"\0\0\0\x02\0\0\0\0\0\0\0\0\0\0";
        let file = [&b"\xca\xfe\xba\xbe\0\0\0\x34\0\x0a"[..], &constants.concat(), rest].concat();
        let (class, mut joined) = (crate::ClassFile::parse(&file).unwrap(), Vec::new());
        let expected = b"aaA\x07aa\x05aaaaaaaa\x01aa\x03aaaa\x0faaa\x0caaaa\x01aa\xc3\xa9";
        assert_eq!(join(class.pool(), &mut joined), Some(&expected[..]));
    }

    #[test]
    fn the_masks_agree_with_the_decoder_wherever_a_block_ends() {
        const EDGES: [u8; 14] =
            [0, 1, 0x7f, 0x80, 0x81, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xdf, 0xe0, 0xef, 0xf0];
        for number in 0..EDGES.len().pow(3) {
            let triple =
                [0, 1, 2].map(|digit| EDGES[number / EDGES.len().pow(digit) % EDGES.len()]);
            for (before, after) in
                [0, 28, 29, 30, 31, 32].into_iter().flat_map(|n| [(n, 0), (n, 40)])
            {
                let text = [&[b'a'; 32][..before], &triple, &[b'a'; 40][..after]].concat();
                for lenient in [false, true] {
                    assert_eq!(
                        is_well_formed(&text, lenient),
                        decodes(&text, lenient),
                        "{text:x?}"
                    );
                }
            }
        }
    }
}
