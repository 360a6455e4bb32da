//! Writes what was read in another format.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;
use std::{fmt, mem};

use super::entry::{Entry, Fact, Quanta};
use super::hotspot::{CAVEAT_TAGS, FACT_TAGS, RUN_TAGS};
use super::json;
use crate::Format;
use crate::format::unified::{line, pause_line};
use crate::names::kind;
use crate::pause::Pause;
use crate::text::{Millis, put};
use crate::time::Period;

/// Runs that began longer ago are forgotten.
const MAX_RUNS: usize = 1024;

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
    unified: Option<UnifiedLines>,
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
        Ok(Self { writer, unified: (format == Format::Unified).then(UnifiedLines::default) })
    }

    /// Writes one entry. Unified text has what is no pause on lines that other tools skip.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn write(&mut self, entry: &Entry) -> io::Result<()> {
        let (run, mut fact) = (entry.run().number(), entry.fact().clone());
        // Both formats cut to microseconds, which would add up over many pauses.
        fact.period_mut().into_iter().for_each(|it| it.duration = Millis::nearest(it.duration).0);
        if let Fact::Safepoint(safepoint) = &mut fact {
            safepoint.to_stop = safepoint.to_stop.map(|it| Millis::nearest(it).0);
        }
        let Some(lines) = &mut self.unified else {
            return self.writer.write_all(json::write(&fact, run).as_bytes());
        };
        let mut text = String::new();
        match &fact {
            Fact::Pause(pause) => lines.turn_to(&mut text, run).pause(&mut text, pause),
            Fact::Quanta(quanta) => {
                let lines = lines.turn_to(&mut text, run);
                spread(quanta).for_each(|pause| lines.pause(&mut text, &pause));
            }
            Fact::Caveat(caveat) => {
                put!(text, "[info][{CAVEAT_TAGS}] {}\n", serde_json::to_string(caveat)?)
            }
            _ => lines.turn_to(&mut text, run).fact(&mut text, &fact),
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

#[derive(Default)]
struct UnifiedLines {
    run: u64,
    /// The latest runs, by their numbers.
    runs: BTreeMap<u64, RunLines>,
}

impl UnifiedLines {
    /// A line of its own says when another run goes on, since GCViewer takes no process ids.
    fn turn_to(&mut self, out: &mut String, run: u64) -> &mut RunLines {
        if self.runs.len() > MAX_RUNS {
            self.runs.pop_first();
        }
        let lines = self.runs.entry(run).or_default();
        if mem::replace(&mut self.run, run) != run {
            line(out, lines.uptime, RUN_TAGS, &run.to_string());
        }
        lines
    }
}

#[derive(Default)]
struct RunLines {
    /// That of the last pause. One without a collection of its own shares it.
    number: Option<u64>,
    uptime: Duration,
}

impl RunLines {
    fn pause(&mut self, out: &mut String, pause: &Pause) {
        // Whole seconds in the source may make pauses overlap, and time going back means a new run.
        let end = pause.start().unwrap_or(self.uptime).saturating_add(pause.duration());
        self.uptime = self.uptime.max(end);
        let is_new = self.number.is_none() || pause.collections > 0;
        let number = self.number.map_or(0, |last| last + u64::from(is_new));
        self.number = Some(number);

        if pause.collections != u64::from(is_new) || !fits_its_line(pause) {
            // No other pause has these here, and a part of them would pass for the whole.
            let pause = Pause { promoted: None, evacuation_failed: false, ..pause.clone() };
            self.fact(out, &Fact::Pause(pause));
        }
        let mut heaps = pause.heap_before.iter().chain(&pause.heap_after);
        let in_kib = heaps.any(|heap| !heap.used().is_multiple_of(1 << 20));
        pause_line(out, self.uptime, number, pause, in_kib);
    }

    fn fact(&self, out: &mut String, fact: &Fact) {
        line(out, self.uptime, FACT_TAGS, json::write(fact, 0).trim_ascii_end());
    }
}

/// Whether its line reads back as it is. That always has a time, and has both sizes or none.
/// The kinds of ZGC and Shenandoah, mostly without sizes, have brackets that look like causes.
fn fits_its_line(pause: &Pause) -> bool {
    pause.start().is_some()
        && match (pause.heap_before, pause.heap_after) {
            (Some(_), Some(_)) => !pause.kind.starts_with(kind::DEGENERATED),
            (None, None) => pause.kind == kind::QUANTUM,
            _ => false,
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
