//! Bytes that one thread appends without a lock while others read them.
//!
//! # Safety argument
//!
//! Only the one [`Appender`] writes, and only past the published length. It then publishes the new
//! length with `Release`; a reader loads it with `Acquire` and looks no further, so the two never
//! touch the same byte without ordering. The length shrinks only in [`Appender::rewind`], under the
//! lock that every reader holds for as long as it sees the bytes.

#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::sync::{AtomicU64, Mutex, unpoisoned};
use crate::layout::{high_half, join_halves};

/// Aligned so that two threads' tapes never share a cache line.
#[repr(align(128))]
pub(super) struct Tape<S> {
    cells: Cells,
    /// The tag and the length, in one word so that a reader sees a matching pair.
    published: AtomicU64,
    state: Mutex<S>,
}

// SAFETY: see the module's argument. `S` is reached only through the mutex.
unsafe impl<S: Send> Sync for Tape<S> {}

/// What is on a tape.
#[derive(Clone, Copy)]
pub(super) struct Contents<'a> {
    pub bytes: &'a [u8],
    /// The tag that came with the last of the bytes.
    pub tag: u32,
}

/// The right to write to a tape.
pub(super) struct Appender<S> {
    tape: Arc<Tape<S>>,
    length: usize,
    tag: u32,
}

impl<S> Tape<S> {
    /// Looks at the published bytes, and at the state that goes with them.
    pub fn read<R>(&self, look: impl FnOnce(Contents<'_>, &mut S) -> R) -> R {
        let mut state = unpoisoned(self.state.lock());
        self.read_locked(&mut state, look)
    }

    /// `state` proves that the lock is held.
    fn read_locked<R>(&self, state: &mut S, look: impl FnOnce(Contents<'_>, &mut S) -> R) -> R {
        let published = self.published.load(Acquire);
        let (tag, length) = (high_half(published), published as u32 as usize);
        // SAFETY: published bytes are not written again until the lock has been released.
        unsafe { self.cells.read(length, |bytes| look(Contents { bytes, tag }, state)) }
    }
}

impl<S> Appender<S> {
    pub fn new(capacity: u32, tag: u32, state: S) -> Self {
        let published = AtomicU64::new(join_halves(tag, 0));
        let tape =
            Tape { cells: Cells::new(capacity as usize), published, state: Mutex::new(state) };
        Self { tape: Arc::new(tape), length: 0, tag }
    }

    pub fn tape(&self) -> &Arc<Tape<S>> {
        &self.tape
    }

    #[inline]
    pub fn tag(&self) -> u32 {
        self.tag
    }

    #[inline]
    pub fn room(&self) -> usize {
        self.tape.cells.0.len() - self.length
    }

    /// Has `fill` write `count` more bytes and publishes them. Returns false if there is no room.
    #[inline(always)]
    pub fn append(&mut self, count: usize, tag: u32, fill: impl FnOnce(&mut [u8])) -> bool {
        if count > self.room() {
            return false;
        }
        let (tape, start) = (&*self.tape, self.length);
        // SAFETY: the range is within the tape and not published, and `self` is the only writer.
        unsafe { tape.cells.write(start, count, fill) };
        tape.published.store(join_halves(tag, (start + count) as u32), Release);
        (self.length, self.tag) = (start + count, tag);
        true
    }

    /// Takes a last look at the bytes, and empties the tape.
    pub fn rewind(&mut self, tag: u32, look: impl FnOnce(Contents<'_>, &mut S)) {
        let mut state = unpoisoned(self.tape.state.lock());
        self.tape.read_locked(&mut state, look);
        self.tape.published.store(join_halves(tag, 0), Release);
        (self.length, self.tag) = (0, tag);
    }
}

#[cfg(loom)]
use loom::cell::UnsafeCell;
#[cfg(not(loom))]
use std::cell::UnsafeCell;

struct Cells(Box<[UnsafeCell<u8>]>);

impl Cells {
    fn new(count: usize) -> Self {
        Self((0..count).map(|_| UnsafeCell::new(0)).collect())
    }
}

#[cfg(not(loom))]
impl Cells {
    /// # Safety
    /// The first `count` cells exist, and nobody writes to them meanwhile.
    unsafe fn read<R>(&self, count: usize, look: impl FnOnce(&[u8]) -> R) -> R {
        // SAFETY: a cell has the layout of its byte; the caller vouches for the rest.
        look(unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), count) })
    }

    /// # Safety
    /// The cells exist, and nobody else reads or writes them meanwhile.
    #[inline(always)]
    unsafe fn write(&self, start: usize, count: usize, fill: impl FnOnce(&mut [u8])) {
        let base = UnsafeCell::raw_get(self.0.as_ptr());
        // SAFETY: a cell has the layout of its byte; the caller vouches for the rest.
        fill(unsafe { std::slice::from_raw_parts_mut(base.add(start), count) });
    }
}

/// The same, one cell at a time, so that loom sees each access.
#[cfg(loom)]
impl Cells {
    unsafe fn read<R>(&self, count: usize, look: impl FnOnce(&[u8]) -> R) -> R {
        // SAFETY: loom checks the access.
        let bytes = self.0[..count].iter().map(|cell| cell.with(|byte| unsafe { *byte }));
        look(&bytes.collect::<Vec<_>>())
    }

    unsafe fn write(&self, start: usize, count: usize, fill: impl FnOnce(&mut [u8])) {
        let mut bytes = vec![0; count];
        fill(&mut bytes);
        for (cell, byte) in self.0[start..].iter().zip(bytes) {
            // SAFETY: loom checks the access.
            cell.with_mut(|place| unsafe { *place = byte });
        }
    }
}
