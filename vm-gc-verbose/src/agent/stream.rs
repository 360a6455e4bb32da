//! An agent that writes to a stream.

use std::io::{self, Write};

use super::sink::{Record, Sink};
use crate::Format;

pub(super) struct Stream<W> {
    writer: W,
    format: Format,
    has_header: bool,
    /// The last write failed, perhaps in the middle of a line.
    torn: bool,
}

impl<W: Write> Stream<W> {
    pub fn new(format: Format, writer: W) -> Self {
        Self { writer, format, has_header: false, torn: false }
    }

    fn put(&mut self, text: &str) -> io::Result<()> {
        if !self.has_header {
            self.writer.write_all(self.format.header().as_bytes())?;
            self.has_header = true;
        }
        if self.torn {
            self.writer.write_all(b"\n")?;
        }
        self.torn = true;
        self.writer.write_all(text.as_bytes())?;
        self.torn = false;
        self.writer.flush()
    }
}

impl<W: Write + Send> Sink for Stream<W> {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        self.put(record.text)
    }

    fn close(&mut self) -> io::Result<()> {
        self.put(self.format.footer())
    }
}
