//! The bounded hand-over of pages from the VM's threads to the thread that writes them.

use std::mem::take;
use std::time::{Duration, Instant};

use crate::engine::page::Chunk;
use crate::engine::sync::{Condvar, Mutex, MutexGuard, unpoisoned};

/// Waking the writer is a system call, so it is woken only for this many bytes.
const BATCH_BYTES: usize = 512 << 10;
/// Fewer bytes wait this long at most.
const LINGER: Duration = Duration::from_millis(100);

/// How much a page may exceed the queue's limit.
#[derive(Clone, Copy)]
pub(in crate::engine) enum Urgency {
    /// Not at all.
    Routine,
    /// The last page of a thread: by as much again.
    ThreadEnd,
    /// Without bound, as the caller waits for the queue to empty before and after.
    Flush,
}

pub(in crate::engine) struct Queue {
    limit: usize,
    state: Mutex<State>,
    has_work: Condvar,
    has_written: Condvar,
}

#[derive(Default)]
struct State {
    waiting: Batch,
    waiting_bytes: usize,
    /// Bytes ever accepted, and bytes ever dealt with. The difference is in memory.
    accepted: u64,
    finished: u64,
    spare: Vec<Vec<u8>>,
    lost: u64,
    is_due: bool,
    is_closed: bool,
}

#[derive(Default)]
pub(in crate::engine) struct Batch {
    pub chunks: Vec<Chunk>,
    /// Lost records that no thread's page will tell of.
    pub unreported_loss: u64,
}

impl Queue {
    pub fn new(limit: usize) -> Self {
        let state = Mutex::new(State::default());
        Self { limit, state, has_work: Condvar::new(), has_written: Condvar::new() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.state.lock())
    }

    /// Never waits for the writer. Returns memory for the next page, or the chunk if it is refused.
    pub fn push(&self, chunk: Chunk, urgency: Urgency) -> Result<Vec<u8>, Chunk> {
        let limit = match urgency {
            Urgency::Routine => self.limit,
            Urgency::ThreadEnd => self.limit.saturating_mul(2),
            Urgency::Flush => usize::MAX,
        };
        let mut state = self.lock();
        if state.is_closed || state.accepted - state.finished >= limit as u64 {
            return Err(chunk);
        }
        state.accepted += chunk.bytes.len() as u64;
        state.waiting_bytes += chunk.bytes.len();
        state.waiting.chunks.push(chunk);
        let wake = !state.is_due && state.waiting_bytes >= BATCH_BYTES.min(self.limit / 4);
        state.is_due |= wake;
        let spare = state.spare.pop().unwrap_or_default();
        drop(state);
        if wake {
            self.has_work.notify_one();
        }
        Ok(spare)
    }

    pub fn count_lost(&self, records: u64) {
        self.lock().lost += records;
    }

    pub fn lost(&self) -> u64 {
        self.lock().lost
    }

    /// Leaves it to the writer to tell of records that have already been counted as lost.
    pub fn report_loss(&self, records: u64) {
        if records > 0 {
            self.lock().waiting.unreported_loss += records;
        }
    }

    /// Waits for the next batch, which may be empty. The flag tells that it is the last.
    pub fn next_batch(&self) -> (Batch, bool) {
        let mut state = self.lock();
        if !state.is_due && !state.is_closed {
            state = unpoisoned(self.has_work.wait_timeout(state, LINGER)).0;
        }
        (state.is_due, state.waiting_bytes) = (false, 0);
        (take(&mut state.waiting), state.is_closed)
    }

    /// Gives back the chunks of a batch, written or lost.
    pub fn finish(&self, chunks: Vec<Chunk>) {
        let bytes: usize = chunks.iter().map(|chunk| chunk.bytes.len()).sum();
        let mut memory: Vec<_> = chunks.into_iter().map(|chunk| chunk.bytes).collect();
        let mut state = self.lock();
        state.finished += bytes as u64;
        state.spare.append(&mut memory);
        drop(state);
        self.has_written.notify_all();
    }

    /// Waits until the writer has dealt with what is queued now. Returns false at the deadline.
    pub fn drain(&self, deadline: Option<Instant>) -> bool {
        let mut state = self.lock();
        let goal = state.accepted;
        state.is_due = true;
        self.has_work.notify_one();
        while state.finished < goal {
            let patience =
                deadline.map_or(LINGER, |it| it.saturating_duration_since(Instant::now()));
            if patience.is_zero() {
                return false;
            }
            state = unpoisoned(self.has_written.wait_timeout(state, patience)).0;
        }
        true
    }

    /// Refuses further pages, and lets the writer end after those that are waiting.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.has_work.notify_one();
    }
}
