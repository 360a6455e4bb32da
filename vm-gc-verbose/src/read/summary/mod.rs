//! The figures of a log, in memory that does not grow with its length.

// Lowest first: counting, then the figures of one run, then what is judged from all.
mod tally;
mod heap;
mod run;
mod symptom;

use std::collections::BTreeMap;
use std::time::Duration;

pub use heap::{AfterCollections, Rate};
pub use run::RunSummary;
use run::Totals;
use symptom::Signs;
pub use symptom::{Symptom, SymptomKind};
use tally::Lengths;
pub use tally::{Tallies, Tally};

use super::entry::{Caveat, Entry, Fact};
use crate::names::{cause, kind};

/// Of earlier runs only the sums are kept.
const MAX_RUNS: usize = 1024;

/// The figures of a log. Collect a [`Reader`](super::Reader) into it, or [`add`](Self::add) to it.
/// A figure that the log cannot tell is `None`, never zero.
///
/// ```
/// use vm_gc_verbose::read::{Reader, Summary};
///
/// let log = "[0.7s][info][gc] Allocation Stall (main) 27.753ms
/// [0.8s][info][gc] GC(3) Garbage Collection (Allocation Rate) 62M(97%)->26M(41%)";
/// let summary: Summary = Reader::new(log.as_bytes())?.collect::<Result<_, _>>()?;
/// assert_eq!(summary.pauses(), None);
/// assert_eq!(summary.missing_option(), Some("-Xlog:gc*"));
/// assert_eq!(summary.stalls().unwrap().all().count(), 1);
/// assert!(summary.symptoms()[0].to_string().starts_with("ZGC fell behind"));
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Summary {
    collections: u64,
    kinds: Tallies,
    causes: Tallies,
    lengths: Lengths,
    cycles: Tallies,
    untimed_cycles: bool,
    stalls: Option<Tallies>,
    safepoints: Tallies,
    times_to_stop: Tallies,
    peak_heap: Option<u64>,
    /// The latest runs, by their numbers, and the sums of those before.
    runs: BTreeMap<u64, RunSummary>,
    earlier: Totals,
    signs: Signs,
    is_mixed: bool,
    unread_pauses: u64,
    missing_option: Option<&'static str>,
}

impl Summary {
    /// Counts an entry.
    pub fn add(&mut self, entry: &Entry) {
        let fact = entry.fact();
        match fact {
            Fact::Pause(pause) => {
                self.add_pauses(&pause.kind, &pause.cause, pause.duration(), 1);
                self.collections += pause.collections;
                self.peak_heap = self.peak_heap.max(pause.heap_before.map(|heap| heap.used()));
            }
            Fact::Quanta(quanta) => {
                for (length, times) in quanta.lengths() {
                    self.add_pauses(kind::QUANTUM, cause::QUANTUM, length, times);
                }
            }
            Fact::Collection => self.collections += 1,
            Fact::Cycle(cycle) => {
                self.collections += u64::from(cycle.collections);
                self.cycles.add(&cycle.kind, Tally::of(cycle.period.duration, 1));
                self.untimed_cycles |= !cycle.is_timed;
                // ZGC logs its stalls wherever it logs these.
                if cycle.kind.ends_with(" Collection") {
                    self.stalls.get_or_insert_default();
                }
            }
            Fact::Heap(change) => self.peak_heap = self.peak_heap.max(Some(change.peak)),
            Fact::Stall(stall) => {
                self.stalls
                    .get_or_insert_default()
                    .add(&stall.kind, Tally::of(stall.period.duration, 1));
            }
            Fact::Safepoint(safepoint) => {
                self.safepoints.add(&safepoint.operation, Tally::of(safepoint.period.duration, 1));
                if let Some(to_stop) = safepoint.to_stop {
                    self.times_to_stop.add(&safepoint.operation, Tally::of(to_stop, 1));
                }
                return;
            }
            Fact::Caveat(caveat) => {
                self.is_mixed |= *caveat == Caveat::MixedJvms;
                self.unread_pauses += u64::from(*caveat == Caveat::UnreadPause);
                self.missing_option = self.missing_option.or(caveat.missing_option());
                return;
            }
        }
        self.signs.add(fact);
        let run = entry.run();
        self.runs.entry(run.number()).or_insert_with(|| RunSummary::new(run.clone())).add(fact);
        if self.runs.len() > MAX_RUNS {
            let oldest = self.runs.pop_first().map(|(_, run)| run.totals());
            self.earlier = self.earlier.plus(oldest.unwrap_or_default());
        }
    }

    /// All pauses, unless the log [leaves them out](Self::missing_option).
    pub fn pauses(&self) -> Option<Tally> {
        self.missing_option.is_none().then(|| self.kinds.all())
    }

    /// The JVM's option that would have recorded the pauses, if the log lacks them.
    pub fn missing_option(&self) -> Option<&'static str> {
        self.missing_option
    }

    /// How many things looked like a pause and were not understood. They are in no other figure.
    pub fn unread_pauses(&self) -> u64 {
        self.unread_pauses
    }

    /// How many collections finished.
    pub fn collections(&self) -> u64 {
        self.collections
    }

    /// The pauses of each [kind](crate::Pause::kind).
    pub fn kinds(&self) -> &Tallies {
        &self.kinds
    }

    /// The pauses of each [cause](crate::Pause::cause).
    pub fn causes(&self) -> &Tallies {
        &self.causes
    }

    /// The length that `percent` of the pauses do not exceed: the nearest rank, cut to five
    /// significant digits of microseconds. The longest is exact.
    pub fn percentile(&self, percent: f64) -> Option<Duration> {
        let all = self.pauses().filter(|all| all.count() > 0)?;
        // Keeps 99.9 % of 1,000 at rank 999, though the product may come out a hair above.
        let rank = (percent * all.count() as f64 / 100.0 - 1e-6).ceil().max(1.0) as u64;
        if rank >= all.count() { Some(all.max()) } else { self.lengths.at(rank) }
    }

    /// The last 1,024 runs, or none if JVMs could not be told apart.
    pub fn runs(&self) -> impl Iterator<Item = &RunSummary> {
        self.runs.values().filter(|_| !self.is_mixed)
    }

    /// The sum of the runs' [elapsed times](RunSummary::elapsed).
    pub fn elapsed(&self) -> Option<Duration> {
        self.pauses().and(self.totals().elapsed)
    }

    /// The percentage of the time in which the application ran, over all runs that can tell.
    pub fn throughput(&self) -> Option<f64> {
        self.pauses().and(self.totals().throughput())
    }

    /// The most bytes that were seen in use.
    pub fn peak_heap(&self) -> Option<u64> {
        self.peak_heap
    }

    /// What the application allocated, from each run's first collection to its last.
    pub fn allocation(&self) -> Option<Rate> {
        self.totals().allocation
    }

    /// What young collections moved to the old generation in that time.
    pub fn promotion(&self) -> Option<Rate> {
        self.totals().promotion
    }

    /// The heap after collections, in the run that has the most of them.
    pub fn after_collections(&self) -> Option<AfterCollections> {
        self.runs().filter_map(RunSummary::after_collections).max_by_key(|after| after.count)
    }

    /// The concurrent cycles of each [kind](super::Cycle::kind).
    pub fn cycles(&self) -> &Tallies {
        &self.cycles
    }

    /// Whether the log gives the length of every cycle. If not, only their counts hold.
    pub fn are_cycles_timed(&self) -> bool {
        !self.untimed_cycles
    }

    /// The stalls of each [kind](super::Stall::kind), if the log is one that would have them.
    pub fn stalls(&self) -> Option<&Tallies> {
        self.stalls.as_ref()
    }

    /// The time stopped at safepoints, by operation.
    pub fn safepoints(&self) -> &Tallies {
        &self.safepoints
    }

    /// The part of that time that threads took to stop, by operation.
    pub fn times_to_stop(&self) -> &Tallies {
        &self.times_to_stop
    }

    /// What is worth a look, the gravest first.
    pub fn symptoms(&self) -> Vec<Symptom> {
        let floors = self.runs().filter_map(|run| run.heap.rising_floors());
        let growth = floors.max_by_key(|floors| floors[3] - floors[0]).map(Symptom::growing_heap);
        growth.into_iter().chain(self.signs.symptoms()).collect()
    }

    fn totals(&self) -> Totals {
        let earlier = if self.is_mixed { Totals::default() } else { self.earlier };
        self.runs().map(RunSummary::totals).fold(earlier, Totals::plus)
    }

    fn add_pauses(&mut self, kind: &str, cause: &str, length: Duration, times: u64) {
        self.kinds.add(kind, Tally::of(length, times));
        self.causes.add(cause, Tally::of(length, times));
        self.lengths.add(length, times);
    }
}

impl FromIterator<Entry> for Summary {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut summary = Self::default();
        entries.into_iter().for_each(|entry| summary.add(&entry));
        summary
    }
}
