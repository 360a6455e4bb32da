//! The memory that one thread reuses from read to read.

use std::fmt;

use bytes::Bytes;
use libdeflater::Decompressor;

/// Deflate cannot shrink data by more than this, so a greater declared size is a lie.
pub(crate) const MAX_INFLATION: u64 = 1032;

/// An inflater and room for one class, for [`Entry::read_listed_into`](crate::Entry). Keep one
/// for each thread.
#[derive(Default)]
pub struct ReadBuffer {
    pub(crate) inflater: Decompressor,
    pub(crate) packed: Vec<u8>,
    pub(crate) plain: Vec<u8>,
    held: Bytes,
}

impl ReadBuffer {
    /// An empty buffer. It grows to the largest class that is read into it.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn hold(&mut self, bytes: Bytes) -> &[u8] {
        self.held = bytes;
        &self.held
    }
}

impl fmt::Debug for ReadBuffer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ReadBuffer").finish_non_exhaustive()
    }
}

/// The first `len` bytes of a buffer that never shrinks, so that it is not zeroed again.
pub(crate) fn first_bytes(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    if buffer.len() < len {
        *buffer = vec![0; len];
    }
    &mut buffer[..len]
}
