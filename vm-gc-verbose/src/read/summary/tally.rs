//! Counts and lengths, in memory that does not grow with their number.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::text::shortened;

/// Further names are tallied together.
const MAX_NAMES: usize = 256;

/// The number and length of some pauses, stalls or the like.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    count: u64,
    total: Duration,
    max: Duration,
}

impl Tally {
    /// How many there were.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The sum of their lengths.
    pub fn total(&self) -> Duration {
        self.total
    }

    /// The longest, or zero.
    pub fn max(&self) -> Duration {
        self.max
    }

    pub(super) fn of(length: Duration, times: u64) -> Self {
        let total = if times == 1 {
            length
        } else {
            length.saturating_mul(times.try_into().unwrap_or(u32::MAX))
        };
        Self { count: times, total, max: length }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.total = self.total.saturating_add(other.total);
        self.max = self.max.max(other.max);
    }
}

/// A [`Tally`] for each of some names. What has no name is under `(none)`.
#[derive(Clone, Debug, Default)]
pub struct Tallies(Vec<(String, Tally)>);

impl Tallies {
    /// All names together.
    pub fn all(&self) -> Tally {
        let mut all = Tally::default();
        self.0.iter().for_each(|(_, tally)| all.merge(*tally));
        all
    }

    /// The tally of one name.
    pub fn get(&self, name: &str) -> Option<Tally> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, tally)| *tally)
    }

    /// Each name with its tally, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Tally)> {
        let sorted: BTreeMap<_, _> = self.0.iter().map(|(name, it)| (name.as_str(), *it)).collect();
        sorted.into_iter()
    }

    pub(super) fn add(&mut self, name: &str, tally: Tally) {
        let name = if name.is_empty() { "(none)" } else { shortened(name) };
        // There are few names, and most differ in length.
        match self.0.iter().position(|(known, _)| known == name) {
            Some(index) => self.0[index].1.merge(tally),
            None if self.0.len() < MAX_NAMES || name == "(other)" => {
                self.0.push((name.to_owned(), tally))
            }
            None => self.add("(other)", tally),
        }
    }
}

/// How many there were of each length, in microseconds cut to five digits: a row for each number of
/// digits that were cut off.
#[derive(Clone, Default)]
pub(super) struct Lengths(Vec<Vec<u64>>);

impl Lengths {
    pub fn add(&mut self, length: Duration, times: u64) {
        let (mut kept, mut cut) = (u64::try_from(length.as_micros()).unwrap_or(u64::MAX), 0);
        while kept >= 100_000 {
            (kept, cut) = (kept / 10, cut + 1);
        }
        if self.0.len() <= cut {
            self.0.resize(cut + 1, Vec::new());
        }
        let (row, kept) = (&mut self.0[cut], kept as usize);
        if row.len() <= kept {
            row.resize(kept + 1, 0);
        }
        row[kept] += times;
    }

    /// The length at this rank, from 1.
    pub fn at(&self, rank: u64) -> Option<Duration> {
        let mut seen = 0;
        (0..).zip(&self.0).find_map(|(cut, row)| {
            let kept = row.iter().position(|count| {
                seen += count;
                seen >= rank
            })?;
            Some(Duration::from_micros(kept as u64 * 10u64.pow(cut)))
        })
    }
}

impl fmt::Debug for Lengths {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Lengths").finish_non_exhaustive()
    }
}
