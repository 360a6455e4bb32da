//! The application stops, and runs again.

use std::time::Duration;

use super::field::setters;
use super::{Heap, Phase, Space, Text, Tracing};
use crate::names::cause;

/// Why the application was stopped.
#[derive(Clone, Debug)]
pub struct Cause(pub(crate) Trigger);

#[derive(Clone, Debug)]
pub(crate) enum Trigger {
    Allocation { bytes: u64, space: Option<Space> },
    Explicit,
    Concurrent(Box<Tracing>),
    Increment { threshold: u64 },
    Quantum(Phase),
    Other(Text),
}

impl Cause {
    /// There was no room for this many bytes, in the nursery if the heap has one.
    #[inline]
    pub fn allocation(bytes: u64) -> Self {
        Self(Trigger::Allocation { bytes, space: None })
    }

    /// There was no room for this many bytes in this space.
    #[inline]
    pub fn allocation_in(space: Space, bytes: u64) -> Self {
        Self(Trigger::Allocation { bytes, space: Some(space) })
    }

    /// The program called `System.gc()`.
    #[inline]
    pub fn explicit() -> Self {
        Self(Trigger::Explicit)
    }

    /// Concurrent marking has gone as far as it can, and the pause finishes the collection.
    pub fn concurrent(tracing: Tracing) -> Self {
        Self(Trigger::Concurrent(Box::new(tracing)))
    }

    /// An incremental collector's turn has come, after `threshold` bytes of allocation.
    #[inline]
    pub fn increment(threshold: u64) -> Self {
        Self(Trigger::Increment { threshold })
    }

    /// A real-time collector's next short turn, spent on this phase. See [`Metronome`](super::Metronome).
    #[inline]
    pub fn quantum(phase: Phase) -> Self {
        Self(Trigger::Quantum(phase))
    }

    /// Any other reason, such as a heap dump.
    pub fn other(reason: impl Into<Text>) -> Self {
        Self(Trigger::Other(reason.into()))
    }

    pub(crate) fn name(&self) -> &str {
        match &self.0 {
            Trigger::Allocation { .. } => cause::ALLOCATION,
            Trigger::Explicit => cause::EXPLICIT,
            Trigger::Concurrent(_) => cause::CONCURRENT,
            Trigger::Increment { .. } => cause::INCREMENT,
            Trigger::Quantum(_) => cause::QUANTUM,
            Trigger::Other(reason) => reason,
        }
    }
}

/// The application's threads have stopped.
#[derive(Clone, Debug)]
pub struct PauseStart {
    pub(crate) cause: Cause,
    pub(crate) heap: Heap,
    pub(crate) time_to_stop: Duration,
    pub(crate) threads: u32,
    pub(crate) synchronous: bool,
}

impl PauseStart {
    /// A pause begins, with the heap in this state.
    #[inline]
    pub fn new(cause: Cause, heap: Heap) -> Self {
        Self { cause, heap, time_to_stop: Duration::ZERO, threads: 0, synchronous: false }
    }

    setters! {
        /// How long the threads took to stop. Only the old XML adds it to the pause's length.
        time_to_stop: Duration,
        /// How many other threads had to stop.
        threads: u32,
        /// Whether a real-time collector gives up its beat, and finishes a collection at once.
        synchronous: bool,
    }

    /// The space that an allocation failed in, given what the cause says.
    pub(crate) fn failed_space(&self, stated: Option<Space>) -> Space {
        stated.unwrap_or(if self.heap.nursery.is_some() { Space::Nursery } else { Space::Tenure })
    }
}

/// The application's threads run again. This ends the chain, and the pause is written.
#[derive(Clone, Debug, Default)]
pub struct PauseEnd {
    pub(crate) heap: Option<Heap>,
    pub(crate) out_of_memory: bool,
}

impl PauseEnd {
    /// The pause is over.
    #[inline]
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// The heap now, if it changed after the last collection.
        heap: Heap,
        /// Whether the allocation that caused the pause still fails.
        out_of_memory: bool,
    }
}
