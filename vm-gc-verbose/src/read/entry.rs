//! The model that every format is read into.

use std::sync::Arc;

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
    /// A collection that finished outside any whole pause.
    Collection,
    /// A reason why some figures cannot be known.
    Caveat(Caveat),
}

/// Why some figures of a log cannot be known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caveat {
    /// The lines of several JVMs are mixed, so the time between two of them means nothing.
    MixedJvms,
}

impl Fact {
    /// When it happened, if it is something that happens at a time.
    pub fn period(&self) -> Option<&Period> {
        match self {
            Self::Pause(Pause { period, .. }) => Some(period),
            Self::Collection | Self::Caveat(_) => None,
        }
    }

    pub(super) fn period_mut(&mut self) -> Option<&mut Period> {
        match self {
            Self::Pause(Pause { period, .. }) => Some(period),
            Self::Collection | Self::Caveat(_) => None,
        }
    }
}
