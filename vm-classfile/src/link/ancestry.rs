//! What a type inherits from its interfaces, and what it leaves unimplemented, as an index.

use alloc::vec::Vec;
use core::fmt;
use core::hash::Hash;

use rpds::{ListSync, RedBlackTreeMapSync};

use super::member::{Member, Signature};
use crate::lineage::{Clue, SharedMap, shared_map};

/// The index of one type's supertypes, which [`Ancestries`](super::Ancestries) builds.
///
/// With it, resolution and selection take the same time however many interfaces the type has.
/// Where the JVMS leaves a choice among abstract methods or rival defaults, they may then name
/// another one. See [`Members::ancestry`](super::Members::ancestry).
#[derive(Clone)]
pub struct Ancestry<C: Eq + Hash> {
    /// The work that it would take to build this from nothing.
    pub(super) weight: usize,
    /// The lowest class so far. An interface has none.
    pub(super) class: Option<C>,
    /// Numbered in the order in which they were added, which is supertypes first.
    pub(super) interfaces: SharedMap<C, u32>,
    /// The maximally specific methods of the interfaces.
    pub(super) methods: SharedMap<u64, RedBlackTreeMapSync<Rank, Member<C>>>,
    /// The interfaces that declare a field.
    pub(super) fields: SharedMap<u64, ListSync<C>>,
    /// The abstract methods of classes that nothing overrides, and one interface method for each
    /// signature that may select no method to run.
    pub(super) doubtful: SharedMap<u64, Vec<Member<C>>>,
}

/// Puts default methods before abstract ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    is_abstract: bool,
    interface: u32,
    position: usize,
}

/// Signatures may share a key, so what is found under one must be checked.
pub(super) fn key((name, descriptor): Signature<'_>) -> u64 {
    Clue::Declares(name, descriptor).key()
}

impl<C: Eq + Hash> Ancestry<C> {
    pub(super) fn empty() -> Self {
        Self {
            weight: 0,
            class: None,
            interfaces: shared_map(),
            methods: shared_map(),
            fields: shared_map(),
            doubtful: shared_map(),
        }
    }

    pub(super) fn rank(&self, method: &Member<C>) -> Rank {
        Rank {
            is_abstract: method.flags().is_abstract(),
            interface: self.interfaces.get(method.class()).copied().unwrap_or(u32::MAX),
            position: method.position(),
        }
    }

    /// Defaults first.
    pub(super) fn method_candidates(&self, key: u64) -> impl Iterator<Item = &Member<C>> {
        self.methods.get(&key).into_iter().flat_map(RedBlackTreeMapSync::values)
    }

    pub(super) fn field_candidates(&self, key: u64) -> impl Iterator<Item = &C> {
        self.fields.get(&key).into_iter().flatten()
    }
}

impl<C: Eq + Hash> fmt::Debug for Ancestry<C> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let interfaces = self.interfaces.size();
        out.debug_struct("Ancestry").field("interfaces", &interfaces).finish_non_exhaustive()
    }
}
