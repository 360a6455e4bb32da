//! JSON Lines: one object for each record, told apart by its `event`.

use std::time::Duration;

use super::{Formatter, Millis, needs_spelling_out, notes, put, spell_out};
use crate::Pause;
use crate::clock::Calendar;
use crate::event::{Initialized, Note, Value};
use crate::record::{Block, Step};

pub(super) const HEADER: &str = "{\"event\":\"log\",\"format\":\"jvmkit-gc\",\"version\":1}\n";

pub(super) struct Json(pub Calendar);

impl Formatter for Json {
    fn format(&mut self, block: &Block) -> String {
        let mut out = String::new();
        match block {
            Block::Initialized(at, settings) => {
                self.begin(&mut out, "initialized", *at);
                initialized(&mut out, settings);
            }
            Block::Pause(pause) => {
                begin_pause(&mut out, &pause.figures(self.0), 0);
                details(&mut out, &notes::of_pause(pause));
            }
            Block::Step(step) => {
                let is_whole = matches!(step, Step::Collection(c) if !c.end.continues);
                self.begin(&mut out, if is_whole { "collection" } else { "note" }, step.end());
                details(&mut out, &notes::of_step(step));
            }
        }
        out + "}\n"
    }
}

impl Json {
    fn begin(&self, out: &mut String, event: &str, at: Duration) {
        put!(out, "{{\"event\":\"{event}\",\"uptime_ms\":{}", Millis(at));
        put!(out, ",\"timestamp\":\"{}\"", self.0.zoned(at));
    }
}

/// Writes a pause's object, all but its closing brace.
pub(crate) fn begin_pause(out: &mut String, pause: &Pause, run: u64) {
    out.push_str("{\"event\":\"pause\"");
    if run > 0 {
        put!(out, ",\"run\":{run}");
    }
    if let Some(start) = pause.start() {
        put!(out, ",\"uptime_ms\":{}", Millis(start));
    }
    if let Some(date) = pause.period.date {
        put!(out, ",\"timestamp\":\"{date}\"");
    }
    put!(
        out,
        ",\"duration_ms\":{},\"collections\":{}",
        Millis(pause.duration()),
        pause.collections
    );
    let texts =
        [("kind", Some(pause.kind())), ("cause", pause.cause()), ("thread", pause.thread())];
    for (name, text) in texts {
        if let Some(text) = text {
            put!(out, ",\"{name}\":{}", string(text));
        }
    }
    for (name, heap) in [("before", pause.heap_before), ("after", pause.heap_after)] {
        if let Some(heap) = heap {
            put!(out, ",\"{name}\":{{\"used\":{},\"total\":{}}}", heap.used(), heap.total());
        }
    }
}

fn initialized(out: &mut String, settings: &Initialized) {
    put!(out, ",\"policy\":{}", string(&settings.policy));
    for (name, pairs) in [("attributes", &settings.attributes), ("system", &settings.system)] {
        let members =
            pairs.iter().map(|(name, value)| format!("{}:{}", string(name), string(value)));
        put!(out, ",\"{name}\":{{{}}}", list(members));
    }
    put!(out, ",\"vm_args\":[{}]", list(settings.vm_args.iter().map(|arg| string(arg))));
}

fn details(out: &mut String, notes: &[Note]) {
    let objects = notes.iter().map(|note| {
        let fields = note.fields.iter().map(|(name, value)| match value {
            Value::Number(number) => format!("{}:{number}", string(name)),
            Value::Duration(duration) => format!("{}:{}", string(name), Millis(*duration)),
            Value::Text(text) => format!("{}:{}", string(name), string(text)),
        });
        format!("{{{}:{{{}}}}}", string(&note.name), list(fields))
    });
    put!(out, ",\"details\":[{}]", list(objects));
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}

fn string(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            _ if needs_spelling_out(c) => spell_out(&mut out, c),
            _ => out.push(c),
        }
    }
    out + "\""
}
