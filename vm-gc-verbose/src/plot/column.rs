//! What is drawn at one place on the time axis.

use std::time::Duration;

use crate::names::kind;
use crate::pause::Pause;
use crate::text::shortened;

/// The pauses that are drawn as one.
#[derive(Clone, Debug)]
pub(super) struct Column {
    pub start: Duration,
    pub longest: Duration,
    pub class: Class,
    /// Describes the longest pause.
    pub label: String,
    pub heap: Option<HeapRange>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct HeapRange {
    pub before: u64,
    pub after: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Young,
    Full,
    Other,
}

impl Column {
    pub fn new(start: Duration, pause: &Pause) -> Self {
        let class = match pause.kind() {
            kind if kind.starts_with(kind::YOUNG) => Class::Young,
            kind if kind.starts_with(kind::FULL) => Class::Full,
            _ => Class::Other,
        };
        let words = [Some(pause.kind()), pause.cause(), pause.thread()];
        let label = words.into_iter().flatten().map(shortened).collect::<Vec<_>>().join(", ");
        let heap = pause.heap_before.zip(pause.heap_after).map(|(before, after)| HeapRange {
            before: before.used(),
            after: after.used(),
            size: after.total(),
        });
        Self { start, longest: pause.duration(), class, label, heap }
    }

    pub fn merge(&mut self, later: Self) {
        let both = self.heap.zip(later.heap).map(|(a, b)| HeapRange {
            before: a.before.max(b.before),
            after: a.after.min(b.after),
            size: a.size.max(b.size),
        });
        let heap = both.or(self.heap).or(later.heap);
        if later.longest > self.longest {
            *self = Self { start: self.start, ..later };
        }
        self.heap = heap;
    }
}
