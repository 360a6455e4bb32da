//! What is drawn, thinned out so that a log of any length gives a few marks for each pixel.

use std::collections::BTreeMap;
use std::time::Duration;

/// About two for each pixel. Beyond that, neighbours merge and keep their extremes.
const MAX_MARKS: usize = 2000;

/// A time of one JVM. Each JVM has its own stretch of the axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub lane: usize,
    pub time: Duration,
}

pub(super) trait Mark {
    fn merge(&mut self, other: Self);
}

#[derive(Clone, Debug)]
pub(super) struct Series<M> {
    marks: BTreeMap<(usize, u128), (Place, M)>,
    /// A mark covers two to the power of this many microseconds.
    width: u32,
}

impl<M> Default for Series<M> {
    fn default() -> Self {
        Self { marks: BTreeMap::new(), width: 0 }
    }
}

impl<M: Mark> Series<M> {
    pub fn add(&mut self, place: Place, mark: M) {
        self.insert(place, mark);
        while self.marks.len() > MAX_MARKS {
            self.width += 1;
            std::mem::take(&mut self.marks)
                .into_values()
                .for_each(|(at, mark)| self.insert(at, mark));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Place, M)> + Clone {
        self.marks.values()
    }

    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    fn insert(&mut self, place: Place, mark: M) {
        let slot = (place.lane, place.time.as_micros() >> self.width);
        match self.marks.get_mut(&slot) {
            Some((_, known)) => known.merge(mark),
            None => _ = self.marks.insert(slot, (place, mark)),
        }
    }
}

/// A pause, a stall, a safepoint or a cycle.
#[derive(Clone, Debug)]
pub(super) struct Bar {
    pub length: Duration,
    pub class: Class,
    pub label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Young,
    Other,
    Full,
}

impl Mark for Bar {
    fn merge(&mut self, other: Self) {
        if other.length > self.length {
            *self = other;
        }
    }
}

/// The bytes in use, from their highest to their lowest, and the heap's size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fall {
    pub from: u64,
    pub to: u64,
    pub size: Option<u64>,
}

impl Mark for Fall {
    fn merge(&mut self, other: Self) {
        *self = Self {
            from: self.from.max(other.from),
            to: self.to.min(other.to),
            size: self.size.max(other.size),
        };
    }
}

/// The bytes that a collection left in use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Floor(pub u64);

impl Mark for Floor {
    fn merge(&mut self, other: Self) {
        self.0 = self.0.min(other.0);
    }
}
