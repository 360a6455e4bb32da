//! What a real-time collector such as OpenJ9's Metronome reports between its pauses.

use super::{Heap, Text};

/// An event of a collector that works in short pauses at a steady beat. Each ends the chain.
///
/// Each such pause has [`Cause::quantum`](super::Cause::quantum). The XML formats sum up those of a
/// second, or of one phase, as a heartbeat. A collection that cannot wait is a
/// [`synchronous`](super::PauseStart::synchronous) pause.
///
/// ```
/// use vm_gc_verbose::event::*;
/// use vm_gc_verbose::{Agent, Format, GcLog};
///
/// let log = GcLog::builder().agent(Agent::stdout(Format::Xml)).build()?;
/// let heap = |used| Heap::new(used, 64 << 20);
/// log.report(Metronome::trigger_start());
/// log.report(Metronome::cycle_start(heap(32 << 20)));
/// for phase in [Phase::Mark, Phase::Mark, Phase::Sweep] {
///     log.report(PauseStart::new(Cause::quantum(phase), heap(33 << 20)));
///     log.report(PauseEnd::new());
/// }
/// log.report(Metronome::cycle_end(heap(9 << 20)));
/// log.report(Metronome::trigger_end());
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Metronome(pub(crate) Beat);

#[derive(Clone, Debug)]
pub(crate) enum Beat {
    TriggerStart,
    TriggerEnd,
    CycleStart(Heap),
    CycleEnd(Heap),
    OutOfMemory(Text),
    NonMonotonicTime(Text),
    TrackerOverflow { cursor: u64 },
}

impl Metronome {
    /// The heap is full enough for collecting to begin.
    pub fn trigger_start() -> Self {
        Self(Beat::TriggerStart)
    }

    /// It is empty enough again, after one cycle or more.
    pub fn trigger_end() -> Self {
        Self(Beat::TriggerEnd)
    }

    /// A collection begins, with the heap in this state.
    pub fn cycle_start(heap: Heap) -> Self {
        Self(Beat::CycleStart(heap))
    }

    /// It is done, and counts as one collection. This takes the place of a `CollectionEnd`.
    pub fn cycle_end(heap: Heap) -> Self {
        Self(Beat::CycleEnd(heap))
    }

    /// The memory space of this name has no room, even after a collection.
    pub fn out_of_memory(space: impl Into<Text>) -> Self {
        Self(Beat::OutOfMemory(space.into()))
    }

    /// The timer of this name went backwards.
    pub fn non_monotonic_time(timer: impl Into<Text>) -> Self {
        Self(Beat::NonMonotonicTime(timer.into()))
    }

    /// The collector's table of time slices is full, at this index.
    pub fn utilization_tracker_overflow(cursor: u64) -> Self {
        Self(Beat::TrackerOverflow { cursor })
    }
}
