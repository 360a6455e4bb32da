//! A picture of a log: the heap above, the pauses below, over one time axis.

mod axis;
mod svg;

use std::fmt;
use std::time::Duration;

use crate::pause::shortened;
use crate::read::{Entry, Fact, Summary};
use crate::{Pause, pause};

/// About two for each pixel. Beyond that, neighbours merge and keep their extremes.
const MAX_COLUMNS: usize = 2000;

/// An SVG plot of heap and pauses over time. [`add`](Self::add) entries to it, then print it.
#[derive(Clone, Debug)]
pub struct Plot {
    title: String,
    summary: Summary,
    columns: Vec<Column>,
    /// A column covers two to the power of this many microseconds.
    width: u32,
    last_end: Duration,
}

/// The pauses that are drawn as one.
#[derive(Clone, Debug)]
struct Column {
    start: Duration,
    longest: Duration,
    class: Class,
    /// Describes the longest pause.
    label: String,
    heap: Option<HeapRange>,
}

#[derive(Clone, Copy, Debug)]
struct HeapRange {
    before: u64,
    after: u64,
    size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Young,
    Full,
    Other,
}

impl Plot {
    /// An empty plot with this title.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            summary: Summary::default(),
            columns: Vec::new(),
            width: 0,
            last_end: Duration::ZERO,
        }
    }

    /// Adds an entry. A pause without a time is put right after the one before.
    pub fn add(&mut self, entry: &Entry) {
        self.summary.add(entry);
        let Fact::Pause(pause) = entry.fact() else { return };
        let start = pause.start().unwrap_or(self.last_end);
        self.last_end = self.last_end.max(start.saturating_add(pause.duration()));
        self.push(Column::new(start, pause));
        while self.columns.len() > MAX_COLUMNS {
            self.width += 1;
            std::mem::take(&mut self.columns).into_iter().for_each(|column| self.push(column));
        }
    }

    fn push(&mut self, column: Column) {
        let slot = |column: &Column| column.start.as_micros() >> self.width;
        match self.columns.last_mut() {
            Some(last) if slot(last) == slot(&column) => last.merge(column),
            _ => self.columns.push(column),
        }
    }
}

/// The whole SVG document.
impl fmt::Display for Plot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        svg::draw(self, out)
    }
}

impl Column {
    fn new(start: Duration, pause: &Pause) -> Self {
        let class = match pause.kind() {
            kind if kind.starts_with(pause::kind::YOUNG) => Class::Young,
            kind if kind.starts_with(pause::kind::FULL) => Class::Full,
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

    fn merge(&mut self, later: Self) {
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
