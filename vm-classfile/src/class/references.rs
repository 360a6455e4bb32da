//! Makes sure that indices lead to constants of the right kinds, so that getters cannot fail.

use super::ClassFile;
use crate::attribute::Code;
use crate::flaw::{Place, Usage};
use crate::pool::{Pool, Slot, Tag};
use crate::{PoolIndex, Result};

/// The constants and the class's own name.
pub(super) fn check_start(class: &ClassFile<'_>) -> Result<()> {
    let pool = class.pool();
    if !all_constants_fit(class) {
        for &slot in pool.slots {
            check_constant(pool, slot).map_err(|error| error.at_byte(slot.body() - 1))?;
        }
    }
    expect_at(pool, class.index.header + 2, class.this_class(), Tag::Class, Usage::ThisClass)
}

pub(super) fn check(class: &ClassFile<'_>) -> Result<()> {
    check_start(class)?;
    let (pool, header) = (class.pool(), class.index.header);
    if let Some(superclass) = class.superclass() {
        expect_at(pool, header + 4, superclass, Tag::Class, Usage::Superclass)?;
    }
    for (row, interface) in (0..).zip(class.interfaces()) {
        expect_at(pool, header + 8 + 2 * row, interface, Tag::Class, Usage::Interface)?;
    }
    for (members, name, descriptor) in [
        (&class.index.fields, Usage::FieldName, Usage::FieldDescriptor),
        (&class.index.methods, Usage::MethodName, Usage::MethodDescriptor),
    ] {
        for member in members {
            expect_at(pool, member.attributes - 4, member.name, Tag::Utf8, name)?;
            expect_at(pool, member.attributes - 2, member.descriptor, Tag::Utf8, descriptor)?;
        }
    }
    for method in class.methods() {
        if let Some(code) = method.code_attribute() {
            Code::read_exactly(code)
                .ok_or_else(|| method.blame(code.malformed(Some(Place::Method))))?;
        }
    }
    Ok(())
}

/// Checks the index that the file has at `position`.
#[inline]
fn expect_at(
    pool: Pool<'_>,
    position: u32,
    index: PoolIndex,
    tag: Tag,
    usage: Usage,
) -> Result<()> {
    pool.expect_as(index, tag, usage).map(drop).map_err(|error| error.at_byte(position as usize))
}

/// The kinds that the two indices in a constant's body must lead to. A method handle's member
/// depends on its kind, and is left to the format check.
#[inline(always)]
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

/// The verdict of [`check_constant`] on the whole pool, kind by kind.
fn all_constants_fit(class: &ClassFile<'_>) -> bool {
    use Tag::*;
    let fit = |tag| constants_fit(class, tag);
    let common = constants_fit(class, NameAndType)
        && constants_fit(class, Methodref)
        && constants_fit(class, Fieldref)
        && constants_fit(class, InterfaceMethodref)
        && constants_fit(class, Class)
        && constants_fit(class, String);
    common && [MethodType, InvokeDynamic, Dynamic, Module, Package].into_iter().all(fit)
}

/// Inlined, so that each common kind gets the code for its own targets.
#[inline(always)]
fn constants_fit(class: &ClassFile<'_>, tag: Tag) -> bool {
    let (pool, [first, second]) = (class.pool(), targets(Some(tag)));
    let leads_to = |index, target: Option<Tag>| target.is_none_or(|tag| pool.has(index, tag));
    for (_, slot) in class.constants(tag) {
        if !leads_to(slot.pair().0, first) || !leads_to(slot.pair().1, second) {
            return false;
        }
    }
    true
}

fn check_constant(pool: Pool<'_>, slot: Slot) -> Result<()> {
    let (first, second) = slot.pair();
    for (index, target) in [first, second].into_iter().zip(targets(Tag::from_byte(slot.tag_byte())))
    {
        target.map(|tag| pool.expect(index, tag)).transpose()?;
    }
    Ok(())
}
