//! Reads our own JSON Lines.

use std::time::Duration;

use memchr::memchr_iter;

use super::entry::{Caveat, Fact};
use super::found::{Found, Sighting};
use super::modern::MAX_COLLECTIONS;
use super::number::iso_date;
use super::warning::WarningKind;
use crate::event::Heap;
use crate::format::json_line::{Event, FORMAT, Line, PauseFields, Stamp};
use crate::pause::Pause;
use crate::text::Millis;
use crate::time::Period;

const START: &str = "{\"event\":";

/// Where something that looks like one of our objects begins.
pub(super) fn find_start(line: &str) -> Option<usize> {
    memchr_iter(b'{', line.as_bytes()).find(|&at| line[at..].starts_with(START))
}

/// One of our lines, or what is left of one.
pub(super) struct Object(Option<Line>);

impl Object {
    pub fn parse(text: &str) -> Option<Self> {
        if !text.starts_with('{') {
            return None;
        }
        match serde_json::from_str(text) {
            Ok(Line { event: Event::Other, .. }) => None,
            Ok(line) => Some(Self(Some(line))),
            Err(_) => text.starts_with(START).then_some(Self(None)),
        }
    }

    /// The run that a converted log says it belongs to, unless that is the first.
    pub fn run(&self) -> Option<u64> {
        self.0.as_ref().map(|line| line.run).filter(|&run| run > 0)
    }

    pub fn read(self, found: &mut Found) {
        let Some(line) = self.0 else { return found.warn(WarningKind::BrokenRecord) };
        match line.event {
            Event::Log { format, .. } => found.is_log |= format == FORMAT,
            Event::Pause(fields) => {
                let pause = pause(fields);
                // It may be converted from a log with whole seconds.
                let is_coarse =
                    pause.period.date.is_some_and(|date| date.micros() % 1_000_000 == 0);
                found
                    .add(Sighting { grain: Duration::from_secs(is_coarse.into()), ..pause.into() });
            }
            Event::Collection(_) => found.collections(1),
            Event::Mixed => found.add(Fact::Caveat(Caveat::MixedJvms)),
            Event::Initialized { .. } | Event::Note(_) | Event::Other => {}
        }
    }
}

fn period(stamp: Stamp, Millis(duration): Millis) -> Period {
    let date = stamp.timestamp.as_deref().and_then(iso_date);
    Period { start: stamp.uptime_ms.map(|Millis(start)| start), date, duration }
}

fn pause(fields: PauseFields) -> Pause {
    let [heap_before, heap_after] =
        [fields.before, fields.after].map(|heap| heap.map(|heap| Heap::new(heap.used, heap.total)));
    Pause {
        period: period(fields.stamp, fields.duration_ms),
        kind: fields.kind,
        cause: fields.cause,
        thread: fields.thread,
        collections: fields.collections.min(MAX_COLLECTIONS),
        heap_before,
        heap_after,
    }
}
