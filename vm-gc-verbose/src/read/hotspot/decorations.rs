//! What HotSpot's unified logging puts before a message: any of
//! `[time][uptime][hostname][pid][tid][level][tags]`.

use std::time::Duration;

use chrono::{DateTime, Offset, Utc};
use memchr::memchr;

use crate::read::number::{integer, iso_date, scaled};
use crate::time::{Date, Period};

/// In the year 2001. A count of milliseconds above this is a date, not an uptime.
const EPOCH_MILLIS: u64 = 1_000_000_000_000;

#[derive(Default)]
pub(in crate::read) struct Decorated<'a> {
    /// What a supervisor or the program's own unfinished line put first.
    before: &'a str,
    is_decorated: bool,
    /// When the line was written.
    pub now: Period,
    pub host: Option<&'a str>,
    /// The process id and the thread id. One alone may be either.
    pub ids: [Option<u64>; 2],
    pub level: Option<&'a str>,
    pub tags: Option<&'a str>,
    pub message: &'a str,
}

impl<'a> Decorated<'a> {
    /// The first run of brackets that can be decorations.
    pub fn split(line: &'a str) -> Self {
        let mut rest = line;
        while !rest.starts_with("GC(") {
            let Some(open) = memchr(b'[', rest.as_bytes()) else { break };
            let before = &line[..line.len() - rest.len() + open];
            let mut decorated = Self { before, ..Self::default() };
            rest = &rest[open..];
            while let Some(inside) = rest.strip_prefix('[') {
                let end = inside.bytes().position(|byte| matches!(byte, b'[' | b']'));
                let Some(end) = end.filter(|&end| inside.as_bytes()[end] == b']') else {
                    rest = inside;
                    break;
                };
                decorated.add(inside[..end].trim_ascii());
                rest = &inside[end + 1..];
            }
            rest = rest.trim_ascii_start();
            let is_timed = decorated.now.start.is_some() || decorated.now.date.is_some();
            let is_leading = before.is_empty() && !rest.starts_with('[');
            if decorated.has_known_tags()
                || rest.starts_with("GC(")
                || decorated.level.is_some() && decorated.now.start.is_some()
                || is_leading
                    && (is_timed
                        || decorated.ids[0].is_some()
                        || decorated.level.is_some()
                        || decorated.host == Some("")
                        || ["Using ", "Safepoint \"", "Allocation Stall"]
                            .iter()
                            .any(|it| rest.starts_with(it)))
            {
                return Self { message: rest, is_decorated: true, ..decorated };
            }
        }
        Self { message: line, ..Self::default() }
    }

    /// Whether it has a time or a level, as prose that says `[gc]` hardly has.
    pub fn is_plainly_hotspot(&self) -> bool {
        self.level.is_some() || self.now.start.is_some() || self.now.date.is_some()
    }

    pub fn is_decorated(&self) -> bool {
        self.is_decorated
    }

    pub fn has_known_tags(&self) -> bool {
        self.tags.is_some_and(are_known_tags)
    }

    /// The words before the decorations that may be a name, as dates and counters cannot.
    pub fn prefix(&self) -> Option<Box<str>> {
        if self.before.is_empty() {
            return None;
        }
        let is_name = |word: &&str| {
            word.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_alphabetic)
        };
        let words: Vec<_> = self.before.split_ascii_whitespace().filter(is_name).take(8).collect();
        Some(crate::text::shortened(&words.join(" ")).into()).filter(|_| !words.is_empty())
    }

    fn add(&mut self, text: &'a str) {
        if matches!(text, "trace" | "debug" | "info" | "warning" | "error") {
            self.level = Some(text);
        } else if self.level.is_some() || are_known_tags(text) {
            self.tags = Some(text);
        } else if !text.starts_with(|c: char| c.is_ascii_digit()) || self.add_number(text).is_none()
        {
            // Without a level, other tags look like a host's name, but come last.
            if text.contains(',') || self.host.is_some() || self.ids[0].is_some() {
                self.tags = Some(text);
            } else {
                self.host = Some(text);
            }
        }
    }

    fn add_number(&mut self, text: &str) -> Option<()> {
        let Period { start, date, .. } = &mut self.now;
        if let Some(count) = text.strip_suffix("ms") {
            match integer(count)? {
                count @ ..EPOCH_MILLIS => _ = start.get_or_insert(Duration::from_millis(count)),
                count => {
                    let utc = DateTime::from_timestamp_millis(count.try_into().ok()?)?;
                    date.get_or_insert(Date { local: utc.naive_utc(), zone: Some(Utc.fix()) });
                }
            }
        } else if let Some(count) = text.strip_suffix("ns") {
            start.get_or_insert(Duration::from_nanos(integer(count)?));
        } else if let Some(seconds) = text.strip_suffix('s') {
            *start = Some(Duration::from_micros(scaled(seconds, 6)?));
        } else if let Some(id) = integer(text) {
            self.ids[usize::from(self.ids[0].is_some())] = Some(id);
        } else {
            date.get_or_insert(iso_date(text)?);
        }
        Some(())
    }
}

pub(super) fn are_gc_tags(text: &str) -> bool {
    text == "gc" || text.starts_with("gc,")
}

fn are_known_tags(text: &str) -> bool {
    are_gc_tags(text) || text == "safepoint" || text.starts_with("safepoint,")
}
