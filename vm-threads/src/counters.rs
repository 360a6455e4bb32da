//! HotSpot's counters of threads, safepoints and monitors. Without the feature they cost nothing.

#![cfg_attr(not(feature = "perf"), allow(unused_variables, dead_code))]

use std::time::Duration;

#[cfg(feature = "perf")]
use vm_perf::{Counter, Registry, Unit, Variable};

/// Declares the kinds of one sort of counter, each with its name.
macro_rules! named {
    ($sort:ident { $($kind:ident = $name:literal,)* }) => {
        #[derive(Clone, Copy)]
        pub(crate) enum $sort { $($kind,)* }

        impl $sort {
            const NAMES: &[&str] = &[$($name,)*];
        }
    };
}

named!(Event {
    Started = "java.threads.started",
    Safepoint = "sun.rt.safepoints",
    Inflation = "sun.rt._sync_Inflations",
    Deflation = "sun.rt._sync_Deflations",
    Contention = "sun.rt._sync_ContendedLockAttempts",
    FutileWakeup = "sun.rt._sync_FutileWakeups",
    Park = "sun.rt._sync_Parks",
    Notification = "sun.rt._sync_Notifications",
});

named!(Level {
    Live = "java.threads.live",
    LivePeak = "java.threads.livePeak",
    Daemon = "java.threads.daemon",
    Monitors = "sun.rt._sync_MonExtant",
});

named!(Time {
    Stopping = "sun.rt.safepointSyncTime",
    Stopped = "sun.rt.safepointTime",
    Running = "sun.rt.applicationTime",
});

#[derive(Default)]
pub(crate) struct Counters {
    #[cfg(feature = "perf")]
    kept: Option<Kept>,
}

#[cfg(feature = "perf")]
struct Kept {
    events: Vec<Counter>,
    levels: Vec<Variable>,
    times: Vec<Counter>,
    ticks_per_second: f64,
}

impl Counters {
    #[cfg(feature = "perf")]
    pub fn new(registry: &Registry) -> Self {
        let counters =
            |names: &[&str], unit| names.iter().map(|name| registry.counter(name, unit)).collect();
        // A registry that is switched off has no clock.
        let kept = registry.snapshot().number("sun.os.hrt.frequency").map(|frequency| Kept {
            events: counters(Event::NAMES, Unit::Events),
            levels: Level::NAMES.iter().map(|name| registry.variable(name, Unit::None)).collect(),
            times: counters(Time::NAMES, Unit::Ticks),
            ticks_per_second: frequency as f64,
        });
        Self { kept }
    }

    pub fn count(&self, event: Event) {
        #[cfg(feature = "perf")]
        if let Some(kept) = &self.kept {
            kept.events[event as usize].increment();
        }
    }

    pub fn set(&self, level: Level, value: usize) {
        #[cfg(feature = "perf")]
        if let Some(kept) = &self.kept {
            kept.levels[level as usize].set(value as i64);
        }
    }

    pub fn add(&self, time: Time, length: Duration) {
        #[cfg(feature = "perf")]
        if let Some(kept) = &self.kept {
            kept.times[time as usize].add((length.as_secs_f64() * kept.ticks_per_second) as u64);
        }
    }
}
