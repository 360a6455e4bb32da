//! A list that only grows. Items never move, so readers borrow them without a lock.

use super::primitives::atomic::{AtomicUsize, Ordering};
use super::primitives::{Mutex, lock};
use super::slot::Slot;

type Chunk<T> = Box<[Slot<T>]>;

pub(crate) struct AppendList<T> {
    /// Chunk `k` holds 2^k items.
    chunks: Box<[Slot<Chunk<T>>]>,
    /// Publishes the items below it, and their chunks.
    len: AtomicUsize,
    writer: Mutex<()>,
}

/// The chunk of an item, and its place there.
fn locate(index: usize) -> (usize, usize) {
    let chunk = (index + 1).ilog2() as usize;
    (chunk, index + 1 - (1 << chunk))
}

fn empty_slots<T>(count: usize) -> Chunk<T> {
    (0..count).map(|_| Slot::empty()).collect()
}

impl<T> AppendList<T> {
    pub(crate) fn new() -> Self {
        let chunks = empty_slots(usize::BITS as usize);
        Self { chunks, len: AtomicUsize::new(0), writer: Mutex::new(()) }
    }

    pub(crate) fn len(&self) -> usize {
        self.len.load(Ordering::Acquire)
    }

    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        // SAFETY: the index is below a length that was acquired.
        (index < self.len()).then(|| unsafe { self.published(index) })?
    }

    pub(crate) fn last(&self) -> Option<&T> {
        let index = self.len().checked_sub(1)?;
        // SAFETY: as in `get`.
        unsafe { self.published(index) }
    }

    /// The items that are there now.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        // SAFETY: as in `get`.
        (0..self.len()).filter_map(|index| unsafe { self.published(index) })
    }

    /// # Safety
    /// `index` is below a value that `len` has returned to this thread.
    unsafe fn published(&self, index: usize) -> Option<&T> {
        let (chunk, place) = locate(index);
        // SAFETY: both slots were set before the release store of any greater length.
        unsafe { self.chunks[chunk].get()?[place].get() }
    }

    pub(crate) fn push(&self, item: T) {
        let _writer = lock(&self.writer);
        let index = self.len.load(Ordering::Relaxed);
        let (chunk, place) = locate(index);
        // SAFETY: the lock orders the writers, so each slot is set once, and a chunk before its
        // items. Readers touch no slot at or past `len`.
        unsafe {
            if place == 0 {
                self.chunks[chunk].set(empty_slots(1 << chunk));
            }
            self.chunks[chunk].get().expect("set with its first item")[place].set(item);
        }
        self.len.store(index + 1, Ordering::Release);
    }
}
