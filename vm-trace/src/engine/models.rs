//! Handles on the private parts that loom checks, for `tests/loom.rs`.

#![allow(missing_debug_implementations)]

use std::sync::Arc;

use super::clock::{Clock, MODEL_TICKS};
use super::page::Pages;
use super::record::Record;
use super::recorder::{Log, Recorder};
use super::stream::{Queue, Urgency};
use crate::layout::{RECORDS_LOST, high_half, join_halves, last_record};

/// Holds two numbered records.
const PAGE_SIZE: usize = 160;
/// The page's header, the thread's name and the leading 0.
const FIRST_RECORD: usize = 67;

/// Sets the clock, which otherwise stands still.
pub fn set_ticks(ticks: u64) {
    MODEL_TICKS.set(ticks);
}

/// A thread's own end of its buffer.
pub struct Owner(Recorder);

/// Another thread's end.
pub struct Observer(Log);

/// The writer's end of a stream.
#[derive(Clone)]
pub struct Writer(Arc<Queue>);

/// What some pages hold.
#[derive(Debug, Default)]
pub struct Found {
    /// The numbers of the records, in order.
    pub numbers: Vec<u32>,
    /// Their times, as a reader works them out.
    pub ticks: Vec<u64>,
    /// The lost records that are told of.
    pub lost: u64,
}

impl Owner {
    /// Streams to the writer, or else keeps a ring.
    pub fn new(writer: Option<&Writer>) -> (Self, Observer) {
        let pages = Pages::new(Clock::start(), PAGE_SIZE, 1, "t");
        let recorder = Recorder::new(pages, writer.map(|writer| writer.0.clone()));
        let observer = Observer(recorder.log().clone());
        (Self(recorder), observer)
    }

    /// Writes a numbered record as a tracepoint does.
    pub fn write(&mut self, number: u32) {
        if !self.0.try_write(Record::new("c", 0, number)) {
            self.0.write(Record::new("c", 0, &number.to_ne_bytes()));
        }
    }

    /// Ends the thread.
    pub fn end(self) {
        self.0.log().flush(Urgency::ThreadEnd);
    }
}

impl Observer {
    /// Takes a snap.
    pub fn snap(&self) -> Found {
        let mut found = Found::default();
        self.0.snap().chunks(PAGE_SIZE).for_each(|page| found.add(page));
        found
    }

    /// Sends what the stream has not had.
    pub fn flush(&self) {
        self.0.flush(Urgency::Flush);
    }
}

impl Writer {
    /// A queue that holds this many pages.
    pub fn new(pages: usize) -> Self {
        Self(Arc::new(Queue::new(pages * PAGE_SIZE)))
    }

    /// Takes pages until the queue is closed.
    pub fn run(&self) -> Found {
        let mut found = Found::default();
        loop {
            let (batch, is_last) = self.0.next_batch();
            found.lost += batch.unreported_loss;
            batch.chunks.iter().for_each(|chunk| found.add(&chunk.bytes));
            self.0.finish(batch.chunks);
            if is_last {
                return found;
            }
        }
    }

    /// Closes the queue, and tells how many records it counted as lost.
    pub fn close(&self) -> u64 {
        self.0.close();
        self.0.lost()
    }
}

impl Found {
    fn add(&mut self, page: &[u8]) {
        let word = |bytes: &[u8]| u32::from_ne_bytes(*bytes.last_chunk().expect("four bytes"));
        let mut records = &page[FIRST_RECORD..=word(&page[..64]) as usize];
        let start = self.numbers.len();
        let mut high = high_half(u64::from_ne_bytes(*page.first_chunk().expect("a header")));
        while !records.is_empty() {
            let range = last_record(records).expect("a whole record");
            let record = &records[range.clone()];
            match u16::from_be_bytes([record[1], record[2]]) {
                0 => high = word(record),
                RECORDS_LOST => self.lost += u64::from(word(record)),
                _ => {
                    self.numbers.insert(start, word(record));
                    self.ticks.insert(start, join_halves(high, word(&record[..7])));
                }
            }
            records = &records[..range.start];
        }
    }
}
