//! The names and flags of a class's members, so that its file need not be kept.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use vm_classfile::link::Declaration;
use vm_classfile::{AccessFlags, ClassFile, JavaStr, PoolIndex};

#[derive(Default)]
pub(super) struct Members {
    text: Vec<u8>,
    /// The fields, then the methods.
    rows: Vec<Row>,
    field_count: usize,
    /// Positions in `rows`. Fields and methods share it, as their descriptors never agree.
    index: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// The [`filter_bit`]s of all members. Most searches fail, and this ends them unhashed.
    filter: [u64; FILTER_WORDS],
}

struct Row {
    name: Span,
    descriptor: Span,
    flags: AccessFlags,
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

const FILTER_WORDS: usize = 8;

/// A word of `filter`, and a bit in it.
#[inline]
fn filter_bit((name, descriptor): (JavaStr<'_>, JavaStr<'_>)) -> (usize, u64) {
    let initial = name.as_bytes().first().copied().unwrap_or(0);
    (usize::from(initial) % FILTER_WORDS, 1 << ((name.len() + 7 * descriptor.len()) % 64))
}

impl Members {
    pub(super) fn of(file: &ClassFile<'_>) -> Self {
        let fields = file.fields().map(|it| (it.name_index(), it.descriptor_index(), it.flags()));
        let methods = file.methods().map(|it| (it.name_index(), it.descriptor_index(), it.flags()));
        let (pool, field_count, count) = (file.pool(), fields.len(), fields.len() + methods.len());

        // Each constant is copied once, so the text is never larger than the file.
        let (mut text, mut copied) = (Vec::new(), vec![Span::default(); pool.count()]);
        let mut copy = |index: PoolIndex| {
            let span = &mut copied[index.index()];
            if span.end == 0 {
                span.start = text.len() as u32;
                text.extend_from_slice(pool.utf8(index).unwrap_or_default().as_bytes());
                span.end = text.len() as u32;
            }
            *span
        };
        let row = |(name, descriptor, flags)| Row {
            name: copy(name),
            descriptor: copy(descriptor),
            flags,
        };
        let rows = fields.chain(methods).map(row).collect();
        text.shrink_to_fit();

        let mut members = Self { text, rows, field_count, ..Self::default() };
        let (mut index, mut filter) = (HashTable::with_capacity(count), [0; FILTER_WORDS]);
        let hash = |&row: &u32| members.hasher.hash_one(members.key(row));
        for row in 0..count as u32 {
            index.insert_unique(hash(&row), row, hash);
            let (word, bit) = filter_bit(members.key(row));
            filter[word] |= bit;
        }
        (members.index, members.filter) = (index, filter);
        members
    }

    #[inline]
    pub(super) fn flags(&self, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Option<AccessFlags> {
        Some(self.rows[self.find(name, descriptor)?].flags)
    }

    /// The name, the descriptor and the flags of each field and method.
    pub(super) fn all(&self) -> impl Iterator<Item = (JavaStr<'_>, JavaStr<'_>, AccessFlags)> {
        self.rows
            .iter()
            .map(|row| self.declaration(row))
            .map(|it| (it.name, it.descriptor, it.flags))
    }

    #[inline]
    pub(super) fn field(&self, position: usize) -> Option<Declaration<'_>> {
        self.rows[..self.field_count].get(position).map(|row| self.declaration(row))
    }

    #[inline]
    pub(super) fn method(&self, position: usize) -> Option<Declaration<'_>> {
        self.rows[self.field_count..].get(position).map(|row| self.declaration(row))
    }

    pub(super) fn find_field(&self, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Option<usize> {
        self.find(name, descriptor).filter(|&row| row < self.field_count)
    }

    pub(super) fn find_method(&self, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Option<usize> {
        self.find(name, descriptor)?.checked_sub(self.field_count)
    }

    #[inline]
    fn find(&self, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Option<usize> {
        let (word, bit) = filter_bit((name, descriptor));
        if self.filter[word] & bit == 0 { None } else { self.look_up((name, descriptor)) }
    }

    #[inline(never)]
    fn look_up(&self, key: (JavaStr<'_>, JavaStr<'_>)) -> Option<usize> {
        let row = self.index.find(self.hasher.hash_one(key), |&row| self.key(row) == key)?;
        Some(*row as usize)
    }

    #[inline]
    fn key(&self, row: u32) -> (JavaStr<'_>, JavaStr<'_>) {
        let Declaration { name, descriptor, .. } = self.declaration(&self.rows[row as usize]);
        (name, descriptor)
    }

    #[inline]
    fn declaration(&self, row: &Row) -> Declaration<'_> {
        let text = |span: Span| JavaStr::new(&self.text[span.start as usize..span.end as usize]);
        Declaration::new(text(row.name), text(row.descriptor), row.flags)
    }
}
