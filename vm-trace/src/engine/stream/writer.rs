//! The thread that takes pages from a queue and writes them out.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::{io, slice};

use super::output::Output;
use super::queue::Queue;
use crate::Error;
use crate::engine::page::{Chunk, Loss, Pages};
use crate::engine::sync::thread::{self, JoinHandle};
use crate::engine::sync::{Mutex, unpoisoned};
use crate::layout::high_half;

pub(in crate::engine) struct Stream {
    pub queue: Arc<Queue>,
    writer: Mutex<Option<JoinHandle<()>>>,
    first_error: Arc<OnceLock<Error>>,
}

impl Stream {
    /// `pages` makes the writer's own pages, which tell of losses.
    pub fn start(output: Box<dyn Output>, limit: usize, pages: Pages) -> Result<Self, Error> {
        let (queue, first_error) = (Arc::new(Queue::new(limit)), Arc::default());
        let writer = Writer {
            queue: queue.clone(),
            output,
            pages,
            unreported_loss: 0,
            last: None,
            first_error: Arc::clone(&first_error),
        };
        let writer = thread::Builder::new().name("vm-trace writer".into()).spawn(|| writer.run());
        let writer = writer.map_err(|error| Error::io("start the trace writer", error))?;
        Ok(Self { queue, writer: Mutex::new(Some(writer)), first_error })
    }

    pub fn first_error(&self) -> Option<&Error> {
        self.first_error.get()
    }

    /// Writes what is queued and ends the thread.
    pub fn close(&self) {
        self.queue.close();
        // Held, so that a second caller waits too.
        let mut writer = unpoisoned(self.writer.lock());
        if let Some(writer) = writer.take() {
            let _ = writer.join();
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.queue.close();
    }
}

struct Writer {
    queue: Arc<Queue>,
    output: Box<dyn Output>,
    pages: Pages,
    unreported_loss: u64,
    last: Option<Written>,
    first_error: Arc<OnceLock<Error>>,
}

/// What would be lost if a chunk in the file were overwritten.
struct Written {
    bytes: usize,
    records: u64,
    reported_loss: u64,
}

impl Writer {
    fn run(mut self) {
        // The header goes out at once, so that the file is a trace whenever the VM dies.
        self.append(&[]);
        loop {
            let (batch, is_last) = self.queue.next_batch();
            self.unreported_loss += batch.unreported_loss;
            for chunk in self.write(&batch.chunks) {
                self.lose(chunk.count_records(), chunk.reported_loss);
            }
            self.report_loss();
            if is_last || !batch.chunks.is_empty() {
                self.append(&[]);
            }
            self.queue.finish(batch.chunks);
            if is_last {
                return;
            }
        }
    }

    /// Returns the chunks that could not be written.
    fn write<'a>(&mut self, mut chunks: &'a [Chunk]) -> &'a [Chunk] {
        while !chunks.is_empty()
            && let Some(count @ 1..) = self.append(chunks)
        {
            let last = &chunks[count - 1];
            self.last = Some(Written {
                bytes: last.bytes.len(),
                records: last.count_records(),
                reported_loss: last.reported_loss,
            });
            chunks = &chunks[count..];
        }
        chunks
    }

    fn append(&mut self, chunks: &[Chunk]) -> Option<usize> {
        // Threads wait for this one, so it must outlive a sink that panics.
        let result = catch_unwind(AssertUnwindSafe(|| self.output.append(chunks)))
            .unwrap_or_else(|_| Err(io::Error::other("the trace sink panicked").into()));
        result.map_err(|error| _ = self.first_error.set(error)).ok()
    }

    fn lose(&mut self, records: u64, reported_loss: u64) {
        self.queue.count_lost(records);
        self.unreported_loss += records + reported_loss;
    }

    /// Adds a page that tells of the loss. On a full disk it takes the place of the last page.
    fn report_loss(&mut self) {
        if self.unreported_loss == 0 || self.write_notice() {
            return;
        }
        if let Some(last) = self.last.take()
            && self.output.step_back(last.bytes)
        {
            self.lose(last.records, last.reported_loss);
            self.write_notice();
        }
    }

    fn write_notice(&mut self) -> bool {
        let ticks = self.pages.clock.ticks();
        let loss = Loss { records: self.unreported_loss, ticks };
        let notice = self.pages.page(Vec::new(), ticks, loss, &[], high_half(ticks));
        let is_written = self.write(slice::from_ref(&notice)).is_empty();
        if is_written {
            self.unreported_loss = 0;
        }
        is_written
    }
}
