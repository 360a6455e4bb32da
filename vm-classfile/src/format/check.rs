//! What all rules share while one class is checked.

use alloc::vec::Vec;

use super::names::Spelling;
use super::repeats::surely_differ;
use crate::attribute::AttributeKind;
use crate::flaw::{FormatFlaw, Role, Usage};
use crate::pool::{Pool, Tag};
use crate::reader::array_at;
use crate::{ClassFile, Error, JavaStr, JavaString, PoolIndex, Result};

#[derive(Debug, Default)]
pub(super) struct Scratch {
    facts: Vec<TextFacts>,
    keys: Vec<u64>,
    more_keys: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct TextFacts {
    /// The roles in which it is known to be legal, one bit each.
    roles: u8,
    pub attribute: Option<AttributeKind>,
    /// As a descriptor, the slots that its type or its parameters take.
    pub slots: u16,
}

/// The check of one class.
pub(super) struct Check<'a> {
    pub class: &'a ClassFile<'a>,
    pub pool: Pool<'a>,
    /// The Java release of the class's version, which decides the rules.
    pub release: u16,
    spelling: Spelling,
    /// For each constant, what has been learnt about its text.
    pub facts: &'a mut [TextFacts],
    /// Sort keys, for finding duplicates.
    pub keys: &'a mut Vec<u64>,
    pub more_keys: &'a mut Vec<u64>,
}

impl<'a> Check<'a> {
    #[inline]
    pub fn new(class: &'a ClassFile<'a>, scratch: &'a mut Scratch) -> Self {
        let (pool, Scratch { facts, keys, more_keys }) = (class.pool(), scratch);
        facts.clear();
        facts.resize(pool.count(), TextFacts::default());
        let release = class.version().release();
        let spelling = if release < 5 { Spelling::Identifiers } else { Spelling::Free };
        Self { class, pool, release, spelling, facts, keys, more_keys }
    }

    /// Checks that an index leads to a name that is legal in a role.
    #[inline(always)]
    pub fn name(&mut self, index: PoolIndex, role: Role, usage: Usage) -> Result<()> {
        self.descriptor(index, role, usage, PoolIndex(0))
    }

    /// The same for a descriptor, which belongs to the name at `owner`.
    #[inline(always)]
    pub fn descriptor(
        &mut self,
        index: PoolIndex,
        role: Role,
        usage: Usage,
        owner: PoolIndex,
    ) -> Result<()> {
        let known = self.facts.get(index.index()).is_some_and(|it| it.roles & 1 << role as u8 != 0);
        if known || self.learn(index, role) {
            Ok(())
        } else {
            Err(self.illegal(index, role, usage, owner))
        }
    }

    /// Inlined, so that each caller gets the code for its own role.
    #[inline(always)]
    fn learn(&mut self, index: PoolIndex, role: Role) -> bool {
        let slot = self.pool.slot(index);
        if !slot.is(Tag::Utf8) {
            return false;
        }
        let text = self.pool.searchable(slot);
        let (facts, spelling) = (&mut self.facts[index.index()], self.spelling);
        let mut note = |slots: Option<u16>| slots.inspect(|&it| facts.slots = it).is_some();
        let legal = match role {
            Role::ClassName => spelling.is_class_name(text),
            Role::FieldName => spelling.is_field_name(text),
            Role::MethodName => spelling.is_method_name(text),
            Role::FieldDescriptor => note(spelling.field_slots(text)),
            Role::MethodDescriptor => note(spelling.parameter_slots(text)),
        };
        facts.roles |= u8::from(legal) << role as u8;
        legal
    }

    #[cold]
    fn illegal(&self, index: PoolIndex, role: Role, usage: Usage, owner: PoolIndex) -> Error {
        match self.pool.expect_as(index, Tag::Utf8, usage) {
            Ok(_) if usage == Usage::NameAndType && self.pool.text(index).is_empty() => {
                FormatFlaw::EmptyText(index).into()
            }
            Ok(slot) => {
                let defect = self.spelling.defect(self.pool.searchable(slot), role);
                FormatFlaw::IllegalText(role, self.owned(index), defect, self.owned(owner)).into()
            }
            Err(error) => error,
        }
    }

    /// A text, for a flaw to keep.
    #[cold]
    #[inline(never)]
    pub fn owned(&self, utf8: PoolIndex) -> JavaString {
        self.pool.text(utf8).into()
    }

    /// Finds two equal pairs of `Utf8` constants. Equal text may stand at different indices.
    pub fn find_duplicate(
        &mut self,
        pairs: impl ExactSizeIterator<Item = (PoolIndex, PoolIndex)>,
    ) -> Option<(JavaStr<'a>, JavaStr<'a>)> {
        if pairs.len() < 2 {
            return None;
        }
        let pool = self.pool;
        let keys = &mut *self.keys;
        keys.clear();
        // A cheap digest above the two indices tells most pairs apart without their text.
        keys.extend(pairs.map(|(first, second)| {
            let digest = digest(pool, first) << 16 | digest(pool, second);
            digest << 32 | u64::from(first.0) << 16 | u64::from(second.0)
        }));
        if surely_differ(keys, u64::MAX << 32) {
            return None;
        }
        keys.sort_unstable();
        let texts = |key: &u64| {
            (pool.text(PoolIndex((key >> 16) as u16)), pool.text(PoolIndex(*key as u16)))
        };
        for alike in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1) {
            alike.sort_unstable_by_key(texts);
            if let Some(twins) = alike.windows(2).find(|pair| texts(&pair[0]) == texts(&pair[1])) {
                return Some(texts(&twins[0]));
            }
        }
        None
    }

    #[inline]
    pub fn expect(&self, index: PoolIndex, tag: Tag, usage: Usage) -> Result<()> {
        self.pool.expect_as(index, tag, usage).map(drop)
    }

    #[inline]
    pub fn optional(&self, index: Option<PoolIndex>, tag: Tag, usage: Usage) -> Result<()> {
        index.map_or(Ok(()), |index| self.expect(index, tag, usage))
    }
}

/// 16 bits that equal texts share.
#[inline]
fn digest(pool: Pool<'_>, utf8: PoolIndex) -> u64 {
    let slot = pool.slot(utf8);
    // With the length before it, even an empty text has two bytes at its middle and at its end.
    let (length, start) = (slot.text_length(), slot.body());
    let Some(text) = pool.bytes.get(start..start + length + 2) else { return 0 };
    let [middle, end] = [length / 2, length].map(|at| u16::from_le_bytes(array_at(text, at)));
    ((middle.rotate_left(5) ^ end).wrapping_add(length as u16)).into()
}

pub(super) fn is_array(name: JavaStr<'_>) -> bool {
    name.as_bytes().starts_with(b"[")
}
