//! One kind of timed work, and its counters.

use std::sync::Arc;
use std::time::Duration;

use crate::Counter;
use crate::clock::Frequency;

/// One kind of timed work, such as verifying. Clones share it, and the default one is turned off.
///
/// Threads time it with [`ThreadTimers::enter`](crate::ThreadTimers::enter).
#[derive(Clone, Debug, Default)]
pub struct Timer(pub(crate) Arc<Counters>);

#[derive(Debug, Default)]
pub(crate) struct Counters {
    pub label: String,
    pub events: Counter,
    pub inclusive: Counter,
    pub self_time: Counter,
    pub total: Counter,
    pub frequency: Frequency,
}

impl Counters {
    #[inline]
    pub fn add_time(&self, inclusive: u64, self_time: u64) {
        self.inclusive.add(inclusive);
        self.self_time.add(self_time);
        self.total.add(self_time);
    }
}

impl Timer {
    /// Its name in a [`TimeTable`](crate::TimeTable).
    pub fn label(&self) -> &str {
        &self.0.label
    }

    /// How many scopes were entered, recursive ones included.
    pub fn count(&self) -> u64 {
        self.0.events.get()
    }

    /// The time in its scopes, with whatever was nested in them. Recursion counts once.
    pub fn inclusive_time(&self) -> Duration {
        self.0.frequency.duration(self.0.inclusive.get())
    }

    /// The time in its scopes, without the scopes of other timers inside them.
    pub fn self_time(&self) -> Duration {
        self.0.frequency.duration(self.0.self_time.get())
    }

    /// Adds one event that was measured elsewhere, with nothing nested in it.
    pub fn record(&self, time: Duration) {
        let ticks = self.0.frequency.ticks(time);
        self.0.events.increment();
        self.0.add_time(ticks, ticks);
    }

    pub(crate) fn shares_counter_with(&self, other: &Self) -> bool {
        self.0.inclusive.as_ptr() == other.0.inclusive.as_ptr()
    }
}
