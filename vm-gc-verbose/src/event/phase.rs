//! The timed steps of a collection.

use super::Text;
use super::field::setters;

/// A step with a start and an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Marking. Its end reports the objects and bytes traced.
    Mark,
    /// Sweeping.
    Sweep,
    /// Compacting. Its end reports the objects and bytes moved, and a reason.
    Compact,
    /// Unloading. Its end reports class loaders and classes.
    ClassUnloading,
    /// Scanning the remembered set. Its end reports the objects found and bytes traced.
    RememberedSetScan,
    /// The last card cleaning of a concurrent mark. Its end reports cards and bytes traced.
    FinalCardCleaning,
    /// Tracing what a concurrent mark left. Its end reports the bytes traced.
    CompleteTracing,
    /// Sweeping while the application runs. Its end reports the bytes swept, and ends the chain.
    ConcurrentSweep,
    /// Finishing a concurrent sweep in a pause. Its end reports the bytes swept, and a reason.
    CompleteSweep,
}

impl Phase {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Mark => "mark",
            Self::Sweep => "sweep",
            Self::Compact => "compact",
            Self::ClassUnloading => "classunload",
            Self::RememberedSetScan => "rs-scan",
            Self::FinalCardCleaning => "card-cleaning",
            Self::CompleteTracing => "tracing",
            Self::ConcurrentSweep => "concurrent-sweep",
            Self::CompleteSweep => "complete-sweep",
        }
    }
}

/// A phase begins. It prints nothing and does not end the chain: its [`PhaseEnd`] takes its time
/// and its overflow count.
#[derive(Clone, Debug)]
pub struct PhaseStart {
    pub(crate) phase: Phase,
    pub(crate) work_stack_overflows: u64,
}

impl PhaseStart {
    /// This phase begins.
    #[inline]
    pub fn new(phase: Phase) -> Self {
        Self { phase, work_stack_overflows: 0 }
    }

    setters! {
        /// The running total of work stack overflows.
        work_stack_overflows: u64,
    }
}

/// A phase is done. Without a [`PhaseStart`] it has no duration, and a warning says so.
#[derive(Clone, Debug)]
pub struct PhaseEnd {
    pub(crate) phase: Phase,
    pub(crate) work_stack_overflows: u64,
    pub(crate) objects: u64,
    pub(crate) bytes: u64,
    pub(crate) cards: u64,
    pub(crate) class_loaders: u64,
    pub(crate) classes: u64,
    pub(crate) reason: Text,
}

impl PhaseEnd {
    /// This phase is done. [`Phase`] says which figures each one has.
    #[inline]
    pub fn new(phase: Phase) -> Self {
        Self {
            phase,
            work_stack_overflows: 0,
            objects: 0,
            bytes: 0,
            cards: 0,
            class_loaders: 0,
            classes: 0,
            reason: Text::Borrowed(""),
        }
    }

    setters! {
        /// The running total of work stack overflows. If it rose in the phase, the log warns.
        work_stack_overflows: u64,
        /// The objects traced, found or moved.
        objects: u64,
        /// The bytes traced, swept or moved.
        bytes: u64,
        /// The cards cleaned.
        cards: u64,
        /// The class loaders unloaded.
        class_loaders: u64,
        /// The classes unloaded.
        classes: u64,
        /// Why the phase ran.
        reason: impl Into<Text>,
    }
}
