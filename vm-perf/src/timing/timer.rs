//! One kind of timed work, and its counters.

use std::sync::Arc;
use std::time::Duration;

use crate::clock::Frequency;
use crate::{Counter, Registry, Unit};

/// One kind of timed work, such as verifying. Clones share it, and the default one is turned off.
///
/// Threads time it with [`ThreadTimers::enter`](crate::ThreadTimers::enter).
#[derive(Clone, Debug, Default)]
pub struct Timer(pub(super) Arc<Counters>);

#[derive(Debug, Default)]
pub(super) struct Counters {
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

/// Names the counters of a [`Timer`]. Those without a name are kept, but not published.
///
/// ```
/// # let registry = vm_perf::Registry::new();
/// let inflate = registry.timer("my.inflateTime").label("inflate").events("my.inflations").build();
/// ```
#[derive(Debug)]
#[must_use]
pub struct TimerBuilder<'a> {
    registry: &'a Registry,
    inclusive: &'a str,
    label: &'a str,
    events: Option<&'a str>,
    self_time: Option<&'a str>,
    total: Option<&'a Counter>,
}

impl<'a> TimerBuilder<'a> {
    pub(crate) fn new(registry: &'a Registry, name: &'a str) -> Self {
        Self { registry, inclusive: name, label: name, events: None, self_time: None, total: None }
    }

    /// Its name in a [`TimeTable`](crate::TimeTable). Default: the name of its counter.
    pub fn label(self, label: &'a str) -> Self {
        Self { label, ..self }
    }

    /// Publishes the number of scopes under this name.
    pub fn events(self, name: &'a str) -> Self {
        Self { events: Some(name), ..self }
    }

    /// Publishes the self time under this name.
    pub fn self_time(self, name: &'a str) -> Self {
        Self { self_time: Some(name), ..self }
    }

    /// Also adds the self time to a counter of ticks that several timers share.
    pub fn part_of(self, total: &'a Counter) -> Self {
        Self { total: Some(total), ..self }
    }

    /// Makes the timer. If the registry has one of this name, returns that one.
    pub fn build(self) -> Timer {
        let counter = |name: Option<&str>, unit| match name {
            Some(name) => self.registry.counter(name, unit),
            None if self.registry.is_enabled() => Counter::unlisted(),
            None => Counter::default(),
        };
        self.registry.enlist(Timer(Arc::new(Counters {
            label: self.label.to_owned(),
            inclusive: counter(Some(self.inclusive), Unit::Ticks),
            self_time: counter(self.self_time, Unit::Ticks),
            events: counter(self.events, Unit::Events),
            total: self.total.cloned().unwrap_or_default(),
            frequency: self.registry.frequency(),
        })))
    }
}
