//! The figures of a log, in memory that does not grow with its length.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::entry::{Caveat, Entry, Fact, Run};
use crate::pause::Pause;
use crate::text::shortened;

/// Further kinds or causes are tallied together.
const MAX_NAMES: usize = 256;
const MAX_RUNS: usize = 1024;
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
    /// The latest runs, by their numbers.
    runs: BTreeMap<u64, RunSummary>,
    /// The time in pauses and the time in all, of the runs before those.
    earlier: Option<(Duration, Duration)>,
    is_mixed: bool,
    peak_heap: Option<u64>,
}

/// The figures of one [`Run`].
#[derive(Clone, Debug)]
pub struct RunSummary {
    run: Run,
    pauses: Tally,
    /// From the start of the first pause to the end of the last.
    period: Option<(Duration, Duration)>,
}

impl RunSummary {
    /// The run.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// Its pauses.
    pub fn pauses(&self) -> Tally {
        self.pauses
    }

    /// The time from the start of its first pause to the end of its last, if the log has times.
    pub fn elapsed(&self) -> Option<Duration> {
        self.period.map(|(start, end)| end.saturating_sub(start))
    }

    /// The percentage of that time in which the application ran. It takes two pauses to tell.
    pub fn throughput(&self) -> Option<f64> {
        throughput(self.times()?)
    }

    fn times(&self) -> Option<(Duration, Duration)> {
        Some((self.pauses.total, self.elapsed()?)).filter(|_| self.pauses.count > 1)
    }
}

fn throughput((paused, elapsed): (Duration, Duration)) -> Option<f64> {
    (!elapsed.is_zero()).then(|| 100.0 * elapsed.saturating_sub(paused).div_duration_f64(elapsed))
}

fn sum(a: (Duration, Duration), b: (Duration, Duration)) -> (Duration, Duration) {
    (a.0.saturating_add(b.0), a.1.saturating_add(b.1))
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
        match entry.fact() {
            Fact::Pause(pause) => self.add_pause(entry.run(), pause),
            Fact::Collection => self.collections += 1,
            Fact::Caveat(Caveat::MixedJvms) => self.is_mixed = true,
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

    /// The runs that have pauses: the last 1,024, or none if JVMs could not be told apart.
    pub fn runs(&self) -> impl Iterator<Item = &RunSummary> {
        self.runs.values().filter(|_| !self.is_mixed)
    }

    /// The sum of the runs' [elapsed times](RunSummary::elapsed).
    pub fn elapsed(&self) -> Option<Duration> {
        let earlier = self.earlier.filter(|_| !self.is_mixed).map(|(_, elapsed)| elapsed);
        self.runs().filter_map(RunSummary::elapsed).chain(earlier).reduce(Duration::saturating_add)
    }

    /// The percentage of the time in which the application ran, over all runs that can tell.
    pub fn throughput(&self) -> Option<f64> {
        let earlier = self.earlier.filter(|_| !self.is_mixed);
        throughput(self.runs().filter_map(RunSummary::times).chain(earlier).reduce(sum)?)
    }

    /// The most bytes that were in use as a pause began.
    pub fn peak_heap(&self) -> Option<u64> {
        self.peak_heap
    }

    fn add_pause(&mut self, run: &Run, pause: &Pause) {
        let length = pause.duration();
        self.all.add(length);
        self.collections += pause.collections;
        add_by_name(&mut self.kinds, pause.kind(), length);
        add_by_name(&mut self.causes, pause.cause().unwrap_or("(none)"), length);
        *self.lengths.entry(rounded_micros(length)).or_default() += 1;
        self.peak_heap = self.peak_heap.max(pause.heap_before.map(|heap| heap.used()));
        let new = || RunSummary { run: run.clone(), pauses: Tally::default(), period: None };
        let run = self.runs.entry(run.number()).or_insert_with(new);
        run.pauses.add(length);
        if let Some(start) = pause.start() {
            let (first, last) = run.period.unwrap_or((start, start));
            run.period = Some((first.min(start), last.max(start.saturating_add(length))));
        }
        if self.runs.len() > MAX_RUNS {
            let oldest = self.runs.pop_first().and_then(|(_, run)| run.times());
            self.earlier = self.earlier.into_iter().chain(oldest).reduce(sum);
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
