//! The `print` and `iprint` destinations, in the layout of OpenJ9's lines.

use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::Hit;
use super::clock::epoch_millis;
use super::sync::unpoisoned;
use crate::template::Pointers;
use crate::text::{escape_controls, time_of_day};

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

    pub fn print(&self, hit: &Hit<'_>) {
        let (kind, thread) = (hit.kind(), hit.thread());
        let mut indent = 0;
        if self.indents.load(Relaxed) {
            let depth = thread.0.depth.get().saturating_sub(usize::from(kind.is_exit()));
            thread.0.depth.set(depth + usize::from(kind.is_entry()));
            indent = 1 + depth.min(MAX_INDENT);
        }
        let (alarm, arrow) = kind.prefix().split_at(1);
        let arrow = if arrow == " " { "-" } else { arrow };
        let text = hit.expand(Pointers::FullWidth);
        let tail = format!(
            "{:#x}{:>16}.{:<6} {alarm} {:indent$}{arrow} {}\n",
            thread.id(),
            hit.component().label,
            hit.id(),
            "",
            escape_controls(&text),
        );

        let mut console = unpoisoned(self.console.lock());
        let switch =
            if console.last_thread.replace(thread.id()) == Some(thread.id()) { ' ' } else { '*' };
        let now = epoch_millis();
        let [hour, minute, second] = time_of_day(now / 1000);
        console
            .write(&format!("{hour:02}:{minute:02}:{second:02}.{:03}{switch}{tail}", now % 1000));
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
