//! What in a log is worth a look, with the evidence for it.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

use super::tally::{Tallies, Tally};
use crate::names::{cause, kind};
use crate::read::entry::Fact;
use crate::text::{Millis, put};

/// Something in a log that often costs an application time. It prints as one sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom {
    kind: SymptomKind,
    evidence: String,
}

/// The sort of a [`Symptom`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SymptomKind {
    /// Even collections of the old generation leave more and more in use.
    GrowingHeap,
    /// A collector that has shorter pauses collected the whole heap in one, unasked.
    FullCollections,
    /// Shenandoah fell behind, and finished a cycle in a pause.
    DegeneratedCollections,
    /// ZGC fell behind, and threads waited for memory.
    AllocationStalls,
    /// There was no room for the live objects that a collection had to move.
    EvacuationFailures,
    /// Objects of half a region or more made G1 collect.
    HumongousAllocations,
    /// The program called `System.gc()`.
    ExplicitCalls,
}

impl Symptom {
    /// Its sort.
    pub fn kind(&self) -> SymptomKind {
        self.kind
    }

    /// The figures that show it. They may quote a cause from the log.
    pub fn evidence(&self) -> &str {
        &self.evidence
    }

    pub(super) fn growing_heap(floors: [u64; 4]) -> Self {
        let [a, b, c, d] = floors.map(|bytes| bytes >> 20);
        let evidence = format!(
            "the least that collections left in each quarter of a run was {a}, {b}, {c} and {d} MiB"
        );
        Self { kind: SymptomKind::GrowingHeap, evidence }
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = match self.kind {
            SymptomKind::GrowingHeap => "The heap keeps growing",
            SymptomKind::FullCollections => "Full collections",
            SymptomKind::DegeneratedCollections => "Shenandoah fell behind",
            SymptomKind::AllocationStalls => "ZGC fell behind",
            SymptomKind::EvacuationFailures => "No room to move live objects to",
            SymptomKind::HumongousAllocations => "Humongous allocations",
            SymptomKind::ExplicitCalls => "Calls of System.gc()",
        };
        write!(out, "{title}: {}.", crate::escape::Escaped(&self.evidence))
    }
}

/// The facts that show each symptom.
#[derive(Clone, Debug, Default)]
pub(super) struct Signs {
    full: Cases,
    degenerated: Cases,
    stalls: Cases,
    failed: Cases,
    humongous: Cases,
    /// One call may have several pauses, or none that is logged.
    explicit: Cases,
    explicit_collections: u64,
    has_shorter_pauses: bool,
}

#[derive(Clone, Debug, Default)]
struct Cases {
    by_name: Tallies,
    longest: Duration,
    longest_at: Option<Duration>,
}

impl Signs {
    pub fn add(&mut self, fact: &Fact) {
        match fact {
            Fact::Pause(pause) => {
                let is_explicit = pause.cause == cause::EXPLICIT;
                self.has_shorter_pauses |= !pause.is_full() && pause.kind != kind::CLEANUP;
                for (cases, applies) in [
                    (&mut self.full, pause.is_full() && !is_explicit),
                    (&mut self.degenerated, pause.kind.starts_with(kind::DEGENERATED)),
                    (&mut self.failed, pause.evacuation_failed),
                    (&mut self.humongous, pause.cause == "G1 Humongous Allocation"),
                    (&mut self.explicit, is_explicit),
                ] {
                    if applies {
                        cases.add(&pause.cause, pause.duration(), pause.start());
                    }
                }
                self.explicit_collections += if is_explicit { pause.collections } else { 0 };
            }
            Fact::Quanta(_) => self.has_shorter_pauses = true,
            Fact::Cycle(cycle) if cycle.cause == cause::EXPLICIT => {
                self.explicit_collections += u64::from(cycle.collections);
            }
            Fact::Stall(stall) if stall.kind == "Allocation" => {
                self.stalls.add(&stall.thread, stall.period.duration, stall.period.start);
            }
            _ => {}
        }
    }

    pub fn symptoms(&self) -> impl Iterator<Item = Symptom> {
        let full =
            self.full.describe("pause", Some("caused by")).filter(|_| self.has_shorter_pauses);
        let explicit = (self.explicit_collections > 0).then(|| {
            let pauses = self.explicit.describe("pause", None).map(|it| format!(", with {it}"));
            counted(self.explicit_collections, "collection") + &pauses.unwrap_or_default()
        });
        [
            (SymptomKind::FullCollections, full),
            (
                SymptomKind::DegeneratedCollections,
                self.degenerated.describe("degenerated pause", None),
            ),
            (
                SymptomKind::AllocationStalls,
                self.stalls.describe("allocation stall", Some("in thread")),
            ),
            (SymptomKind::EvacuationFailures, self.failed.describe("pause", None)),
            (SymptomKind::HumongousAllocations, self.humongous.describe("pause", None)),
            (SymptomKind::ExplicitCalls, explicit),
        ]
        .into_iter()
        .filter_map(|(kind, evidence)| Some(Symptom { kind, evidence: evidence? }))
    }
}

impl Cases {
    fn add(&mut self, name: &str, length: Duration, start: Option<Duration>) {
        self.by_name.add(name, Tally::of(length, 1));
        if length >= self.longest {
            (self.longest, self.longest_at) = (length, start);
        }
    }

    /// With `by`, the commonest name is given after those words.
    fn describe(&self, noun: &str, by: Option<&str>) -> Option<String> {
        let all = Some(self.by_name.all()).filter(|all| all.count() > 0)?;
        let mut text =
            format!("{} of {} ms", counted(all.count(), noun), Millis::nearest(all.total()));
        if all.count() > 1 {
            put!(text, " in all, the longest {} ms", Millis::nearest(all.max()));
        }
        if let Some(at) = self.longest_at {
            put!(text, " at {:.3} s", at.as_secs_f64());
        }
        let named = self.by_name.iter().filter(|(name, _)| !name.starts_with('('));
        if let Some((by, (name, tally))) = by.zip(named.min_by_key(|(_, it)| Reverse(it.count()))) {
            put!(text, "; {} {by} {name}", tally.count());
        }
        Some(text)
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
