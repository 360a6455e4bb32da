//! Finds the pauses in HotSpot's unified text, whatever its decorations:
//! `[0.219s][info][gc] GC(0) Pause Young (Allocation Failure) 12M->2M(46M) 22.022ms`.

use std::time::Duration;

use memchr::{memchr_iter, memrchr};

use super::decorations::{Decorated, are_gc_tags};
use super::entry::{Caveat, Fact};
use super::found::{Found, Number, Sighting};
use super::number::{integer, millis};
use super::warning::WarningKind;
use crate::event::Heap;
use crate::pause::Pause;

/// What a converted log says in place of [`Caveat::MixedJvms`].
pub(super) const MIXED: &str = "Several JVMs are mixed";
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
    /// Our own writer gives a pause that finishes no collection the number of the next.
    is_ours: bool,
}

impl Unified {
    pub fn might_match(line: &str) -> bool {
        line.starts_with('[') || line.contains("GC(")
    }

    /// Returns whether the line was one of a unified log.
    pub fn line(&mut self, line: &Decorated<'_>, found: &mut Found) -> bool {
        let is_gc = line.tags.is_some_and(are_gc_tags);
        let pause = numbered(line.message);
        let is_announcement = is_announcement(line);
        found.is_log |= is_gc && line.is_plainly_hotspot() || is_announcement;
        self.is_ours |= line.message.starts_with("Version: jvmkit-");
        if line.tags == Some("gc,jvmkit") && line.message == MIXED {
            found.add(Fact::Caveat(Caveat::MixedJvms));
        }

        match (pause, line.tags) {
            (Some((_, rest)), tags) if is_zgc(rest, tags) => {
                found.is_log = true;
                found.warn(WarningKind::UncountedPause);
            }
            (Some((number, rest)), Some("gc") | None) if rest.starts_with("Pause ") => {
                match parse_pause(&rest["Pause ".len()..]) {
                    Some(pause) => self.pause(number, pause, line, found),
                    // Without tags, the line that announces a pause looks the same.
                    None if line.tags.is_none() => {}
                    None => found.warn(WarningKind::BrokenRecord),
                }
            }
            _ => {}
        }
        pause.is_some() || is_gc || is_announcement || line.level.is_some() && line.tags.is_some()
    }

    fn pause(&mut self, number: u64, mut pause: Pause, line: &Decorated<'_>, found: &mut Found) {
        // The line is written as the pause ends.
        pause.period = line.now.after(pause.duration());
        let opens = ["Young", "Mixed", "Initial Mark", "Init Mark"]
            .iter()
            .any(|kind| pause.kind.starts_with(kind))
            || pause.kind == "Full" && !pause.cause.is_empty();
        let (number, grain) = match opens {
            // A converted log may come from one with whole seconds.
            _ if self.is_ours => (Number::Ours(number), Duration::from_secs(1)),
            true => (Number::Opening(number), Duration::ZERO),
            false => (Number::Any(number), Duration::ZERO),
        };
        found.add(Sighting { number: Some(number), prefix: line.prefix(), grain, ..pause.into() });
    }
}

/// Whether it is the line with which a JVM names its collector.
pub(super) fn is_announcement(line: &Decorated<'_>) -> bool {
    let name = line.message.strip_prefix("Using ");
    name.is_some_and(|name| line.tags == Some("gc") || COLLECTORS.contains(&name))
}

/// Whether it is a line that only the JVM's one VM thread writes.
pub(super) fn is_from_vm_thread(line: &Decorated<'_>) -> bool {
    numbered(line.message)
        .is_some_and(|(_, rest)| rest.starts_with("Pause ") && rest.ends_with("ms"))
}

fn numbered(message: &str) -> Option<(u64, &str)> {
    let (number, rest) = split_once(message.strip_prefix("GC(")?, ") ")?;
    Some((integer(number)?, rest))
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

/// `Young (Normal) (G1 Evacuation Pause) 12M->2M(46M) 22.022ms`
fn parse_pause(text: &str) -> Option<Pause> {
    let (mut title, duration) = split_last_word(text)?;
    let duration = millis(duration.strip_suffix("ms")?)?;
    let mut pause = Pause::default();
    pause.period.duration = duration;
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
    let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let power = "BKMGT".find(unit)?;
    integer(digits)?.checked_mul(1 << (10 * power))
}
