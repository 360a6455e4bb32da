//! Time stamps, and what lets a reader turn them into times of day.

use std::time::{Instant, SystemTime};

use chrono::{DateTime, Utc};

use crate::ticks::{Reading, Ticker};

/// Each page reads both clocks, so they are read again only if the thread lost its CPU in between.
const TOLERANCE: u64 = 2000;

#[cfg(loom)]
thread_local! {
    /// A model must take the same steps in each run, so it sets the time. All its threads see this.
    pub(super) static MODEL_TICKS: std::cell::Cell<u64> = const { std::cell::Cell::new(1 << 32) };
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    ticker: Ticker,
    start: Instant,
    pub start_ticks: u64,
    pub start_millis: u64,
}

impl Clock {
    pub fn start() -> Self {
        let ticker = Ticker::new();
        let (start_millis, Reading { ticks, instant }) =
            (epoch_millis(), ticker.reading(TOLERANCE));
        Self { ticker, start: instant, start_ticks: ticks, start_millis }
    }

    #[cfg(not(loom))]
    #[inline(always)]
    pub fn ticks(&self) -> u64 {
        self.ticker.now()
    }

    #[cfg(loom)]
    pub fn ticks(&self) -> u64 {
        MODEL_TICKS.get()
    }

    /// The ticks at the next whole millisecond since the start, and that millisecond since 1970.
    ///
    /// Readers get the clock's rate by dividing one such pair. Were the milliseconds merely
    /// rounded, every time in a short trace would be off by a large factor.
    pub fn calibration(&self) -> (u64, u64) {
        let Reading { ticks, instant: now } = self.ticker.reading(TOLERANCE);
        let nanos = now.duration_since(self.start).as_nanos().max(1);
        let millis = nanos.div_ceil(1_000_000);
        let ticks = u128::from(ticks.saturating_sub(self.start_ticks)) * millis * 1_000_000 / nanos;
        (self.start_ticks + (ticks as u64).max(millis as u64), self.start_millis + millis as u64)
    }
}

pub(super) fn epoch_millis() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

pub(super) fn utc(epoch_millis: u64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(epoch_millis as i64).unwrap_or_default()
}

/// `yyyymmdd` and `hhmmss` in UTC, for the names of files.
pub(super) fn date_and_time(epoch_millis: u64) -> (String, String) {
    let time = utc(epoch_millis);
    (time.format("%Y%m%d").to_string(), time.format("%H%M%S").to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_have_the_date_and_time_as_openj9_writes_them() {
        assert_eq!(super::date_and_time(951_868_799_000), ("20000229".into(), "235959".into()));
    }
}
