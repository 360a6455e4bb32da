//! An array of words that grows without moving.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// The length of the first chunk. Each further one is twice as long as the last.
const FIRST: usize = 128;

/// Slots by position. An empty one holds 0.
pub(crate) struct Slots([OnceLock<Box<[AtomicUsize]>>; 28]);

impl Slots {
    pub const fn new() -> Self {
        Self([const { OnceLock::new() }; _])
    }

    /// Positions must be first used in ascending order.
    #[inline]
    pub fn at(&self, position: usize) -> &AtomicUsize {
        let chunk = (position / FIRST + 1).ilog2() as usize;
        let length = FIRST << chunk;
        let slots = self.0[chunk].get_or_init(|| (0..length).map(|_| 0.into()).collect());
        &slots[position + FIRST - length]
    }

    fn chunks(&self) -> impl Iterator<Item = &[AtomicUsize]> {
        self.0.iter().map_while(|chunk| Some(&**chunk.get()?))
    }

    /// Where a slot is, if it is one of these.
    #[inline]
    pub fn position(&self, slot: *const AtomicUsize) -> Option<usize> {
        self.chunks().find_map(|chunk| {
            let index = slot.addr().wrapping_sub(chunk.as_ptr().addr()) / size_of::<usize>();
            (index < chunk.len()).then(|| chunk.len() - FIRST + index)
        })
    }

    /// Those of the first `count` that hold an object.
    pub fn occupied(&self, count: usize) -> impl Iterator<Item = &AtomicUsize> {
        self.chunks().flatten().take(count).filter(|slot| slot.load(Relaxed) != 0)
    }
}

/// Locks what is consistent between any two statements, so that poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
