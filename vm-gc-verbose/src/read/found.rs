//! Where the readers of all formats put what they find.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::entry::Fact;
use super::order::Beginning;
use super::warning::{Warning, WarningKind};
use crate::pause::Pause;

/// A fact by the log's own clock, with the clues to the run that it belongs to.
pub(super) struct Sighting {
    pub fact: Fact,
    pub number: Option<Number>,
    /// Text of no known form before the line. It may or may not name the JVM.
    pub prefix: Option<Box<str>>,
    /// Microseconds to add to a date, to undo changes of a zone that it does not state.
    pub correction: i128,
    /// How far apart two dates of the log are at least.
    pub grain: Duration,
    /// The log itself says that something before this is missing.
    pub follows_gap: bool,
}

/// What a log numbers a fact with.
#[derive(Clone, Copy)]
pub(super) enum Number {
    /// HotSpot's `GC(n)`, on the first pause of that collection. These rise.
    Opening(u64),
    /// `GC(n)` on a pause that may belong to an earlier collection.
    Any(u64),
    /// `GC(n)` from our own writer, whose pauses share numbers and never nest.
    Ours(u64),
    /// OpenJ9's `id`, which rises in large steps.
    Id(u64),
}

impl Number {
    pub fn value(self) -> u64 {
        let (Self::Opening(value) | Self::Any(value) | Self::Ours(value) | Self::Id(value)) = self;
        value
    }
}

impl From<Fact> for Sighting {
    fn from(fact: Fact) -> Self {
        let grain = Duration::ZERO;
        Self { fact, number: None, prefix: None, correction: 0, grain, follows_gap: false }
    }
}

impl From<Pause> for Sighting {
    fn from(pause: Pause) -> Self {
        Fact::Pause(pause).into()
    }
}

#[derive(Default)]
pub(super) struct Found {
    /// What the current line has given.
    pub sightings: Vec<Sighting>,
    pub warnings: Vec<Warning>,
    pub file: Option<PathBuf>,
    pub line: u64,
    /// Whether this file has shown itself to be a GC log.
    pub is_log: bool,
    pub beginning: Option<Beginning>,
    /// Where this file's warnings begin.
    first_warning: usize,
}

impl Found {
    pub fn begin_file(&mut self, path: &Path) {
        self.file = Some(path.to_owned());
        self.first_warning = self.warnings.len();
    }

    pub fn add(&mut self, sighting: impl Into<Sighting>) {
        self.is_log = true;
        let sighting: Sighting = sighting.into();
        if let (None, Some(period)) = (self.beginning, sighting.fact.period()) {
            self.beginning = Some(Beginning::new(period, sighting.number.map(Number::value)));
        }
        self.sightings.push(sighting);
    }

    pub fn collections(&mut self, count: u64) {
        self.sightings.extend((0..count).map(|_| Fact::Collection.into()));
    }

    pub fn warn(&mut self, kind: WarningKind) {
        let Self { file, line, .. } = self;
        match self.warnings[self.first_warning..].iter_mut().find(|known| known.kind == kind) {
            Some(known) => known.count += 1,
            None => self.warnings.push(Warning { kind, file: file.clone(), line: *line, count: 1 }),
        }
    }
}
