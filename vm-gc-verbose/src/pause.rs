//! The figures of one pause that all formats share.

use std::time::Duration;

use crate::event::Heap;
use crate::names::kind;
use crate::time::Period;

/// One stop of the application, as written to a log or read from one.
///
/// Kinds and causes have HotSpot's names in every format, so that logs of different VMs compare.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pause {
    pub(crate) period: Period,
    pub(crate) kind: String,
    pub(crate) cause: String,
    pub(crate) thread: String,
    pub(crate) collections: u64,
    pub(crate) heap_before: Option<Heap>,
    pub(crate) heap_after: Option<Heap>,
    pub(crate) promoted: Option<u64>,
    pub(crate) evacuation_failed: bool,
}

impl Pause {
    /// When it began: the VM's uptime, or the time since the log's first timestamp.
    pub fn start(&self) -> Option<Duration> {
        self.period.start
    }

    /// How long it took.
    pub fn duration(&self) -> Duration {
        self.period.duration
    }

    /// `Young`, `Full`, `Remark` (part of a longer cycle), `Cleanup` (no collection), or
    /// whatever else a HotSpot log says.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Why it happened, such as `Allocation Failure` or `System.gc()`.
    pub fn cause(&self) -> Option<&str> {
        Some(self.cause.as_str()).filter(|cause| !cause.is_empty())
    }

    /// The name of the thread that the log records for it.
    pub fn thread(&self) -> Option<&str> {
        Some(self.thread.as_str()).filter(|thread| !thread.is_empty())
    }

    /// How many collections count towards it.
    pub fn collections(&self) -> u64 {
        self.collections
    }

    /// The whole heap as it began.
    pub fn heap_before(&self) -> Option<Heap> {
        self.heap_before
    }

    /// The whole heap as it ended.
    pub fn heap_after(&self) -> Option<Heap> {
        self.heap_after
    }

    /// The bytes that it moved to the old generation.
    pub fn promoted(&self) -> Option<u64> {
        self.promoted
    }

    /// Whether it found no room for live objects that it had to move.
    pub fn evacuation_failed(&self) -> bool {
        self.evacuation_failed
    }

    /// Whether it collected the whole heap.
    pub fn is_full(&self) -> bool {
        self.kind.starts_with(kind::FULL)
    }

    /// Whether it collected the young generation and nothing else.
    pub fn is_young(&self) -> bool {
        self.kind.starts_with(kind::YOUNG) && self.kind != kind::MIXED
    }

    /// The bytes in use after it, if it freed what it could and was not just a step of a cycle.
    #[cfg(feature = "read")]
    pub(crate) fn settled_heap(&self) -> Option<u64> {
        let sweeps = [kind::YOUNG, kind::FULL, kind::DEGENERATED, "Mixed"];
        let is_final = self.cause == crate::names::cause::CONCURRENT && self.collections > 0;
        let frees = is_final || sweeps.iter().any(|kind| self.kind.starts_with(kind));
        self.heap_after.filter(|_| frees).map(|heap| heap.used())
    }
}
