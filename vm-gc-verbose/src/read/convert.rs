//! Writes what was read in another format.

use std::fmt;
use std::io::{self, Write};

use super::entry::{Caveat, Entry, Fact};
use super::unified::MIXED;
use crate::Format;
use crate::format::json_line::{Event, Line, Stamp};
use crate::format::unified::PauseLines;
use crate::text::put;

/// Writes entries as unified text or JSON Lines.
///
/// ```
/// use vm_gc_verbose::Format;
/// use vm_gc_verbose::read::{Converter, Reader};
///
/// let log = "[0.2s][info][gc] GC(0) Pause Young (Allocation Failure) 12M->2M(46M) 22.022ms";
/// let mut converter = Converter::new(Format::JsonLines, Vec::new())?;
/// for entry in Reader::new(log.as_bytes())? {
///     converter.write(&entry?)?;
/// }
/// assert!(String::from_utf8(converter.finish()?)?.contains(r#""duration_ms":22.022"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Converter<W> {
    writer: W,
    /// Absent for JSON Lines.
    unified: Option<PauseLines>,
}

impl<W: Write> Converter<W> {
    /// Writes the format's header.
    ///
    /// # Errors
    /// If the format is XML, which needs more than a [`Pause`](crate::Pause) holds, or the
    /// writer fails.
    pub fn new(format: Format, mut writer: W) -> io::Result<Self> {
        if matches!(format, Format::Xml | Format::OldXml) {
            let message = "logs convert to unified text or JSON Lines, not to XML";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        writer.write_all(format.header().as_bytes())?;
        Ok(Self { writer, unified: (format == Format::Unified).then(PauseLines::default) })
    }

    /// Writes one entry. Unified text has no line for a collection outside a pause.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn write(&mut self, entry: &Entry) -> io::Result<()> {
        let mut text = String::new();
        let run = entry.run().number();
        match (entry.fact(), &mut self.unified) {
            (Fact::Pause(pause), Some(lines)) => lines.write(&mut text, pause, run),
            (Fact::Collection, Some(_)) => {}
            (Fact::Caveat(Caveat::MixedJvms), Some(_)) => put!(text, "[info][gc,jvmkit] {MIXED}\n"),
            (fact, None) => text = Line { run, ..event(fact).into() }.text(),
        }
        self.writer.write_all(text.as_bytes())
    }

    /// Flushes the writer, and returns it.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn finish(mut self) -> io::Result<W> {
        self.writer.flush()?;
        Ok(self.writer)
    }
}

fn event(fact: &Fact) -> Event {
    match fact {
        Fact::Pause(pause) => pause.into(),
        Fact::Collection => Event::Collection(Stamp::default()),
        Fact::Caveat(Caveat::MixedJvms) => Event::Mixed,
    }
}

impl<W> fmt::Debug for Converter<W> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Converter").finish_non_exhaustive()
    }
}
