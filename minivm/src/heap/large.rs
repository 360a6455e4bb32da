//! Giving the memory of large dead objects back to the system.
//!
//! MMTk keeps all that it has mapped, and takes new addresses for an object that is larger than any
//! before it. So an array that keeps growing would hold many times the size of the heap.
#![allow(unsafe_code)]

use std::num::NonZeroUsize;
use std::ptr;

use parking_lot::Mutex;

use super::instance::survivor;
use crate::model::Object;

/// Smaller objects share MMTk's chunks, and soon use each other's memory.
const SMALLEST: usize = 1 << 20;

/// Each with its size. They never move.
static OBJECTS: Mutex<Vec<(NonZeroUsize, usize)>> = Mutex::new(Vec::new());

pub fn note(object: Object<'_>, size: usize) {
    if size >= SMALLEST {
        OBJECTS.lock().push((object.word(), size));
    }
}

/// When a collection knows which objects are dead.
pub fn sweep() {
    let page = rustix::param::page_size();
    let mut objects = OBJECTS.lock();
    for (start, size) in objects.extract_if(.., |it| survivor(Object::from_word(it.0)).is_none()) {
        // MMTk has yet to look at the header.
        let (start, end) =
            ((start.get() + 1).next_multiple_of(page), (start.get() + size) / page * page);
        // SAFETY: these pages are the dead object's alone.
        unsafe {
            libc::madvise(ptr::with_exposed_provenance_mut(start), end - start, libc::MADV_DONTNEED)
        };
    }
}
