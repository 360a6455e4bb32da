//! One .trc file, which its VM or anyone else may be writing to while it is read.
//!
//! It is read as it was when it was opened. What has gone since is left out and told of, and
//! nothing that has taken its place passes for it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::header::{FileHeader, PageHeader};
use crate::version::{Change, Version};
use crate::{Error, ErrorKind, Warning};

pub(super) struct TraceFile {
    pub path: PathBuf,
    pub header: FileHeader,
    header_bytes: Vec<u8>,
    source: Source,
    opened: Version,
    /// The first change that has cost records.
    loss: Option<Change>,
}

enum Source {
    File(File),
    Memory(Vec<u8>),
}

impl TraceFile {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut file = File::open(path).map_err(|error| Error::reading(path, error))?;
        if let Err(error) = file.rewind() {
            let message = "a trace cannot be read from a pipe; save it to a file first";
            return Err(Error::new(ErrorKind::Io(error.kind()), message).in_file(path));
        }
        Self::new(path, Source::File(file))
    }

    pub fn in_memory(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::new(Path::new("trace"), Source::Memory(bytes))
    }

    fn new(path: &Path, source: Source) -> Result<Self, Error> {
        let unreadable = |why| Error::new(ErrorKind::Trace, why).in_file(path);
        let failed = |error| Error::reading(path, error);
        let (opened, mut bytes) = (source.version().map_err(failed)?, Vec::new());
        source.read(0, FileHeader::PREFIX, &mut bytes).map_err(failed)?;
        let (length, wire) = FileHeader::length(&bytes).map_err(unreadable)?;
        source.read(0, length, &mut bytes).map_err(failed)?;
        if bytes.len() < length {
            return Err(unreadable("the file ends within its header"));
        }
        let header =
            FileHeader::parse(&bytes, wire).ok_or_else(|| unreadable("the header is damaged"))?;
        Ok(Self { path: path.to_owned(), header, header_bytes: bytes, source, opened, loss: None })
    }

    /// The number of pages, and whether the last of them is only a part.
    pub fn count_pages(&self) -> (u32, bool) {
        let bytes = self.opened.length.saturating_sub(self.offset(0));
        let size = self.header.page_size as u64;
        (u32::try_from(bytes.div_ceil(size)).unwrap_or(u32::MAX), !bytes.is_multiple_of(size))
    }

    fn offset(&self, page: u32) -> u64 {
        self.header.length as u64 + u64::from(page) * self.header.page_size as u64
    }

    /// Reads the start of a page, with its header. Returns false if the file has lost some of it.
    pub fn read_start(&mut self, page: u32, bytes: &mut Vec<u8>) -> Result<bool, Error> {
        self.read(self.offset(page), PageHeader::MAX_LENGTH.min(self.header.page_size), bytes)
    }

    /// Reads what is left of the page that this thread began at these ticks: perhaps nothing.
    pub fn read_page(
        &mut self,
        page: u32,
        thread_and_ticks: (u64, u64),
        bytes: &mut Vec<u8>,
    ) -> Result<(), Error> {
        self.read(self.offset(page), self.header.page_size, bytes)?;
        // A write goes from front to back, so if the start is still the old one, so was the rest.
        let mut start = Vec::new();
        self.read_start(page, &mut start)?;
        let is_the_same = |header: PageHeader<'_>| {
            (header.thread_id, header.begun_ticks) == thread_and_ticks && bytes.starts_with(&start)
        };
        if !PageHeader::parse(&start, &self.header).is_some_and(is_the_same) {
            self.loss.get_or_insert(Change::Overwritten);
            bytes.clear();
        }
        Ok(())
    }

    /// Whether the file is still that of the run that [`header`](Self::header) describes.
    pub fn has_its_header(&mut self) -> Result<bool, Error> {
        let mut bytes = Vec::new();
        self.read(0, self.header.length, &mut bytes)?;
        let has_it = bytes == self.header_bytes;
        if !has_it {
            self.loss.get_or_insert(Change::Overwritten);
        }
        Ok(has_it)
    }

    /// Reads no further than the file went at first. Returns false if it now ends sooner.
    fn read(&mut self, offset: u64, length: usize, bytes: &mut Vec<u8>) -> Result<bool, Error> {
        let length = self.opened.length.saturating_sub(offset).min(length as u64) as usize;
        self.source
            .read(offset, length, bytes)
            .map_err(|error| Error::reading(&self.path, error))?;
        if bytes.len() < length {
            self.loss.get_or_insert(Change::Cut);
        }
        Ok(bytes.len() == length)
    }

    /// How the file has changed since it was opened, if it has.
    pub fn change(&self) -> Option<Warning> {
        let change = self.loss.or_else(|| self.opened.change_to(self.source.version().ok()?))?;
        let effect =
            if self.loss.is_some() { "records are missing" } else { "it is shown as it was" };
        Some(Warning::new(&self.path, None, format_args!("{change}; {effect}")))
    }

    pub fn about_page(&self, page: u32, what: &str) -> String {
        format!("the buffer at offset {} {what}", self.offset(page))
    }
}

impl Source {
    fn version(&self) -> io::Result<Version> {
        match self {
            Self::File(file) => Version::of(file),
            Self::Memory(bytes) => Ok(Version::fixed(bytes.len())),
        }
    }

    fn read(&self, offset: u64, length: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
        bytes.clear();
        match self {
            Self::File(file) => {
                let mut file: &File = file;
                file.seek(SeekFrom::Start(offset))?;
                bytes.reserve(length);
                file.take(length as u64).read_to_end(bytes)?;
            }
            Self::Memory(all) => {
                let rest = all.get(offset as usize..).unwrap_or_default();
                bytes.extend_from_slice(&rest[..length.min(rest.len())]);
            }
        }
        Ok(())
    }
}
