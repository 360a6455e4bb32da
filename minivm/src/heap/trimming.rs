//! Giving memory back to the system.
//!
//! MMTk keeps all that it has mapped, and takes new addresses for a large object that fits no gap.
//! `malloc` keeps what ended threads and unloaded classes had. Left alone, both creep to many times
//! the size of the heap.
#![allow(unsafe_code)]

use std::num::NonZeroUsize;
use std::ops::Range;
use std::ptr;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::instance::{is_nursery_collection, survivor};
use crate::model::Object;

/// An object of this size is given back as it dies. Smaller ones soon use each other's memory.
const HUGE: usize = 1 << 20;
/// The least time between two trims, after each of which pages must be faulted in again.
const INTERVAL: Duration = Duration::from_secs(1);

/// The objects of MMTk's space for large ones. They never move.
struct Large {
    objects: Vec<(NonZeroUsize, usize)>,
    /// The first so many have survived a collection.
    old: usize,
    /// It covers those that have died since the last trim.
    vacated: Option<Range<usize>>,
}

static LARGE: Mutex<Large> = Mutex::new(Large { objects: Vec::new(), old: 0, vacated: None });

pub fn note_large(object: Object<'_>, size: usize) {
    LARGE.lock().objects.push((object.word(), size));
}

/// When a collection knows which objects are dead.
pub fn sweep() {
    let Large { objects, old, vacated } = &mut *LARGE.lock();
    let first = if is_nursery_collection() { *old } else { 0 };
    let is_dead = |it: &mut (_, _)| survivor(Object::from_word(it.0)).is_none();
    for (start, size) in objects.extract_if(first.., is_dead) {
        let (start, end) = (start.get(), start.get() + size);
        let so_far = vacated.take().unwrap_or(start..end);
        *vacated = Some(so_far.start.min(start)..so_far.end.max(end));
        if size >= HUGE {
            // MMTk has yet to look at the header.
            discard(start + 1..end);
        }
    }
    *old = objects.len();
}

/// At the end of a full collection, while the world is stopped.
pub fn trim() {
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last = LAST.lock();
    if last.is_some_and(|last| last.elapsed() < INTERVAL) {
        return;
    }
    let Large { objects, vacated, .. } = &mut *LARGE.lock();
    if let Some(mut rest) = vacated.take() {
        objects.sort_unstable();
        for &(start, size) in &*objects {
            discard(rest.start..rest.end.min(start.get()));
            rest.start = rest.start.max(start.get() + size);
        }
        discard(rest);
    }
    #[cfg(target_env = "gnu")]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0)
    };
    *last = Some(Instant::now());
}

/// Frees the whole pages in a range that has no live object.
fn discard(range: Range<usize>) {
    let page = rustix::param::page_size();
    let (start, end) = (range.start.next_multiple_of(page), range.end / page * page);
    if start < end {
        let address = ptr::with_exposed_provenance_mut(start);
        // SAFETY: nothing reads these pages before MMTk has cleared them for another object.
        unsafe { libc::madvise(address, end - start, libc::MADV_DONTNEED) };
    }
}
