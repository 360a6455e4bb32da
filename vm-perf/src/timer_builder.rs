//! Making a timer from a registry's counters.

use std::sync::Arc;

use crate::timing::Counters;
use crate::{Counter, Registry, Timer, Unit};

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

impl Registry {
    /// Starts to describe a timer whose inclusive time is the counter `name`.
    pub fn timer<'a>(&'a self, name: &'a str) -> TimerBuilder<'a> {
        TimerBuilder {
            registry: self,
            inclusive: name,
            label: name,
            events: None,
            self_time: None,
            total: None,
        }
    }
}

impl<'a> TimerBuilder<'a> {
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
