//! Shenandoah logs a cycle as a trigger and then a row of steps, none of which says that it is the
//! last. Its pauses have no cause, and most have no sizes.

use std::mem;

use super::words::{has, split_once};
use crate::event::Heap;
use crate::names::{cause, kind};
use crate::pause::Pause;
use crate::read::entry::{Cycle, Fact, HeapChange};
use crate::read::found::{Found, Sighting};
use crate::time::Period;

/// How its sentences begin, and a name for each without the numbers.
const TRIGGERS: [(&str, &str); 6] = [
    ("Handle Allocation Failure", cause::ALLOCATION),
    ("Average GC time", "Allocation Rate"),
    ("Free ", "Free Below Threshold"),
    ("Time since last GC", "Timer"),
    ("Old has overgrown", "Old Growth"),
    ("Expedite", "Expedite"),
];

#[derive(Default)]
pub(in crate::read) struct Shenandoah {
    /// The cause of the next collection, and of the current one.
    trigger: String,
    cause: String,
    cycle: Option<Cycle>,
    is_upgraded: bool,
}

impl Shenandoah {
    /// Returns whether the message is one that says why a collection begins.
    pub(super) fn message(&mut self, message: &str) -> bool {
        if message == "Degenerated GC upgrading to Full GC" {
            self.is_upgraded = true;
            return true;
        }
        let starts = ["Trigger:", "Trigger (", "Cancelling GC:", "Cancelling concurrent GC:"];
        let is_trigger = starts.iter().any(|start| message.starts_with(start));
        let Some((_, reason)) = is_trigger.then(|| split_once(message, ": ")).flatten() else {
            return false;
        };
        let known = TRIGGERS.iter().find(|(start, _)| reason.starts_with(start));
        let name = match (known, split_once(reason, "GC request (")) {
            (Some((_, name)), _) => name,
            (None, Some((_, asked))) => asked.strip_suffix(')').unwrap_or(asked),
            _ => reason
                .split(|c: char| c.is_ascii_digit() || "(,".contains(c))
                .next()
                .unwrap_or(reason),
        };
        name.trim().clone_into(&mut self.trigger);
        true
    }

    /// Gives the pause its cause, if it is one of Shenandoah's.
    pub(super) fn pause(&mut self, pause: &mut Pause, found: &mut Found) {
        let is_first = pause.kind.starts_with("Init Mark");
        let is_degenerated = pause.kind.starts_with(kind::DEGENERATED);
        if is_first || is_degenerated || pause.kind.starts_with(kind::FULL) {
            if is_degenerated && !has(&pause.kind, "Outside of Cycle") {
                self.cycle = None;
            }
            self.finish(found);
            self.cause = mem::take(&mut self.trigger);
        } else if !pause.kind.starts_with("Init ") && !pause.kind.starts_with("Final ") {
            return;
        }
        if pause.cause.is_empty() {
            pause.cause.clone_from(&self.cause);
        }
        if is_first {
            let named = ["Young", "Old"].into_iter().find(|name| has(&pause.kind, name));
            let (kind, cause) = (named.unwrap_or("Global").to_owned(), self.cause.clone());
            let is_young = kind == "Young";
            self.cycle =
                Some(Cycle { period: pause.period, kind, cause, is_young, ..Cycle::default() });
        } else if let Some(after) = pause.heap_after {
            self.extend(pause.period, after);
        }
        if mem::take(&mut self.is_upgraded) && is_degenerated {
            pause.kind = format!("{} after {}", kind::FULL, kind::DEGENERATED);
        }
    }

    /// Takes in a concurrent step that has sizes, as in `cleanup 24M->12M(64M)`.
    pub(super) fn step(
        &mut self,
        name: &str,
        period: Period,
        sizes: (Heap, Heap),
        found: &mut Found,
    ) {
        let (before, after) = (sizes.0.used(), sizes.1.used());
        if !name.starts_with("reset") && !name.starts_with("uncommit") {
            self.extend(period, sizes.1);
        }
        found.add(Fact::Heap(HeapChange {
            period,
            peak: before.max(after),
            after,
            size: Some(sizes.1.total()),
            reclaimed: Some(before.saturating_sub(after)),
            promoted: None,
        }));
    }

    /// The cycle under way is over.
    pub fn finish(&mut self, found: &mut Found) {
        if let Some(cycle) = self.cycle.take().filter(|cycle| cycle.used_after.is_some()) {
            found.add(Sighting { is_late: true, ..Fact::Cycle(cycle).into() });
        }
    }

    fn extend(&mut self, step: Period, heap: Heap) {
        let Some(cycle) = &mut self.cycle else { return };
        let whole = cycle.period.until(step);
        (cycle.period, cycle.is_timed) = (whole.unwrap_or(cycle.period), whole.is_some());
        cycle.used_after = Some(heap.used());
    }
}
