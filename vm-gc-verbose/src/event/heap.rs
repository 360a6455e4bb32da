//! The heap's occupancy, and changes of its size.

use std::time::Duration;

use super::Text;
use super::field::setters;

/// How full the heap is, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Heap {
    /// All but the nursery, so the large object area is a part of it.
    pub(crate) tenure: Area,
    pub(crate) nursery: Option<Area>,
    pub(crate) large_objects: Option<Area>,
}

impl Heap {
    /// A heap of one space, or the tenure space of a generational one.
    #[inline]
    pub fn new(used: u64, total: u64) -> Self {
        Self { tenure: Area::new(used, total), nursery: None, large_objects: None }
    }

    /// Adds a nursery, beside the space given to [`new`](Self::new).
    #[inline]
    #[must_use]
    pub fn nursery(self, used: u64, total: u64) -> Self {
        Self { nursery: Some(Area::new(used, total)), ..self }
    }

    /// Says which part of the space given to [`new`](Self::new) is for large objects.
    #[inline]
    #[must_use]
    pub fn large_objects(self, used: u64, total: u64) -> Self {
        Self { large_objects: Some(Area::new(used, total)), ..self }
    }

    /// The bytes in use in all spaces.
    pub fn used(&self) -> u64 {
        self.tenure.used.saturating_add(self.nursery.map_or(0, |area| area.used))
    }

    /// The size of all spaces.
    pub fn total(&self) -> u64 {
        self.tenure.total.saturating_add(self.nursery.map_or(0, |area| area.total))
    }

    pub(crate) fn whole(&self) -> Area {
        Area::new(self.used(), self.total())
    }

    /// The small and the large object area, if the tenure space is divided.
    pub(crate) fn tenure_parts(&self) -> Option<[(&'static str, Area); 2]> {
        let large = self.large_objects?;
        let used = self.tenure.used.saturating_sub(large.used);
        let small = Area::new(used, self.tenure.total.saturating_sub(large.total));
        Some([("soa", small), ("loa", large)])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Area {
    used: u64,
    pub total: u64,
}

impl Area {
    #[inline]
    fn new(used: u64, total: u64) -> Self {
        Self { used: used.min(total), total }
    }

    pub fn free(self) -> u64 {
        self.total - self.used
    }

    pub fn percent_free(self) -> u128 {
        percent(self.free(), self.total)
    }
}

/// Truncated, and zero of nothing.
pub(crate) fn percent(part: u64, whole: u64) -> u128 {
    (u128::from(part) * 100).checked_div(whole.into()).unwrap_or(0)
}

/// A space of the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// Where a generational collector allocates.
    Nursery,
    /// The old generation, or the only one.
    Tenure,
}

impl Space {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Nursery => "nursery",
            Self::Tenure => "tenure",
        }
    }
}

/// A space grew or shrank. It absorbs later resizes of the same space, direction and reason, up
/// to the end of the collection.
#[derive(Clone, Debug)]
pub struct HeapResize {
    pub(crate) space: Space,
    pub(crate) expands: bool,
    pub(crate) amount: u64,
    pub(crate) new_size: u64,
    pub(crate) reason: Text,
    pub(crate) took: Duration,
    pub(crate) count: u64,
}

impl HeapResize {
    /// The space went from `old_size` to `new_size` bytes.
    pub fn new(space: Space, old_size: u64, new_size: u64, reason: impl Into<Text>) -> Self {
        Self {
            space,
            expands: new_size >= old_size,
            amount: new_size.abs_diff(old_size),
            new_size,
            reason: reason.into(),
            took: Duration::ZERO,
            count: 1,
        }
    }

    setters! {
        /// How long it took.
        took: Duration,
    }

    pub(crate) fn direction(&self) -> &'static str {
        if self.expands { "expand" } else { "contract" }
    }

    /// Adds a later resize to this one, if they are alike.
    pub(crate) fn absorb(&mut self, later: &Self) -> bool {
        let alike = self.space == later.space
            && self.expands == later.expands
            && self.reason == later.reason;
        if alike {
            self.amount = self.amount.saturating_add(later.amount);
            self.took = self.took.saturating_add(later.took);
            self.new_size = later.new_size;
            self.count += 1;
        }
        alike
    }
}
