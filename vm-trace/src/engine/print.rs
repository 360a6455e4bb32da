//! The `print` and `iprint` destinations, in the layout of OpenJ9's lines.

use std::cell::Cell;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::clock::{epoch_millis, utc};
use super::event::Event;
use super::sync::unpoisoned;
use crate::template::Pointers;
use crate::text::escape_controls;

/// Entries that never exit would otherwise make each line longer than the last.
const MAX_INDENT: usize = 200;

pub(super) struct Printer {
    pub indents: AtomicBool,
    console: Mutex<Console>,
}

struct Console {
    out: Box<dyn Write + Send>,
    last_thread: Option<u64>,
}

impl Printer {
    pub fn new(out: Box<dyn Write + Send>) -> Self {
        Self {
            indents: AtomicBool::new(false),
            console: Mutex::new(Console { out, last_thread: None }),
        }
    }

    /// `open_entries` counts those that the thread has printed without their exits.
    pub fn print(&self, event: Event<'_>, thread_id: u64, open_entries: &Cell<usize>) {
        let kind = event.definition().kind;
        let mut indent = 0;
        if self.indents.load(Relaxed) {
            let depth = open_entries.get().saturating_sub(usize::from(kind.is_exit()));
            open_entries.set(depth + usize::from(kind.is_entry()));
            indent = 1 + depth.min(MAX_INDENT);
        }
        let (alarm, arrow) = kind.prefix().split_at(1);
        let arrow = if arrow == " " { "-" } else { arrow };
        let text = event.expand(Pointers::FullWidth);
        let tail = format!(
            "{:#x}{:>16}.{:<6} {alarm} {:indent$}{arrow} {}\n",
            thread_id,
            event.component.label,
            event.id,
            "",
            escape_controls(&text),
        );

        let mut console = unpoisoned(self.console.lock());
        let switch =
            if console.last_thread.replace(thread_id) == Some(thread_id) { ' ' } else { '*' };
        let time = utc(epoch_millis()).format("%H:%M:%S%.3f");
        console.write(&format!("{time}{switch}{tail}"));
    }

    pub fn say(&self, text: &str) {
        unpoisoned(self.console.lock()).write(text);
    }
}

impl Console {
    fn write(&mut self, text: &str) {
        // A closed console must not stop the VM.
        let _ = self.out.write_all(text.as_bytes()).and_then(|()| self.out.flush());
    }
}
