//! The names and flags of a class's members, for the checks of its subclasses.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};
use vm_classfile::{AccessFlags, ClassFile, JavaStr};

/// Fields and methods share the table, as their descriptors never agree.
#[derive(Default)]
pub(super) struct Members {
    text: Vec<u8>,
    table: HashTable<Member>,
    hasher: DefaultHashBuilder,
    /// The [`length_bit`]s of all members. Most searches fail, and this ends them unhashed.
    lengths: u64,
}

struct Member {
    name: Range<u32>,
    descriptor: Range<u32>,
    flags: AccessFlags,
}

impl Member {
    fn key<'a>(&self, text: &'a [u8]) -> (JavaStr<'a>, JavaStr<'a>) {
        let part = |at: &Range<u32>| JavaStr::new(&text[at.start as usize..at.end as usize]);
        (part(&self.name), part(&self.descriptor))
    }
}

fn length_bit(name: JavaStr<'_>, descriptor: JavaStr<'_>) -> u64 {
    1 << ((name.len() + 7 * descriptor.len()) % 64)
}

impl Members {
    pub(super) fn of(file: &ClassFile<'_>) -> Self {
        let fields = file.fields().map(|it| (it.name_index(), it.descriptor_index(), it.flags()));
        let methods = file.methods().map(|it| (it.name_index(), it.descriptor_index(), it.flags()));
        let table = HashTable::with_capacity(fields.len() + methods.len());
        let mut members = Self { table, ..Self::default() };

        // Each constant is copied once, so the text is never larger than the file.
        let pool = file.pool();
        let mut copied = hashbrown::HashMap::with_capacity(2 * members.table.capacity());
        for (name, descriptor, flags) in fields.chain(methods) {
            let [name, descriptor] = [name, descriptor].map(|index| {
                let copy = || members.copy(pool.utf8(index).unwrap_or_default());
                copied.entry(index).or_insert_with(copy).clone()
            });
            members.insert(Member { name, descriptor, flags });
        }
        members.text.shrink_to_fit();
        members
    }

    fn copy(&mut self, text: JavaStr<'_>) -> Range<u32> {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(text.as_bytes());
        start..self.text.len() as u32
    }

    fn insert(&mut self, member: Member) {
        let (name, descriptor) = member.key(&self.text);
        self.lengths |= length_bit(name, descriptor);
        let hash = |member: &Member| self.hasher.hash_one(member.key(&self.text));
        self.table.insert_unique(hash(&member), member, hash);
    }

    #[inline]
    pub(super) fn flags(&self, name: JavaStr<'_>, descriptor: JavaStr<'_>) -> Option<AccessFlags> {
        if self.lengths & length_bit(name, descriptor) == 0 {
            return None;
        }
        let key = (name, descriptor);
        let member = self.table.find(self.hasher.hash_one(key), |it| it.key(&self.text) == key)?;
        Some(member.flags)
    }
}
