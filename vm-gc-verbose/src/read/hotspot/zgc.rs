//! ZGC logs cycles and stalls under `gc`, and its pauses and its tables only under `gc*`.

use super::words::{bytes, split_duration, split_last_word, split_once, with_bracket};
use crate::pause::Pause;
use crate::read::entry::{Caveat, Cycle, Fact, HeapChange, Stall};
use crate::read::found::{Found, Number, Sighting};
use crate::read::number::integer;
use crate::time::Period;

const CYCLES: [&str; 3] = ["Garbage Collection", "Major Collection", "Minor Collection"];
const PAUSES: [&str; 3] = ["Mark Start", "Mark End", "Relocate Start"];
/// What Java 11 times inside a pause, and also calls one.
const PARTS: [&str; 6] = ["Roots", "Weak Roots", "Remap", "Retire", "Try Complete", "Mark Try"];
/// A major cycle may end between the last pause of a minor one and its end, but no more.
const SILENT_CYCLES: u32 = 3;

#[derive(Default)]
pub(super) struct Zgc {
    /// A major cycle and a minor one may be under way together.
    open: Vec<OpenCycle>,
    /// How many cycles have ended since the last pause.
    silent_cycles: u32,
    has_pauses: bool,
    /// That of the cycle that ended last.
    last_number: u64,
    /// The heap's size, with the percentage that it was worked out from.
    size: Option<(u64, u64)>,
}

#[derive(Default)]
struct OpenCycle {
    number: u64,
    start: Period,
    cause: String,
    heap: HeapChange,
}

/// Takes `Y: `, `y: ` or `O: ` off the front, and names that generation.
pub(super) fn split_generation(message: &str) -> (Option<&'static str>, &str) {
    match message.as_bytes() {
        [b'Y' | b'y', b':', b' ', ..] => (Some("Young"), &message[3..]),
        [b'O', b':', b' ', ..] => (Some("Old"), &message[3..]),
        _ => (None, message),
    }
}

/// The name of the pause, if the title is that of one of ZGC's.
pub(super) fn pause_name(title: &str) -> Option<&'static str> {
    PAUSES.into_iter().find(|name| title.starts_with(name))
}

pub(super) fn is_part_of_pause(title: &str) -> bool {
    PARTS.iter().any(|name| title.starts_with(name))
}

/// `Allocation Stall (main) 27.753ms`
pub(super) fn stall(message: &str, now: Period) -> Option<Stall> {
    let kind = ["Allocation", "Relocation"].into_iter().find(|kind| message.starts_with(kind))?;
    let (thread, duration) = split_duration(message[kind.len()..].strip_prefix(" Stall (")?)?;
    let thread = thread.strip_suffix(')')?.to_owned();
    Some(Stall { period: now.after(duration), kind: kind.to_owned(), thread })
}

impl Zgc {
    /// Gives a pause the cause of its cycle.
    pub fn pause(&mut self, number: u64, pause: &mut Pause) {
        (self.silent_cycles, self.has_pauses) = (0, true);
        if let Some(cycle) = self.open.iter().find(|cycle| cycle.number == number) {
            pause.cause.clone_from(&cycle.cause);
        }
    }

    /// Takes in any other message that has a number.
    pub fn message(&mut self, number: u64, message: &str, now: Period, found: &mut Found) {
        let index = self.open.iter().position(|cycle| cycle.number == number);
        let Some(kind) = CYCLES.into_iter().find(|kind| message.starts_with(kind)) else {
            return index.map_or((), |index| self.row(index, message));
        };
        let cycle = index.map(|index| self.open.remove(index));
        let text = &message[kind.len()..];
        let (text, took) = split_duration(text).map_or((text, None), |(text, it)| (text, Some(it)));
        let cause = |text: &str| {
            text.strip_prefix(" (")
                .and_then(|it| it.strip_suffix(')'))
                .unwrap_or_default()
                .to_owned()
        };
        let (title, last_word) = split_last_word(text);
        let Some((before, after)) = self.sizes(last_word) else {
            if last_word != "Aborted" {
                // Only cycles whose end is lost pile up.
                self.open.drain(..self.open.len().saturating_sub(3));
                let cause = cause(text);
                self.open.push(OpenCycle { number, start: now, cause, ..OpenCycle::default() });
            }
            return;
        };

        let timed = took.map(|took| now.after(took));
        let timed = timed.or_else(|| cycle.as_ref()?.start.until(now));
        let is_young = kind.starts_with("Minor");
        let (period, is_timed) = (timed.unwrap_or(now), timed.is_some());
        let (kind, cause, used_after) = (kind.to_owned(), cause(title), Some(after));
        // A major cycle ends after minor ones that began later.
        let rises = !self.has_pauses && !kind.starts_with("Major");
        let counted = Some(if rises { Number::Opening(number) } else { Number::Any(number) });
        let ended = Cycle { period, is_timed, kind, cause, is_young, collections: 0, used_after };
        found.add(Sighting { number: counted, ..Fact::Cycle(ended).into() });

        let rows = cycle.map(|cycle| cycle.heap).unwrap_or_default();
        let size = rows.size.or(self.size.map(|(size, _)| size));
        // The minor cycles inside a major one have given what it began with.
        let is_stale = !is_young && self.last_number > number;
        self.last_number = number;
        let peak = rows.peak.max(if is_stale { 0 } else { before }).max(after);
        found.add(Fact::Heap(HeapChange { period: now, peak, after, size, ..rows }));

        found.lacks = Some(Caveat::NoZgcPauses);
        self.silent_cycles = self.silent_cycles.saturating_add(1);
        if self.silent_cycles == SILENT_CYCLES {
            found.add(Fact::Caveat(Caveat::NoZgcPauses));
        }
    }

    /// `24M(38%)->20M(31%)`. The percentages tell the heap's size, the higher the better.
    fn sizes(&mut self, word: &str) -> Option<(u64, u64)> {
        let (before, after) = split_once(word, "->")?;
        let mut used = |text| {
            let (used, percent) = with_bracket(text)?;
            let percent = integer(percent?.strip_suffix('%')?)?;
            let estimate = used.saturating_mul(100).checked_div(percent).filter(|_| percent >= 10);
            let is_better = |new: &u64| {
                self.size.is_none_or(|(old, basis)| basis < percent || old.abs_diff(*new) > old / 8)
            };
            self.size = estimate.filter(is_better).map(|size| (size, percent)).or(self.size);
            Some(used)
        };
        Some((used(before)?, used(after)?))
    }

    /// A row of the tables that end a cycle. Its columns are the start of marking, its end, the
    /// start of relocation, its end, and for the whole heap the highest and the lowest.
    fn row(&mut self, index: usize, message: &str) {
        let message = message.trim_ascii_start();
        let names = ["Used:", "Capacity:", "Reclaimed:", "Promoted:"];
        let Some(name) = names.into_iter().find(|name| message.starts_with(name)) else { return };
        let mut cells = message.split_ascii_whitespace().filter_map(bytes);
        let heap = &mut self.open[index].heap;
        let add = |sum: Option<u64>, cell: Option<u64>| {
            sum.into_iter().chain(cell).reduce(u64::saturating_add)
        };
        match name {
            "Used:" => heap.peak = heap.peak.max(cells.nth(4).unwrap_or(0)),
            "Capacity:" => heap.size = cells.nth(4).or(heap.size),
            "Reclaimed:" => heap.reclaimed = add(heap.reclaimed, cells.next_back()),
            _ => heap.promoted = add(heap.promoted, cells.next_back()),
        }
    }
}
