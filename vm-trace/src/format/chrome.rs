//! Chrome's trace event format, which Perfetto opens.

use std::io::{self, Write};

use serde_json::Value as Json;

use super::lines::full_id;
use super::{Record, Render, Trace};

pub(super) struct Chrome {
    origin: u64,
    threads: Vec<Track>,
}

struct Track {
    /// The `pid` and `tid` fields. They are ordinals, as a thread's id may not fit a JSON number.
    fields: String,
    open_spans: u64,
    last_nanos: u64,
}

impl Chrome {
    pub fn begin(trace: &Trace, out: &mut dyn Write) -> io::Result<Self> {
        let version = Json::from(trace.files[0].header.version.as_str());
        writeln!(out, r#"{{"displayTimeUnit":"ns","traceEvents":["#)?;
        write!(out, r#"{{"ph":"M","name":"process_name","pid":1,"args":{{"name":{version}}}}}"#)?;
        let mut threads = Vec::new();
        for (tid, thread) in (1..).zip(&trace.threads) {
            let fields = format!(r#""pid":{},"tid":{tid}"#, thread.run + 1);
            let name =
                Json::from(thread.names.iter().map(String::as_str).collect::<Vec<_>>().join(", "));
            event(
                out,
                'M',
                &fields,
                format_args!(r#""name":"thread_name","args":{{"name":{name}}}"#),
            )?;
            threads.push(Track { fields, open_spans: 0, last_nanos: 0 });
        }
        let origin = trace.runs.iter().map(|run| run.start_nanos()).min().unwrap_or(0);
        Ok(Self { origin, threads })
    }
}

impl Render for Chrome {
    fn record(&mut self, record: &Record<'_>, out: &mut dyn Write) -> io::Result<()> {
        let track = &mut self.threads[record.thread];
        track.last_nanos = track.last_nanos.max(record.nanos.saturating_sub(self.origin));
        let (time, id) = (micros(track.last_nanos), full_id(record));
        let name = Json::from(record.entry().map_or(id.as_str(), |entry| entry.name()));
        let (id, message) = (Json::from(id), Json::from(record.message()));
        let kind = record.entry().map(|entry| entry.kind());

        // An exit whose entry is not in the trace becomes an instant.
        if kind.is_some_and(|kind| kind.is_exit()) && track.open_spans > 0 {
            track.open_spans -= 1;
            let rest = format_args!(r#""ts":{time},"args":{{"exit":{name},"result":{message}}}"#);
            return event(out, 'E', &track.fields, rest);
        }
        let is_entry = kind.is_some_and(|kind| kind.is_entry());
        track.open_spans += u64::from(is_entry);
        let category = Json::from(record.component());
        let args = format_args!(r#""args":{{"id":{id},"message":{message}}}"#);
        let rest = format_args!(r#""ts":{time},"name":{name},"cat":{category},{args}"#);
        event(out, if is_entry { 'B' } else { 'i' }, &track.fields, rest)
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        for track in &self.threads {
            for _ in 0..track.open_spans {
                event(
                    out,
                    'E',
                    &track.fields,
                    format_args!(r#""ts":{}"#, micros(track.last_nanos)),
                )?;
            }
        }
        out.write_all(b"\n]}\n")
    }
}

fn event(
    out: &mut dyn Write,
    phase: char,
    track: &str,
    rest: std::fmt::Arguments<'_>,
) -> io::Result<()> {
    write!(out, ",\n{{\"ph\":\"{phase}\",{track},{rest}}}")
}

fn micros(nanos: u64) -> String {
    format!("{}.{:03}", nanos / 1000, nanos % 1000)
}
