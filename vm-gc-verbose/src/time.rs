//! When something happened, as far as a log says.

use std::fmt;
use std::time::Duration;

use chrono::{FixedOffset, NaiveDateTime};

/// A date as a log prints it. OpenJ9 leaves the zone out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Date {
    pub local: NaiveDateTime,
    pub zone: Option<FixedOffset>,
}

#[cfg(feature = "read")]
impl Date {
    /// Microseconds since 1970. A date without a zone counts as UTC.
    pub fn micros(self) -> i128 {
        let offset = self.zone.map_or(0, |zone| zone.local_minus_utc());
        i128::from(self.local.and_utc().timestamp_micros()) - i128::from(offset) * 1_000_000
    }

    fn minus(self, time: Duration) -> Option<Self> {
        let local = self.local.checked_sub_signed(chrono::TimeDelta::from_std(time).ok()?)?;
        Some(Self { local, ..self })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.local.format("%Y-%m-%dT%H:%M:%S%.3f"))?;
        self.zone.map_or(Ok(()), |zone| write!(out, "{zone}"))
    }
}

/// The start and the length of something in a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Period {
    pub(crate) start: Option<Duration>,
    pub(crate) date: Option<Date>,
    pub(crate) duration: Duration,
}

impl Period {
    /// When it began: the VM's uptime, or the time since the log's first date.
    pub fn start(&self) -> Option<Duration> {
        self.start
    }

    /// When it ended, by the same clock.
    pub fn end(&self) -> Option<Duration> {
        self.start.map(|start| start.saturating_add(self.duration))
    }

    /// How long it took.
    pub fn duration(&self) -> Duration {
        self.duration
    }
}

#[cfg(feature = "read")]
impl Period {
    /// What began at this one's start and took so long.
    pub(crate) fn lasting(self, duration: Duration) -> Self {
        Self { duration, ..self }
    }

    /// From this one's start to the end of a later one, if both have the same clock.
    pub(crate) fn until(self, later: Self) -> Option<Self> {
        let between = match self.start.zip(later.start) {
            Some((from, to)) => to.checked_sub(from)?,
            None => {
                Duration::from_micros((later.date?.micros() - self.date?.micros()).try_into().ok()?)
            }
        };
        Some(self.lasting(between.saturating_add(later.duration)))
    }

    /// What took so long and ended at this one's start.
    pub(crate) fn after(self, duration: Duration) -> Self {
        let start = self.start.map(|end| end.saturating_sub(duration));
        Self { start, date: self.date.and_then(|end| end.minus(duration)), duration }
    }
}
