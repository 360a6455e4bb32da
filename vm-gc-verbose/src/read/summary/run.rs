//! The figures that need one JVM's clock and one heap.

use std::time::Duration;

use super::heap::{AfterCollections, HeapFigures, Rate, Sample};
use super::tally::Tally;
use crate::names::kind;
use crate::pause::Pause;
use crate::read::entry::{Fact, Run};
use crate::time::Period;

/// The figures of one [`Run`].
#[derive(Clone, Debug)]
pub struct RunSummary {
    run: Run,
    pauses: Tally,
    /// From the start of the first pause to the end of the last.
    span: Option<(Duration, Duration)>,
    pub(super) heap: HeapFigures,
}

impl RunSummary {
    /// The run.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The pauses that its log has.
    pub fn pauses(&self) -> Tally {
        self.pauses
    }

    /// The time from the start of its first pause to the end of its last, if the log has times.
    pub fn elapsed(&self) -> Option<Duration> {
        self.span.map(|(start, end)| end.saturating_sub(start))
    }

    /// The percentage of that time in which the application ran. It takes two pauses to tell.
    pub fn throughput(&self) -> Option<f64> {
        self.totals().throughput()
    }

    /// The heap after its collections.
    pub fn after_collections(&self) -> Option<AfterCollections> {
        self.heap.after_collections()
    }

    pub(super) fn new(run: Run) -> Self {
        Self { run, pauses: Tally::default(), span: None, heap: HeapFigures::default() }
    }

    pub(super) fn add(&mut self, fact: &Fact) {
        match fact {
            Fact::Pause(pause) => {
                self.paused(pause.period, Tally::of(pause.duration(), 1));
                self.heap_in(pause);
            }
            Fact::Quanta(quanta) => {
                quanta
                    .lengths()
                    .for_each(|(it, times)| self.paused(quanta.period, Tally::of(it, times)));
            }
            Fact::Cycle(cycle) => {
                cycle
                    .used_after
                    .into_iter()
                    .for_each(|used| self.heap.collected(cycle.period.end(), used));
                if !cycle.is_young {
                    self.heap.reached_old();
                }
            }
            Fact::Heap(change) => self.heap.sample(Sample {
                at: change.period.end(),
                used: change.after,
                reclaimed: change.reclaimed.unwrap_or(change.peak.saturating_sub(change.after)),
                is_complete: change.reclaimed.is_some(),
                promoted: change.promoted,
            }),
            _ => {}
        }
    }

    pub(super) fn totals(&self) -> Totals {
        Totals {
            elapsed: self.elapsed(),
            paused_of: self
                .elapsed()
                .filter(|_| self.pauses.count() > 1)
                .map(|it| (self.pauses.total(), it)),
            allocation: self.heap.allocation(),
            promotion: self.heap.promotion(),
        }
    }

    fn paused(&mut self, period: Period, tally: Tally) {
        self.pauses.merge(tally);
        if let Some((start, end)) = period.start().zip(period.end()) {
            let (first, last) = self.span.unwrap_or((start, end));
            self.span = Some((first.min(start), last.max(end)));
        }
    }

    fn heap_in(&mut self, pause: &Pause) {
        let Some((before, after)) = pause.heap_before.zip(pause.heap_after) else { return };
        let (at, before, used) = (pause.period.end(), before.used(), after.used());
        // CMS sweeps between its pauses.
        let is_cms = before == used && pause.kind.starts_with(kind::INITIAL_MARK);
        let is_complete = !is_cms && !self.heap.has_fallen_to(before);
        let (reclaimed, promoted) = (before.saturating_sub(used), pause.promoted);
        self.heap.sample(Sample { at, used, reclaimed, is_complete, promoted });
        if let Some(used) = pause.settled_heap() {
            self.heap.collected(at, used);
            if !pause.is_young() && !pause.kind.contains("(Young)") {
                self.heap.reached_old();
            }
        }
    }
}

/// What adds up over runs.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub elapsed: Option<Duration>,
    /// The time in pauses and the time in all, of the runs that can tell.
    paused_of: Option<(Duration, Duration)>,
    pub allocation: Option<Rate>,
    pub promotion: Option<Rate>,
}

impl Totals {
    pub fn plus(self, other: Self) -> Self {
        fn sum<T>(a: Option<T>, b: Option<T>, add: impl Fn(T, T) -> T) -> Option<T> {
            a.into_iter().chain(b).reduce(add)
        }
        Self {
            elapsed: sum(self.elapsed, other.elapsed, Duration::saturating_add),
            paused_of: sum(self.paused_of, other.paused_of, |a, b| {
                (a.0.saturating_add(b.0), a.1.saturating_add(b.1))
            }),
            allocation: sum(self.allocation, other.allocation, Rate::plus),
            promotion: sum(self.promotion, other.promotion, Rate::plus),
        }
    }

    pub fn throughput(self) -> Option<f64> {
        let (paused, elapsed) = self.paused_of.filter(|(_, elapsed)| !elapsed.is_zero())?;
        Some(100.0 * elapsed.saturating_sub(paused).div_duration_f64(elapsed))
    }
}
