//! Splits a source into blocks of whole lines, in a buffer of bounded size.

use std::io::{self, ErrorKind, Read};

use memchr::{memrchr, memrchr2};

use super::input::{Source, decode};

const MAX_LINE: usize = 1 << 20;
/// Small enough to be parsed while it is still in the processor's cache.
const READ_SIZE: usize = 16 << 10;

pub(super) enum Block<'a> {
    /// Only the last line of a source lacks its break, or XML that has none.
    Text(&'a [u8]),
    TooLong,
    BadGzip,
    End,
}

pub(super) struct Lines<'a> {
    /// Absent once it is used up.
    source: Option<Source<'a>>,
    buffer: Vec<u8>,
    /// What is unread is `start..end`, and `start..searched` has no line break.
    start: usize,
    searched: usize,
    end: usize,
    was_empty: bool,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + 'a) -> io::Result<Self> {
        let (source, buffer) = (Some(decode(source)?), Vec::new());
        Ok(Self { source, buffer, start: 0, searched: 0, end: 0, was_empty: true })
    }

    pub fn was_empty(&self) -> bool {
        self.was_empty
    }

    pub fn next(&mut self) -> io::Result<Block<'_>> {
        loop {
            if let Some(offset) = memrchr2(b'\n', b'\r', &self.buffer[self.searched..self.end]) {
                return Ok(self.take(self.searched + offset + 1));
            }
            self.searched = self.end;
            if self.end - self.start == MAX_LINE {
                // XML needs no line breaks, so it can be cut before any tag.
                if let Some(tag @ 1..) = memrchr(b'<', &self.buffer) {
                    return Ok(self.take(tag));
                }
                self.start = self.end;
                return Ok(Block::TooLong);
            }
            if self.source.is_none() {
                return Ok(if self.start == self.end { Block::End } else { self.take(self.end) });
            }
            match self.fill() {
                Ok(0) => self.source = None,
                Ok(_) => self.was_empty = false,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if is_bad_gzip(&error) => {
                    self.source = None;
                    return Ok(Block::BadGzip);
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn take(&mut self, end: usize) -> Block<'_> {
        let line = &self.buffer[self.start..end];
        (self.start, self.searched) = (end, end);
        Block::Text(line)
    }

    fn fill(&mut self) -> io::Result<usize> {
        let Some(source) = &mut self.source else { return Ok(0) };
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            (self.start, self.searched) = (0, self.end);
        }
        let limit = MAX_LINE.min(self.end + READ_SIZE);
        self.buffer.resize(self.buffer.len().max(limit), 0);
        let length = source.read(&mut self.buffer[self.end..limit])?;
        self.end += length;
        Ok(length)
    }
}

fn is_bad_gzip(error: &io::Error) -> bool {
    error.raw_os_error().is_none()
        && matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::InvalidInput)
}
