//! Archives with more members than their end record says.
//!
//! Tools that predate zip64 let the 16-bit count wrap or stick at 65,535. `java` counts the headers
//! itself, while `zip` stops at the count. So `zip` gets a copy of the directory with a true one.

use std::io::{self, Read, Seek, SeekFrom};

use bytes::BufMut;

use super::source::{Cursor, Source};
use crate::Result;

const HEADER_SIGNATURE: &[u8] = b"PK\x01\x02";
const HEADER_LEN: usize = 46;
/// Where a header keeps the lengths of its name, extra field and comment.
const LENGTH_FIELDS: [usize; 3] = [28, 30, 32];
const ZIP64_VERSION: u16 = 45;
/// The length of a zip64 end record, without its signature and this number.
const ZIP64_END_REST_LEN: u64 = 44;

/// Whether another header follows the one at `offset`.
pub(super) fn has_next_header(source: &Source, offset: u64) -> Result<bool> {
    let mut buffer = [0; HEADER_LEN];
    let Some(len) = header_len(source.read_at(&mut buffer, offset)?) else { return Ok(false) };
    Ok(header_len(source.read_at(&mut buffer, offset + len as u64)?).is_some())
}

/// All the headers from `start` on, as a zip64 archive that holds nothing else.
pub(super) fn recounted_directory(source: &Source, start: u64) -> io::Result<Source> {
    let mut input = Cursor::new(source);
    input.seek(SeekFrom::Start(start))?;
    let (mut directory, mut count) = (Vec::new(), 0);
    let mut header = [0; HEADER_LEN];
    loop {
        let len = match input.read_exact(&mut header) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => None,
            read => read.map(|()| header_len(&header))?,
        };
        let Some(len) = len else { break };
        directory.extend_from_slice(&header);
        input.by_ref().take((len - HEADER_LEN) as u64).read_to_end(&mut directory)?;
        count += 1;
    }
    append_end_records(&mut directory, count);
    Ok(Source::Memory(directory.into()))
}

/// The whole length of the header that `bytes` start with, if they do.
fn header_len(bytes: &[u8]) -> Option<usize> {
    let header = bytes.first_chunk::<HEADER_LEN>().filter(|it| it.starts_with(HEADER_SIGNATURE))?;
    let field = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    Some(HEADER_LEN + LENGTH_FIELDS.into_iter().map(field).sum::<usize>())
}

/// APPNOTE 4.3.14 to 4.3.16, for a directory that starts at offset 0.
fn append_end_records(out: &mut Vec<u8>, count: u64) {
    let directory_len = out.len() as u64;
    out.put_slice(b"PK\x06\x06");
    out.put_u64_le(ZIP64_END_REST_LEN);
    out.put_u16_le(ZIP64_VERSION); // Made by.
    out.put_u16_le(ZIP64_VERSION); // Needed.
    out.put_u64_le(0); // Two disk numbers.
    out.put_u64_le(count); // On this disk.
    out.put_u64_le(count);
    out.put_u64_le(directory_len);
    out.put_u64_le(0); // The directory's offset.

    out.put_slice(b"PK\x06\x07");
    out.put_u32_le(0); // The disk of the record above.
    out.put_u64_le(directory_len); // Its offset.
    out.put_u32_le(1); // The number of disks.

    out.put_slice(b"PK\x05\x06");
    out.put_u32_le(0); // Two disk numbers.
    out.put_bytes(0xff, 12); // Counts, length and offset: see the zip64 record.
    out.put_u16_le(0); // The comment's length.
}
