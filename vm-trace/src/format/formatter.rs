//! Choosing records and a style.

use std::io::{BufWriter, Write};

use super::chrome::Chrome;
use super::lines::{Layout, Lines};
use super::record::Record;
use super::trace::Trace;
use crate::catalog::Catalog;
use crate::{Error, Warning};

/// What a [`Formatter`] writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// A line for each record, with values as C's `printf` shows them.
    #[default]
    Plain,
    /// The text of OpenJ9's `TraceFormat`, quirks included.
    OpenJ9,
    /// JSON for Perfetto and `chrome://tracing`, with entries and exits as spans.
    Chrome,
}

/// Turns a [`Trace`] into text, with its threads merged by time.
#[derive(Clone, Debug)]
#[must_use]
pub struct Formatter<'a> {
    catalog: &'a Catalog,
    style: Style,
    indent: bool,
    raw_time: bool,
    escape_controls: bool,
    threads: Vec<String>,
    components: Vec<String>,
}

/// What a [`Formatter`] found.
#[derive(Clone, Debug)]
pub struct Formatted {
    records: u64,
    warnings: Vec<Warning>,
}

enum Render<'a> {
    Lines(Lines<'a>),
    Chrome(Chrome),
}

impl<'a> Formatter<'a> {
    /// A formatter of all records, in the plain style.
    pub fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            style: Style::Plain,
            indent: false,
            raw_time: false,
            escape_controls: false,
            threads: Vec::new(),
            components: Vec::new(),
        }
    }

    /// Chooses the style.
    pub fn style(mut self, style: Style) -> Self {
        self.style = style;
        self
    }

    /// Indents each thread's lines by the entries that it has open.
    pub fn indent(mut self, indent: bool) -> Self {
        self.indent = indent;
        self
    }

    /// Shows ticks instead of the time of day.
    pub fn raw_time(mut self, raw_time: bool) -> Self {
        self.raw_time = raw_time;
        self
    }

    /// Makes the OpenJ9 style safe for a terminal. The others always are.
    pub fn escape_controls(mut self, escape: bool) -> Self {
        self.escape_controls = escape;
        self
    }

    /// Keeps only the threads named by such calls: by name, or by id in decimal or with `0x`.
    pub fn thread(mut self, name_or_id: &str) -> Self {
        self.threads.push(name_or_id.to_owned());
        self
    }

    /// Keeps only the components named by such calls, and their submodules.
    pub fn component(mut self, name: &str) -> Self {
        self.components.push(name.to_owned());
        self
    }

    /// Writes the trace. The output need not be buffered.
    pub fn write(&self, trace: &mut Trace, out: impl Write) -> Result<Formatted, Error> {
        let mut out = BufWriter::with_capacity(64 << 10, out);
        let layout = Layout {
            is_openj9: self.style == Style::OpenJ9,
            indent: self.indent,
            raw_time: self.raw_time,
            escape_controls: self.escape_controls,
        };
        let render = match self.style {
            Style::Plain | Style::OpenJ9 => {
                Render::Lines(Lines::begin(layout, self.catalog, trace, &mut out)?)
            }
            Style::Chrome => Render::Chrome(Chrome::new(trace)),
        };
        let (mut count, mut failure) = (0, None);
        let mut records = trace.records(self.catalog);
        let mut wanted = (records.by_ref())
            .map_while(|record| record.map_err(|error| failure = Some(error)).ok())
            .filter(|record| self.wants_thread(record) && self.wants_component(record))
            .inspect(|_| count += 1);
        match render {
            Render::Lines(mut lines) => wanted.try_for_each(|it| lines.write(&it, &mut out))?,
            Render::Chrome(chrome) => chrome.write(wanted, &mut out)?,
        }
        out.flush()?;
        failure.map_or_else(|| Ok(Formatted { records: count, warnings: records.warnings() }), Err)
    }

    fn wants_thread(&self, record: &Record<'_>) -> bool {
        let id = |text: &str| match text.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok(),
            None => text.parse().ok(),
        };
        let is_it = |wanted: &String| {
            wanted == record.thread_name() || id(wanted) == Some(record.thread_id())
        };
        self.threads.is_empty() || self.threads.iter().any(is_it)
    }

    fn wants_component(&self, record: &Record<'_>) -> bool {
        let mut names = [record.component()].into_iter().chain(record.parent());
        self.components.is_empty()
            // What was lost may well have been of the wanted components.
            || record.lost_records().is_some()
            || names.any(|name| self.components.iter().any(|it| it.eq_ignore_ascii_case(name)))
    }
}

impl Formatted {
    /// The number of records that were written.
    pub fn records(&self) -> u64 {
        self.records
    }

    /// Damage, losses, and tracepoints that the catalogue lacks.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
