//! One collection, and what it found.

use std::time::Duration;

use super::Heap;
use super::field::setters;

/// What a collection covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CollectionKind {
    /// The young objects only: a scavenge.
    Nursery,
    /// The whole heap.
    Global,
}

impl CollectionKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Nursery => "scavenge",
            Self::Global => "global",
        }
    }
}

/// A collection begins. Without this event, it begins with its pause or as the one before ends.
#[derive(Clone, Debug)]
pub struct CollectionStart {
    pub(crate) heap: Heap,
}

impl CollectionStart {
    /// A collection begins, with the heap in this state.
    #[inline]
    pub fn new(heap: Heap) -> Self {
        Self { heap }
    }
}

/// A number of objects and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Objects {
    pub(crate) count: u64,
    pub(crate) bytes: u64,
}

impl Objects {
    /// `count` objects of `bytes` bytes in all.
    #[inline]
    pub fn new(count: u64, bytes: u64) -> Self {
        Self { count, bytes }
    }
}

/// A number of reference objects of each strength.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct References {
    soft: u32,
    weak: u32,
    phantom: u32,
}

impl References {
    setters! {
        /// Soft references.
        soft: u32,
        /// Weak references.
        weak: u32,
        /// Phantom references.
        phantom: u32,
    }

    pub(crate) fn by_strength(self) -> [(&'static str, u32); 3] {
        [("soft", self.soft), ("weak", self.weak), ("phantom", self.phantom)]
    }
}

/// A collection is done.
#[derive(Clone, Debug)]
pub struct CollectionEnd {
    pub(crate) kind: CollectionKind,
    pub(crate) heap: Heap,
    pub(crate) continues: bool,
    pub(crate) copied: Option<Objects>,
    pub(crate) tenured: Option<Objects>,
    pub(crate) failed: Option<Objects>,
    pub(crate) tenure_age: u8,
    pub(crate) tilt_ratio: u8,
    pub(crate) cleared: Option<References>,
    pub(crate) finalizable: Option<u32>,
    pub(crate) threads: u32,
    pub(crate) user_time: Duration,
    pub(crate) system_time: Duration,
}

impl CollectionEnd {
    /// A collection left the heap in this state.
    #[inline]
    pub fn new(kind: CollectionKind, heap: Heap) -> Self {
        Self {
            kind,
            heap,
            continues: false,
            copied: None,
            tenured: None,
            failed: None,
            tenure_age: 0,
            tilt_ratio: 0,
            cleared: None,
            finalizable: None,
            threads: 1,
            user_time: Duration::ZERO,
            system_time: Duration::ZERO,
        }
    }

    setters! {
        /// Whether this was only an increment, and the next of its kind carries on.
        continues: bool,
        /// What a scavenge copied within the nursery.
        copied: Objects,
        /// What a scavenge promoted.
        tenured: Objects,
        /// What a scavenge found no room for in the nursery.
        failed: Objects,
        /// The age at which objects are promoted.
        tenure_age: u8,
        /// The percentage of the nursery that is allocated from.
        tilt_ratio: u8,
        /// The references that were cleared.
        cleared: References,
        /// How many objects were queued for finalization.
        finalizable: u32,
        /// How many threads collected. Default: one.
        threads: u32,
        /// CPU time in user mode.
        user_time: Duration,
        /// CPU time in the kernel.
        system_time: Duration,
    }
}
