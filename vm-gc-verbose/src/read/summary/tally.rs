//! Counts and lengths, in memory that does not grow with their number.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::text::shortened;

/// Further names are tallied together.
const MAX_NAMES: usize = 256;
const SIGNIFICANT_DIGITS: u32 = 5;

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
        let total = length.saturating_mul(times.try_into().unwrap_or(u32::MAX));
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

/// How many there were of each length, in microseconds cut to some digits.
#[derive(Clone, Debug, Default)]
pub(super) struct Lengths(foldhash::HashMap<u64, u64>);

impl Lengths {
    pub fn add(&mut self, length: Duration, times: u64) {
        let micros = u64::try_from(length.as_micros()).unwrap_or(u64::MAX);
        let digits = micros.checked_ilog10().unwrap_or(0) + 1;
        let cut = micros - micros % 10u64.pow(digits.saturating_sub(SIGNIFICANT_DIGITS));
        *self.0.entry(cut).or_default() += times;
    }

    /// The length at this rank, from 1.
    pub fn at(&self, rank: u64) -> Option<Duration> {
        let mut lengths: Vec<_> = self.0.iter().collect();
        lengths.sort_unstable();
        let mut seen = 0;
        lengths.into_iter().find_map(|(&micros, &count)| {
            seen += count;
            (seen >= rank).then(|| Duration::from_micros(micros))
        })
    }
}
