//! The bytes of a zip archive: a part of a file, or memory.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use bytes::Bytes;

use super::files::PooledFile;
use crate::Result;

/// A file is read by position and never mapped, so that cutting it short cannot raise SIGBUS.
#[derive(Debug)]
pub(super) enum Source {
    File { file: Arc<PooledFile>, start: u64, len: u64 },
    Memory(Bytes),
}

impl Source {
    pub(super) fn whole(file: PooledFile) -> Self {
        Self::File { start: 0, len: file.stamp.len, file: Arc::new(file) }
    }

    pub(super) fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// `len` bytes from `offset`, if there are that many.
    pub(super) fn part(&self, offset: u64, len: u64) -> Option<Self> {
        let end = offset.checked_add(len).filter(|&end| end <= self.len())?;
        Some(match self {
            Self::File { file, start, .. } => {
                Self::File { file: Arc::clone(file), start: start + offset, len }
            }
            Self::Memory(bytes) => Self::Memory(bytes.slice(offset as usize..end as usize)),
        })
    }

    /// Fills `buffer`, or as much of it as there are bytes for, and returns the filled part.
    pub(super) fn read_at<'b>(&self, buffer: &'b mut [u8], offset: u64) -> Result<&'b [u8]> {
        let offset = offset.min(self.len());
        let count = (self.len() - offset).min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..count];
        match self {
            Self::File { file, start, .. } => file.read_exact_at(buffer, start + offset)?,
            Self::Memory(bytes) => buffer.copy_from_slice(&bytes[offset as usize..][..count]),
        }
        Ok(buffer)
    }

    pub(super) fn check_untouched(&self) -> Result<()> {
        match self {
            Self::File { file, .. } => file.check_untouched(),
            Self::Memory(_) => Ok(()),
        }
    }
}

/// What `zip` reads through. Unlike a `BufReader`, it keeps its block across seeks.
pub(super) struct Cursor<'a> {
    source: &'a Source,
    position: u64,
    block: Vec<u8>,
    block_start: u64,
}

impl<'a> Cursor<'a> {
    const BLOCK_SIZE: u64 = 32 << 10;

    pub(super) fn new(source: &'a Source) -> Self {
        Self { source, position: 0, block: Vec::new(), block_start: 0 }
    }

    /// The rest of the block, from the position on.
    fn buffered(&self) -> &[u8] {
        let offset = self.position.checked_sub(self.block_start);
        offset.and_then(|offset| self.block.get(offset.try_into().ok()?..)).unwrap_or_default()
    }

    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        // The search runs backwards from the end, so the last block is a whole one.
        let len = self.source.len().min(Self::BLOCK_SIZE);
        let start = self.position.min(self.source.len() - len);
        let mut block = std::mem::take(&mut self.block);
        block.resize(len as usize, 0);
        self.source.read_at(&mut block, start).map_err(io::Error::other)?;
        (self.block, self.block_start) = (block, start);
        Ok(())
    }
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.buffered().is_empty() && self.position < self.source.len() {
            self.refill()?;
        }
        let count = self.buffered().read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(delta) => self.position.checked_add_signed(delta),
            SeekFrom::End(delta) => self.source.len().checked_add_signed(delta),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
