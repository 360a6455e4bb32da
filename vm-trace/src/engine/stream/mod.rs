//! Streaming: from full pages to a file or a sink.

// Lowest first: the two ends, then the thread between them.
pub(super) mod output;
mod queue;
mod writer;

pub(super) use queue::{Queue, Urgency};
pub(super) use writer::Stream;
