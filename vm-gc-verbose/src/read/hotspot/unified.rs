//! HotSpot's unified text, whatever its decorations:
//! `[0.219s][info][gc] GC(0) Pause Young (Allocation Failure) 12M->2M(46M) 22.022ms`.

use std::mem;
use std::time::Duration;

use super::decorations::{Decorated, are_gc_tags};
use super::safepoint::Safepoints;
use super::shenandoah::Shenandoah;
use super::words::{bytes, change, has, positions, split_change, split_duration, split_once};
use super::zgc::{self, Zgc};
use crate::names::kind;
use crate::pause::Pause;
use crate::read::entry::{Caveat, Cycle, Fact};
use crate::read::found::{Found, Number, Sighting};
use crate::read::json::Object;
use crate::read::number::integer;
use crate::time::Period;

/// Under these tags a converted log has a [`Caveat`], as JSON.
pub(in crate::read) const CAVEAT_TAGS: &str = "gc,caveat";
/// Under these it has any other fact, as in JSON Lines. A pause there amends the next pause's line.
pub(in crate::read) const FACT_TAGS: &str = "gc,fact";
/// Under these it has the number of the run that the next lines belong to.
pub(in crate::read) const RUN_TAGS: &str = "gc,run";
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
const OLD_GENERATIONS: [&str; 4] = ["Tenured: ", "ParOldGen: ", "PSOldGen: ", "CMS: "];

#[derive(Default)]
pub(in crate::read) struct Unified {
    /// Our own writer gives a pause that finishes no collection the number of the next.
    is_ours: bool,
    /// In a converted log, what the next pause's line stands for.
    amendment: Option<Pause>,
    zgc: Zgc,
    safepoints: Safepoints,
    region_size: Option<u64>,
    /// What the lines before a pause's own have said of it.
    old_growth: Option<u64>,
    evacuation_failed: bool,
    /// The first pause of the CMS cycle that is under way.
    initial_mark: Option<Period>,
    /// Whether G1 has given up the marking that is under way.
    is_mark_aborted: bool,
}

impl Unified {
    /// Returns whether the line is plainly one of a unified log.
    pub fn line(
        &mut self,
        line: &Decorated<'_>,
        shenandoah: &mut Shenandoah,
        found: &mut Found,
    ) -> bool {
        let is_gc = line.tags.is_some_and(are_gc_tags);
        found.is_log |= line.has_known_tags() && line.is_plainly_hotspot();
        let before = found.sightings.len();
        let is_known = match numbered(line.message) {
            // Other tags have the number too, while they log for the collector.
            Some(_) if line.tags.is_some() && !is_gc => true,
            Some((number, message)) => {
                found.lacks.get_or_insert(Caveat::NoPauses);
                self.numbered(number, message, line, shenandoah, found);
                true
            }
            None => self.unnumbered(line, shenandoah, found),
        };
        if is_known && !line.is_decorated() {
            found.has_bare_lines = true;
        }
        found.sightings[before..].iter_mut().for_each(|new| new.prefix = line.prefix());
        is_known || line.has_known_tags() || line.level.is_some() && line.tags.is_some()
    }

    fn unnumbered(
        &mut self,
        line: &Decorated<'_>,
        shenandoah: &mut Shenandoah,
        found: &mut Found,
    ) -> bool {
        let message = line.message;
        if is_announcement(line) {
            shenandoah.finish(found);
            (found.is_log, found.names_collector) = (true, true);
            // Ours comes after the line that shows whose it is.
            self.is_ours &= !COLLECTORS.contains(&&message["Using ".len()..]);
        } else if let Some(stall) = zgc::stall(message, line.now) {
            found.add(Fact::Stall(stall));
        } else if let Some(size) = ["Heap Region Size: ", "Heap region size: "]
            .iter()
            .find_map(|it| message.strip_prefix(it))
        {
            self.region_size = bytes(size);
        } else if message == "Promotion failed" {
            self.evacuation_failed = true;
        } else if converted_run(line).is_some() {
            (self.is_ours, self.amendment, found.names_collector) = (true, None, true);
        } else if line.tags == Some(FACT_TAGS) {
            let Some(mut object) = Object::parse(message) else { return false };
            self.amendment = object.take_pause();
            if self.amendment.is_none() {
                object.read(found);
            }
        } else if line.tags == Some(CAVEAT_TAGS) {
            serde_json::from_str(message).into_iter().for_each(|it| found.add(Fact::Caveat(it)));
        } else if line.tags == Some("gc") && message.starts_with("Pause ") {
            found.unread(message);
        } else {
            return shenandoah.message(message)
                || self.safepoints.message(message, line.now, found);
        }
        true
    }

    fn numbered(
        &mut self,
        number: u64,
        message: &str,
        line: &Decorated<'_>,
        shenandoah: &mut Shenandoah,
        found: &mut Found,
    ) {
        let (generation, message) = zgc::split_generation(message);
        if let Some(text) = message.strip_prefix("Pause ") {
            let amendment = self.amendment.take();
            match self.pause(number, generation, text, line) {
                Ok(Some(mut sighting)) => {
                    amendment.into_iter().for_each(|pause| amend(&mut sighting, pause));
                    if let (Fact::Pause(pause), false) = (&mut sighting.fact, self.is_ours) {
                        shenandoah.pause(pause, found);
                    }
                    found.add(sighting);
                }
                Ok(None) => {}
                Err(NotUnderstood) => found.unread(line.message),
            }
        } else if let Some(text) = message.strip_prefix("Concurrent ") {
            self.concurrent(text, line.now, shenandoah, found);
        } else if matches!(message, "To-space exhausted" | "Promotion failed") {
            self.evacuation_failed = true;
        } else if let Some(counts) = message.strip_prefix("Old regions: ") {
            let regions = split_once(counts, "->").and_then(|(from, to)| {
                Some(integer(to.split('(').next()?)?.saturating_sub(integer(from)?))
            });
            self.old_growth = regions.zip(self.region_size).map(|(n, size)| n.saturating_mul(size));
        } else if let Some(sizes) = OLD_GENERATIONS.iter().find_map(|it| message.strip_prefix(it)) {
            self.old_growth = change(sizes).map(|(from, to)| to.used().saturating_sub(from.used()));
        } else if !shenandoah.message(message) {
            self.zgc.message(number, message, line.now, found);
        }
    }

    /// `text` follows `Pause `. A line that only announces a pause, or times a part, gives none.
    fn pause(
        &mut self,
        number: u64,
        generation: Option<&str>,
        text: &str,
        line: &Decorated<'_>,
    ) -> Result<Option<Sighting>, NotUnderstood> {
        let is_phase = line.tags == Some("gc,phases") && line.level.is_none_or(|it| it == "info");
        let may_be_part = is_phase || line.tags.is_none();
        if line.tags != Some("gc") && (!may_be_part || zgc::is_part_of_pause(text)) {
            return Ok(None);
        }
        let Some((title, duration)) = split_duration(text) else {
            let is_announced = line.tags.is_none() && is_title(text);
            return if is_announced { Ok(None) } else { Err(NotUnderstood) };
        };
        let (title, sizes) = split_change(title);
        // So a converted log says that they are not known.
        let sizes = sizes.filter(|(_, after)| after.total() > 0);
        let mut pause = Pause {
            // The line is written as the pause ends.
            period: line.now.after(duration),
            heap_before: sizes.map(|(before, _)| before),
            heap_after: sizes.map(|(_, after)| after),
            evacuation_failed: mem::take(&mut self.evacuation_failed),
            ..Pause::default()
        };
        let title = title.trim_ascii();
        let opens = match zgc::pause_name(title).filter(|_| !self.is_ours) {
            Some(name) => {
                pause.kind = generation.map_or(name.to_owned(), |it| format!("{name} ({it})"));
                self.zgc.pause(number, &mut pause);
                generation.is_none() && name == "Mark Start"
            }
            None => {
                name(&mut pause, title);
                [kind::YOUNG, "Mixed", kind::INITIAL_MARK, "Init Mark"]
                    .iter()
                    .any(|it| pause.kind.starts_with(it))
                    || pause.kind == kind::FULL && !pause.cause.is_empty()
            }
        };
        pause.promoted = self.old_growth.take().filter(|_| pause.is_young());
        if pause.kind == kind::INITIAL_MARK {
            self.initial_mark = Some(pause.period);
        }
        // Without details, only a full pause inside a cycle shows that it was aborted.
        let begins_marking = [kind::CONCURRENT_START, kind::INITIAL_MARK].contains(&pause.kind());
        self.is_mark_aborted = pause.is_full() || self.is_mark_aborted && !begins_marking;
        let (number, grain) = match opens {
            // A converted log may come from one with whole seconds.
            _ if self.is_ours => (Number::Ours(number), Duration::from_secs(1)),
            true => (Number::Opening(number), Duration::ZERO),
            false => (Number::Any(number), Duration::ZERO),
        };
        Ok(Some(Sighting { number: Some(number), grain, ..pause.into() }))
    }

    /// `text` follows `Concurrent `.
    fn concurrent(
        &mut self,
        text: &str,
        now: Period,
        shenandoah: &mut Shenandoah,
        found: &mut Found,
    ) {
        self.is_mark_aborted |= text == "Mark Abort";
        let Some((title, duration)) = split_duration(text) else { return };
        let (kind, period) = match split_change(title) {
            (name, Some(sizes)) => return shenandoah.step(name, now.after(duration), sizes, found),
            ("Cycle" | "Mark Cycle", _) => {
                let is_aborted = mem::take(&mut self.is_mark_aborted);
                (if is_aborted { kind::ABORTED_MARK } else { "Mark" }, Some(now.after(duration)))
            }
            ("Undo Cycle", _) => ("Undo", Some(now.after(duration))),
            ("Reset", _) => {
                ("Mark and Sweep", self.initial_mark.take().and_then(|it| it.until(now)))
            }
            _ => return,
        };
        let is_young = kind == "Undo";
        found.add(Fact::Cycle(Cycle { is_young, ..Cycle::new(kind, period, now) }));
    }
}

struct NotUnderstood;

/// Whether the text only names a pause, with no trace of sizes or of a length.
fn is_title(text: &str) -> bool {
    let follows_digit = |at| text[..at].ends_with(|c: char| c.is_ascii_digit());
    text.ends_with(|c: char| c == ')' || c.is_alphabetic())
        && !(text.ends_with("ms") || text.ends_with('m') || has(text, "->"))
        && !positions(text, "ms").any(follows_digit)
}

/// Puts the pause in the place of what its line gave. A time stays the line's, like those around it.
fn amend(sighting: &mut Sighting, mut pause: Pause) {
    if let (Some(_), Some(period)) = (pause.start(), sighting.fact.period()) {
        pause.period = *period;
    }
    (sighting.fact, sighting.is_counted) = (Fact::Pause(pause), true);
}

/// The run that our own lines belong to from this one on, if it says so. A header begins run 0.
pub(in crate::read) fn converted_run(line: &Decorated<'_>) -> Option<u64> {
    match line.tags {
        Some(RUN_TAGS) => integer(line.message),
        _ => line.message.starts_with("Version: jvmkit-").then_some(0),
    }
}

/// Whether it is the line with which a JVM names its collector.
pub(in crate::read) fn is_announcement(line: &Decorated<'_>) -> bool {
    let name = line.message.strip_prefix("Using ");
    name.is_some_and(|name| line.tags == Some("gc") || COLLECTORS.contains(&name))
}

/// Whether it is a line that only the JVM's one VM thread writes.
pub(in crate::read) fn is_from_vm_thread(line: &Decorated<'_>) -> bool {
    match numbered(line.message) {
        Some((_, rest)) => {
            zgc::split_generation(rest).1.starts_with("Pause ") && rest.ends_with("ms")
        }
        None => line.message.starts_with("Safepoint \""),
    }
}

/// Whether text that no reader took has a pause somewhere in it.
pub(in crate::read) fn looks_like_pause(text: &str) -> bool {
    let is_named = |at| ["Young", "Full"].iter().any(|kind| text[at + 6..].starts_with(kind));
    has(text, "ms")
        && positions(text, "Pause ").any(|at| is_named(at) || text[..at].ends_with(") "))
}

fn numbered(message: &str) -> Option<(u64, &str)> {
    let rest = message.strip_prefix("GC(")?;
    let (number, rest) = rest.split_at(rest.bytes().position(|byte| !byte.is_ascii_digit())?);
    Some((integer(number)?, rest.strip_prefix(')')?.trim_ascii_start()))
}

/// Takes kind and cause from `Young (Normal) (G1 Evacuation Pause)`. The cause is the first bracket
/// that is not one of G1's sorts of young pause.
fn name(pause: &mut Pause, title: &str) {
    const SORTS: [&str; 4] = ["Normal)", "Concurrent Start)", "Prepare Mixed)", "Mixed)"];
    // Shenandoah's brackets name a generation or a stage, never a cause.
    let has_cause = !["Init ", "Final ", kind::DEGENERATED].iter().any(|it| title.starts_with(it));
    let is_cause = |at: &usize| {
        title[..*at].ends_with(' ') && !SORTS.iter().any(|it| title[at + 1..].starts_with(it))
    };
    let Some(at) = positions(title, "(").find(is_cause).filter(|_| has_cause) else {
        return title.clone_into(&mut pause.kind);
    };
    let cause = &title[at + 1..];
    let failed = split_once(cause, ") (Evacuation Failure").map(|(cause, _)| cause);
    pause.evacuation_failed |= failed.is_some();
    pause.kind = title[..at].trim_ascii_end().to_owned();
    pause.cause = failed.or(cause.strip_suffix(')')).unwrap_or(cause).to_owned();
}
