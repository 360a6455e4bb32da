//! A cell that is written once. Its owner orders that write before every read.

#[cfg(not(loom))]
use std::cell::UnsafeCell;

#[cfg(loom)]
use loom::cell::UnsafeCell;

pub(super) struct Slot<T>(UnsafeCell<Option<T>>);

// SAFETY: a value is moved in by one thread and borrowed by others, hence both bounds. The
// contracts of `set` and `get` rule out a race.
unsafe impl<T: Send + Sync> Sync for Slot<T> {}

impl<T> Slot<T> {
    pub(super) fn empty() -> Self {
        Self(UnsafeCell::new(None))
    }

    /// # Safety
    /// This is the only call of `set` on this slot, and it happens before every call of `get`.
    pub(super) unsafe fn set(&self, value: T) {
        // SAFETY: by the contract nobody else has access.
        let write = |cell: *mut Option<T>| unsafe { *cell = Some(value) };
        #[cfg(not(loom))]
        write(self.0.get());
        #[cfg(loom)]
        self.0.with_mut(write);
    }

    /// # Safety
    /// The call of `set` happened before this one.
    pub(super) unsafe fn get(&self) -> Option<&T> {
        #[cfg(not(loom))]
        let cell = self.0.get();
        #[cfg(loom)]
        let cell = self.0.with(|cell| cell);
        // SAFETY: the only write is over, so the value stays as it is while `self` is borrowed.
        unsafe { (*cell).as_ref() }
    }
}
