//! Metronome's records, in both XML formats. A heartbeat sums up the short pauses of about a
//! second; a synchronous collection is one long pause. Each is dated at its end.

use std::time::Duration;

use super::tag::Tag;
use crate::event::Heap;
use crate::names::{cause, kind};
use crate::pause::Pause;
use crate::read::entry::{Cycle, Fact, HeapChange, Quanta};
use crate::read::found::{Found, Sighting};
use crate::read::number::{integer, iso_date, millis, old_date};
use crate::time::Period;

#[derive(Default)]
pub(super) struct Metronome {
    /// Records give only the free bytes, but this heap never changes its size.
    size: Option<u64>,
    record: Option<Record>,
    /// When the last record ended.
    last: Period,
    /// When the cycle began, and whether it has had a heartbeat.
    cycle: Option<(Period, bool)>,
    least_used: Option<u64>,
    /// The oldest logs have only triggers to count collections by.
    has_cycles: bool,
}

#[derive(Default)]
struct Record {
    now: Period,
    is_old: bool,
    is_heartbeat: bool,
    count: Option<u16>,
    /// The shortest, the mean and the longest.
    lengths: Option<[Duration; 3]>,
    length: Option<Duration>,
    cause: String,
    /// The least, the mean and the most. For a synchronous collection, before and after it.
    free: [Option<u64>; 3],
}

/// Whether an old `gc` element is one of Metronome's.
pub(super) fn is_record(tag: &Tag<'_>) -> bool {
    let starts = ["heartbeat", "synchgc", "trigger ", "cycle "];
    tag.get("type").is_some_and(|sort| starts.iter().any(|start| sort.starts_with(start)))
}

impl Metronome {
    pub fn tag(&mut self, tag: &Tag<'_>, found: &mut Found) {
        match (tag.name, &mut self.record) {
            ("attribute", _) if tag.get("name") == Some("maxHeapSize") => {
                let hex = tag.get("value").and_then(|value| value.strip_prefix("0x"));
                self.size = hex.and_then(|hex| u64::from_str_radix(hex, 16).ok());
            }
            ("gc-op" | "gc", _) => match tag.get("type") {
                Some(sort @ ("heartbeat" | "syncgc" | "synchgc")) => {
                    self.abandon(false, found);
                    let (is_old, is_heartbeat) = (tag.name == "gc", sort == "heartbeat");
                    let (now, length) = (now(tag), tag.get("timems").and_then(millis));
                    self.record =
                        Some(Record { now, is_old, is_heartbeat, length, ..Record::default() });
                }
                Some("trigger start") if !self.has_cycles => self.start_cycle(tag),
                Some("trigger end") if !self.has_cycles => self.end_old_cycle(tag, found),
                Some("cycle start") => {
                    self.has_cycles = true;
                    self.start_cycle(tag);
                }
                Some("cycle end") => {
                    self.has_cycles = true;
                    self.end_old_cycle(tag, found);
                }
                _ => {}
            },
            ("cycle-start", _) if self.last.date.is_some() => self.start_cycle(tag),
            ("trigger-start", _) => self.start_cycle(tag),
            ("cycle-end", _) => self.end_cycle(tag, found),
            ("/gc-op" | "/gc", Some(_)) if tag.is_whole() => self.end_record(found),
            (_, Some(record)) => record.add(tag),
            _ => {}
        }
    }

    pub fn abandon(&mut self, is_cut_off: bool, found: &mut Found) {
        match self.record.take() {
            Some(_) if is_cut_off => found.cut_off(),
            Some(_) => found.unread("a record of Metronome without its end"),
            None => {}
        }
    }

    fn start_cycle(&mut self, tag: &Tag<'_>) {
        self.last = now(tag);
        (self.cycle, self.least_used) = (Some((self.last, false)), None);
    }

    fn end_old_cycle(&mut self, tag: &Tag<'_>, found: &mut Found) {
        found.collections(1);
        self.end_cycle(tag, found);
    }

    fn end_cycle(&mut self, tag: &Tag<'_>, found: &mut Found) {
        if let Some((start, true)) = self.cycle.take() {
            let cycle = Cycle::new("Metronome", start.until(now(tag)), now(tag));
            let cycle = Cycle { used_after: self.least_used, ..cycle };
            found.add(Sighting { is_late: true, ..Fact::Cycle(cycle).into() });
        }
    }

    fn end_record(&mut self, found: &mut Found) {
        let Some(record) = self.record.take() else { return };
        let grain = Duration::from_secs(record.is_old.into());
        let [most, mean_used, least] =
            record.free.map(|free| Some(self.size?.saturating_sub(free?)));
        let since = std::mem::replace(&mut self.last, record.now).until(record.now);
        let fact = match record {
            Record {
                is_heartbeat: true, count: Some(count), lengths: Some(lengths), now, ..
            } => {
                let [shortest, mean, longest] = lengths;
                let total = mean.saturating_mul(count.into());
                let spread = since.filter(|since| self.cycle.is_some() && since.duration >= total);
                let period = spread.unwrap_or(now.after(total));
                self.cycle.iter_mut().for_each(|(_, has_heartbeat)| *has_heartbeat = true);
                self.least_used = least;
                Fact::Quanta(Quanta { period, count, shortest, mean, longest })
            }
            Record { is_heartbeat: false, length: Some(length), now, cause, is_old, .. } => {
                let heap = |used: Option<u64>| Some(Heap::new(used?, self.size?));
                self.least_used = least;
                Fact::Pause(Pause {
                    period: now.after(length),
                    kind: kind::FULL.to_owned(),
                    cause,
                    collections: u64::from(is_old && !self.has_cycles && self.cycle.is_none()),
                    heap_before: heap(most),
                    heap_after: heap(least),
                    ..Pause::default()
                })
            }
            _ => return found.unread("a record of Metronome without its times"),
        };
        found.add(Sighting { grain, ..fact.into() });
        if let (Some(peak), Some(after)) = (most, mean_used) {
            let change = HeapChange {
                period: self.last,
                peak,
                after,
                size: self.size,
                ..HeapChange::default()
            };
            found.add(Sighting { grain, ..Fact::Heap(change).into() });
        }
    }
}

impl Record {
    fn add(&mut self, tag: &Tag<'_>) {
        let count = |name| tag.get(name).and_then(|count| count.parse().ok());
        let lengths = |names: [&str; 3]| {
            let [shortest, mean, longest] = names.map(|name| tag.get(name).and_then(millis));
            Some([shortest?, mean?, longest?])
        };
        let mut free = |names: [&str; 3]| {
            for (free, name) in self.free.iter_mut().zip(names) {
                *free = tag.get(name).and_then(integer).or(*free);
            }
        };
        match tag.name {
            "quanta" => {
                self.count = count("quantumCount");
                self.lengths = lengths(["minTimeMs", "meanTimeMs", "maxTimeMs"]);
            }
            "summary" => self.count = count("quantumcount"),
            "quantum" => self.lengths = lengths(["minms", "meanms", "maxms"]),
            "duration" => self.length = tag.get("timems").and_then(millis),
            "free-mem" | "free-mem-delta" if tag.get("type") != Some("heap") => {}
            "free-mem" => free(["minBytes", "meanBytes", "maxBytes"]),
            "free-mem-delta" => free(["bytesBefore", "", "bytesAfter"]),
            "heap" if self.is_heartbeat => free(["minfree", "meanfree", "maxfree"]),
            "heap" => free(["freebytesbefore", "", "freebytesafter"]),
            "syncgc-info" | "details" => {
                let reason = tag.text("reason").unwrap_or_default();
                self.cause = match reason.as_str() {
                    "out of memory" => cause::ALLOCATION.to_owned(),
                    "system GC" | "system garbage collect" => cause::EXPLICIT.to_owned(),
                    _ => reason,
                };
            }
            _ => {}
        }
    }
}

fn now(tag: &Tag<'_>) -> Period {
    let date = tag.get("timestamp").and_then(|text| iso_date(text).or_else(|| old_date(text)));
    Period { date, ..Period::default() }
}
