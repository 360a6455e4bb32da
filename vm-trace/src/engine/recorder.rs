//! One thread's records, on their way from its tape to a ring or a stream.

use std::mem::take;
use std::sync::Arc;

use super::args::Packed;
use super::page::{Chunk, Loss, Pages};
use super::record::{Record, timer_wrap};
use super::stream::{Queue, Urgency};
use super::tape::{Appender, Contents, Tape};
use crate::layout::{LONG_TRAILER, MARKER, MAX_RECORD, MAX_SHORT_RECORD, high_half};

/// The owning thread's end. The tape's tag is the high half of the newest record's ticks.
pub(super) struct Recorder {
    appender: Appender<Progress>,
    log: Log,
    has_turned_page: bool,
}

/// Every other thread's end, for snaps and flushes.
#[derive(Clone)]
pub(super) struct Log {
    tape: Arc<Tape<Progress>>,
    pages: Pages,
    /// Without a stream the log is a ring of two pages: the tape, and the page before it.
    stream: Option<Arc<Queue>>,
}

#[derive(Default)]
struct Progress {
    /// The ticks at which the next page began.
    begun: u64,
    /// The bytes of the tape that a flush has already sent to the stream.
    sent: usize,
    /// What the stream has refused since it last took a page.
    loss: Loss,
    /// For a stream, memory for the next page. For a ring, the previous page.
    page: Vec<u8>,
}

impl Recorder {
    pub fn new(pages: Pages, stream: Option<Arc<Queue>>) -> Self {
        let begun = pages.clock.ticks();
        let progress = Progress { begun, ..Progress::default() };
        let appender = Appender::new(pages.capacity() as u32, high_half(begun), progress);
        Self {
            log: Log { tape: appender.tape().clone(), pages, stream },
            appender,
            has_turned_page: false,
        }
    }

    pub fn log(&self) -> &Log {
        &self.log
    }

    pub fn has_written(&self) -> bool {
        self.has_turned_page || self.appender.room() < self.log.pages.capacity()
    }

    /// The hot path: a short record that fits the tape. Otherwise it does nothing and says so.
    #[inline(always)]
    pub fn try_write(&mut self, record: Record<impl Packed>) -> bool {
        let ticks = self.log.pages.clock.ticks();
        let high = high_half(ticks);
        record.length() <= MAX_SHORT_RECORD
            && high == self.appender.tag()
            && self.appender.append(
                record.size(),
                high,
                #[inline(always)]
                |out| record.write(ticks, out),
            )
    }

    pub fn write(&mut self, record: Record<&[u8]>) {
        let longest_on_tape = self.log.pages.capacity() - MARKER - LONG_TRAILER;
        let mut record = record.cut_to(MAX_RECORD);
        if record.length() > longest_on_tape {
            if self.log.stream.is_some() {
                return self.write_large(record);
            }
            record = record.cut_to(longest_on_tape);
        }
        if self.appender.room() < MARKER + record.size() {
            self.turn_page(|_, _| {});
        }
        let ticks = self.log.pages.clock.ticks();
        let (high_before, high) = (self.appender.tag(), high_half(ticks));
        if high != high_before {
            self.appender.append(MARKER, high, |out| out.copy_from_slice(&timer_wrap(high_before)));
        }
        self.appender.append(record.size(), high, |out| record.write(ticks, out));
    }

    fn write_large(&mut self, record: Record<&[u8]>) {
        self.turn_page(|log, progress| {
            let chunk = log.pages.spread(record, log.pages.clock.ticks());
            log.send(chunk, Urgency::Routine, progress);
        });
    }

    /// Empties the tape. `then` runs after its records have been passed on.
    fn turn_page(&mut self, then: impl FnOnce(&Log, &mut Progress)) {
        self.has_turned_page = true;
        let log = &self.log;
        let now = log.pages.clock.ticks();
        self.appender.rewind(high_half(now), |contents, progress| {
            if log.stream.is_some() {
                log.send_new_records(contents, Urgency::Routine, progress);
            } else {
                let (memory, Contents { bytes, tag }) = (take(&mut progress.page), contents);
                progress.page =
                    log.pages.page(memory, progress.begun, Loss::default(), bytes, tag).bytes;
                progress.begun = now;
            }
            progress.sent = 0;
            then(log, progress);
        });
    }
}

impl Log {
    pub fn thread_id(&self) -> u64 {
        self.pages.thread_id
    }

    /// Sends the stream what it has not yet had. The owner may be writing meanwhile.
    pub fn flush(&self, urgency: Urgency) {
        let Some(stream) = &self.stream else { return };
        self.tape.read(|contents, progress| {
            self.send_new_records(contents, urgency, progress);
            // There may be no further page of this thread to tell of a loss.
            stream.report_loss(take(&mut progress.loss).records);
        });
    }

    /// A copy of the pages that are in memory. The owner may be writing meanwhile.
    pub fn snap(&self) -> Vec<u8> {
        self.tape.read(|Contents { bytes, tag }, progress| {
            let previous = if self.stream.is_none() { &progress.page[..] } else { &[] };
            if bytes.is_empty() {
                return previous.to_vec();
            }
            let current = self.pages.page(Vec::new(), progress.begun, progress.loss, bytes, tag);
            [previous, &current.bytes].concat()
        })
    }

    fn send_new_records(&self, contents: Contents<'_>, urgency: Urgency, progress: &mut Progress) {
        let records = &contents.bytes[progress.sent..];
        if records.is_empty() {
            return;
        }
        progress.sent = contents.bytes.len();
        let (memory, loss) = (take(&mut progress.page), take(&mut progress.loss));
        let chunk = self.pages.page(memory, progress.begun, loss, records, contents.tag);
        self.send(chunk, urgency, progress);
    }

    fn send(&self, chunk: Chunk, urgency: Urgency, progress: &mut Progress) {
        let Some(stream) = &self.stream else { return };
        let outcome = stream.push(chunk, urgency);
        progress.begun = self.pages.clock.ticks();
        progress.page = outcome.unwrap_or_else(|refused| {
            let records = refused.count_records();
            stream.count_lost(records);
            progress.loss.records += records + refused.reported_loss;
            progress.loss.ticks = progress.begun;
            refused.bytes
        });
    }
}
