//! The names that one worker has looked up for one loader.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use vm_classfile::JavaStr;

use super::id::ClassId;

/// The text is copied, so that a search touches nothing that the workers share.
#[derive(Default)]
pub(super) struct KnownNames {
    text: Vec<u8>,
    table: HashTable<Known>,
    hasher: DefaultHashBuilder,
}

struct Known {
    start: u32,
    end: u32,
    /// Half of the hash, so that the table grows without touching any name.
    hash: u32,
    class: ClassId,
}

fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl KnownNames {
    #[inline]
    pub(super) fn get(&self, name: JavaStr<'_>) -> Option<ClassId> {
        let is_it = |it: &Known| self.text[it.start as usize..it.end as usize] == *name.as_bytes();
        Some(self.table.find(widen(self.hash(name)), is_it)?.class)
    }

    /// Names past 4 GiB of text are not remembered.
    pub(super) fn insert(&mut self, name: JavaStr<'_>, class: ClassId) {
        let Ok(end) = u32::try_from(self.text.len() + name.len()) else { return };
        let known = Known { start: self.text.len() as u32, end, hash: self.hash(name), class };
        self.text.extend_from_slice(name.as_bytes());
        self.table.insert_unique(widen(known.hash), known, |it| widen(it.hash));
    }

    #[inline]
    fn hash(&self, name: JavaStr<'_>) -> u32 {
        self.hasher.hash_one(name) as u32
    }
}
