//! Finds the pauses in OpenJ9's old XML.

use std::time::Duration;

use super::metronome;
use super::modern::{cycle_ended_by, kind_of, system_cause};
use super::tag::Tag;
use super::zone::Zone;
use crate::event::Heap;
use crate::names::{cause, kind};
use crate::pause::Pause;
use crate::read::found::{Found, MAX_COLLECTIONS, Sighting};
use crate::read::number::{integer, micros, millis, old_date};
use crate::read::warning::WarningKind;
use crate::time::{Date, Period};

#[derive(Default)]
pub(super) struct Old {
    record: Option<OpenRecord>,
    zone: Zone,
    kickoff: Option<Date>,
    /// For each sort of record, the corrected date at which the last one ended.
    last_ends: [Option<i128>; 5],
}

/// A top-level element.
#[derive(Default)]
struct OpenRecord {
    end_tag: &'static str,
    is_pause: bool,
    sort: usize,
    pause: Pause,
    total: Option<Duration>,
    /// How many `con` elements are open inside.
    depth: u64,
    /// The nursery comes first, and waits here for the tenured space.
    nursery: Option<(u64, u64)>,
}

impl Old {
    pub fn tag(&mut self, tag: &Tag<'_>, found: &mut Found) {
        let (end_tag, cause): (&str, _) = match (tag.name, &mut self.record) {
            ("af", _) => ("/af", Some(cause::ALLOCATION.to_owned())),
            ("sys", _) => ("/sys", Some(system_cause(tag))),
            ("increment", _) => ("/increment", Some(cause::INCREMENT.to_owned())),
            ("con", _) if tag.get("event") == Some("collection") => {
                ("/con", Some(cause::CONCURRENT.to_owned()))
            }
            ("con", None) => ("/con", None),
            ("/af" | "/sys" | "/increment", None) => {
                return found.warn(WarningKind::BrokenRecord);
            }
            (_, None) => return,
            (_, Some(record)) => {
                if record.is_ended_by(tag) {
                    self.end(found);
                }
                return;
            }
        };
        if !tag.is_empty_element() {
            self.abandon(false, found);
            let (is_pause, cause) = (cause.is_some(), cause.unwrap_or_default());
            let date = tag.get("timestamp").and_then(old_date);
            if tag.get("event") == Some("kickoff") {
                self.kickoff = date;
            }
            let sort = match tag.name {
                "af" => usize::from(tag.get("type") == Some("nursery")),
                "sys" => 2,
                "con" => 3,
                _ => 4,
            };
            let interval = tag.get("intervalms").and_then(millis).filter(|_| is_pause);
            if let (Some(last), Some(interval), Some(date)) = (self.last_ends[sort], interval, date)
            {
                self.zone.follow(last, interval, date);
            }
            let pause =
                Pause { period: Period { date, ..Period::default() }, cause, ..Pause::default() };
            self.record =
                Some(OpenRecord { end_tag, is_pause, sort, pause, ..OpenRecord::default() });
        }
    }

    fn end(&mut self, found: &mut Found) {
        let Some(OpenRecord { mut pause, is_pause, sort, total, .. }) = self.record.take() else {
            return;
        };
        match total.filter(|_| is_pause) {
            Some(duration) => {
                if pause.kind.is_empty() {
                    let is_step = pause.cause == cause::INCREMENT;
                    pause.kind = if is_step { kind::REMARK } else { kind::CLEANUP }.to_owned();
                }
                pause.period.duration = duration;
                let start = pause.period.date.map(|date| self.zone.corrected(date));
                self.last_ends[sort] = start.map(|start| start + micros(duration));
                let (correction, grain) = (self.zone.correction, Duration::from_secs(1));
                let cycle = cycle_ended_by(&pause, false, &mut self.kickoff);
                found.add(Sighting { correction, grain, ..pause.into() });
                cycle.into_iter().for_each(|cycle| found.add(Sighting { correction, ..cycle }));
            }
            None => {
                if is_pause {
                    found.unread("a record without its <time totalms>");
                }
                found.collections(pause.collections);
            }
        }
    }

    pub fn abandon(&mut self, is_cut_off: bool, found: &mut Found) {
        match self.record.take() {
            Some(record) if record.is_pause && !is_cut_off => {
                found.unread(&format!("a record without its <{}>", record.end_tag));
            }
            Some(_) => found.cut_off(),
            None => {}
        }
    }
}

impl OpenRecord {
    /// Takes in a tag inside the record, and returns whether it was the last.
    fn is_ended_by(&mut self, tag: &Tag<'_>) -> bool {
        let pause = &mut self.pause;
        match tag.name {
            "con" => self.depth += u64::from(!tag.is_empty_element()),
            // The record's own time comes last, so it also ends a `con` that was left open.
            "/con" if self.depth > 0 && self.total.is_none() => self.depth -= 1,
            "gc" if metronome::is_record(tag) => {}
            "flipped" => pause.promoted = pause.promoted.or(Some(0)),
            "failed" => pause.evacuation_failed |= tag.get("type") == Some("tenured"),
            "tenured" if tag.get("objectcount").is_some() => {
                pause.promoted = tag.get("bytes").and_then(integer)
            }
            "gc" => {
                pause.collections = MAX_COLLECTIONS.min(pause.collections + 1);
                pause.kind = kind_of(tag.get("type"), &pause.cause).to_owned();
            }
            // A time so far was the collection's, not the record's.
            "/gc" => self.total = None,
            "time" => match tag.get("lastthreadname") {
                Some(_) => pause.thread = tag.text("lastthreadname").unwrap_or_default(),
                None => self.total = tag.get("totalms").and_then(millis),
            },
            "nursery" => self.nursery = tag.occupancy("freebytes", "totalbytes"),
            "tenured" => {
                if let Some((used, total)) = tag.occupancy("freebytes", "totalbytes") {
                    let (young, size) = self.nursery.take().unwrap_or_default();
                    let heap = Heap::new(used.saturating_add(young), total.saturating_add(size));
                    pause.heap_before.get_or_insert(heap);
                    pause.heap_after = Some(heap);
                }
            }
            name => return name == self.end_tag && tag.is_whole(),
        }
        false
    }
}
