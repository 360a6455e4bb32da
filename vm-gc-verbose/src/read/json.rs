//! Our own JSON Lines: what a VM writes, and the further objects of a converted log.

use std::time::Duration;

use memchr::memchr_iter;
use serde::{Deserialize, Serialize};

use super::entry::{Caveat, Cycle, Fact, HeapChange, Quanta, Safepoint, Stall};
use super::fields::period_from;
use super::found::{Found, MAX_COLLECTIONS, Sighting};
use super::warning::WarningKind;
use crate::event::Heap;
use crate::format::json_line::{Event, FORMAT, Line, PauseFields, Stamp};
use crate::pause::Pause;

const START: &str = "{\"event\":";

/// The facts that no VM reports to our writer.
#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
enum Converted {
    Quanta(Quanta),
    Cycle(Cycle),
    Heap(HeapChange),
    Stall(Stall),
    Safepoint(Safepoint),
    Caveat { reason: Caveat },
}

/// The line for a fact.
pub(super) fn write(fact: &Fact, run: u64) -> String {
    let event = match fact.clone() {
        Fact::Pause(pause) => return line(Event::from(&pause), run),
        Fact::Collection => return line(Event::Collection(Stamp::default()), run),
        Fact::Quanta(quanta) => Converted::Quanta(quanta),
        Fact::Cycle(cycle) => Converted::Cycle(cycle),
        Fact::Heap(change) => Converted::Heap(change),
        Fact::Stall(stall) => Converted::Stall(stall),
        Fact::Safepoint(safepoint) => Converted::Safepoint(safepoint),
        Fact::Caveat(reason) => Converted::Caveat { reason },
    };
    line(event, run)
}

fn line(event: impl Serialize, run: u64) -> String {
    Line { event, run, details: None }.text()
}

/// Where something that looks like one of our objects begins.
pub(super) fn find_start(line: &str) -> Option<usize> {
    memchr_iter(b'{', line.as_bytes()).find(|&at| line[at..].starts_with(START))
}

/// One of our lines, or what is left of one.
pub(super) struct Object<'a> {
    text: &'a str,
    line: Option<Line<Event>>,
}

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        if !text.starts_with('{') {
            return None;
        }
        let line = serde_json::from_str(text).ok();
        let object = Self { text, line };
        match &object.line {
            Some(Line { event: Event::Other, .. }) => object.converted().map(|_| object),
            Some(_) => Some(object),
            None => text.starts_with(START).then_some(object),
        }
    }

    /// The run that a converted log says it belongs to, unless that is the first.
    pub fn run(&self) -> Option<u64> {
        self.line.as_ref().map(|line| line.run).filter(|&run| run > 0)
    }

    /// The pause, if it is one. Then nothing is left to read.
    pub fn take_pause(&mut self) -> Option<Pause> {
        match self.line.take_if(|line| matches!(line.event, Event::Pause(_)))?.event {
            Event::Pause(fields) => Some(pause(fields)),
            _ => None,
        }
    }

    pub fn read(mut self, found: &mut Found) {
        let fact = match self.line.take().map(|line| line.event) {
            None if self.text.starts_with("{\"event\":\"pause\"") => {
                return found.unread(self.text);
            }
            None => return found.warn(WarningKind::BrokenRecord),
            Some(Event::Log { format, .. }) => return found.is_log |= format == FORMAT,
            Some(Event::Collection(_)) => return found.collections(1),
            Some(Event::Initialized { .. } | Event::Note(_)) => None,
            Some(Event::Pause(fields)) => Some(Fact::Pause(pause(fields))),
            Some(Event::Other) => self.converted(),
        };
        let Some(fact) = fact else { return };
        // It may be converted from a log with whole seconds.
        let date = fact.period().and_then(|period| period.date);
        let grain = Duration::from_secs(date.is_some_and(|it| it.micros() % 1_000_000 == 0).into());
        let is_late = matches!(fact, Fact::Cycle(_));
        found.add(Sighting { grain, is_late, ..fact.into() });
    }

    fn converted(&self) -> Option<Fact> {
        Some(match serde_json::from_str(self.text).ok()? {
            Converted::Quanta(quanta) => Fact::Quanta(quanta),
            Converted::Cycle(cycle) => Fact::Cycle(cycle),
            Converted::Heap(change) => Fact::Heap(change),
            Converted::Stall(stall) => Fact::Stall(stall),
            Converted::Safepoint(safepoint) => Fact::Safepoint(safepoint),
            Converted::Caveat { reason } => Fact::Caveat(reason),
        })
    }
}

fn pause(fields: PauseFields) -> Pause {
    let [heap_before, heap_after] =
        [fields.before, fields.after].map(|heap| heap.map(|heap| Heap::new(heap.used, heap.total)));
    Pause {
        period: period_from(fields.stamp, fields.duration_ms),
        kind: fields.kind,
        cause: fields.cause,
        thread: fields.thread,
        collections: fields.collections.min(MAX_COLLECTIONS),
        heap_before,
        heap_after,
        promoted: fields.promoted_bytes,
        evacuation_failed: fields.evacuation_failed,
    }
}
