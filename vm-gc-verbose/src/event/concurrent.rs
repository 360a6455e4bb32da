//! Marking while the application runs.

use super::field::setters;
use super::{Heap, Text};

/// Concurrent marking begins. This ends the chain.
#[derive(Clone, Debug)]
pub struct Kickoff {
    pub(crate) reason: Text,
    pub(crate) heap: Heap,
    pub(crate) target_bytes: u64,
    pub(crate) threshold_bytes: u64,
}

impl Kickoff {
    /// Marking begins for this reason, with the heap in this state.
    pub fn new(reason: impl Into<Text>, heap: Heap) -> Self {
        Self { reason: reason.into(), heap, target_bytes: 0, threshold_bytes: 0 }
    }

    setters! {
        /// How much the collector expects to trace.
        target_bytes: u64,
        /// The free space at which marking is to begin.
        threshold_bytes: u64,
    }
}

/// How far concurrent marking got.
#[derive(Clone, Debug)]
pub struct Tracing {
    pub(crate) reason: Text,
    pub(crate) target_bytes: u64,
    pub(crate) by_mutators: u64,
    pub(crate) by_helpers: u64,
    pub(crate) cards: u64,
    pub(crate) card_threshold_bytes: u64,
    pub(crate) work_stack_overflows: u64,
}

impl Tracing {
    /// Marking stopped for this reason.
    pub fn new(reason: impl Into<Text>) -> Self {
        Self {
            reason: reason.into(),
            target_bytes: 0,
            by_mutators: 0,
            by_helpers: 0,
            cards: 0,
            card_threshold_bytes: 0,
            work_stack_overflows: 0,
        }
    }

    setters! {
        /// How much the collector expected to trace.
        target_bytes: u64,
        /// The bytes that application threads traced.
        by_mutators: u64,
        /// The bytes that the collector's threads traced.
        by_helpers: u64,
        /// The cards cleaned.
        cards: u64,
        /// The free space at which card cleaning was to begin.
        card_threshold_bytes: u64,
        /// The running total of work stack overflows.
        work_stack_overflows: u64,
    }

    pub(crate) fn traced(&self) -> u64 {
        self.by_mutators.saturating_add(self.by_helpers)
    }
}
