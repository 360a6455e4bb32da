//! Makes sure that indices lead to constants of the right kinds, so that getters cannot fail.

use super::ClassFile;
use crate::attribute::Code;
use crate::pool::{Pool, Slot, Tag};
use crate::{PoolIndex, Result};

/// The constants and the class's own name.
pub(super) fn check_start(class: &ClassFile<'_>) -> Result<()> {
    let pool = class.pool();
    if !all_constants_fit(pool) {
        for &slot in pool.slots {
            check_constant(pool, slot).map_err(|error| error.at_byte(slot.body() - 1))?;
        }
    }
    expect_at(pool, class.index.header + 2, class.this_class(), Tag::Class)
}

pub(super) fn check(class: &ClassFile<'_>) -> Result<()> {
    check_start(class)?;
    let (pool, header) = (class.pool(), class.index.header);
    if let Some(superclass) = class.superclass() {
        expect_at(pool, header + 4, superclass, Tag::Class)?;
    }
    for (row, interface) in (0..).zip(class.interfaces()) {
        expect_at(pool, header + 8 + 2 * row, interface, Tag::Class)?;
    }
    for member in &class.index.members {
        expect_at(pool, member.attributes - 4, member.name, Tag::Utf8)?;
        expect_at(pool, member.attributes - 2, member.descriptor, Tag::Utf8)?;
    }
    for method in class.methods() {
        if let Some(code) = method.code_attribute() {
            Code::read_exactly(code).ok_or_else(|| method.blame(code.malformed()))?;
        }
    }
    Ok(())
}

/// Checks the index that the file has at `position`.
#[inline]
fn expect_at(pool: Pool<'_>, position: u32, index: PoolIndex, tag: Tag) -> Result<()> {
    pool.expect(index, tag).map(drop).map_err(|error| error.at_byte(position as usize))
}

/// The kinds that the two indices in a constant's body must lead to. A method handle's member
/// depends on its kind, and is left to the format check.
const fn targets(tag: Option<Tag>) -> [Option<Tag>; 2] {
    match tag {
        Some(Tag::Class | Tag::String | Tag::MethodType | Tag::Module | Tag::Package) => {
            [Some(Tag::Utf8), None]
        }
        Some(Tag::Fieldref | Tag::Methodref | Tag::InterfaceMethodref) => {
            [Some(Tag::Class), Some(Tag::NameAndType)]
        }
        Some(Tag::NameAndType) => [Some(Tag::Utf8), Some(Tag::Utf8)],
        Some(Tag::Dynamic | Tag::InvokeDynamic) => [None, Some(Tag::NameAndType)],
        _ => [None, None],
    }
}

/// The verdict of [`check_constant`] on the whole pool, without a branch on each tag.
fn all_constants_fit(pool: Pool<'_>) -> bool {
    /// For each tag, the sets of tags that its two indices may lead to.
    const ALLOWED: [[u32; 2]; 32] = {
        const fn set(target: Option<Tag>) -> u32 {
            if let Some(tag) = target { 1 << tag as u32 } else { u32::MAX }
        }
        let (mut table, mut tag) = ([[0; 2]; 32], 0);
        while tag < table.len() {
            let [first, second] = targets(Tag::from_byte(tag as u8));
            table[tag] = [set(first), set(second)];
            tag += 1;
        }
        table
    };
    let last = pool.count().saturating_sub(1);
    // Slot 0 is unusable, and stands in for every index past the end.
    let tag_at = |index: usize| {
        pool.slots[core::hint::select_unpredictable(index <= last, index, 0)].tag_byte()
    };
    let fits = pool.slots.iter().fold(1, |fits, &slot| {
        let [first_allowed, second_allowed] = ALLOWED[usize::from(slot.tag_byte())];
        let (first, second) = pool.pair(slot);
        fits & first_allowed >> tag_at(first.index()) & second_allowed >> tag_at(second.index())
    });
    fits == 1
}

fn check_constant(pool: Pool<'_>, slot: Slot) -> Result<()> {
    let (first, second) = pool.pair(slot);
    for (index, target) in [first, second].into_iter().zip(targets(Tag::from_byte(slot.tag_byte())))
    {
        target.map(|tag| pool.expect(index, tag)).transpose()?;
    }
    Ok(())
}
