//! Puts the files of a set in the order in which they were written.

use super::number::micros;
use crate::time::Period;

const HOUR: i128 = 3_600_000_000;

/// Where a file's first fact lies, by each measure that it has.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Beginning {
    date: Option<i128>,
    uptime: Option<i128>,
    number: Option<u64>,
    lacks_zone: bool,
}

impl Beginning {
    pub fn new(period: &Period, number: Option<u64>) -> Self {
        Self {
            date: period.date.map(|date| date.micros()),
            uptime: period.end().map(micros),
            number,
            lacks_zone: period.date.is_some_and(|date| date.zone.is_none()),
        }
    }

    /// Whether this came first in spite of its later date, in the hour that autumn repeats.
    fn is_summer_time_before(self, other: Self) -> bool {
        let (Some(date), Some(other_date)) = (self.date, other.date) else { return false };
        let by_count = match (self.uptime, other.uptime) {
            (Some(a), Some(b)) => ((date - a) - (other_date - b) - HOUR).abs() < HOUR / 60 && a < b,
            // After a restart, ids begin again with a few.
            _ => self.number.zip(other.number).is_some_and(|(a, b)| 100 < a && a < b),
        };
        self.lacks_zone && other.lacks_zone && date - other_date < HOUR && by_count
    }
}

pub(super) fn sort<T>(files: &mut [(Beginning, T)]) {
    files.sort_by_key(|(beginning, _)| *beginning);
    for mut at in 1..files.len() {
        while at > 0 && files[at].0.is_summer_time_before(files[at - 1].0) {
            files.swap(at - 1, at);
            at -= 1;
        }
    }
}
