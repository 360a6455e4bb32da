//! Readers and writers that misbehave as real ones may.

use std::io::{self, ErrorKind, Read, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use fastrand::Rng;

/// Gives a few bytes at a time, and is often interrupted.
pub struct ShortReads<'a>(pub &'a [u8], pub Rng);

impl Read for ShortReads<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(bytes, random) = self;
        match random.usize(..40) {
            0 => Err(ErrorKind::Interrupted.into()),
            most => bytes.take(most as u64).read(buffer),
        }
    }
}

/// A disk that writes short, is interrupted, and is full for a while.
#[derive(Clone)]
pub struct Disk(Arc<Mutex<State>>);

struct State {
    bytes: Vec<u8>,
    random: Rng,
    calls: u32,
    /// The calls of `write` that find no room.
    full: Range<u32>,
    refusals: u64,
}

impl Disk {
    pub fn new(mut random: Rng) -> Self {
        let start = random.u32(..60);
        let full = start..start + random.u32(..30);
        Self(Arc::new(Mutex::new(State { bytes: vec![], random, calls: 0, full, refusals: 0 })))
    }

    /// From now on there is room.
    pub fn free(&self) {
        self.state().full = 0..0;
    }

    pub fn refusals(&self) -> u64 {
        self.state().refusals
    }

    pub fn contents(&self) -> Vec<u8> {
        self.state().bytes.clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("nothing panics under this lock")
    }
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let state = &mut *self.state();
        state.calls += 1;
        if state.full.contains(&state.calls) {
            state.refusals += 1;
            return Err(ErrorKind::StorageFull.into());
        }
        let count = match state.random.u8(..8) {
            0 => return Err(ErrorKind::Interrupted.into()),
            1..4 if !bytes.is_empty() => state.random.usize(1..=bytes.len()),
            _ => bytes.len(),
        };
        state.bytes.write(&bytes[..count])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
