//! A value that racing threads may each compute, of which the first is kept.

use super::primitives::atomic::{AtomicBool, Ordering};
use super::primitives::{Mutex, lock};
use super::slot::Slot;

pub(crate) struct Once<T> {
    value: Slot<T>,
    /// Publishes `value`.
    ready: AtomicBool,
    writer: Mutex<()>,
}

impl<T> Once<T> {
    pub(crate) fn new() -> Self {
        Self { value: Slot::empty(), ready: AtomicBool::new(false), writer: Mutex::new(()) }
    }

    pub(crate) fn get(&self) -> Option<&T> {
        if !self.ready.load(Ordering::Acquire) {
            return None;
        }
        // SAFETY: the load saw the release store that follows `set`.
        unsafe { self.value.get() }
    }

    /// Keeps `value` unless there is one already, and returns the one that is kept.
    pub(crate) fn keep_first(&self, value: T) -> &T {
        let writer = lock(&self.writer);
        if !self.ready.load(Ordering::Relaxed) {
            // SAFETY: the lock excludes other writers, and readers stay away until `ready`.
            unsafe { self.value.set(value) };
            self.ready.store(true, Ordering::Release);
        }
        drop(writer);
        self.get().expect("a value was published under the lock")
    }
}
