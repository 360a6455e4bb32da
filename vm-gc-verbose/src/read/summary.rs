//! The figures of a log, in memory that does not grow with its length.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::Entry;
use crate::Pause;
use crate::pause::shortened;

/// Further kinds or causes are tallied together.
const MAX_NAMES: usize = 256;
const SIGNIFICANT_DIGITS: u32 = 5;

/// The figures of a log. Collect a [`Reader`](super::Reader) into it, or [`add`](Self::add) to it.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    all: Tally,
    collections: u64,
    kinds: BTreeMap<String, Tally>,
    causes: BTreeMap<String, Tally>,
    /// How many pauses had each length, in rounded microseconds.
    lengths: HashMap<u64, u64>,
    /// From the start of the first pause to the end of the last.
    period: Option<(Duration, Duration)>,
    peak_heap: Option<u64>,
}

/// The number and length of some pauses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    count: u64,
    total: Duration,
    max: Duration,
}

impl Tally {
    /// How many pauses there were.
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

    fn add(&mut self, length: Duration) {
        self.count += 1;
        self.total = self.total.saturating_add(length);
        self.max = self.max.max(length);
    }
}

impl Summary {
    /// Counts an entry.
    pub fn add(&mut self, entry: &Entry) {
        match entry {
            Entry::Pause(pause) => self.add_pause(pause),
            Entry::Collection => self.collections += 1,
        }
    }

    /// All pauses.
    pub fn all(&self) -> Tally {
        self.all
    }

    /// How many collections finished.
    pub fn collections(&self) -> u64 {
        self.collections
    }

    /// The pauses of each [kind](Pause::kind), by name.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, Tally)> {
        self.kinds.iter().map(|(name, tally)| (name.as_str(), *tally))
    }

    /// The pauses of each [cause](Pause::cause), by name. Those without one are under `(none)`.
    pub fn causes(&self) -> impl Iterator<Item = (&str, Tally)> {
        self.causes.iter().map(|(name, tally)| (name.as_str(), *tally))
    }

    /// The length that `percent` of the pauses do not exceed: the nearest rank, cut to five
    /// significant digits of microseconds. The longest is exact.
    pub fn percentile(&self, percent: f64) -> Option<Duration> {
        // Keeps 99.9 % of 1,000 at rank 999, though the product may come out a hair above.
        let rank = (percent * self.all.count as f64 / 100.0 - 1e-6).ceil().max(1.0) as u64;
        if rank >= self.all.count {
            return (self.all.count > 0).then_some(self.all.max);
        }
        let mut lengths: Vec<_> = self.lengths.iter().collect();
        lengths.sort_unstable();
        let mut seen = 0;
        lengths.into_iter().find_map(|(&micros, &count)| {
            seen += count;
            (seen >= rank).then(|| Duration::from_micros(micros))
        })
    }

    /// The time from the start of the first pause to the end of the last, if the log has times.
    pub fn elapsed(&self) -> Option<Duration> {
        self.period.map(|(start, end)| end.saturating_sub(start))
    }

    /// The percentage of [`elapsed`](Self::elapsed) in which the application ran. It takes two
    /// pauses to tell.
    pub fn throughput(&self) -> Option<f64> {
        let elapsed = self.elapsed().filter(|time| self.all.count > 1 && !time.is_zero())?;
        Some(100.0 * elapsed.saturating_sub(self.all.total).div_duration_f64(elapsed))
    }

    /// The most bytes that were in use as a pause began.
    pub fn peak_heap(&self) -> Option<u64> {
        self.peak_heap
    }

    fn add_pause(&mut self, pause: &Pause) {
        let length = pause.duration;
        self.all.add(length);
        self.collections += pause.collections;
        add_by_name(&mut self.kinds, pause.kind(), length);
        add_by_name(&mut self.causes, pause.cause().unwrap_or("(none)"), length);
        *self.lengths.entry(rounded_micros(length)).or_default() += 1;
        self.peak_heap = self.peak_heap.max(pause.heap_before.map(|heap| heap.used()));
        if let Some(start) = pause.start {
            let (first, last) = self.period.unwrap_or((start, start));
            self.period = Some((first.min(start), last.max(start.saturating_add(length))));
        }
    }
}

impl FromIterator<Entry> for Summary {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut summary = Self::default();
        entries.into_iter().for_each(|entry| summary.add(&entry));
        summary
    }
}

fn add_by_name(tallies: &mut BTreeMap<String, Tally>, name: &str, length: Duration) {
    let name = shortened(name);
    if let Some(tally) = tallies.get_mut(name) {
        return tally.add(length);
    }
    let name = if tallies.len() < MAX_NAMES { name } else { "(other)" };
    tallies.entry(name.to_owned()).or_default().add(length);
}

fn rounded_micros(length: Duration) -> u64 {
    let micros = u64::try_from(length.as_micros()).unwrap_or(u64::MAX);
    let digits = micros.checked_ilog10().unwrap_or(0) + 1;
    micros - micros % 10u64.pow(digits.saturating_sub(SIGNIFICANT_DIGITS))
}
