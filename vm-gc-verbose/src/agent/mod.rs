//! Where records go.

// Lowest first: what a destination is, then each sort.
mod sink;
mod stream;
mod log_file;
mod file;

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use file::Files;
pub use log_file::LogFile;
pub use sink::Record;
use sink::Sink;
use stream::Stream;

use crate::clock::Calendar;
use crate::format::Formatter;
use crate::record::Block;
use crate::{Error, Format};

/// One output of a log: a format and a destination.
///
/// A writer or a callback runs on the thread that ends a chain, which may be inside a pause, or on
/// the log's own with [`background`](crate::GcLogBuilder::background). It runs on one thread at a
/// time, with no lock held. It may block and may report events, but must not wait for the
/// application or call `flush` or `shutdown`.
///
/// ```
/// use vm_gc_verbose::{Agent, Format, GcLog};
///
/// let longest = Agent::callback(Format::Unified, |record| {
///     if record.pause().is_some_and(|pause| pause.duration().as_millis() > 100) {
///         eprint!("{}", record.text());
///     }
/// });
/// let log = GcLog::builder().agent(longest).agent(Agent::stdout(Format::JsonLines)).build()?;
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
pub struct Agent {
    format: Format,
    destination: Destination,
}

enum Destination {
    Ready(Box<dyn Sink>),
    File(LogFile),
}

impl Agent {
    /// Writes to standard error, as `-verbose:gc` does.
    pub fn stderr(format: Format) -> Self {
        Self::writer(format, io::stderr())
    }

    /// Writes to standard output.
    pub fn stdout(format: Format) -> Self {
        Self::writer(format, io::stdout())
    }

    /// Writes to any writer, and flushes it after each record.
    pub fn writer(format: Format, writer: impl Write + Send + 'static) -> Self {
        Self { format, destination: Destination::Ready(Box::new(Stream::new(format, writer))) }
    }

    /// Passes each whole record to a function. It gets no header and no footer.
    pub fn callback(format: Format, callback: impl FnMut(&Record<'_>) + Send + 'static) -> Self {
        Self { format, destination: Destination::Ready(Box::new(Callback(callback))) }
    }

    /// Writes to a file, or to several in rotation.
    pub fn file(format: Format, file: LogFile) -> Self {
        Self { format, destination: Destination::File(file) }
    }

    pub(crate) fn open(self, calendar: Calendar, now: Duration) -> Result<OpenAgent, Error> {
        let sink = match self.destination {
            Destination::Ready(sink) => sink,
            Destination::File(file) => {
                Box::new(Files::open(file, self.format, calendar.date(now))?)
            }
        };
        Ok(OpenAgent { formatter: self.format.formatter(calendar), sink, calendar })
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Agent").field("format", &self.format).finish_non_exhaustive()
    }
}

struct Callback<F>(F);

impl<F: FnMut(&Record<'_>) + Send> Sink for Callback<F> {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        (self.0)(record);
        Ok(())
    }
}

pub(crate) struct OpenAgent {
    formatter: Box<dyn Formatter>,
    sink: Box<dyn Sink>,
    calendar: Calendar,
}

impl OpenAgent {
    pub fn write(&mut self, block: &Block) -> io::Result<()> {
        let text = self.formatter.format(block);
        self.sink.write(&Record { text: &text, block: Some(block), calendar: self.calendar })
    }

    pub fn close(mut self) -> io::Result<()> {
        let text = self.formatter.finish();
        if !text.is_empty() {
            self.sink.write(&Record { text: &text, block: None, calendar: self.calendar })?;
        }
        self.sink.close()
    }
}
