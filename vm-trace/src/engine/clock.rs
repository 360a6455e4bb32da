//! Time stamps, and what lets a reader turn them into times of day.

use std::time::{Instant, SystemTime};

use crate::text::time_of_day;
use crate::ticks::{Reading, Ticker};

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
        let (start_millis, Reading { ticks, instant }) = (epoch_millis(), ticker.reading());
        Self { ticker, start: instant, start_ticks: ticks, start_millis }
    }

    #[inline(always)]
    pub fn ticks(&self) -> u64 {
        self.ticker.now()
    }

    /// The ticks at the next whole millisecond since the start, and that millisecond since 1970.
    ///
    /// Readers get the clock's rate by dividing one such pair. Were the milliseconds merely
    /// rounded, every time in a short trace would be off by a large factor.
    pub fn calibration(&self) -> (u64, u64) {
        let Reading { ticks, instant: now } = self.ticker.reading();
        let nanos = now.duration_since(self.start).as_nanos().max(1);
        let millis = nanos.div_ceil(1_000_000);
        let ticks = u128::from(ticks.saturating_sub(self.start_ticks)) * millis * 1_000_000 / nanos;
        (self.start_ticks + (ticks as u64).max(millis as u64), self.start_millis + millis as u64)
    }
}

pub(super) fn epoch_millis() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64)
}

/// `yyyymmdd` and `hhmmss` in UTC, for the names of files.
pub(super) fn date_and_time(epoch_millis: u64) -> (String, String) {
    let is_leap =
        |year: u64| year.is_multiple_of(4) && !year.is_multiple_of(100) || year.is_multiple_of(400);
    let (mut year, mut month, mut day) = (1970, 1, epoch_millis / 86_400_000);
    loop {
        let days_in_month = match month {
            2 => 28 + u64::from(is_leap(year)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if day < days_in_month {
            break;
        }
        day -= days_in_month;
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
    let [hour, minute, second] = time_of_day(epoch_millis / 1000);
    (format!("{year}{month:02}{:02}", day + 1), format!("{hour:02}{minute:02}{second:02}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn dates_agree_with_the_calendar() {
        let stamp = |seconds: u64| <[String; 2]>::from(super::date_and_time(seconds * 1000));
        assert_eq!(stamp(0), ["19700101", "000000"]);
        assert_eq!(stamp(951_868_799), ["20000229", "235959"]);
        assert_eq!(stamp(4_107_542_400), ["21000301", "000000"]);
    }
}
