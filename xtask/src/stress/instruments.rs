//! The counters and the trace of a round.

use super::counters::Counting;
use super::tracing::Tracing;

/// What all threads report to.
pub struct Instruments {
    pub counting: Counting,
    pub tracing: Tracing,
}
