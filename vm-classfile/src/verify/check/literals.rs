//! The elements of array literals. Tables of strings make them half of a JDK's instructions.

use crate::PoolIndex;
use crate::instruction::Opcode;
use crate::pool::{Pool, Tag};
use crate::verify::frame::Frame;

const DUP: u8 = Opcode::Dup as u8;
const ICONST_0: u8 = Opcode::Iconst0 as u8;
const ICONST_5: u8 = Opcode::Iconst5 as u8;
const BIPUSH: u8 = Opcode::Bipush as u8;
const SIPUSH: u8 = Opcode::Sipush as u8;
const LDC: u8 = Opcode::Ldc as u8;
const LDC_W: u8 = Opcode::LdcW as u8;
const ALOAD: u8 = Opcode::Aload as u8;
const ALOAD_0: u8 = Opcode::Aload0 as u8;
const ALOAD_3: u8 = Opcode::Aload3 as u8;
const AASTORE: u8 = Opcode::Aastore as u8;

/// How many bytes at the start of `code` are sound elements. The last instruction is never among
/// them, so that a stretch ends as it does without them.
///
/// An element is `dup`, an index, a string or a local, and `aastore`. With an array of references
/// on the stack it leaves the frame as it is, so it need not be run. All else is left to the rules.
#[inline(always)]
pub(super) fn sound_elements(code: &[u8], frame: &Frame<'_>, pool: Pool<'_>) -> usize {
    let is_string = |high, low| pool.has(PoolIndex(u16::from_be_bytes([high, low])), Tag::String);
    let is_object =
        |slot: u8| frame.locals.get(usize::from(slot)).is_some_and(|it| it.is_reference());
    if frame.depth + 3 > frame.stack.len() {
        return 0;
    }
    let mut rest = code;
    while let [DUP, ICONST_0..=ICONST_5, value @ ..]
    | [DUP, BIPUSH, _, value @ ..]
    | [DUP, SIPUSH, _, _, value @ ..] = rest
    {
        rest = match *value {
            [LDC_W, high, low, AASTORE, _, ..] if is_string(high, low) => &value[4..],
            [LDC, low, AASTORE, _, ..] if is_string(0, low) => &value[3..],
            [ALOAD, slot, AASTORE, _, ..] if is_object(slot) => &value[3..],
            [load @ ALOAD_0..=ALOAD_3, AASTORE, _, ..] if is_object(load - ALOAD_0) => &value[2..],
            _ => break,
        };
    }
    code.len() - rest.len()
}
