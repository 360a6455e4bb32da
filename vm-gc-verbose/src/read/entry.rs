//! The model that every format is read into.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::fields;
use crate::pause::Pause;
use crate::time::Period;

/// Something that a log records, and the run that it belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(super) run: Run,
    pub(super) fact: Fact,
}

impl Entry {
    /// The run that it belongs to.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// What happened.
    pub fn fact(&self) -> &Fact {
        &self.fact
    }
}

/// An unbroken stretch of one JVM's log. A restart, a missing file and another JVM each begin one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub(super) number: u64,
    pub(super) jvm: Option<Arc<str>>,
}

impl Run {
    /// Runs are numbered from 0, in the order in which they appear.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// What its lines are marked with: a container, a host or a process id.
    pub fn jvm(&self) -> Option<&str> {
        self.jvm.as_deref()
    }
}

/// What an [`Entry`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(clippy::large_enum_variant, reason = "most entries are pauses")]
pub enum Fact {
    /// A pause, with the collections that it finished.
    Pause(Pause),
    /// Pauses that the log only sums up.
    Quanta(Quanta),
    /// A collection that finished outside any whole pause.
    Collection,
    /// A collection beside the application came to its end.
    Cycle(Cycle),
    /// The heap, seen while the application ran.
    Heap(HeapChange),
    /// One thread waited for the collector.
    Stall(Stall),
    /// All threads stopped, for a collection or for anything else.
    Safepoint(Safepoint),
    /// A reason why some figures cannot be known.
    Caveat(Caveat),
}

/// The short pauses of one of Metronome's heartbeats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Quanta {
    /// The time over which they were spread.
    #[serde(flatten, with = "fields::period")]
    pub period: Period,
    /// How many there were.
    pub count: u16,
    /// The length of the shortest.
    #[serde(rename = "min_ms", with = "fields::millis")]
    pub shortest: Duration,
    /// Their mean length.
    #[serde(rename = "mean_ms", with = "fields::millis")]
    pub mean: Duration,
    /// The length of the longest.
    #[serde(rename = "max_ms", with = "fields::millis")]
    pub longest: Duration,
}

impl Quanta {
    /// Lengths, each with how often it occurs, that have this count, maximum and total.
    pub(super) fn lengths(&self) -> impl Iterator<Item = (Duration, u64)> + use<> {
        let micros = |length: Duration| u64::try_from(length.as_micros()).unwrap_or(u64::MAX);
        let count = u64::from(self.count);
        let (first, second) = (count.min(1), u64::from(count > 1));
        let others = count - first - second;
        let left = (micros(self.mean).saturating_mul(count))
            .saturating_sub(micros(self.longest).saturating_add(micros(self.shortest)));
        let (each, odd) = (left / others.max(1), left % others.max(1));
        let [each, longer] = [each, each.saturating_add(1)].map(Duration::from_micros);
        [(self.longest, first), (self.shortest, second), (each, others - odd), (longer, odd)]
            .into_iter()
            .filter(|(_, times)| *times > 0)
    }
}

/// A concurrent cycle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Cycle {
    /// From its start to its end. If it is not timed, only the end.
    #[serde(flatten, with = "fields::period")]
    pub period: Period,
    /// Whether the log says how long it took.
    pub is_timed: bool,
    /// Such as `Mark`, `Minor Collection` or `Young`.
    pub kind: String,
    /// Why it began, or empty.
    pub cause: String,
    /// Whether it left the old generation alone.
    pub is_young: bool,
    /// One, unless a pause or another entry stands for the collection.
    pub collections: u8,
    /// The bytes in use as it ended.
    pub used_after: Option<u64>,
}

impl Cycle {
    /// One that took `period` if that is known, and ended as `last` did.
    pub(super) fn new(kind: &str, period: Option<Period>, last: Period) -> Self {
        let (is_timed, kind) = (period.is_some(), kind.to_owned());
        Self {
            period: period.unwrap_or(last.lasting(Duration::ZERO)),
            is_timed,
            kind,
            ..Self::default()
        }
    }
}

/// How the heap changed while the application ran, in bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HeapChange {
    /// When it was over.
    #[serde(flatten, with = "fields::period")]
    pub period: Period,
    /// The most that was seen in use.
    pub peak: u64,
    /// What was in use at the end.
    pub after: u64,
    /// The heap's size.
    pub size: Option<u64>,
    /// What the collector freed.
    pub reclaimed: Option<u64>,
    /// What it moved to the old generation.
    pub promoted: Option<u64>,
}

/// One of the application's threads waited for ZGC.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stall {
    /// The wait.
    #[serde(flatten, with = "fields::period")]
    pub period: Period,
    /// What it waited for: `Allocation` or `Relocation`.
    pub kind: String,
    /// Its name.
    pub thread: String,
}

/// One of HotSpot's safepoints. That of a collection contains the pause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Safepoint {
    /// From the request to stop until the threads ran again.
    #[serde(flatten, with = "fields::period")]
    pub period: Period,
    /// The VM's operation, or empty.
    pub operation: String,
    /// The part of that time in which some threads were still running.
    #[serde(rename = "to_stop_ms", with = "fields::optional_millis")]
    pub to_stop: Option<Duration>,
}

/// Why some figures of a log cannot be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Caveat {
    /// The lines of several JVMs are mixed, so the time between two of them means nothing.
    MixedJvms,
    /// Something looks like a pause, and was not understood. It is in no figure.
    UnreadPause,
    /// There were pauses, but ZGC was not told to log them.
    NoZgcPauses,
    /// The log is not of the sort that has pauses.
    NoPauses,
}

impl Caveat {
    /// The JVM's option that would record the pauses that are missing.
    pub fn missing_option(self) -> Option<&'static str> {
        match self {
            Self::NoZgcPauses => Some("-Xlog:gc*"),
            Self::NoPauses => Some("-Xlog:gc* (-verbose:gc up to Java 8)"),
            Self::MixedJvms | Self::UnreadPause => None,
        }
    }
}

macro_rules! period_of {
    ($fact:expr) => {
        match $fact {
            Fact::Pause(Pause { period, .. })
            | Fact::Quanta(Quanta { period, .. })
            | Fact::Cycle(Cycle { period, .. })
            | Fact::Heap(HeapChange { period, .. })
            | Fact::Stall(Stall { period, .. })
            | Fact::Safepoint(Safepoint { period, .. }) => Some(period),
            Fact::Collection | Fact::Caveat(_) => None,
        }
    };
}

impl Fact {
    /// When it happened, if it is something that happens at a time.
    pub fn period(&self) -> Option<&Period> {
        period_of!(self)
    }

    pub(super) fn period_mut(&mut self) -> Option<&mut Period> {
        period_of!(self)
    }
}
