//! Monotonic time, and the calendar that labels it.

use std::time::{Duration, Instant, SystemTime};

use chrono::{DateTime, Local, NaiveDateTime};

use crate::time::Date;

/// The source of a log's times. Replace it to use the VM's own clock, or a test's.
///
/// The log asks for the uptime on each thread that reports an event, so also inside pauses, with no
/// lock held. The answer must come at once: a clock must not block, collect or report events.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// use vm_gc_verbose::{Clock, GcLog};
///
/// struct VmClock { launched: Instant }
///
/// impl Clock for VmClock {
///     fn uptime(&self) -> Duration {
///         self.launched.elapsed()
///     }
/// }
///
/// let log = GcLog::builder().clock(VmClock { launched: Instant::now() }).build()?;
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
pub trait Clock: Send + Sync + 'static {
    /// Monotonic time since the VM started.
    fn uptime(&self) -> Duration;

    /// The wall-clock time at uptime zero. It is asked once, so setting the system's clock
    /// changes neither durations nor the order of timestamps.
    fn started(&self) -> SystemTime {
        SystemTime::now().checked_sub(self.uptime()).unwrap_or(SystemTime::UNIX_EPOCH)
    }
}

/// Counts uptime from this instant.
impl Clock for Instant {
    fn uptime(&self) -> Duration {
        self.elapsed()
    }
}

/// Turns an uptime into a date.
#[derive(Clone, Copy)]
pub(crate) struct Calendar {
    pub since_epoch: Duration,
    pub local: bool,
}

impl Calendar {
    /// The day before the year 10000, whose dates no reader of these formats accepts.
    const LAST_SECOND: u64 = 253_402_214_400;

    pub fn new(clock: &dyn Clock, local: bool) -> Self {
        let since_epoch = clock.started().duration_since(SystemTime::UNIX_EPOCH);
        Self { since_epoch: since_epoch.unwrap_or_default(), local }
    }

    /// The date without its zone, as OpenJ9's formats print it.
    pub fn date(self, uptime: Duration) -> NaiveDateTime {
        self.zoned(uptime).local
    }

    /// The date, with a zone unless it is in UTC.
    pub fn zoned(self, uptime: Duration) -> Date {
        let time = self.since_epoch.saturating_add(uptime);
        let seconds = time.as_secs().min(Self::LAST_SECOND) as i64;
        let utc = DateTime::from_timestamp(seconds, time.subsec_nanos()).unwrap_or_default();
        let local = self.local.then(|| utc.with_timezone(&Local));
        Date {
            local: local.map_or(utc.naive_utc(), |local| local.naive_local()),
            zone: local.map(|local| *local.offset()),
        }
    }
}
