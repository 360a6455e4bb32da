//! The bytes of a zip archive: a part of a file, or memory.

use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;

use crate::error::Result;
use crate::file_pool::PooledFile;

/// A file is read by position and never mapped, so that cutting it short cannot raise SIGBUS.
#[derive(Debug)]
pub(crate) enum Source {
    File { file: Arc<PooledFile>, start: u64, len: u64 },
    Memory(Bytes),
}

impl Source {
    pub(crate) fn whole(file: PooledFile) -> Self {
        Self::File { start: 0, len: file.stamp.len, file: Arc::new(file) }
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// `len` bytes from `offset`, or as many as there are.
    pub(crate) fn part(&self, offset: u64, len: u64) -> Self {
        let offset = offset.min(self.len());
        let len = len.min(self.len() - offset);
        match self {
            Self::File { file, start, .. } => {
                Self::File { file: Arc::clone(file), start: start + offset, len }
            }
            Self::Memory(bytes) => {
                Self::Memory(bytes.slice(offset as usize..(offset + len) as usize))
            }
        }
    }

    /// Its errors wrap ours.
    pub(super) fn into_reader(self) -> impl Read {
        Reader { source: self, position: 0 }
    }

    /// Fills `buffer`, or as much of it as there are bytes for, and returns the filled part.
    pub(crate) fn read_at<'b>(&self, buffer: &'b mut [u8], offset: u64) -> Result<&'b [u8]> {
        let offset = offset.min(self.len());
        let count = (self.len() - offset).min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..count];
        match self {
            Self::File { file, start, .. } => file.read_exact_at(buffer, start + offset)?,
            Self::Memory(bytes) => buffer.copy_from_slice(&bytes[offset as usize..][..count]),
        }
        Ok(buffer)
    }

    pub(crate) fn check_untouched(&self) -> Result<()> {
        match self {
            Self::File { file, .. } => file.check_untouched(),
            Self::Memory(_) => Ok(()),
        }
    }
}

struct Reader {
    source: Source,
    position: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read_at(buffer, self.position).map_err(io::Error::other)?.len();
        self.position += count as u64;
        Ok(count)
    }
}
