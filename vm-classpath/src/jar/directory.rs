//! A zip's central directory. `zip` reads it; we keep a compact copy and drop the rest.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bytes::Buf;
use zip::result::ZipError;
use zip::{CompressionMethod, DateTime, ZipArchive};

use super::mend::mended_directory;
use super::source::{Cursor, Source};
use crate::options::SizeLimit;
use crate::{Error, ErrorKind, Result};

const END_SIGNATURE: &[u8] = b"PK\x05\x06";
const END_LEN: usize = 22;
/// Where an end record has the length of the directory, and then its offset.
const END_DIRECTORY_LEN: usize = 12;
const ZIP64_LOCATOR_SIGNATURE: &[u8] = b"PK\x06\x07";
const ZIP64_LOCATOR_LEN: usize = 20;

#[derive(Debug)]
pub(super) struct Zip {
    pub path: PathBuf,
    pub source: Source,
    /// The length of what lies in front of the archive and is not counted in its offsets.
    pub prefix_len: u64,
    pub size_limit: SizeLimit,
    pub names: Vec<u8>,
    /// Of members with one name, only the last.
    pub members: Vec<ZipMember>,
}

#[derive(Debug)]
pub(super) struct ZipMember {
    name_start: u32,
    pub name_len: u16,
    pub deflated: bool,
    pub crc: u32,
    modified: Option<DateTime>,
    pub header_offset: u64,
    pub stored_size: u64,
    pub size: u64,
}

impl Zip {
    /// Reads the directory, and refuses what `java` refuses.
    pub(super) fn open(path: PathBuf, source: Source, size_limit: SizeLimit) -> Result<Self> {
        if source.len() == 0 {
            return Err(Error::malformed(path, "not a zip archive: it is empty"));
        }
        let unreadable = |error| unreadable(&path, error);
        let archive = ZipArchive::new(Cursor::new(&source)).map_err(unreadable)?;
        if let Some(why) = misplaced_zip64(&source, &archive)? {
            let message = format!("java cannot read a zip64 archive {why}");
            return Err(Error::new(ErrorKind::Unsupported, path, message));
        }
        let (start, prefix_len) = directory_and_prefix(&source, &archive)?;
        let mended = mended_directory(&source, start, archive.len());
        let (names, members) =
            if let Some(directory) = mended.map_err(|it| unreadable(it.into()))? {
                let whole = ZipArchive::new(Cursor::new(&directory)).map_err(unreadable)?;
                copy_directory(&path, &whole, prefix_len)?
            } else {
                copy_directory(&path, &archive, 0)?
            };
        drop(archive);
        Ok(Self { path, source, prefix_len, size_limit, names, members })
    }

    pub(super) fn name(&self, member: &ZipMember) -> &[u8] {
        &self.names[member.name_start as usize..][..member.name_len.into()]
    }
}

/// Takes back our own error if reading failed, and otherwise blames the archive.
fn unreadable(path: &Path, error: ZipError) -> Error {
    let malformed = |why: &dyn Display| {
        Error::malformed(path, format_args!("not a zip archive, or a cut one ({why})"))
    };
    match error {
        ZipError::Io(error) => error.downcast().unwrap_or_else(|error| malformed(&error)),
        ZipError::InvalidArchive(why) => malformed(&why),
        _ => malformed(&error),
    }
}

/// Where the directory starts, and how much lies in front of the archive. If the end record counts
/// no member, `zip` does not look for either.
fn directory_and_prefix(source: &Source, zip: &ZipArchive<Cursor<'_>>) -> Result<(u64, u64)> {
    let found = (zip.central_directory_start(), zip.offset());
    if !zip.is_empty() {
        return Ok(found);
    }
    let mut tail = vec![0; END_LEN + (1 << 16)];
    let tail_start = source.len().saturating_sub(tail.len() as u64);
    let tail = source.read_at(&mut tail, tail_start)?;
    let located = |at: usize| {
        let mut fields = tail.get(at..at + END_LEN)?.get(END_DIRECTORY_LEN..)?;
        let (len, offset) = (fields.get_u32_le(), fields.get_u32_le());
        let start = (tail_start + at as u64).checked_sub(len.into())?;
        Some((start, start.checked_sub(offset.into())?))
    };
    Ok(memchr::memmem::rfind_iter(tail, END_SIGNATURE).find_map(located).unwrap_or(found))
}

/// The names, back to back, and the members. Their local headers lie `shift` bytes further on.
fn copy_directory(
    path: &Path,
    archive: &ZipArchive<Cursor<'_>>,
    shift: u64,
) -> Result<(Vec<u8>, Vec<ZipMember>)> {
    let mut names = Vec::with_capacity(archive.file_names_raw().map(<[u8]>::len).sum());
    let mut members = Vec::with_capacity(archive.len());
    for index in 0..archive.len() {
        let member = archive.by_index_data(index).map_err(|error| unreadable(path, error))?;
        let name = member.name_raw();
        let refuse = |why| {
            let name = String::from_utf8_lossy(name);
            Error::new(ErrorKind::Unsupported, path, format_args!("{name} {why}"))
        };
        let deflated = member.compression() == CompressionMethod::DEFLATE;
        if !deflated && member.compression() != CompressionMethod::STORE {
            return Err(refuse("is neither stored nor deflated, which java refuses"));
        } else if member.encrypted() {
            return Err(refuse("is encrypted, which java refuses"));
        } else if !name.is_ascii() && str::from_utf8(name).is_err() {
            return Err(refuse("is not named in UTF-8, which java refuses"));
        }
        let too_large = |_| Error::new(ErrorKind::TooLarge, path, "its names are too long");
        members.push(ZipMember {
            name_start: names.len().try_into().map_err(too_large)?,
            name_len: name.len().try_into().map_err(too_large)?,
            deflated,
            crc: member.crc32(),
            modified: member.last_modified(),
            header_offset: member.header_start().saturating_add(shift),
            stored_size: member.compressed_size(),
            size: member.size(),
        });
        names.extend_from_slice(name);
    }
    Ok((names, members))
}

/// `zip` finds a zip64 directory that has been shifted or has bytes after it. `java` does not.
fn misplaced_zip64(source: &Source, zip: &ZipArchive<Cursor<'_>>) -> Result<Option<&'static str>> {
    let end_len = (END_LEN + zip.comment().len()) as u64;
    let mut signature = [0; END_SIGNATURE.len()];
    let signature = source.read_at(&mut signature, source.len().saturating_sub(end_len))?;
    let why = match (signature == END_SIGNATURE, zip.offset()) {
        (true, 0) => return Ok(None),
        (true, _) => "whose offsets ignore the bytes in front of it",
        (false, _) => "that has bytes after its end",
    };
    let mut tail = vec![0; ZIP64_LOCATOR_LEN + END_LEN + (1 << 16)];
    let start = source.len().saturating_sub(tail.len() as u64).max(zip.central_directory_start());
    let tail = source.read_at(&mut tail, start)?;
    let is_zip64 = memchr::memmem::find_iter(tail, ZIP64_LOCATOR_SIGNATURE).any(|at| {
        tail.get(at + ZIP64_LOCATOR_LEN..).is_some_and(|end| end.starts_with(END_SIGNATURE))
    });
    Ok(is_zip64.then_some(why))
}

impl ZipMember {
    pub(super) fn modified(&self) -> Option<SystemTime> {
        const DAYS_BEFORE: [u64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
        let leap_days_through = |year: u64| year / 4 - year / 100 + year / 400;

        let time = self.modified?;
        let (year, month) = (u64::from(time.year()), usize::from(time.month()));
        let last_february = if month > 2 { year } else { year - 1 };
        let leap_days = leap_days_through(last_february) - leap_days_through(1969);
        let day_of_year = DAYS_BEFORE.get(month.checked_sub(1)?)? + u64::from(time.day());
        let days = (year - 1970) * 365 + leap_days + day_of_year - 1;
        let minutes = (days * 24 + u64::from(time.hour())) * 60 + u64::from(time.minute());
        Some(SystemTime::UNIX_EPOCH + Duration::from_secs(minutes * 60 + u64::from(time.second())))
    }
}
