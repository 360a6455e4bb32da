//! A hash table that only grows. It has one writer at a time, and readers that write nothing.
//!
//! A full table is replaced, not changed, and kept for those who are still reading it. All the
//! replaced ones together are smaller than the current one.

use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use super::primitives::atomic::Ordering::{Acquire, Relaxed, Release};
use super::primitives::atomic::{AtomicPtr, AtomicUsize};

/// Small under loom, so that a model sees a table grow.
const FIRST_CAPACITY: usize = if cfg!(loom) { 2 } else { 8 };

#[cfg(not(loom))]
type Hasher = hashbrown::DefaultHashBuilder;
/// A model must take the same steps in each run.
#[cfg(loom)]
type Hasher = std::hash::BuildHasherDefault<std::hash::DefaultHasher>;

/// A handle of one word on something that has a name.
pub(crate) trait Entry: Copy {
    fn key(self) -> &'static [u8];

    fn into_pointer(self) -> NonNull<()>;

    /// # Safety
    /// The pointer is from [`into_pointer`](Self::into_pointer).
    unsafe fn from_pointer(pointer: NonNull<()>) -> Self;
}

pub(crate) struct Table<T> {
    /// Null, or a box that stays until the table is dropped.
    current: AtomicPtr<Buckets>,
    /// Only the writer uses it.
    len: AtomicUsize,
    hasher: Hasher,
    entries: PhantomData<T>,
}

struct Buckets {
    /// A power of two of them, at most half of which are filled.
    buckets: Box<[AtomicPtr<()>]>,
    replaced: *mut Buckets,
}

impl<T: Entry> Table<T> {
    pub(crate) fn new() -> Self {
        let (current, len) = (AtomicPtr::new(ptr::null_mut()), AtomicUsize::new(0));
        Self { current, len, hasher: Hasher::default(), entries: PhantomData }
    }

    #[inline]
    pub(crate) fn get(&self, key: &[u8]) -> Option<T> {
        let mut entries = self.probe(self.buckets(), key).map_while(Self::entry_in);
        entries.find(|entry| entry.key() == key)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = T> {
        self.buckets().iter().filter_map(Self::entry_in)
    }

    /// Adds an entry with a new key. Writers that no lock orders may lose entries, or hang.
    pub(crate) fn insert(&self, entry: T) {
        let len = self.len.load(Relaxed) + 1;
        if 2 * len > self.buckets().len() {
            self.grow();
        }
        self.place(self.buckets(), entry);
        self.len.store(len, Relaxed);
    }

    fn grow(&self) {
        let capacity = FIRST_CAPACITY.max(2 * self.buckets().len());
        let buckets: Box<_> = (0..capacity).map(|_| AtomicPtr::new(ptr::null_mut())).collect();
        self.iter().for_each(|entry| self.place(&buckets, entry));
        let grown = Buckets { buckets, replaced: self.current.load(Relaxed) };
        self.current.store(Box::into_raw(Box::new(grown)), Release);
    }

    fn place(&self, buckets: &[AtomicPtr<()>], entry: T) {
        let free = self.probe(buckets, entry.key()).find(|it| it.load(Relaxed).is_null());
        free.expect("half of the buckets are free").store(entry.into_pointer().as_ptr(), Release);
    }

    #[inline]
    fn buckets(&self) -> &[AtomicPtr<()>] {
        // SAFETY: the load pairs with the store in `grow`, and the box outlives `self`'s borrow.
        unsafe { self.current.load(Acquire).as_ref() }.map_or(&[], |it| &it.buckets)
    }

    #[inline]
    fn probe<'a>(
        &self,
        buckets: &'a [AtomicPtr<()>],
        key: &[u8],
    ) -> impl Iterator<Item = &'a AtomicPtr<()>> + use<'a, T> {
        let (before, from) =
            buckets.split_at(self.hasher.hash_one(key) as usize & buckets.len().saturating_sub(1));
        from.iter().chain(before)
    }

    #[inline]
    fn entry_in(bucket: &AtomicPtr<()>) -> Option<T> {
        // SAFETY: only `place` fills a bucket, and the load pairs with its store.
        NonNull::new(bucket.load(Acquire)).map(|pointer| unsafe { T::from_pointer(pointer) })
    }
}

impl<T> Drop for Table<T> {
    fn drop(&mut self) {
        let mut next = self.current.load(Relaxed);
        while !next.is_null() {
            // SAFETY: each is a box from `grow`, which only its successor points to.
            next = unsafe { Box::from_raw(next) }.replaced;
        }
    }
}
