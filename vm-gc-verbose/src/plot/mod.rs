//! A picture of a log: the heap above, the pauses below, over one time axis.

// Lowest first: scales, what is drawn, and how.
mod axis;
mod column;
mod svg;

use std::fmt;
use std::time::Duration;

use column::Column;

use crate::read::{Entry, Fact, Summary};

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
        let Self { title, summary, columns, last_end, .. } = self;
        svg::draw(&svg::Scene { title, summary, columns, last_end: *last_end }, out)
    }
}
