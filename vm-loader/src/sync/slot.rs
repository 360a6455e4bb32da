//! A value that racing threads may each compute, of which the first is kept.

use std::marker::PhantomData;
use std::ptr;

use super::primitives::atomic::AtomicPtr;
use super::primitives::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// One word. Reading it is one acquire load, and nobody ever waits.
pub(crate) struct Slot<T> {
    /// Null, or a box that stays until the slot is dropped.
    value: AtomicPtr<T>,
    /// Any thread may put the value in, and any may borrow it.
    sharing: PhantomData<std::sync::OnceLock<T>>,
}

impl<T> Slot<T> {
    pub(crate) fn new() -> Self {
        Self { value: AtomicPtr::new(ptr::null_mut()), sharing: PhantomData }
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        // SAFETY: the load pairs with the exchange in `offer`, and the box outlives `self`'s borrow.
        unsafe { self.value.load(Acquire).as_ref() }
    }

    /// `Ok` with the value if the slot was empty; else `Err` with the one that came first.
    pub(crate) fn offer(&self, value: T) -> Result<&T, &T> {
        let ours = Box::into_raw(Box::new(value));
        match self.value.compare_exchange(ptr::null_mut(), ours, AcqRel, Acquire) {
            // SAFETY: the slot owns the box now.
            Ok(_) => Ok(unsafe { &*ours }),
            // SAFETY: nobody else has seen our box, and theirs is as in `get`.
            Err(theirs) => Err(unsafe {
                drop(Box::from_raw(ours));
                &*theirs
            }),
        }
    }

    /// The value that is kept, whoever's it is.
    pub(crate) fn keep_first(&self, value: T) -> &T {
        self.offer(value).unwrap_or_else(|first| first)
    }

    #[inline]
    pub(crate) fn get_or_init(&self, compute: impl FnOnce() -> T) -> &T {
        self.get().unwrap_or_else(|| self.keep_first(compute()))
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        let value = self.value.load(Relaxed);
        if !value.is_null() {
            // SAFETY: it is the box from `offer`, and no borrow is left.
            drop(unsafe { Box::from_raw(value) });
        }
    }
}
