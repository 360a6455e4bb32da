//! A copy of a central directory that `zip` reads as `java` reads the original.
//!
//! Tools that predate zip64 let the 16-bit count wrap or stick at 65,535. `java` counts the headers
//! itself, while `zip` stops at the count. And `zip` takes a member's name from an Info-ZIP Unicode
//! Path field, which `java` ignores.

use std::io::{self, Read, Seek, SeekFrom};

use bytes::BufMut;

use super::source::{Cursor, Source};

const HEADER_SIGNATURE: &[u8] = b"PK\x01\x02";
const HEADER_LEN: usize = 46;
const UNICODE_PATH: [u8; 2] = *b"up";
const UNASSIGNED_FIELD: [u8; 2] = [0xff, 0xff];
const ZIP64_VERSION: u16 = 45;
/// The length of a zip64 end record, without its signature and this number.
const ZIP64_END_REST_LEN: u64 = 44;

/// All the headers from `start` on, as a zip64 archive that holds nothing else. `None` if `zip`,
/// which has found `known` members, has read them as `java` does.
pub(super) fn mended_directory(
    source: &Source,
    start: u64,
    known: usize,
) -> io::Result<Option<Source>> {
    let mut input = Cursor::new(source);
    input.seek(SeekFrom::Start(start))?;
    let (mut directory, mut count, mut renamed) = (Vec::new(), 0, false);
    let mut header = [0; HEADER_LEN];
    loop {
        match input.read_exact(&mut header) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => break,
            read => read?,
        }
        let Some([name_len, extra_len, comment_len]) = lengths(&header) else { break };
        directory.extend_from_slice(&header);
        let name = directory.len();
        directory.resize(name + name_len + extra_len + comment_len, 0);
        input.read_exact(&mut directory[name..])?;
        renamed |= hide_other_names(&mut directory[name + name_len..][..extra_len]);
        count += 1;
    }
    append_end_records(&mut directory, count as u64);
    Ok((count > known || renamed).then(|| Source::Memory(directory.into())))
}

/// The lengths of the name, the extra fields and the comment, if this is a header.
fn lengths(header: &[u8; HEADER_LEN]) -> Option<[usize; 3]> {
    let field = |at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]]));
    header.starts_with(HEADER_SIGNATURE).then(|| [28, 30, 32].map(field))
}

/// Whether there was one.
fn hide_other_names(mut fields: &mut [u8]) -> bool {
    let mut found = false;
    while let Some(([id @ .., low, high], rest)) = fields.split_first_chunk_mut::<4>() {
        if *id == UNICODE_PATH {
            (*id, found) = (UNASSIGNED_FIELD, true);
        }
        let len = usize::from(u16::from_le_bytes([*low, *high]));
        fields = rest.get_mut(len..).unwrap_or_default();
    }
    found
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
