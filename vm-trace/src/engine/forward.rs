//! Forwarding tracepoints to the `tracing` crate.

use tracing::Level;

use super::builder::EngineBuilder;
use super::hit::Hit;
use crate::Kind;

impl EngineBuilder {
    /// Passes the tracepoints that `external=` selects to `tracing`, as events of the target
    /// `vm_trace` with the fields `component`, `id`, `tracepoint`, `kind` and `message`.
    ///
    /// A failed assertion is an error and an exception a warning. Of the rest, levels up to 1 are
    /// info, 2 and 3 are debug, and the higher ones are trace.
    pub fn forward_to_tracing(self) -> Self {
        self.listener(forward)
    }
}

fn forward(hit: &Hit<'_>) {
    // An event's level must be a constant.
    macro_rules! event {
        ($level:expr) => {
            tracing::event!(
                target: "vm_trace",
                $level,
                component = hit.component().name(),
                id = hit.id(),
                tracepoint = hit.name(),
                kind = hit.kind().group(),
                "{}",
                hit.message(),
            )
        };
    }
    match (hit.kind(), hit.level()) {
        (Kind::Assert, _) => event!(Level::ERROR),
        (kind, _) if kind.is_exception() => event!(Level::WARN),
        (_, ..=1) => event!(Level::INFO),
        (_, 2..=3) => event!(Level::DEBUG),
        _ => event!(Level::TRACE),
    }
}
