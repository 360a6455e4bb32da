//! The logs of HotSpot up to Java 8, in which a pause is a bracket that ends with its length:
//! `0.307: [GC (Allocation Failure) [DefNew: 17472K->2176K(19648K), 0.0139 secs] …, 0.0140 secs]`.
//!
//! Options and other threads put whole lines and brackets of their own anywhere inside. So the
//! text is read from bracket to bracket, and a line break means nothing.

use std::time::Duration;

use memchr::memchr2;

use super::safepoint::{STOPPED, Safepoints};
use super::shenandoah::Shenandoah;
use super::words::{
    find_change, has, occupancy, seconds, split_last_word, split_once, with_bracket,
};
use crate::event::Heap;
use crate::names::kind;
use crate::pause::Pause;
use crate::read::entry::{Cycle, Fact};
use crate::read::found::{Found, Sighting};
use crate::read::number::{iso_date, micros, millis};
use crate::time::Period;

const YOUNG_GENERATIONS: [&str; 4] = ["DefNew", "ParNew", "PSYoungGen", "ASParNew"];
const VM_NAMES: [&str; 2] = ["OpenJDK ", "Java HotSpot(TM) "];
/// Deeper brackets are not HotSpot's.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub(in crate::read) struct Java8 {
    /// Whether this file has had a line of this format.
    pub is_speaking: bool,
    open: Option<OpenPause>,
    /// G1 gives the sizes of a pause after its bracket.
    closed: Option<Pause>,
    /// The first pause of the concurrent cycle that is under way.
    cycle: Option<Period>,
    /// The date less the uptime, for a stamp whose uptime another thread has torn off.
    birth: Option<i128>,
    safepoints: Safepoints,
}

struct OpenPause {
    pause: Pause,
    /// Its first words, to name it by if it never ends.
    title: String,
    line: u64,
    /// The brackets that are open inside it.
    parts: Vec<Part>,
    has_parts: bool,
    has_inner_pause: bool,
    /// Whether a bracket has closed without a length, which may have been a stray one.
    has_odd_end: bool,
    is_g1: bool,
    young: Option<(Heap, Heap)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    YoungGeneration,
    Other,
}

impl Java8 {
    /// Returns whether the line can be one of this format.
    pub fn line(&mut self, line: &str, shenandoah: &mut Shenandoah, found: &mut Found) -> bool {
        // Most lines of the details are of this sort.
        if self.is_speaking && line.starts_with('[') && line.ends_with(']') {
            self.brackets(line, shenandoah, found);
        } else if is_header(line) {
            self.finish(true, found);
            shenandoah.finish(found);
            (found.is_log, found.names_collector, self.is_speaking) = (true, true, true);
        } else if let Some((before, _)) = split_once(line, STOPPED) {
            self.release(found);
            let now = self.stamp(before);
            self.is_speaking |= self.safepoints.message(&line[before.len()..], now, found);
        } else if !(self.is_speaking && shenandoah.message(line) || is_histogram_row(line)) {
            self.brackets(line, shenandoah, found);
        }
        found.has_bare_lines |= self.is_speaking;
        self.is_speaking
    }

    /// Nothing more will come of the current pause.
    pub fn finish(&mut self, is_cut_off: bool, found: &mut Found) {
        self.release(found);
        match self.open.take() {
            // `[GC` is short enough to be anybody's.
            Some(open)
                if !self.is_speaking
                    && open.pause.start().is_none()
                    && open.pause.cause.is_empty() => {}
            Some(open) if is_cut_off && !open.has_odd_end => found.cut_off(),
            Some(open) => found.unread_at(open.line, &open.title),
            None => {}
        }
    }

    fn release(&mut self, found: &mut Found) {
        self.closed.take().into_iter().for_each(|pause| found.add(pause));
    }

    fn brackets(&mut self, mut rest: &str, shenandoah: &mut Shenandoah, found: &mut Found) {
        // The stamp before the bracket that `rest` is directly inside.
        let mut opened_after = None;
        loop {
            let end = memchr2(b'[', b']', rest.as_bytes());
            let text = &rest[..end.unwrap_or(rest.len())];
            if let Some(open) = &mut self.open {
                open.text(text);
            }
            let Some(end) = end else { return };
            let is_opening = rest.as_bytes()[end] == b'[';
            rest = &rest[end + 1..];
            if is_opening {
                self.open(text, rest, found);
            } else if !text.starts_with("0x") {
                if let Some(before) = opened_after {
                    self.whole_bracket(before, text, shenandoah, found);
                }
                self.close(text, opened_after.is_some(), shenandoah, found);
            }
            opened_after = is_opening.then_some(text);
        }
    }

    /// A bracket opens between `before` and `inside`.
    fn open(&mut self, before: &str, inside: &str, found: &mut Found) {
        // A range of addresses ends with a round bracket.
        if inside.starts_with("0x") {
            return;
        }
        let pause = title(inside, self.open.is_some());
        match (&mut self.open, pause) {
            (Some(open), None) => open.add_part(inside),
            (Some(open), Some(inner)) if open.may_hold_pause(found.line) => {
                open.has_inner_pause = true;
                open.pause.collections += inner.collections;
                open.parts.push(Part::Other);
            }
            (_, Some(pause)) => {
                self.finish(false, found);
                let pause = Pause { period: self.stamp(before), ..pause };
                let title = format!("[{}", &inside[..inside.floor_char_boundary(60)]);
                let is_g1 = inside.starts_with("GC pause");
                let (parts, has_parts, has_inner_pause, young) = Default::default();
                let line = found.line;
                self.open = Some(OpenPause {
                    pause,
                    title,
                    line,
                    parts,
                    has_parts,
                    has_inner_pause,
                    has_odd_end: false,
                    is_g1,
                    young,
                });
            }
            (None, None) if inside.starts_with("Times") => self.release(found),
            (None, None) => {}
        }
    }

    /// A bracket closes after `text`.
    fn close(
        &mut self,
        text: &str,
        is_whole: bool,
        shenandoah: &mut Shenandoah,
        found: &mut Found,
    ) {
        let Some(open) = &mut self.open else {
            if self.is_speaking
                && !is_whole
                && split_length(text).is_some()
                && find_change(text).is_some()
            {
                found.unread(text);
            }
            return;
        };
        if open.parts.pop().is_some() {
            return;
        }
        let Some((text, duration)) = split_length(text) else {
            // Shenandoah announces its pauses, and other programs say `[GC]` too.
            let is_empty =
                is_whole && open.pause.heap_after.is_none() && open.pause.start().is_none();
            open.has_odd_end = true;
            self.open.take_if(|_| text.ends_with(", start") || is_empty);
            return;
        };
        let Some(open) = self.open.take() else { return };
        let has_parts = open.has_parts;
        let mut pause = open.close(text, duration);
        shenandoah.pause(&mut pause, found);
        match pause.kind.as_str() {
            kind::INITIAL_MARK | kind::CONCURRENT_START => self.cycle = Some(pause.period),
            kind::CLEANUP => self.end_cycle("Mark", Some(pause.period), pause.period, found),
            // Without details, this is the last that CMS says of a cycle.
            kind::REMARK if pause.collections == 0 && !has_parts => {
                self.end_cycle("Mark and Sweep", None, pause.period, found);
            }
            _ => {}
        }
        (found.is_log, self.is_speaking, self.closed) = (true, true, Some(pause));
    }

    /// Takes in a bracket without others inside, which may be in the middle of a pause.
    fn whole_bracket(
        &mut self,
        before: &str,
        text: &str,
        shenandoah: &mut Shenandoah,
        found: &mut Found,
    ) {
        if let Some(phase) = ["CMS-concurrent-", "ASCMS-concurrent-", "GC concurrent-"]
            .iter()
            .find_map(|it| text.strip_prefix(it))
        {
            (found.is_log, self.is_speaking) = (true, true);
            if phase.starts_with("reset:") {
                let now = self.stamp(before);
                self.end_cycle("Mark and Sweep", Some(now), now, found);
            } else if phase == "mark-abort" && self.cycle.is_some() {
                let now = self.stamp(before);
                self.end_cycle(kind::ABORTED_MARK, Some(now), now, found);
            }
        } else if let Some(step) = text.strip_prefix("Concurrent ") {
            if let (Some(sizes), Some((_, duration))) = (find_change(step), split_length(step)) {
                self.release(found);
                shenandoah.step(step, self.stamp(before).lasting(duration), sizes, found);
            }
        } else if let (Some(pause), true) = (&mut self.closed, text.starts_with([' ', 'E'])) {
            add_g1_sizes(pause, text);
        }
    }

    fn end_cycle(&mut self, kind: &str, end: Option<Period>, now: Period, found: &mut Found) {
        let period = self.cycle.take().zip(end).and_then(|(start, end)| start.until(end));
        found.add(Sighting { is_late: true, ..Fact::Cycle(Cycle::new(kind, period, now)).into() });
    }

    /// Reads `2026-01-02T03:04:05.678+0100: 0.307: #4: ` backwards. Any of them may be missing.
    fn stamp(&mut self, mut text: &str) -> Period {
        let mut now = Period::default();
        while let Some(rest) = text.trim_ascii_end().strip_suffix(':') {
            let tail = rest.len().checked_sub("2026-01-02T03:04:05.678+0100".len());
            if let Some(date) = tail.and_then(|at| iso_date(rest.get(at..)?)) {
                now.date = Some(date);
                break;
            }
            text = rest.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | ','));
            let number = rest[text.len()..].trim_start_matches(['.', ',']);
            match text.strip_suffix('#') {
                Some(earlier) => text = earlier,
                None if number.contains(['.', ',']) => now.start = now.start.or(seconds(number)),
                None => break,
            }
        }
        match (now.date, now.start, self.birth) {
            (Some(date), Some(uptime), _) => self.birth = Some(date.micros() - micros(uptime)),
            (Some(date), None, Some(birth)) => {
                now.start = (date.micros() - birth).try_into().ok().map(Duration::from_micros);
            }
            _ => {}
        }
        now
    }
}

impl OpenPause {
    /// CMS may scavenge inside its remark.
    fn may_hold_pause(&self, line: u64) -> bool {
        let is_bare = self.line == line && !self.has_parts && self.pause.heap_after.is_none();
        !self.has_inner_pause && !self.is_g1 && (self.pause.kind == kind::REMARK || is_bare)
    }

    fn add_part(&mut self, inside: &str) {
        let is_young = YOUNG_GENERATIONS.iter().any(|name| inside.starts_with(name));
        let name = inside.strip_prefix("1 ").unwrap_or(inside);
        let name = name.strip_prefix("AS").unwrap_or(name);
        let kind = match name.strip_prefix("CMS") {
            Some(rest) if rest.starts_with("-initial-mark") => Some(kind::INITIAL_MARK),
            Some(rest) if rest.starts_with('-') || rest.starts_with(" Perm") => None,
            // The young collection failed, or would have.
            Some(_) => Some(kind::FULL),
            None if name.starts_with("Tenured") => Some(kind::FULL),
            None => name.starts_with("YG occupancy").then_some(kind::REMARK),
        };
        if let Some(kind) = kind.filter(|kind| *kind != self.pause.kind) {
            self.pause.collections = u64::from(kind != kind::REMARK);
            kind.clone_into(&mut self.pause.kind);
        }
        self.has_parts |= !self.has_inner_pause || self.parts.is_empty();
        if self.parts.len() < MAX_DEPTH {
            self.parts.push(if is_young { Part::YoungGeneration } else { Part::Other });
        }
    }

    /// Takes in text between two brackets.
    fn text(&mut self, text: &str) {
        let pause = &mut self.pause;
        match self.parts.last() {
            Some(Part::YoungGeneration) => {
                pause.evacuation_failed |= has(text, "(promotion failed)");
                self.young = self.young.or_else(|| find_change(text));
            }
            Some(Part::Other) => {}
            None => {
                if let (None, Some((before, after))) = (pause.heap_after, find_change(text)) {
                    (pause.heap_before, pause.heap_after) = (Some(before), Some(after));
                }
                pause.evacuation_failed |= has(text, "(to-space ") || has(text, "-- ");
                if self.is_g1 && (has(text, "(mixed)") || has(text, "(partial)")) {
                    kind::MIXED.clone_into(&mut pause.kind);
                } else if self.is_g1 && has(text, "(initial-mark)") {
                    kind::CONCURRENT_START.clone_into(&mut pause.kind);
                }
            }
        }
    }

    /// `text` comes before the length.
    fn close(self, text: &str, duration: Duration) -> Pause {
        let mut pause = Pause { period: self.pause.period.lasting(duration), ..self.pause };
        if let (None, Some(heap)) = (pause.heap_after, occupancy(split_last_word(text).1)) {
            (pause.heap_before, pause.heap_after) = (Some(heap), Some(heap));
            // Up to Java 7 the two pauses of CMS look alike without details.
            if pause.kind == kind::YOUNG {
                (pause.kind, pause.collections) = (kind::CMS_MARK.to_owned(), 0);
            }
        }
        if let (Some(young), Some(before), Some(after)) =
            (self.young, pause.heap_before, pause.heap_after)
        {
            let used = [young.0, young.1, before, after].map(|heap| heap.used());
            pause.promoted = pause.is_young().then(|| promoted(used));
        }
        pause
    }
}

/// Whether it is one of the lines that begin a file. The VM's warnings begin with its name too.
fn is_header(line: &str) -> bool {
    VM_NAMES.iter().any(|name| line.starts_with(name)) && has(line, "JRE (")
        || line.starts_with("CommandLine flags: ") && has(line, "-XX:")
        || line.get(20..).is_some_and(|rest| rest.starts_with("GC log file "))
}

/// The pause that a bracket with this inside begins.
fn title(inside: &str, is_in_pause: bool) -> Option<Pause> {
    const NO_PAUSES: [&str; 4] = [" concurrent-", " ref-proc", " Worker", " locker"];
    let (kind, rest) = if let Some(rest) = inside.strip_prefix("GC") {
        let kinds =
            [(" pause", kind::NORMAL), (" remark", kind::REMARK), (" cleanup", kind::CLEANUP)];
        match kinds.iter().find_map(|(word, kind)| Some((*kind, rest.strip_prefix(word)?))) {
            Some(known) => known,
            None if NO_PAUSES.iter().any(|word| rest.starts_with(word)) => return None,
            None if rest.starts_with(char::is_alphabetic)
                && !rest.starts_with("Before")
                && !rest.starts_with("Adaptive") =>
            {
                return None;
            }
            None => (kind::YOUNG, rest),
        }
    } else if let Some(rest) = inside.strip_prefix("Full GC") {
        (kind::FULL, rest)
    } else if let Some(rest) = inside.strip_prefix("Pause ") {
        let name =
            rest.split(|c: char| c.is_ascii_digit() || matches!(c, ',' | '[' | ']')).next()?;
        (name.trim_ascii_end(), "")
    } else if !is_in_pause && (inside.starts_with("ParNew ") || inside.starts_with("Inc GC")) {
        (kind::YOUNG, "")
    } else {
        return None;
    };
    let cause = cause(rest).unwrap_or_default();
    let (kind, cause, collections) = match cause {
        "CMS Initial Mark" => (kind::INITIAL_MARK, "", 1),
        "CMS Final Remark" if !is_in_pause => (kind::REMARK, "", 0),
        "System" => (kind, crate::names::cause::EXPLICIT, 1),
        _ => {
            let goes_on =
                [kind::CLEANUP, "Final ", "Init Update"].iter().any(|it| kind.starts_with(it));
            (kind, cause, u64::from(!goes_on))
        }
    };
    Some(Pause { kind: kind.to_owned(), cause: cause.to_owned(), collections, ..Pause::default() })
}

/// The round bracket at the start of the text, unless it is one of G1's sorts of pause.
fn cause(text: &str) -> Option<&str> {
    let inside = text.strip_prefix(" (")?;
    let end = inside.find(')')?;
    let end = if inside[..end].ends_with('(') { end + 1 } else { end };
    inside.get(..end).filter(|cause| !matches!(*cause, "young" | "mixed" | "partial"))
}

/// Takes `, 0.0140232 secs` or `, 3.341 ms` off the end.
fn split_length(text: &str) -> Option<(&str, Duration)> {
    let (rest, unit) = split_last_word(text);
    let (rest, number) = split_last_word(rest);
    let length = match unit {
        "secs" | "sec" => seconds(number),
        "ms" => millis(number),
        _ => None,
    };
    Some((rest.trim_ascii_end().strip_suffix(',')?, length?))
}

/// `Eden: 7M(7M)->0B(7M) Survivors: 0B->1M Heap: 7M(64M)->2M(64M)`, or in Java 6 ` 7M->2M(64M)`.
fn add_g1_sizes(pause: &mut Pause, text: &str) {
    let whole = split_once(text, "Heap:").map_or(text, |(_, whole)| whole);
    let Some((before, after)) = find_change(whole) else { return };
    (pause.heap_before, pause.heap_after) = (Some(before), Some(after));
    let used = |name| {
        let (from, to) = split_once(split_once(text, name)?.1.split(' ').next()?, "->")?;
        Some((with_bracket(from)?.0, with_bracket(to)?.0))
    };
    if let (Some(eden), Some(survivors), true) =
        (used("Eden: "), used("Survivors: "), pause.is_young())
    {
        let young = (eden.0.saturating_add(survivors.0), eden.1.saturating_add(survivors.1));
        pause.promoted = Some(promoted([young.0, young.1, before.used(), after.used()]));
    }
}

/// What left the young generation and stayed in the heap.
fn promoted([young_before, young_after, before, after]: [u64; 4]) -> u64 {
    after.saturating_sub(young_after).saturating_sub(before.saturating_sub(young_before))
}

/// `1: 3012 24096000 [B`, whose bracket is a part of a class's name.
fn is_histogram_row(line: &str) -> bool {
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let mut words = line.split_ascii_whitespace();
    line.starts_with(|c: char| c.is_ascii_digit())
        && words.next().and_then(|rank| rank.strip_suffix(':')).is_some_and(is_number)
        && words.next().is_some_and(is_number)
}
