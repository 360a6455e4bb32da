//! Reading a member: one positioned read, then libdeflate, and no lock.

use std::fmt::Display;

use bytes::Bytes;
use libdeflater::DecompressionError;

use super::directory::{Zip, ZipMember};
use super::source::Source;
use crate::entry::{MAX_INFLATION, first_bytes};
use crate::names::member_path;
use crate::{Error, ReadBuffer, Result};

const HEADER_SIGNATURE: &[u8] = b"PK\x03\x04";
const HEADER_LEN: usize = 30;
/// Only a local header knows the length of its extra field. A longer one costs a second read.
const USUAL_EXTRA_LEN: usize = 64;
/// libdeflate leaves its fast loop about this far from the end of its output.
const INFLATER_SLACK: usize = 320;
const LONGEST_USUAL_HEADER: u64 = 8 << 10;

impl Zip {
    pub(super) fn read(&self, member: &ZipMember) -> Result<Bytes> {
        let mut buffer = ReadBuffer::new();
        let bytes = self.read_into(member, &mut buffer)?;
        if !member.deflated {
            return Ok(Bytes::copy_from_slice(bytes));
        }
        let size = bytes.len();
        buffer.plain.truncate(size);
        Ok(buffer.plain.into())
    }

    pub(super) fn read_into<'b>(
        &self,
        member: &ZipMember,
        buffer: &'b mut ReadBuffer,
    ) -> Result<&'b [u8]> {
        let path = || member_path(&self.path, self.name(member));
        let size = self.size_limit.admit(member.size, path)?;
        let stored_size = self.size_limit.admit(member.stored_size, path)?;
        let possible = match member.deflated {
            true => member.size <= member.stored_size * MAX_INFLATION,
            false => member.size == member.stored_size,
        };
        if !possible || member.stored_size > self.source.len() {
            return Err(self.damaged(member, "its declared sizes are impossible"));
        }

        let mut bytes = self.read_stored(member, stored_size, &mut buffer.packed)?;
        if member.deflated && (size, stored_size) != (0, 0) {
            let plain = first_bytes(&mut buffer.plain, size + INFLATER_SLACK);
            let fault = match buffer.inflater.deflate_decompress(bytes, plain) {
                Ok(count) if count == size => None,
                Ok(count) if count < size => Some("it inflates to less than its declared size"),
                Ok(_) | Err(DecompressionError::InsufficientSpace) => {
                    Some("it inflates past its declared size")
                }
                Err(DecompressionError::BadData) => Some("its compressed data is corrupt"),
            };
            if let Some(fault) = fault {
                return Err(self.damaged(member, fault));
            }
            bytes = &plain[..size];
        }
        // `java` ignores a wrong CRC, so it counts only as the sign of a file rewritten under us.
        if libdeflater::crc32(bytes) != member.crc {
            self.source.check_untouched()?;
        }
        Ok(bytes)
    }

    fn read_stored<'b>(
        &self,
        member: &ZipMember,
        len: usize,
        buffer: &'b mut Vec<u8>,
    ) -> Result<&'b [u8]> {
        let guess = HEADER_LEN + usize::from(member.name_len) + USUAL_EXTRA_LEN + len;
        let read = self.source.read_at(first_bytes(buffer, guess), member.header_offset)?;
        let start = self.header_len(member, read)?;
        if start + len <= read.len() {
            return Ok(&buffer[start..start + len]);
        }
        let stored =
            self.source.read_at(&mut buffer[..len], member.header_offset + start as u64)?;
        if stored.len() < len {
            return Err(self.damaged(member, "it reaches past the end of the archive"));
        }
        Ok(stored)
    }

    fn header_len(&self, member: &ZipMember, bytes: &[u8]) -> Result<usize> {
        local_header_len(bytes).ok_or_else(|| self.damaged(member, "its local header is missing"))
    }

    /// Whether this archive is the data of a member of some other. A cut Spring Boot jar opens
    /// like that, since the last end record in it belongs to one of its libraries.
    pub(super) fn is_member_of_another(&self) -> Result<bool> {
        let start = self.prefix_len.saturating_sub(LONGEST_USUAL_HEADER);
        let mut before = vec![0; (self.prefix_len - start) as usize];
        let before = self.source.read_at(&mut before, start)?;
        let mut headers =
            memchr::memmem::find_iter(before, HEADER_SIGNATURE).map(|at| &before[at..]);
        Ok(headers.any(|header| local_header_len(header) == Some(header.len())))
    }

    /// Opens a member that is an archive itself: in place if it is stored, otherwise in memory.
    pub(super) fn open_nested(&self, member: &ZipMember) -> Result<Self> {
        let source = if member.deflated {
            Source::Memory(self.read(member)?)
        } else {
            let mut header = [0; HEADER_LEN];
            let header = self.source.read_at(&mut header, member.header_offset)?;
            let header_len = self.header_len(member, header)?;
            self.source
                .part(member.header_offset + header_len as u64, member.stored_size)
                .ok_or_else(|| self.damaged(member, "it reaches past the end of the archive"))?
        };
        Self::open(member_path(&self.path, self.name(member)), source, self.size_limit)
    }

    /// Blames the member, unless the whole file has changed.
    #[cold]
    fn damaged(&self, member: &ZipMember, fault: impl Display) -> Error {
        let changed = self.source.check_untouched().err();
        changed
            .unwrap_or_else(|| Error::malformed(member_path(&self.path, self.name(member)), fault))
    }
}

/// The whole length of the local header that `bytes` start with, if they do.
fn local_header_len(bytes: &[u8]) -> Option<usize> {
    let header = bytes.first_chunk::<HEADER_LEN>().filter(|it| it.starts_with(HEADER_SIGNATURE))?;
    let field = |at| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let (name_len, extra_len) = (field(26), field(28));
    Some(HEADER_LEN + name_len + extra_len)
}
