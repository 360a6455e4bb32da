//! Turns entries into marks.

use std::time::Duration;

use super::marks::{Bar, Class, Fall, Floor, Place, Series};
use crate::names::kind;
use crate::read::{Entry, Fact, Summary};
use crate::text::shortened;

/// Further JVMs follow each other in the last lane.
const MAX_LANES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Scene {
    pub summary: Summary,
    pub lanes: Vec<Lane>,
    pub heap: Series<Fall>,
    pub floors: Series<Floor>,
    pub cycles: Series<Bar>,
    pub pauses: Series<Bar>,
    pub stalls: Series<Bar>,
    pub safepoints: Series<Bar>,
}

/// The times of one JVM.
#[derive(Clone, Debug)]
pub(super) struct Lane {
    pub jvm: Option<String>,
    pub first: Duration,
    pub last: Duration,
    /// A time of the JVM, and its place in the lane.
    shift: (Duration, Duration),
}

impl Scene {
    pub fn add(&mut self, entry: &Entry) {
        self.summary.add(entry);
        let Some(period) = entry.fact().period() else { return };
        let length = period.duration();
        let start = self.place(entry.run().jvm(), period.start(), length);
        let end = Place { time: start.time.saturating_add(length), ..start };
        let bar = |length, class, words: &[&str]| {
            let words = words.iter().filter(|word| !word.is_empty()).map(|word| shortened(word));
            Bar { length, class, label: words.collect::<Vec<_>>().join(", ") }
        };
        match entry.fact() {
            Fact::Pause(pause) => {
                let class = match &pause.kind {
                    name if name.starts_with(kind::YOUNG) => Class::Young,
                    name if pause.is_full() || name.starts_with(kind::DEGENERATED) => Class::Full,
                    _ => Class::Other,
                };
                self.pauses
                    .add(start, bar(length, class, &[&pause.kind, &pause.cause, &pause.thread]));
                if let Some((before, after)) = pause.heap_before.zip(pause.heap_after) {
                    self.heap.add(
                        start,
                        Fall { from: before.used(), to: after.used(), size: Some(after.total()) },
                    );
                }
                pause
                    .settled_heap()
                    .into_iter()
                    .for_each(|used| self.floors.add(start, Floor(used)));
            }
            Fact::Quanta(quanta) => {
                let label = format!("the longest of {} quanta", quanta.count);
                self.pauses.add(end, bar(quanta.longest, Class::Other, &[&label]));
            }
            Fact::Cycle(cycle) => {
                let class = if cycle.is_young { Class::Young } else { Class::Other };
                self.cycles.add(start, bar(length, class, &[&cycle.kind, &cycle.cause]));
                cycle.used_after.into_iter().for_each(|used| self.floors.add(end, Floor(used)));
            }
            Fact::Heap(heap) => {
                self.heap.add(end, Fall { from: heap.peak, to: heap.after, size: heap.size })
            }
            Fact::Stall(stall) => {
                let class = if stall.kind == "Allocation" { Class::Full } else { Class::Other };
                self.stalls.add(start, bar(length, class, &[&stall.kind, &stall.thread]));
            }
            Fact::Safepoint(it) => {
                self.safepoints.add(start, bar(length, Class::Other, &[&it.operation]))
            }
            Fact::Collection | Fact::Caveat(_) => {}
        }
    }

    /// Where the place is when the lanes lie end to end, in seconds.
    pub fn seconds(&self, Place { lane, time }: Place) -> f64 {
        let widths = self.lanes[..lane].iter().map(|it| (it.last - it.first).as_secs_f64() * 1.04);
        let offset = self.lanes[0].first.as_secs_f64() + widths.sum::<f64>();
        offset + time.as_secs_f64() - self.lanes[lane].first.as_secs_f64()
    }

    /// What has no time is put right after what came before.
    fn place(&mut self, jvm: Option<&str>, start: Option<Duration>, length: Duration) -> Place {
        let known = self.lanes.iter().position(|lane| lane.jvm.as_deref() == jvm);
        let (first, jvm) = (start.unwrap_or_default(), || jvm.map(str::to_owned));
        if known.is_none() && self.lanes.len() < MAX_LANES {
            self.lanes.push(Lane { jvm: jvm(), first, last: first, shift: Default::default() });
        } else if let (None, Some(last)) = (known, self.lanes.last_mut()) {
            (last.jvm, last.shift) = (jvm(), (first, last.last));
        }
        let index = known.unwrap_or(self.lanes.len() - 1);
        let lane = &mut self.lanes[index];
        let time = start
            .map_or(lane.last, |it| it.saturating_sub(lane.shift.0).saturating_add(lane.shift.1));
        (lane.first, lane.last) =
            (lane.first.min(time), lane.last.max(time.saturating_add(length)));
        Place { lane: index, time }
    }
}
