//! Time stamps: the CPU's counter where it ticks evenly, else the system's monotonic clock.

use std::time::{Instant, SystemTime};

use crate::text::time_of_day;

#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    has_counter: bool,
    start: Instant,
    pub start_ticks: u64,
    pub start_millis: u64,
}

impl Clock {
    pub fn start() -> Self {
        let mut clock = Self {
            // A model must take the same steps in each run, so time stands still in one.
            has_counter: !cfg!(loom) && counter::is_steady(),
            start: Instant::now(),
            start_ticks: 0,
            start_millis: epoch_millis(),
        };
        (clock.start_ticks, clock.start) = clock.sample();
        clock
    }

    #[inline(always)]
    pub fn ticks(&self) -> u64 {
        if self.has_counter { counter::read() } else { self.ticks_without_counter() }
    }

    fn ticks_without_counter(&self) -> u64 {
        // OpenJ9's formatter takes a start at 0 ticks for a missing one.
        const ORIGIN: u64 = 1 << 32;
        if cfg!(loom) { ORIGIN } else { ORIGIN + self.start.elapsed().as_nanos() as u64 }
    }

    /// The ticks at the next whole millisecond since the start, and that millisecond since 1970.
    ///
    /// Readers get the clock's rate by dividing one such pair. Were the milliseconds merely
    /// rounded, every time in a short trace would be off by a large factor.
    pub fn calibration(&self) -> (u64, u64) {
        let (ticks, now) = self.sample();
        let nanos = now.duration_since(self.start).as_nanos().max(1);
        let millis = nanos.div_ceil(1_000_000);
        let ticks = u128::from(ticks.saturating_sub(self.start_ticks)) * millis * 1_000_000 / nanos;
        (self.start_ticks + (ticks as u64).max(millis as u64), self.start_millis + millis as u64)
    }

    /// Both clocks at one moment. A thread that lost its CPU between the two tries again.
    fn sample(&self) -> (u64, Instant) {
        const CLOSE_ENOUGH: u64 = 2000;
        let attempt = || (self.ticks(), Instant::now(), self.ticks());
        let mut attempts = std::iter::repeat_with(attempt).take(4);
        let close = attempts.find(|(before, _, after)| after.wrapping_sub(*before) < CLOSE_ENOUGH);
        let (_, now, ticks) = close.unwrap_or_else(attempt);
        (ticks, now)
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

#[cfg(all(target_arch = "x86_64", not(miri)))]
#[allow(unsafe_code)]
mod counter {
    use std::arch::x86_64::{__cpuid, _rdtsc};

    /// Whether the time-stamp counter keeps its rate through changes of frequency and sleep.
    pub fn is_steady() -> bool {
        const POWER_LEAF: u32 = 0x8000_0007;
        const INVARIANT_TSC: u32 = 1 << 8;
        __cpuid(0x8000_0000).eax >= POWER_LEAF && __cpuid(POWER_LEAF).edx & INVARIANT_TSC != 0
    }

    #[inline(always)]
    pub fn read() -> u64 {
        // SAFETY: every x86-64 CPU has the instruction, and it touches no memory.
        unsafe { _rdtsc() }
    }
}

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
mod counter {
    pub fn is_steady() -> bool {
        false
    }

    pub fn read() -> u64 {
        0
    }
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
