//! HotSpot's unified text, with the default decorations of `-Xlog:gc`.

use std::time::Duration;

use super::formatter::Formatter;
use super::notes;
use crate::Pause;
use crate::clock::Calendar;
use crate::event::Note;
use crate::record::Block;
use crate::text::{Millis, needs_spelling_out, put, spell_out};

/// Marks even a log without pauses as one.
pub(super) const HEADER: &str =
    concat!("[0.000s][info][gc,init] Version: jvmkit-", env!("CARGO_PKG_VERSION"), "\n");
/// HotSpot's whole megabytes would say little about a heap below this size.
const SMALL_HEAP: u64 = 16 << 20;
/// How the kinds of ZGC's and Shenandoah's short pauses begin. With sizes, GCViewer loses their lengths.
const WITHOUT_SIZES: [&str; 4] = ["Mark ", "Relocate ", "Init ", "Final "];

pub(super) struct Unified {
    calendar: Calendar,
    /// A pause that finishes no collection shares its number with the next.
    number: u64,
    /// Time that goes back would mean a new run.
    uptime: Duration,
}

impl Unified {
    pub fn new(calendar: Calendar) -> Self {
        Self { calendar, number: 0, uptime: Duration::ZERO }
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
                    let text = format!("GC({}) {note}", self.number);
                    line(&mut out, pause.span.end(), "gc,detail", &text);
                }
                let figures = pause.figures(self.calendar);
                self.uptime = self.uptime.max(pause.span.end());
                pause_line(&mut out, self.uptime, self.number, &figures, false);
                self.number += u64::from(figures.collections > 0);
            }
            Block::Step(step) => {
                for note in notes::of_step(step) {
                    line(&mut out, step.end(), "gc,detail", &note.to_string());
                }
                self.number += u64::from(step.ends_collection());
            }
        }
        out
    }
}

/// Writes the one line of a pause that tools read. GCViewer needs sizes wherever HotSpot has
/// them, so unknown ones are `0K->0K(0K)`, which it takes for none.
pub(crate) fn pause_line(out: &mut String, at: Duration, number: u64, pause: &Pause, in_kib: bool) {
    let mut text = format!("GC({number}) Pause {}", pause.kind);
    if let Some(cause) = pause.cause() {
        put!(text, " ({cause})");
    }
    let (before, after) = pause.heap_before.zip(pause.heap_after).unwrap_or_default();
    let (shift, unit) = if in_kib || after.total() < SMALL_HEAP { (10, 'K') } else { (20, 'M') };
    let [from, to, total] = [before.used(), after.used(), after.total()].map(|n| n >> shift);
    if total > 0 || !WITHOUT_SIZES.iter().any(|start| pause.kind.starts_with(start)) {
        put!(text, " {from}{unit}->{to}{unit}({total}{unit})");
    }
    put!(text, " {}ms", Millis(pause.duration()));
    line(out, at, "gc", &text);
}

pub(crate) fn line(out: &mut String, at: Duration, tags: &str, text: &str) {
    put!(out, "[{}.{:03}s][info][{tags}] ", at.as_secs(), at.subsec_millis());
    for c in text.chars() {
        // With a bracket, text could pass for the decorations of a line of its own.
        if c == '[' || needs_spelling_out(c) { spell_out(out, c) } else { out.push(c) }
    }
    out.push('\n');
}
