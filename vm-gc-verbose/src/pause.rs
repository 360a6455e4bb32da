//! The figures of one pause that all formats share.

use std::time::Duration;

use crate::event::Heap;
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
}
