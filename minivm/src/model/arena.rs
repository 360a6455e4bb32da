//! Memory below 4 GiB, so that an object can name its class in 32 bits.
#![allow(unsafe_code)]

use std::ptr;

use hashbrown::HashMap;
use parking_lot::Mutex;

use super::place::Place;

const SIZE: usize = 1 << 30;
const GRANULE: usize = 32;

#[derive(Default)]
struct Arena {
    unused: std::ops::Range<usize>,
    /// The addresses of freed blocks, by their sizes.
    freed: HashMap<usize, Vec<usize>>,
}

static ARENA: Mutex<Option<Arena>> = Mutex::new(None);

/// Zeroed memory, unless there is no more.
pub fn allocate(size: usize) -> Option<usize> {
    let (mut arena, size) = (ARENA.lock(), size.next_multiple_of(GRANULE));
    let arena = arena.get_or_insert_with(|| {
        let start = (1..4).find_map(|gibibytes| reserve(gibibytes << 30));
        Arena { unused: start.map_or(0..0, |start| start..start + SIZE), ..Arena::default() }
    });
    if let Some(block) = arena.freed.get_mut(&size).and_then(Vec::pop) {
        Place::at(block).fill(0, size);
        return Some(block);
    }
    arena.unused.nth(size - 1).map(|last| last + 1 - size)
}

pub fn free(block: usize, size: usize) {
    if let Some(arena) = &mut *ARENA.lock() {
        arena.freed.entry(size.next_multiple_of(GRANULE)).or_default().push(block);
    }
}

fn reserve(start: usize) -> Option<usize> {
    let flags =
        libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
    let (hint, access) = (ptr::without_provenance_mut(start), libc::PROT_READ | libc::PROT_WRITE);
    // SAFETY: it replaces no mapping.
    let mapped = unsafe { libc::mmap(hint, SIZE, access, flags, -1, 0) };
    (mapped.expose_provenance() == start).then_some(start)
}
