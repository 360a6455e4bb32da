//! An index over a chain of superclasses, so that a deep hierarchy costs no more than a flat one.

use core::fmt;
use core::hash::BuildHasher;

use archery::ArcTK;
use foldhash::fast::FixedState;
use rpds::{HashTrieMap, ListSync, VectorSync};

use crate::flags::AccessFlags;
use crate::string::JavaStr;

/// How many classes a search walks before it asks for an index. Real hierarchies end sooner.
pub(crate) const NEAR: usize = 32;

/// A map whose clones share their memory, and whose order is the same in every run.
pub(crate) type SharedMap<K, V> = HashTrieMap<K, V, ArcTK, FixedState>;

pub(crate) fn shared_map<K: Eq + core::hash::Hash, V>() -> SharedMap<K, V> {
    // A change copies one node of each level, so narrow nodes cost less.
    HashTrieMap::new_with_hasher_and_degree_and_ptr_kind(FixedState::default(), 8)
}

/// What a search looks for in a class.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Clue<'a> {
    /// It has this name.
    Named(JavaStr<'a>),
    /// It declares a field or a method with this name and descriptor.
    Declares(JavaStr<'a>, JavaStr<'a>),
    /// It does, and the member is final.
    DeclaresFinal(JavaStr<'a>, JavaStr<'a>),
    /// It names an interface.
    Implements,
}

impl Clue<'_> {
    /// Clues may share a key, so what an index gives must be checked.
    pub(crate) fn key(self) -> u64 {
        FixedState::default().hash_one(self)
    }
}

/// A class and its superclasses, indexed by their names and their members.
///
/// It shares its memory with the lineage of the superclass, so it costs in proportion to what the
/// class itself declares. See [`Hierarchy::lineage`](crate::Hierarchy::lineage).
#[derive(Clone)]
pub struct Lineage<C> {
    /// From `java/lang/Object` down.
    classes: VectorSync<C>,
    /// Nearest first.
    by_clue: SharedMap<u64, ListSync<C>>,
}

impl<C: Clone + Eq> Lineage<C> {
    /// Extends the lineage of the direct superclass. `members` has the name, the descriptor and
    /// the flags of each field and method that `class` declares.
    pub fn new<'a>(
        superclass: Option<&Self>,
        class: &C,
        name: JavaStr<'_>,
        has_interfaces: bool,
        members: impl IntoIterator<Item = (JavaStr<'a>, JavaStr<'a>, AccessFlags)>,
    ) -> Self {
        let empty = || Self { classes: VectorSync::new_sync(), by_clue: shared_map() };
        let mut lineage = superclass.cloned().unwrap_or_else(empty);
        lineage.classes.push_back_mut(class.clone());
        let mut add = |clue: Clue<'_>| {
            let holders = lineage.candidates(clue);
            if holders.first() != Some(class) {
                lineage.by_clue.insert_mut(clue.key(), holders.push_front(class.clone()));
            }
        };
        add(Clue::Named(name));
        if has_interfaces {
            add(Clue::Implements);
        }
        for (name, descriptor, flags) in members {
            add(Clue::Declares(name, descriptor));
            if flags.is_final() && !flags.is_private() && !flags.is_static() {
                add(Clue::DeclaresFinal(name, descriptor));
            }
        }
        lineage
    }

    /// All classes that fit the clue and perhaps others, nearest first.
    pub(crate) fn candidates(&self, clue: Clue<'_>) -> ListSync<C> {
        self.by_clue.get(&clue.key()).cloned().unwrap_or_else(ListSync::new_sync)
    }

    /// The nearest class that is in both.
    #[cfg(feature = "verify")]
    pub(crate) fn nearest_shared(&self, other: &Self) -> Option<&C> {
        let (mut shared, mut apart) = (0, self.classes.len().min(other.classes.len()));
        while shared < apart {
            let middle = shared.midpoint(apart);
            match self.classes[middle] == other.classes[middle] {
                true => shared = middle + 1,
                false => apart = middle,
            }
        }
        self.classes.get(shared.checked_sub(1)?)
    }
}

impl<C> fmt::Debug for Lineage<C> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Lineage").field("depth", &self.classes.len()).finish_non_exhaustive()
    }
}
