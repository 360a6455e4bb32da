//! Things that happen at one instant.

use super::{Text, Tracing};

/// Something worth a line in the log, written with the chain that it joins.
#[derive(Clone, Debug)]
pub struct Notice(pub(crate) NoticeKind);

#[derive(Clone, Debug)]
pub(crate) enum NoticeKind {
    Aborted(Text),
    Halted { state: Text, tracing: Tracing },
    Percolate(Text),
    CopyForwardAborted,
    Warning { details: Text, count: Option<u64> },
}

impl Notice {
    /// Concurrent marking was abandoned, and its work thrown away.
    pub fn concurrent_aborted(reason: impl Into<Text>) -> Self {
        Self(NoticeKind::Aborted(reason.into()))
    }

    /// Concurrent marking was cut short in this state, and a pause takes its work over.
    pub fn concurrent_halted(state: impl Into<Text>, tracing: Tracing) -> Self {
        Self(NoticeKind::Halted { state: state.into(), tracing })
    }

    /// A scavenge gives way to a global collection.
    pub fn percolate(reason: impl Into<Text>) -> Self {
        Self(NoticeKind::Percolate(reason.into()))
    }

    /// A copying collection ran out of room. As in OpenJ9, this prints nothing.
    pub fn copy_forward_aborted() -> Self {
        Self(NoticeKind::CopyForwardAborted)
    }

    /// The VM spends nearly all its time collecting.
    pub fn excessive_gc() -> Self {
        Self::warning("excessive gc activity detected")
    }

    /// A compaction was due, but could not run.
    pub fn compaction_prevented(reason: &str) -> Self {
        Self::warning(format!("compaction prevented due to {reason}"))
    }

    /// Any other warning.
    pub fn warning(details: impl Into<Text>) -> Self {
        Self(NoticeKind::Warning { details: details.into(), count: None })
    }

    pub(crate) fn counted(details: &'static str, count: u64) -> Self {
        Self(NoticeKind::Warning { details: details.into(), count: Some(count) })
    }
}
