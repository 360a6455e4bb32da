//! Undoes changes to and from summer time in OpenJ9's dates, which are local and have no zone.
//! Each record also says how long ago another one was, by a clock that nobody sets.

use std::time::Duration;

use crate::read::number::micros;
use crate::time::Date;

const SECOND: i128 = 1_000_000;
/// Zones change by one to four of these.
const HALF_HOUR: i128 = 1800 * SECOND;
/// Old XML has whole seconds, and the two clocks drift.
const TOLERANCE: i128 = 3 * SECOND;

#[derive(Default)]
pub(super) struct Zone {
    /// What to add to a date, in microseconds.
    pub correction: i128,
}

impl Zone {
    pub fn corrected(&self, date: Date) -> i128 {
        date.micros() + self.correction
    }

    /// Takes in that `date` is `interval` after the corrected time `earlier`. Returns whether the
    /// date is so much later than that says that records must be missing.
    pub fn follow(&mut self, earlier: i128, interval: Duration, date: Date) -> bool {
        if date.zone.is_some() || interval.is_zero() {
            return false;
        }
        let excess = self.corrected(date) - earlier - micros(interval);
        let change = (excess + excess.signum() * HALF_HOUR / 2) / HALF_HOUR * HALF_HOUR;
        if change.abs() <= 4 * HALF_HOUR && (excess - change).abs() <= TOLERANCE {
            self.correction -= change;
            return false;
        }
        excess > 60 * SECOND
    }
}
