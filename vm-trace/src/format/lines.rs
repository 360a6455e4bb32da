//! The two styles that give each record a line.

use std::io::{self, Write};

use super::openj9;
use super::record::{Record, clock_time};
use super::trace::Trace;
use crate::Kind;
use crate::catalog::Catalog;
use crate::text::escape_controls;

/// Entries that never exit would otherwise make each line longer than the last.
const MAX_INDENT: usize = 1000;
const MAX_THREAD_COLUMN: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub is_openj9: bool,
    pub indent: bool,
    pub raw_time: bool,
    pub escape_controls: bool,
}

pub(super) struct Lines<'a> {
    layout: Layout,
    catalog: &'a Catalog,
    /// The hexadecimal digits of a thread's id, or in the plain style the width of its name.
    thread_width: usize,
    last_thread: Option<usize>,
    depths: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn begin(
        layout: Layout,
        catalog: &'a Catalog,
        trace: &Trace,
        out: &mut dyn Write,
    ) -> io::Result<Self> {
        let thread_width = if layout.is_openj9 {
            out.write_all(openj9::summary(trace, layout.escape_controls).as_bytes())?;
            2 * trace.files[0].header.wire.pointer_size
        } else {
            let names = trace
                .threads
                .iter()
                .flat_map(|it| it.names.iter().map(|name| thread_label(it.id, name)));
            names.map(|name| name.chars().count()).max().unwrap_or(0).min(MAX_THREAD_COLUMN)
        };
        Ok(Self {
            layout,
            catalog,
            thread_width,
            last_thread: None,
            depths: vec![0; trace.threads.len()],
        })
    }

    fn indent(&mut self, record: &Record<'_>) -> usize {
        let (true, Some(entry)) = (self.layout.indent, record.entry()) else { return 0 };
        let depth = self.depths[record.thread].saturating_sub(usize::from(entry.kind().is_exit()));
        self.depths[record.thread] = depth + usize::from(entry.kind().is_entry());
        2 * depth.min(MAX_INDENT)
    }

    fn plain(&mut self, record: &Record<'_>, out: &mut dyn Write) -> io::Result<()> {
        let (width, indent) = (self.thread_width, self.indent(record));
        let thread = thread_label(record.thread_id(), record.thread_name());
        let mark = record.entry().map_or("  ", |entry| entry.kind().prefix());
        let (id, message) = (record.full_id(), record.message());
        writeln!(out, " {thread:width$} {id:19} {:indent$}{mark} {}", "", escape_controls(&message))
    }

    fn openj9(&mut self, record: &Record<'_>, out: &mut dyn Write) -> io::Result<()> {
        let (width, indent) = (self.thread_width, self.indent(record));
        let switch =
            if self.last_thread.replace(record.thread) == Some(record.thread) { ' ' } else { '*' };
        let (label, text) = match record.entry() {
            Some(entry) => (kind_label(entry.kind()), openj9::expand(&entry.text, record.args())),
            None => openj9::unknown(record, self.catalog),
        };
        let text =
            if self.layout.escape_controls { escape_controls(&text) } else { text.as_str().into() };
        let indent = indent + usize::from(text.starts_with('*'));
        let (thread, id) = (record.thread_id(), record.full_id());
        writeln!(out, " {switch}0x{thread:0width$x} {id:19} {label:10}{:indent$}{text}", "")
    }

    pub fn write(&mut self, record: &Record<'_>, out: &mut dyn Write) -> io::Result<()> {
        let is_openj9 = self.layout.is_openj9;
        if is_openj9 && record.is_marker {
            return Ok(());
        }
        if self.layout.raw_time {
            write!(out, "{}", record.ticks())?;
        } else {
            out.write_all(clock_time(record.nanos).as_bytes())?;
        }
        if is_openj9 { self.openj9(record, out) } else { self.plain(record, out) }
    }
}

fn thread_label(id: u64, name: &str) -> String {
    format!("{id:#x} {}", escape_controls(name))
}

fn kind_label(kind: Kind) -> &'static str {
    match kind {
        Kind::Event => "Event",
        Kind::Exception => "Exception",
        Kind::Entry | Kind::EntryException => "Entry",
        Kind::Exit | Kind::ExitException => "Exit",
        Kind::Mem | Kind::MemException => "Mem",
        Kind::Debug | Kind::DebugException => "Debug",
        Kind::Perf | Kind::PerfException => "Perf",
        Kind::Assert => "Assert",
    }
}
