//! Finds the pauses in OpenJ9's modern XML.

use super::tag::Tag;
use super::zone::Zone;
use crate::event::Heap;
use crate::names::{cause, kind};
use crate::pause::Pause;
use crate::read::entry::{Cycle, Fact};
use crate::read::found::{Found, MAX_COLLECTIONS, Number, Sighting};
use crate::read::number::{integer, iso_date, millis};
use crate::read::warning::WarningKind;
use crate::time::{Date, Period};

const GLOBAL_MARK: &str = "global mark phase";

#[derive(Default)]
pub(super) struct Modern {
    pause: Option<Pause>,
    /// What the next `mem-info` describes.
    sample: Option<Sample>,
    zone: Zone,
    /// The corrected date of the last `exclusive-start`.
    last_start: Option<i128>,
    follows_gap: bool,
    /// When concurrent marking began, and whether the current pause ends it.
    kickoff: Option<Date>,
    ends_marking: bool,
}

enum Sample {
    Before,
    After,
}

impl Modern {
    pub fn tag(&mut self, tag: &Tag<'_>, found: &mut Found) {
        match (tag.name, &mut self.pause) {
            ("exclusive-start", _) => {
                self.abandon(false, found);
                let [date, interval] = tag.all(["timestamp", "intervalms"]);
                let (date, interval) = (date.and_then(iso_date), interval.and_then(millis));
                found.is_log |= date.is_some();
                self.follows_gap = match (self.last_start, interval, date) {
                    (Some(last), Some(interval), Some(date)) => {
                        self.zone.follow(last, interval, date)
                    }
                    _ => false,
                };
                self.last_start = date.map(|date| self.zone.corrected(date));
                self.pause = Some(Pause {
                    period: Period { date, ..Period::default() },
                    ..Pause::default()
                });
            }
            ("exclusive-end", _) => self.end(tag, found),
            ("cycle-end", _) if !tag.is_whole() => found.warn(WarningKind::BrokenRecord),
            ("cycle-end", Some(pause)) if pause.collections < MAX_COLLECTIONS => {
                self.ends_marking |= tag.get("type") == Some(GLOBAL_MARK);
                pause.collections += 1;
            }
            ("cycle-end", _) => found.collections(1),
            ("response-info", Some(pause)) => {
                pause.thread = tag.text("lastname").unwrap_or_default();
            }
            ("gc-start", Some(pause)) => {
                pause.kind = kind_of(tag.get("type"), &pause.cause).to_owned();
                self.sample = pause.heap_before.is_none().then_some(Sample::Before);
            }
            ("gc-end", Some(_)) => self.sample = Some(Sample::After),
            ("mem-info", Some(pause)) => {
                let heap =
                    tag.occupancy("free", "total").map(|(used, total)| Heap::new(used, total));
                match self.sample.take() {
                    Some(Sample::Before) => pause.heap_before = heap,
                    Some(Sample::After) => pause.heap_after = heap,
                    None => {}
                }
            }
            ("memory-copied", Some(pause)) if tag.get("type") == Some("tenure") => {
                pause.promoted = tag.get("bytes").and_then(integer);
            }
            ("scavenger-info", Some(pause)) => pause.promoted = Some(0),
            // What finds no room in the nursery is only promoted early.
            ("copy-failed", Some(pause)) => {
                pause.evacuation_failed |= tag.get("type") != Some("nursery")
            }
            ("concurrent-kickoff", _) => self.kickoff = tag.get("timestamp").and_then(iso_date),
            ("cycle-start", _) if tag.get("type") == Some(GLOBAL_MARK) => {
                self.kickoff = tag.get("timestamp").and_then(iso_date);
            }
            (_, Some(pause)) if pause.cause.is_empty() => pause.cause = cause_of(tag),
            _ => {}
        }
    }

    pub fn is_in_pause(&self) -> bool {
        self.pause.is_some()
    }

    fn end(&mut self, tag: &Tag<'_>, found: &mut Found) {
        let Some(duration) = tag.get("durationms").and_then(millis).filter(|_| tag.is_whole())
        else {
            self.pause.get_or_insert_default();
            return self.abandon(false, found);
        };
        let mut pause = self.pause.take().unwrap_or_default();
        pause.period = match pause.period.date {
            Some(_) => pause.period.lasting(duration),
            None => Period { date: tag.get("timestamp").and_then(iso_date), ..pause.period }
                .after(duration),
        };
        if pause.kind.is_empty() {
            pause.kind = kind::CLEANUP.to_owned();
        } else if pause.collections == 0 && pause.kind == kind::FULL {
            pause.kind = kind::REMARK.to_owned();
        }
        let (correction, follows_gap) =
            (self.zone.correction, std::mem::take(&mut self.follows_gap));
        let number = tag.get("id").and_then(integer).map(Number::Id);
        let cycle =
            cycle_ended_by(&pause, std::mem::take(&mut self.ends_marking), &mut self.kickoff);
        found.add(Sighting { number, correction, follows_gap, ..pause.into() });
        cycle.into_iter().for_each(|cycle| found.add(Sighting { correction, ..cycle }));
    }

    /// Gives up on a pause that has no end. The collections that it finished still count.
    pub fn abandon(&mut self, is_cut_off: bool, found: &mut Found) {
        if let Some(pause) = self.pause.take() {
            if is_cut_off {
                found.cut_off()
            } else {
                found.unread("<exclusive-start> without a whole <exclusive-end>")
            }
            found.collections(pause.collections);
        }
    }
}

/// The concurrent marking that began at `kickoff`, if the pause finishes it.
pub(super) fn cycle_ended_by(
    pause: &Pause,
    ends_marking: bool,
    kickoff: &mut Option<Date>,
) -> Option<Sighting> {
    if !ends_marking && (pause.cause != cause::CONCURRENT || pause.collections == 0) {
        kickoff.take_if(|_| pause.is_full());
        return None;
    }
    let period = Period { date: kickoff.take(), ..Period::default() }.until(pause.period);
    Some(Sighting { is_late: true, ..Fact::Cycle(Cycle::new("Mark", period, pause.period)).into() })
}

/// The kind of a pause, from the type of its last collection in either XML format.
pub(super) fn kind_of(collection: Option<&str>, cause: &str) -> &'static str {
    match collection {
        Some("scavenge" | "scavenger" | "partial gc") => kind::YOUNG,
        Some(GLOBAL_MARK) => kind::REMARK,
        _ if cause == cause::CONCURRENT => kind::REMARK,
        _ => kind::FULL,
    }
}

pub(super) fn system_cause(tag: &Tag<'_>) -> String {
    let reason = tag.text("reason").filter(|reason| reason != "explicit");
    reason.unwrap_or_else(|| cause::EXPLICIT.to_owned())
}

/// Empty unless the tag is a trigger.
fn cause_of(tag: &Tag<'_>) -> String {
    match tag.name {
        "af-start" => cause::ALLOCATION.to_owned(),
        "sys-start" => system_cause(tag),
        "concurrent-global-final" | "concurrent-collection-start" => cause::CONCURRENT.to_owned(),
        "allocation-taxation" => cause::INCREMENT.to_owned(),
        _ => String::new(),
    }
}
