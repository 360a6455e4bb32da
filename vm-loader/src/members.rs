//! Finds the members of a large class by name.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use vm_classfile::JavaStr;
use vm_classfile::link::Declaration;

use crate::sync::Slot;

/// Up to this many members, a search through all is faster than building an index.
const FEW: usize = 16;

/// An index of a class's fields, or of its methods. It is built by the first search.
pub(crate) struct MemberIndex(Slot<(DefaultHashBuilder, HashTable<u16>)>);

impl MemberIndex {
    pub(crate) fn new() -> Self {
        Self(Slot::new())
    }

    /// The position of a member, among the `count` that `member` gives.
    #[inline]
    pub(crate) fn find<'a>(
        &self,
        count: usize,
        member: impl Fn(usize) -> Option<Declaration<'a>>,
        wanted: (JavaStr<'_>, JavaStr<'_>),
    ) -> Option<usize> {
        let key = |position: usize| member(position).map(|it| (it.name, it.descriptor));
        if count <= FEW {
            return (0..count).find(|&position| key(position) == Some(wanted));
        }
        let (hasher, table) = self.0.get_or_init(|| {
            let (hasher, mut table) =
                (DefaultHashBuilder::default(), HashTable::with_capacity(count));
            let hash = |&position: &u16| hasher.hash_one(key(position.into()));
            (0..count as u16)
                .for_each(|position| _ = table.insert_unique(hash(&position), position, hash));
            (hasher, table)
        });
        let is_it = |&position: &u16| key(position.into()) == Some(wanted);
        table.find(hasher.hash_one(Some(wanted)), is_it).map(|&position| position.into())
    }
}
