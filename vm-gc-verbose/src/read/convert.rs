//! Writes what was read in another format.

use std::fmt;
use std::io::{self, Write};

use super::Entry;
use crate::Format;
use crate::format::json;
use crate::format::unified::PauseLines;

/// Writes entries as unified text or JSON Lines.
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
        match (entry, &mut self.unified) {
            (Entry::Pause(pause), Some(lines)) => lines.write(&mut text, pause),
            (Entry::Collection, Some(_)) => {}
            (Entry::Pause(pause), None) => {
                json::begin_pause(&mut text, pause);
                text.push_str("}\n");
            }
            (Entry::Collection, None) => text.push_str("{\"event\":\"collection\"}\n"),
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

impl<W> fmt::Debug for Converter<W> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Converter").finish_non_exhaustive()
    }
}
