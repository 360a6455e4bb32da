//! Writes what was read in another format.

use std::fmt;
use std::io::{self, Write};

use super::entry::{Entry, Fact, Quanta};
use super::hotspot::CAVEAT_TAGS;
use super::json;
use crate::Format;
use crate::format::unified::PauseLines;
use crate::names::kind;
use crate::pause::Pause;
use crate::text::{Millis, put};
use crate::time::Period;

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
    /// If the format is XML, which needs more than a [`Pause`] holds, or the
    /// writer fails.
    pub fn new(format: Format, mut writer: W) -> io::Result<Self> {
        if matches!(format, Format::Xml | Format::OldXml) {
            let message = "logs convert to unified text or JSON Lines, not to XML";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        writer.write_all(format.header().as_bytes())?;
        Ok(Self { writer, unified: (format == Format::Unified).then(PauseLines::default) })
    }

    /// Writes one entry. Unified text takes only pauses and caveats.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn write(&mut self, entry: &Entry) -> io::Result<()> {
        let (run, mut fact) = (entry.run().number(), entry.fact().clone());
        // Both formats cut to microseconds, which would add up over many pauses.
        fact.period_mut().into_iter().for_each(|it| it.duration = Millis::nearest(it.duration).0);
        let Some(lines) = &mut self.unified else {
            return self.writer.write_all(json::write(&fact, run).as_bytes());
        };
        let mut text = String::new();
        match &fact {
            Fact::Pause(pause) => lines.write(&mut text, pause, run),
            Fact::Quanta(quanta) => {
                spread(quanta).for_each(|pause| lines.write(&mut text, &pause, run))
            }
            Fact::Caveat(caveat) => {
                put!(text, "[info][{CAVEAT_TAGS}] {}\n", serde_json::to_string(caveat)?)
            }
            _ => {}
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

/// Pauses with the figures of the quanta, at even distances.
fn spread(quanta: &Quanta) -> impl Iterator<Item = Pause> {
    let Quanta { period, count, mean, .. } = *quanta;
    let idle = period.duration.saturating_sub(mean.saturating_mul(count.into()));
    let distance = idle / u32::from(count.max(2) - 1);
    let lengths = quanta.lengths().flat_map(|(length, times)| (0..times).map(move |_| length));
    lengths.scan(period.start, move |next, duration| {
        let period = Period { start: *next, date: None, duration };
        *next = period.end().map(|end| end.saturating_add(distance));
        Some(Pause { period, kind: kind::QUANTUM.to_owned(), ..Pause::default() })
    })
}

impl<W> fmt::Debug for Converter<W> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Converter").finish_non_exhaustive()
    }
}
