//! Reading a member. One that is as its header says takes one positioned read, libdeflate, and no
//! lock. Any other is streamed, as `java` streams them all.

use std::fmt::Display;
use std::io::{self, Read};
use std::ops::Range;

use bytes::Bytes;
use flate2::read::DeflateDecoder;

use super::directory::Zip;
use super::end::{LOCAL_SIGNATURE, SEE_ZIP64};
use super::header::ZipMember;
use super::source::Source;
use crate::entry::{MAX_INFLATION, ReadBuffer, first_bytes};
use crate::error::{Error, Result};
use crate::names::member_path;
use crate::options::Options;

const HEADER_LEN: usize = 30;
/// Only a local header knows the length of its extra field. A longer one costs a second read.
const USUAL_EXTRA_LEN: usize = 64;
/// libdeflate leaves its fast loop about this far from the end of its output.
const INFLATER_SLACK: usize = 320;
const LONGEST_USUAL_HEADER: u64 = 8 << 10;

/// How much `java` takes of a member whose data is not of its declared size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// That size, whatever follows. So a class is read.
    Declared,
    /// All the data. So a resource is read.
    Stream,
}

impl Zip {
    pub(crate) fn read(&self, member: &ZipMember, extent: Extent) -> Result<Bytes> {
        let mut buffer = ReadBuffer::new();
        let Some(range) = self.read_regular(member, &mut buffer)? else {
            return self.stream(member, extent);
        };
        let bytes = if member.deflated { buffer.plain } else { buffer.packed };
        Ok(Bytes::from(bytes).slice(range))
    }

    pub(crate) fn read_class_into<'b>(
        &self,
        member: &ZipMember,
        buffer: &'b mut ReadBuffer,
    ) -> Result<&'b [u8]> {
        Ok(match self.read_regular(member, buffer)? {
            Some(range) if member.deflated => &buffer.plain[range],
            Some(range) => &buffer.packed[range],
            None => buffer.hold(self.stream(member, Extent::Declared)?),
        })
    }

    /// Where the bytes are in `plain`, or in `packed` if they are stored. `None` unless the sizes
    /// and the CRC are all true.
    fn read_regular(
        &self,
        member: &ZipMember,
        buffer: &mut ReadBuffer,
    ) -> Result<Option<Range<usize>>> {
        if member.has_bad_comment {
            return Err(self.damaged(member, "its comment is not UTF-8, so java cannot read it"));
        } else if member.size >= SEE_ZIP64 {
            return Ok(None);
        }
        let size = self.admit(member, member.size)?;
        let is_possible = member.stored_size <= self.source.len().min(self.size_limit.0.into())
            && match member.deflated {
                true => member.size <= member.stored_size * MAX_INFLATION,
                false => member.size == member.stored_size,
            };
        if !is_possible {
            return Ok(None);
        }
        let Some(stored) = self.read_stored(member, &mut buffer.packed)? else { return Ok(None) };
        let packed = &buffer.packed[stored.clone()];
        if !member.deflated {
            return Ok((libdeflater::crc32(packed) == member.crc).then_some(stored));
        }
        let plain = first_bytes(&mut buffer.plain, size + INFLATER_SLACK);
        let is_regular = buffer.inflater.deflate_decompress(packed, plain) == Ok(size)
            && libdeflater::crc32(&plain[..size]) == member.crc;
        Ok(is_regular.then_some(0..size))
    }

    fn read_stored(
        &self,
        member: &ZipMember,
        buffer: &mut Vec<u8>,
    ) -> Result<Option<Range<usize>>> {
        let (offset, len) = (self.header_position(member), member.stored_size as usize);
        let guess = HEADER_LEN + usize::from(member.name_len) + USUAL_EXTRA_LEN + len;
        let read = self.source.read_at(first_bytes(buffer, guess), offset)?;
        let Some(start) = local_header_len(read) else { return Ok(None) };
        if start + len <= read.len() {
            return Ok(Some(start..start + len));
        }
        let read = self.source.read_at(&mut buffer[..len], offset + start as u64)?;
        Ok((read.len() == len).then_some(0..len))
    }

    #[cold]
    fn stream(&self, member: &ZipMember, extent: Extent) -> Result<Bytes> {
        // `java` keeps a class's size in 32 bits, of which all ones mean "unknown".
        let size = if extent == Extent::Declared { member.size & SEE_ZIP64 } else { member.size };
        let known = Some(size).filter(|&size| size != SEE_ZIP64);
        self.admit(member, known.unwrap_or(0))?;
        let wanted = known.filter(|_| extent == Extent::Declared);
        let most = wanted.unwrap_or(u64::from(self.size_limit.0) + 1);
        let mut bytes = Vec::new();
        if most > 0 {
            let data = self.data(member)?.into_reader();
            // `java` gives zlib one zero byte past the end, which may finish a cut stream.
            let read = match member.deflated {
                true => {
                    DeflateDecoder::new(data.chain(&[0][..])).take(most).read_to_end(&mut bytes)
                }
                false => data.take(most).read_to_end(&mut bytes),
            };
            let corrupt = |_: io::Error| self.damaged(member, "its compressed data is corrupt");
            read.map_err(|error| error.downcast().unwrap_or_else(corrupt))?;
        }
        if wanted.is_some_and(|wanted| wanted > bytes.len() as u64) {
            return Err(self.damaged(member, "its data is shorter than its declared size"));
        }
        self.admit(member, bytes.len() as u64)?;
        // `java` ignores a wrong CRC, so it counts only as the sign of a file rewritten under us.
        if libdeflater::crc32(&bytes) != member.crc {
            self.source.check_untouched()?;
        }
        Ok(bytes.into())
    }

    /// A member's stored bytes, or as many of them as the archive has.
    fn data(&self, member: &ZipMember) -> Result<Source> {
        let (mut header, position) = ([0; HEADER_LEN], self.header_position(member));
        let header_len = local_header_len(self.source.read_at(&mut header, position)?);
        let header_len =
            header_len.ok_or_else(|| self.damaged(member, "its local header is missing"))?;
        Ok(self.source.part(position + header_len as u64, member.stored_size))
    }

    fn header_position(&self, member: &ZipMember) -> u64 {
        member.header_offset.saturating_add(self.prefix_len)
    }

    fn admit(&self, member: &ZipMember, size: u64) -> Result<usize> {
        self.size_limit.admit(size, || member_path(&self.path, self.name(member)))
    }

    /// Whether this archive is the data of a member of some other. A cut Spring Boot jar opens
    /// like that, since the last end record in it belongs to one of its libraries.
    pub(crate) fn is_member_of_another(&self) -> Result<bool> {
        let start = self.prefix_len.saturating_sub(LONGEST_USUAL_HEADER);
        let mut before = vec![0; (self.prefix_len - start) as usize];
        let before = self.source.read_at(&mut before, start)?;
        let mut headers =
            memchr::memmem::find_iter(before, LOCAL_SIGNATURE).map(|at| &before[at..]);
        Ok(headers.any(|header| local_header_len(header) == Some(header.len())))
    }

    /// Opens a member that is an archive itself: in place if it is stored, otherwise in memory.
    pub(crate) fn open_nested(&self, member: &ZipMember, options: &Options) -> Result<Self> {
        let source = match member.deflated {
            true => Source::Memory(self.read(member, Extent::Declared)?),
            false => self.data(member)?,
        };
        Self::open(member_path(&self.path, self.name(member)), source, options)
    }

    /// Blames the member, unless the whole file has changed.
    #[cold]
    pub(crate) fn damaged(&self, member: &ZipMember, what: impl Display) -> Error {
        let changed = self.source.check_untouched().err();
        changed
            .unwrap_or_else(|| Error::malformed(member_path(&self.path, self.name(member)), what))
    }
}

/// The whole length of the local header that `bytes` start with, if they do.
fn local_header_len(bytes: &[u8]) -> Option<usize> {
    let header = bytes.first_chunk::<HEADER_LEN>().filter(|it| it.starts_with(LOCAL_SIGNATURE))?;
    let field = |at| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let (name_len, extra_len) = (field(26), field(28));
    Some(HEADER_LEN + name_len + extra_len)
}
