//! The central directory, of which a compact copy is kept.

use std::path::{Path, PathBuf};

use super::end::End;
use super::header::{FIXED_LEN, Header, ZipMember};
use super::source::Source;
use crate::error::{Error, ErrorKind, Result};
use crate::options::Options;
use crate::release::Release;
use crate::size_limit::SizeLimit;

/// `java` holds a directory in one array.
const MAX_DIRECTORY_LEN: u64 = i32::MAX as u64;
/// A directory is read in blocks, so that a false length costs no memory. Any header fits in one.
const BLOCK_LEN: u64 = 256 << 10;

#[derive(Debug)]
pub(crate) struct Zip {
    pub path: PathBuf,
    pub source: Source,
    /// The length of what lies in front of the archive and is not counted in its offsets.
    pub(super) prefix_len: u64,
    pub size_limit: SizeLimit,
    /// Back to back.
    pub names: Vec<u8>,
    /// In the order of the directory. Names may repeat.
    pub members: Vec<ZipMember>,
}

impl Zip {
    /// Reads the directory, and refuses what `java` refuses.
    pub(crate) fn open(path: PathBuf, source: Source, options: &Options) -> Result<Self> {
        if source.len() == 0 {
            return Err(Error::malformed(path, "not a zip archive: it is empty"));
        }
        let end = End::find(&source)?.ok_or_else(|| no_zip(&path, "no usable end record"))?;
        let (names, members, size_limit) = (Vec::new(), Vec::new(), options.size_limit);
        let mut zip = Self { path, source, prefix_len: 0, size_limit, names, members };
        // With nothing in front of it, whatever the record says is not looked at.
        if end.position > 0 {
            zip.read_directory(end, Release(options.release))?;
        }
        Ok(zip)
    }

    fn read_directory(&mut self, end: End, release: Release) -> Result<()> {
        let place = end.directory_and_prefix().filter(|_| end.directory_len < MAX_DIRECTORY_LEN);
        let (mut position, prefix_len) =
            place.ok_or_else(|| no_zip(&self.path, "its end record points outside it"))?;
        self.prefix_len = prefix_len;
        let room = end.directory_len / FIXED_LEN as u64;
        // An older `java` sizes a table of three ints a member by the count's low half, and crashes.
        let is_absurd = end.count as u32 > i32::MAX as u32 / 3;
        if end.count > room && (release.checks_count() || is_absurd) {
            return Err(self.refusal("its end record counts more members than it has room for"));
        }

        self.members.reserve_exact(end.count.min(room).min(u16::MAX.into()) as usize);
        let mut block = vec![0; end.directory_len.min(BLOCK_LEN) as usize];
        while position < end.position {
            let len = (end.position - position).min(BLOCK_LEN) as usize;
            let mut rest = self.source.read_at(&mut block[..len], position)?;
            while let Some(bytes) = Header::len_of(rest).and_then(|len| rest.split_off(..len))
                && let Some(header) = Header::split(bytes)
            {
                self.add(&header, release)?;
            }
            if rest.len() == len {
                return Err(no_zip(&self.path, "its directory is damaged or misplaced"));
            }
            position += (len - rest.len()) as u64;
        }
        self.names.shrink_to_fit();
        Ok(())
    }

    fn add(&mut self, header: &Header<'_>, release: Release) -> Result<()> {
        let member = header.member(self.names.len() as u32, release).map_err(|what| {
            self.refusal(&format!("{} {what}", String::from_utf8_lossy(header.name)))
        })?;
        self.members.push(member);
        self.names.extend_from_slice(header.name);
        Ok(())
    }

    fn refusal(&self, what: &str) -> Error {
        Error::new(ErrorKind::Unsupported, &self.path, format_args!("{what}, which java refuses"))
    }

    pub(crate) fn name(&self, member: &ZipMember) -> &[u8] {
        &self.names[member.name_start as usize..][..member.name_len.into()]
    }
}

fn no_zip(path: &Path, why: &str) -> Error {
    Error::malformed(path, format_args!("not a zip archive, or a cut one ({why})"))
}
