use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use vm_gc_verbose::event::{Cause, CollectionEnd, CollectionKind, PauseEnd, PauseStart};
use vm_gc_verbose::read::{Converter, Fact, Reader, Summary, Tallies, WarningKind};
use vm_gc_verbose::{Agent, Format, GcLog, Pause};

use crate::sample::{Ticks, heap};

pub const FORMATS: [Format; 4] = [Format::Xml, Format::OldXml, Format::Unified, Format::JsonLines];

/// A writer whose clones share their text.
#[derive(Clone, Default)]
pub struct Buffer(Arc<Mutex<Vec<u8>>>);

impl Buffer {
    pub fn text(&self) -> String {
        String::from_utf8(self.0.lock().unwrap().clone()).unwrap()
    }
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn log_to(agent: Agent) -> GcLog {
    GcLog::builder().clock(Ticks::default()).agent(agent).build().unwrap()
}

pub fn written(format: Format, run: impl FnOnce(&GcLog)) -> String {
    let buffer = Buffer::default();
    let log = log_to(Agent::writer(format, buffer.clone()));
    run(&log);
    log.shutdown().unwrap();
    buffer.text()
}

/// Pauses of 2.5 ms each.
pub fn simple_pauses(log: &GcLog, count: usize) {
    for _ in 0..count {
        log.report(PauseStart::new(Cause::allocation(8), heap(60)));
        log.report(CollectionEnd::new(CollectionKind::Global, heap(10)));
        log.report(PauseEnd::new());
    }
}

pub fn read(log: impl AsRef<[u8]>) -> (Summary, Vec<WarningKind>) {
    let mut reader = Reader::new(log.as_ref()).unwrap();
    let summary = reader.by_ref().map(Result::unwrap).collect();
    (summary, reader.warnings().iter().map(|warning| warning.kind()).collect())
}

pub fn pauses(log: &str) -> Vec<Pause> {
    let entries = Reader::new(log.as_bytes()).unwrap().map(Result::unwrap);
    entries
        .filter_map(
            |entry| if let Fact::Pause(pause) = entry.fact() { Some(pause.clone()) } else { None },
        )
        .collect()
}

/// Collections, pauses, and the total and longest pause in microseconds.
pub fn figures(summary: &Summary) -> (u64, u64, u128, u128) {
    let all = summary.pauses().unwrap();
    (summary.collections(), all.count(), all.total().as_micros(), all.max().as_micros())
}

pub const EVERY_EVENT: (u64, u64, u128, u128) = (5, 6, 39 * 1250, 16 * 1250);

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn counts(tallies: &Tallies) -> Vec<(&str, u64)> {
    tallies.iter().map(|(name, tally)| (name, tally.count())).collect()
}

pub fn converted(log: &str, format: Format) -> String {
    let mut converter = Converter::new(format, Vec::new()).unwrap();
    for entry in Reader::new(log.as_bytes()).unwrap() {
        converter.write(&entry.unwrap()).unwrap();
    }
    String::from_utf8(converter.finish().unwrap()).unwrap()
}
