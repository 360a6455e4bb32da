//! Where the readers of all formats put what they find.

use std::mem;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::entry::{Caveat, Fact};
use super::order::Beginning;
use super::warning::{Warning, WarningKind};
use crate::pause::Pause;
use crate::text::shortened;

/// No pause that is read has more collections than this.
pub(super) const MAX_COLLECTIONS: u64 = 10_000;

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
    /// It is known only some time after it ended, and belongs to the run so far.
    pub is_late: bool,
    /// The log says how many collections the pause has, whatever its number.
    pub is_counted: bool,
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
        Self {
            fact,
            number: None,
            prefix: None,
            correction: 0,
            grain,
            follows_gap: false,
            is_late: false,
            is_counted: false,
        }
    }
}

impl From<Pause> for Sighting {
    fn from(pause: Pause) -> Self {
        Fact::Pause(pause).into()
    }
}

/// What a file has shown itself to be.
#[derive(PartialEq, Eq)]
pub(super) enum Nature {
    GcLog,
    /// HotSpot's unified logging, but with nothing of the collector's.
    Related,
    Foreign,
}

#[derive(Default)]
pub(super) struct Found {
    /// What the current line has given.
    pub sightings: Vec<Sighting>,
    pub warnings: Vec<Warning>,
    pub file: Option<PathBuf>,
    pub line: u64,
    /// Whether the current line lacks its line break.
    pub is_cut_off: bool,
    pub beginning: Option<Beginning>,

    // Of the current file.
    pub is_log: bool,
    pub is_related: bool,
    /// Whether it has lines of a log with no mark on them, so that any other may be one too.
    pub has_bare_lines: bool,
    first_warning: usize,

    // Of all files.
    /// Why there are no pauses, should there be none.
    pub lacks: Option<Caveat>,
    /// Whether a JVM's first line is there, which shows that it would have logged its pauses.
    pub names_collector: bool,
    has_pauses: bool,
}

impl Found {
    pub fn end_file(&mut self) -> Nature {
        if mem::take(&mut self.has_bare_lines) {
            let is_doubtful = |warning: &mut Warning| warning.kind == WarningKind::OtherOutput;
            self.warnings.extract_if(self.first_warning.., is_doubtful).for_each(drop);
        }
        match (mem::take(&mut self.is_log), mem::take(&mut self.is_related)) {
            (true, _) => Nature::GcLog,
            (false, true) => Nature::Related,
            (false, false) => Nature::Foreign,
        }
    }

    pub fn begin_file(&mut self, path: Option<&Path>) {
        (self.file, self.line) = (path.map(Path::to_owned), 1);
        self.first_warning = self.warnings.len();
    }

    /// Why the files have no pauses, unless they have some or the JVM had none.
    pub fn lack_of_pauses(&self) -> Option<Caveat> {
        let is_explained = |caveat: &Caveat| *caveat == Caveat::NoPauses && self.names_collector;
        self.lacks.filter(|caveat| !self.has_pauses && !is_explained(caveat))
    }

    pub fn add(&mut self, sighting: impl Into<Sighting>) {
        self.is_log = true;
        let sighting: Sighting = sighting.into();
        match sighting.fact {
            Fact::Pause(_) | Fact::Quanta(_) => self.has_pauses = true,
            Fact::Safepoint(_) => _ = self.lacks.get_or_insert(Caveat::NoPauses),
            Fact::Stall(_) => self.lacks = Some(Caveat::NoZgcPauses),
            _ => {}
        }
        if let (None, Some(period)) = (self.beginning, sighting.fact.period()) {
            self.beginning = Some(Beginning::new(period, sighting.number.map(Number::value)));
        }
        self.sightings.push(sighting);
    }

    pub fn collections(&mut self, count: u64) {
        self.sightings.extend((0..count).map(|_| Fact::Collection.into()));
    }

    /// The log ends in the middle of a record.
    pub fn cut_off(&mut self) {
        self.warn(WarningKind::BrokenRecord);
    }

    /// The text looks like a pause, and was not understood.
    pub fn unread(&mut self, text: &str) {
        self.unread_at(self.line, text);
    }

    pub fn unread_at(&mut self, line: u64, text: &str) {
        if self.is_cut_off && line == self.line {
            return self.cut_off();
        }
        self.sightings.push(Fact::Caveat(Caveat::UnreadPause).into());
        let warning = self.warning(WarningKind::UnreadPause);
        if warning.count == 1 {
            (warning.line, warning.text) = (line, Some(shortened(text).to_owned()));
        }
    }

    /// The first text of this file that looked like a pause and was not understood.
    pub fn first_unread(&self) -> Option<&str> {
        self.warnings[self.first_warning..].iter().find_map(|warning| warning.text.as_deref())
    }

    pub fn warn(&mut self, kind: WarningKind) {
        self.warning(kind);
    }

    fn warning(&mut self, kind: WarningKind) -> &mut Warning {
        let known = self.warnings[self.first_warning..].iter().position(|it| it.kind == kind);
        let index = known.map_or(self.warnings.len(), |known| self.first_warning + known);
        if known.is_none() {
            let (file, line) = (self.file.clone(), self.line);
            self.warnings.push(Warning { kind, file, line, count: 0, text: None });
        }
        self.warnings[index].count += 1;
        &mut self.warnings[index]
    }
}
