//! HotSpot's unified text, with the default decorations of `-Xlog:gc`.

use std::time::Duration;

use super::formatter::Formatter;
use super::notes;
use crate::Pause;
use crate::clock::Calendar;
use crate::event::{Heap, Note};
use crate::record::Block;
use crate::text::{Millis, needs_spelling_out, put, spell_out};

/// Marks even a log without pauses as one.
pub(super) const HEADER: &str =
    concat!("[0.000s][info][gc,init] Version: jvmkit-", env!("CARGO_PKG_VERSION"), "\n");
/// Under these tags a converted log has the number of the run that the next lines belong to.
#[cfg(feature = "read")]
pub(crate) const RUN_TAGS: &str = "gc,run";
/// HotSpot's whole megabytes would say little about a heap below this size.
const SMALL_HEAP: u64 = 16 << 20;

pub(super) struct Unified {
    calendar: Calendar,
    pauses: RunLines,
}

impl Unified {
    pub fn new(calendar: Calendar) -> Self {
        Self { calendar, pauses: RunLines::default() }
    }
}

impl Formatter for Unified {
    fn format(&mut self, block: &Block) -> String {
        let mut out = String::new();
        match block {
            Block::Initialized(at, settings) => {
                line(&mut out, *at, "gc", &format!("Using {}", settings.policy));
                line(&mut out, *at, "gc,init", &notes::initialized(settings).to_string());
            }
            Block::Pause(pause) => {
                let thread = Note::new("thread").text("name", pause.thread.name());
                for note in [thread].into_iter().chain(notes::of_pause(pause)) {
                    let text = format!("GC({}) {note}", self.pauses.number);
                    line(&mut out, pause.span.end(), "gc,detail", &text);
                }
                self.pauses.write(&mut out, &pause.figures(self.calendar));
            }
            Block::Step(step) => {
                for note in notes::of_step(step) {
                    line(&mut out, step.end(), "gc,detail", &note.to_string());
                }
                self.pauses.number += u64::from(step.ends_collection());
            }
        }
        out
    }
}

/// Writes the one line of each pause that tools read.
#[cfg(feature = "read")]
#[derive(Default)]
pub(crate) struct PauseLines {
    run: u64,
    /// The latest runs, by their numbers.
    runs: std::collections::BTreeMap<u64, RunLines>,
}

#[derive(Default)]
struct RunLines {
    /// A pause that finishes no collection shares its number with the next.
    number: u64,
    /// Each line needs sizes, so a pause without any repeats the last.
    heap: Heap,
    uptime: Duration,
}

#[cfg(feature = "read")]
impl PauseLines {
    /// A line of its own says when another run goes on, since GCViewer takes no process ids.
    pub fn write(&mut self, out: &mut String, pause: &Pause, run: u64) {
        if std::mem::replace(&mut self.run, run) != run {
            line(out, pause.start().unwrap_or_default(), RUN_TAGS, &run.to_string());
        }
        self.runs.entry(run).or_default().write(out, pause);
        if self.runs.len() > 1024 {
            self.runs.pop_first();
        }
    }
}

impl RunLines {
    fn write(&mut self, out: &mut String, pause: &Pause) {
        let before = pause.heap_before.unwrap_or(self.heap);
        self.heap = pause.heap_after.unwrap_or(before);
        // Whole seconds in the source may make pauses overlap, and time going back means a new run.
        let end = pause.start().unwrap_or(self.uptime).saturating_add(pause.duration());
        self.uptime = self.uptime.max(end);

        let mut text = format!("GC({}) Pause {}", self.number, pause.kind);
        if let Some(cause) = pause.cause() {
            put!(text, " ({cause})");
        }
        let (shift, unit) = if self.heap.total() < SMALL_HEAP { (10, 'K') } else { (20, 'M') };
        let [from, to, total] =
            [before.used(), self.heap.used(), self.heap.total()].map(|n| n >> shift);
        put!(text, " {from}{unit}->{to}{unit}({total}{unit}) {}ms", Millis(pause.duration()));
        line(out, self.uptime, "gc", &text);
        self.number += u64::from(pause.collections > 0);
    }
}

fn line(out: &mut String, at: Duration, tags: &str, text: &str) {
    put!(out, "[{}.{:03}s][info][{tags}] ", at.as_secs(), at.subsec_millis());
    for c in text.chars() {
        // With a bracket, text could pass for the decorations of a line of its own.
        if c == '[' || needs_spelling_out(c) { spell_out(out, c) } else { out.push(c) }
    }
    out.push('\n');
}
