//! Chrome's trace event format, which Perfetto opens.

use std::cell::RefCell;
use std::io::{self, Write};

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::record::Record;
use super::trace::Trace;
use crate::text::escape_controls;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<E> {
    display_time_unit: &'static str,
    trace_events: E,
}

#[derive(Serialize)]
#[serde(tag = "ph")]
enum Event<'a> {
    #[serde(rename = "M")]
    Metadata {
        pid: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        tid: Option<usize>,
        name: &'static str,
        args: Name<'a>,
    },
    #[serde(rename = "B")]
    Begin(Hit<'a>),
    #[serde(rename = "i")]
    Instant(Hit<'a>),
    #[serde(rename = "E")]
    End {
        pid: usize,
        tid: usize,
        ts: f64,
        #[serde(skip_serializing_if = "Option::is_none")]
        args: Option<Exit<'a>>,
    },
}

#[derive(Serialize)]
struct Hit<'a> {
    pid: usize,
    tid: usize,
    ts: f64,
    name: &'a str,
    cat: &'a str,
    args: Message<'a>,
}

#[derive(Serialize)]
struct Name<'a> {
    name: &'a str,
}

#[derive(Serialize)]
struct Message<'a> {
    id: &'a str,
    message: &'a str,
}

#[derive(Serialize)]
struct Exit<'a> {
    exit: &'a str,
    result: &'a str,
}

pub(super) struct Chrome {
    version: String,
    origin: u64,
    tracks: Vec<Track>,
}

struct Track {
    /// Both are ordinals, as a thread's id may not fit a JSON number.
    pid: usize,
    tid: usize,
    name: String,
    open_spans: u64,
    last_nanos: u64,
}

impl Track {
    fn micros(&self) -> f64 {
        self.last_nanos as f64 / 1000.0
    }
}

impl Chrome {
    pub fn new(trace: &Trace) -> Self {
        let tracks = (1..).zip(&trace.threads).map(|(tid, thread)| {
            let name = Vec::from_iter(thread.names.iter().map(String::as_str)).join(", ");
            Track { pid: thread.run + 1, tid, name, open_spans: 0, last_nanos: 0 }
        });
        Self {
            version: trace.files[0].header.version.clone(),
            origin: trace.runs.iter().map(|run| run.start_nanos()).min().unwrap_or(0),
            tracks: tracks.collect(),
        }
    }

    pub fn write<'a>(
        self,
        records: impl Iterator<Item = Record<'a>>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let trace_events = Events(RefCell::new((self, records)));
        let mut json = serde_json::Serializer::with_formatter(&mut out, EventLines);
        Document { display_time_unit: "ns", trace_events }.serialize(&mut json)?;
        writeln!(out)
    }

    fn add<S: SerializeSeq>(&mut self, record: &Record<'_>, out: &mut S) -> Result<(), S::Error> {
        let track = &mut self.tracks[record.thread];
        track.last_nanos = track.last_nanos.max(record.nanos.saturating_sub(self.origin));
        let (pid, tid, ts) = (track.pid, track.tid, track.micros());
        let (id, message) = (&*record.full_id(), &*record.message());
        let name = record.entry().map_or(id, |entry| entry.name());
        let hit =
            Hit { pid, tid, ts, name, cat: record.component(), args: Message { id, message } };
        out.serialize_element(&match record.entry().map(|entry| entry.kind()) {
            Some(kind) if kind.is_entry() => {
                track.open_spans += 1;
                Event::Begin(hit)
            }
            // An exit whose entry is not in the trace becomes an instant.
            Some(kind) if kind.is_exit() && track.open_spans > 0 => {
                track.open_spans -= 1;
                Event::End { pid, tid, ts, args: Some(Exit { exit: name, result: message }) }
            }
            _ => Event::Instant(hit),
        })
    }
}

/// Reads the records as it is written, so that a trace of any size takes little memory.
struct Events<I>(RefCell<(Chrome, I)>);

impl<'a, I: Iterator<Item = Record<'a>>> Serialize for Events<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (chrome, records) = &mut *self.0.borrow_mut();
        let mut events = serializer.serialize_seq(None)?;
        let args = Name { name: &chrome.version };
        events.serialize_element(&Event::Metadata {
            pid: 1,
            tid: None,
            name: "process_name",
            args,
        })?;
        for Track { pid, tid, name, .. } in &chrome.tracks {
            let (pid, tid, args) = (*pid, Some(*tid), Name { name });
            events.serialize_element(&Event::Metadata { pid, tid, name: "thread_name", args })?;
        }
        records.try_for_each(|record| chrome.add(&record, &mut events))?;
        for track in &chrome.tracks {
            let end = Event::End { pid: track.pid, tid: track.tid, ts: track.micros(), args: None };
            (0..track.open_spans).try_for_each(|_| events.serialize_element(&end))?;
        }
        events.end()
    }
}

/// Compact JSON with an event on each line, and nothing that a terminal would obey.
struct EventLines;

impl serde_json::ser::Formatter for EventLines {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"\n" } else { b",\n" })
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b"\n]")
    }

    /// Our `\u009b` is JSON's too.
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        out.write_all(escape_controls(text).as_bytes())
    }
}
