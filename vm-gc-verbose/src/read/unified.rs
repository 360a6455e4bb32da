//! Finds the pauses in HotSpot's unified text, whatever its decorations:
//! `[0.219s][info][gc] GC(0) Pause Young (Allocation Failure) 12M->2M(46M) 22.022ms`.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::time::Duration;

use chrono::{DateTime, NaiveDateTime};
use memchr::{memchr, memchr_iter, memchr2, memrchr};

use super::WarningKind;
use super::findings::Findings;
use super::number::{integer, iso_date, millis, scaled};
use crate::Pause;
use crate::event::Heap;

/// A concurrent cycle's number comes up again after those of later young pauses, but not after
/// this many.
const REMEMBERED_NUMBERS: usize = 16_384;
/// In the year 2001. A count of milliseconds above this is a date, not an uptime.
const EPOCH_MILLIS: u64 = 1_000_000_000_000;
/// By these a run's first line is known even without tags.
const COLLECTORS: [&str; 7] = [
    "Serial",
    "Parallel",
    "G1",
    "Shenandoah",
    "The Z Garbage Collector",
    "Epsilon",
    "Concurrent Mark Sweep",
];

#[derive(Default)]
pub(super) struct Unified {
    /// The `GC(n)` that this run of the VM has had pauses for, in ascending order.
    numbers: VecDeque<u64>,
    last_time: (Option<Duration>, Option<NaiveDateTime>),
}

#[derive(Default)]
struct Decorations<'a> {
    uptime: Option<Duration>,
    date: Option<NaiveDateTime>,
    tags: Option<&'a str>,
    has_level: bool,
}

impl Unified {
    pub fn might_match(line: &[u8]) -> bool {
        line.starts_with(b"[") || line.windows(3).any(|window| window == b"GC(")
    }

    /// Returns whether the line was one of a unified log.
    pub fn line(&mut self, line: &[u8], findings: &mut Findings) -> bool {
        if memchr(b'[', line).is_none() && !line.starts_with(b"GC(") {
            return false;
        }
        // The strict check is several times faster than the lossy one.
        let line = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
        let (decorations, message) = split(&line);
        let is_gc = decorations.has_gc_tags();
        let pause = message.strip_prefix("GC(").and_then(|rest| split_once(rest, ") "));
        let pause = pause.and_then(|(number, rest)| Some((integer(number.as_bytes())?, rest)));
        // Prose and other programs' logs may say `[gc]` too, but hardly with a time or a level.
        let is_decorated =
            decorations.has_level || decorations.uptime.is_some() || decorations.date.is_some();
        let is_announcement = message
            .strip_prefix("Using ")
            .is_some_and(|name| decorations.tags == Some("gc") || COLLECTORS.contains(&name));
        findings.is_log |= line.starts_with('[') && (is_gc && is_decorated || is_announcement);
        if is_announcement {
            self.numbers.clear();
        }

        match (pause, decorations.tags) {
            (Some((_, rest)), tags) if is_zgc(rest, tags) => {
                findings.is_log = true;
                findings.warn(WarningKind::UncountedPause);
            }
            (Some((number, rest)), Some("gc") | None) if rest.starts_with("Pause ") => {
                match parse_pause(&rest["Pause ".len()..]) {
                    Some(pause) => self.found(number, pause, &decorations, findings),
                    // Without tags, the line that announces a pause looks the same.
                    None if decorations.tags.is_none() => {}
                    None => findings.warn(WarningKind::BrokenRecord),
                }
            }
            _ => {}
        }
        pause.is_some()
            || is_gc
            || is_announcement
            || decorations.has_level && decorations.tags.is_some()
    }

    /// Returns whether the number is new.
    fn remember(&mut self, number: u64) -> bool {
        let is_highest = self.numbers.back().is_none_or(|&last| last < number);
        let place =
            if is_highest { Err(self.numbers.len()) } else { self.numbers.binary_search(&number) };
        let Err(place) = place else { return false };
        self.numbers.insert(place, number);
        if self.numbers.len() > REMEMBERED_NUMBERS {
            self.numbers.pop_front();
        }
        true
    }

    fn found(&mut self, number: u64, pause: Pause, at: &Decorations<'_>, findings: &mut Findings) {
        let is_new_run = (at.uptime, at.date) < self.last_time && at.uptime.is_some()
            || number == 0 && self.numbers.front() == Some(&0) && self.numbers.len() > 1;
        if is_new_run {
            self.numbers.clear();
        }
        self.last_time = (at.uptime, at.date);
        let collections = self.remember(number).into();
        // The line is written as the pause ends.
        let length = chrono::Duration::from_std(pause.duration).unwrap_or_default();
        let start = at.uptime.map(|end| end.saturating_sub(pause.duration));
        let date = at.date.and_then(|end| end.checked_sub_signed(length));
        findings.pause(Pause { start, date, collections, ..pause });
    }
}

/// The decorations and the message. Text before them, as a supervisor or the program's own
/// unfinished line puts there, is passed over.
fn split(line: &str) -> (Decorations<'_>, &str) {
    let mut rest = line;
    let mut decorations = Decorations::default();
    while !rest.starts_with("GC(") && !decorations.has_gc_tags() {
        let Some(open) = memchr(b'[', rest.as_bytes()) else { break };
        decorations = Decorations::default();
        rest = &rest[open..];
        while let Some(inside) = rest.strip_prefix('[') {
            let Some(end) = memchr2(b'[', b']', inside.as_bytes())
                .filter(|&end| inside[end..].starts_with(']'))
            else {
                rest = inside;
                break;
            };
            decorations.add(inside[..end].trim_ascii());
            rest = &inside[end + 1..];
        }
        rest = rest.trim_ascii_start();
        if decorations.has_level && decorations.uptime.is_some() {
            break;
        }
    }
    (decorations, rest)
}

impl<'a> Decorations<'a> {
    fn has_gc_tags(&self) -> bool {
        self.tags.is_some_and(are_gc_tags)
    }

    fn add(&mut self, text: &'a str) {
        if matches!(text, "trace" | "debug" | "info" | "warning" | "error") {
            self.has_level = true;
        } else if self.has_level || are_gc_tags(text) {
            // Any other word before the level is a host's name.
            self.tags = Some(text);
        } else if let Some(date) = iso_date(text.as_bytes()) {
            self.date = Some(date);
        } else if let Some(count) = text.strip_suffix("ms").and_then(|n| n.parse().ok()) {
            if count < EPOCH_MILLIS {
                self.uptime.get_or_insert(Duration::from_millis(count));
            } else {
                let date = DateTime::from_timestamp_millis(count.cast_signed());
                self.date = self.date.or(date.map(|date| date.naive_utc()));
            }
        } else if let Some(count) = text.strip_suffix("ns").and_then(|n| n.parse().ok()) {
            self.uptime.get_or_insert(Duration::from_nanos(count));
        } else if let Some(micros) = text.strip_suffix('s').and_then(|n| scaled(n.as_bytes(), 6)) {
            self.uptime = Some(Duration::from_micros(micros));
        }
    }
}

/// ZGC logs its pauses only as phases, and by default not at all.
fn is_zgc(message: &str, tags: Option<&str>) -> bool {
    let titles = ["Garbage Collection", "Major Collection", "Minor Collection"];
    let pauses = ["Pause Mark Start", "Pause Mark End", "Pause Relocate Start"];
    let begins_with = |beginning: &&str| message.starts_with(beginning);
    match tags {
        Some("gc,phases") => message.contains("Pause "),
        Some(_) => titles.iter().any(begins_with),
        None => titles.iter().chain(&pauses).any(begins_with),
    }
}

fn are_gc_tags(text: &str) -> bool {
    text == "gc" || text.starts_with("gc,")
}

/// `Young (Normal) (G1 Evacuation Pause) 12M->2M(46M) 22.022ms`
fn parse_pause(text: &str) -> Option<Pause> {
    let (mut title, duration) = split_last_word(text)?;
    let duration = millis(duration.strip_suffix("ms")?.as_bytes())?;
    let mut pause = Pause { duration, ..Pause::default() };
    if let Some((before, sizes)) = split_last_word(title)
        && let Some((from, to)) = parse_sizes(sizes)
    {
        (title, pause.heap_before, pause.heap_after) = (before, Some(from), Some(to));
    }
    let (kind, cause) = split_cause(title.trim_ascii());
    Some(Pause { kind: kind.to_owned(), cause: cause.to_owned(), ..pause })
}

/// The cause is the first bracket that is not one of G1's sorts of young pause.
fn split_cause(title: &str) -> (&str, &str) {
    const SORTS: [&str; 4] = ["Normal)", "Concurrent Start)", "Prepare Mixed)", "Mixed)"];
    // Shenandoah's brackets name a generation or a stage, never a cause.
    if ["Init ", "Final ", "Degenerated GC"].iter().any(|name| title.starts_with(name)) {
        return (title, "");
    }
    let is_cause = |at: &usize| !SORTS.iter().any(|sort| title[at + 2..].starts_with(sort));
    let Some(at) = positions(title, " (").find(is_cause) else {
        return (title, "");
    };
    let cause = &title[at + 2..];
    let remark = split_once(cause, ") (Evacuation Failure").map(|(cause, _)| cause);
    (&title[..at], remark.or(cause.strip_suffix(')')).unwrap_or(cause))
}

/// `12M->2M(46M)`, or `12M(40M)->2M(46M)`.
fn parse_sizes(text: &str) -> Option<(Heap, Heap)> {
    let occupancy = |text: &str| {
        let (used, total) = text.strip_suffix(')')?.split_once('(')?;
        Some(Heap::new(bytes(used)?, bytes(total)?))
    };
    let (from, to) = split_once(text, "->")?;
    let after = occupancy(to)?;
    // The heap may have shrunk since.
    let before = bytes(from).map(|used| Heap::new(used, used.max(after.total())));
    Some((before.or_else(|| occupancy(from))?, after))
}

/// Where `mark` occurs. On text this short, setting up `str`'s own search costs more than it saves.
fn positions(text: &str, mark: &str) -> impl Iterator<Item = usize> {
    let (text, mark) = (text.as_bytes(), mark.as_bytes());
    memchr_iter(mark[0], text).filter(move |&at| text[at..].starts_with(mark))
}

fn split_once<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    positions(text, mark).next().map(|at| (&text[..at], &text[at + mark.len()..]))
}

fn split_last_word(text: &str) -> Option<(&str, &str)> {
    memrchr(b' ', text.as_bytes()).map(|at| (&text[..at], &text[at + 1..]))
}

fn bytes(text: &str) -> Option<u64> {
    let (unit, digits) = text.as_bytes().split_last()?;
    let power = b"BKMGT".iter().position(|known| known == unit)?;
    integer(digits)?.checked_mul(1 << (10 * power))
}
