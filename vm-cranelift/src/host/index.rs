//! What lies at each place of the code memory, for readers that take no lock.
//!
//! Each granule points straight at its entry. So a reader touches only the entry that it looks
//! for, and any other may be added or dropped meanwhile.

use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::sync::{AtomicPtr, AtomicU64};

pub(super) struct Index<T> {
    granules: Box<[AtomicPtr<Entry<T>>]>,
    /// No entry has ever reached beyond this granule.
    end: AtomicU64,
    entries: PhantomData<Box<Entry<T>>>,
    /// A shared index moves values between threads, which `Box` alone would not demand.
    not_sync: PhantomData<std::cell::Cell<()>>,
}

// SAFETY: threads that share an index share its values, and take out those that others put in.
unsafe impl<T: Send + Sync> Sync for Index<T> {}

struct Entry<T> {
    granules: Range<usize>,
    value: T,
}

impl<T> Index<T> {
    pub(super) fn new(granules: usize) -> Self {
        let granules = nulls(granules);
        Self { granules, end: AtomicU64::new(0), entries: PhantomData, not_sync: PhantomData }
    }

    /// Gives a value some granules that have none.
    pub(super) fn insert(&self, granules: Range<usize>, value: T) {
        self.end.fetch_max(granules.end as u64, Relaxed);
        let entry = Box::into_raw(Box::new(Entry { granules: granules.clone(), value }));
        self.granules[granules].iter().for_each(|granule| granule.store(entry, Release));
    }

    /// # Safety
    /// The granule's value must not be removed during the call, or while the result is used.
    pub(super) unsafe fn get(&self, granule: usize) -> Option<&T> {
        // SAFETY: a pointer that is not null is that of an entry, which the caller keeps there.
        unsafe { self.granules.get(granule)?.load(Acquire).as_ref() }.map(|entry| &entry.value)
    }

    /// Takes out the value that has this granule, and gives all that it had.
    ///
    /// # Safety
    /// No other thread may use or remove that value.
    pub(super) unsafe fn remove(&self, granule: usize) -> Option<(Range<usize>, T)> {
        let entry = ptr::NonNull::new(self.granules.get(granule)?.load(Acquire))?;
        // SAFETY: `insert` made it from a box, and the caller has it alone.
        let Entry { granules, value } = *unsafe { Box::from_raw(entry.as_ptr()) };
        self.granules[granules.clone()].iter().for_each(|it| it.store(ptr::null_mut(), Relaxed));
        Some((granules, value))
    }
}

impl<T> Drop for Index<T> {
    fn drop(&mut self) {
        for granule in 0..self.end.load(Relaxed) as usize {
            // SAFETY: nothing else has the index.
            drop(unsafe { self.remove(granule) });
        }
    }
}

/// Zeroed memory takes no pages until it is written.
#[cfg(not(loom))]
fn nulls<T>(count: usize) -> Box<[AtomicPtr<T>]> {
    let zeros = Box::into_raw(vec![0usize; count].into_boxed_slice());
    // SAFETY: on 64-bit targets an atomic pointer is laid out as a `usize`, and 0 is null.
    unsafe { Box::from_raw(zeros as *mut [AtomicPtr<T>]) }
}

#[cfg(loom)]
fn nulls<T>(count: usize) -> Box<[AtomicPtr<T>]> {
    (0..count).map(|_| AtomicPtr::new(ptr::null_mut())).collect()
}
