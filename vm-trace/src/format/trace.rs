//! Opening trace files, and finding each thread's pages in them.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::Records;
use super::header::{FileHeader, PageHeader};
use crate::catalog::Catalog;
use crate::{Error, ErrorKind, Warning};

const MAX_WARNINGS: usize = 100;

/// One or more .trc files, such as the generations and snaps of one run. A record that several
/// of them hold is read once.
///
/// It holds 16 bytes for each page. Records are read as they are asked for, a page per thread.
pub struct Trace {
    pub(super) files: Vec<TraceFile>,
    pub(super) threads: Vec<Thread>,
    pub(super) runs: Vec<Run>,
    pub(super) warnings: Warnings,
}

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

pub(super) struct TraceFile {
    pub path: PathBuf,
    pub header: FileHeader,
    source: Box<dyn Source>,
}

/// The files that one process wrote share a clock.
#[derive(Clone, Copy)]
pub(super) struct Run {
    start: (u64, u64),
    /// The latest pair of ticks and milliseconds in any page.
    latest: (u64, u64),
}

pub(super) struct Thread {
    pub run: usize,
    pub id: u64,
    /// More than one if the id was used again.
    pub names: BTreeSet<String>,
    pub pages: Vec<PageRef>,
}

#[derive(Clone, Copy)]
pub(super) struct PageRef {
    pub begun_ticks: u64,
    pub file: u32,
    pub number: u32,
}

#[derive(Clone, Default)]
pub(super) struct Warnings {
    pub shown: Vec<Warning>,
}

impl Trace {
    /// Opens files. Damage is no error as long as a file's header can be read.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let open = |path: &Path| {
            let mut file = File::open(path).map_err(|error| Error::io(path, error))?;
            if let Err(error) = file.rewind() {
                let message = "a trace cannot be read from a pipe; save it to a file first";
                return Err(Error::new(ErrorKind::Io(error.kind()), message).in_file(path));
            }
            TraceFile::open(path, Box::new(file))
        };
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for path in paths {
            match open(path.as_ref()) {
                Ok(file) => files.push(file),
                // A VM that dies as it begins a generation leaves one such file among good ones.
                Err(error) if error.kind() == ErrorKind::Trace => errors.push(error),
                Err(error) => return Err(error),
            }
        }
        if files.is_empty() {
            let none = || Error::new(ErrorKind::Trace, "no trace file was given");
            return Err(errors.into_iter().next().unwrap_or_else(none));
        }
        let mut trace = Self::index(files)?;
        trace.warnings.shown.extend(errors.into_iter().map(Error::into_warning));
        Ok(trace)
    }

    /// Reads a trace that is in memory, such as a snap.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::index(vec![TraceFile::open(Path::new("trace"), Box::new(Cursor::new(bytes)))?])
    }

    /// The records of all threads, merged by time.
    pub fn records<'a>(&mut self, catalog: &'a Catalog) -> Records<'_, 'a> {
        Records::new(self, catalog)
    }

    fn index(mut files: Vec<TraceFile>) -> Result<Self, Error> {
        let (mut threads, mut runs) = (Vec::<Thread>::new(), Vec::<Run>::new());
        let mut warnings = Warnings::default();
        let mut thread_numbers = HashMap::new();
        let mut bytes = Vec::new();
        for (file_number, file) in (0..).zip(&mut files) {
            let start = (file.header.start_ticks, file.header.start_millis);
            let run = runs.iter().position(|run| run.start == start).unwrap_or_else(|| {
                runs.push(Run { start, latest: start });
                runs.len() - 1
            });
            let (count, has_part) = file.count_pages()?;
            if has_part {
                warnings.add(&file.path, "the file is cut off within its last buffer");
            }
            for number in 0..count {
                file.read_page(number, PageHeader::MAX_LENGTH, &mut bytes)?;
                let page = PageHeader::parse(&bytes, &file.header);
                let Some(page) = page.filter(|it| it.newest_ticks != 0 || !it.is_damaged) else {
                    if !has_part || number + 1 < count {
                        warnings.add(&file.path, file.about_page(number, "is unreadable"));
                    }
                    continue;
                };
                if !page.is_damaged {
                    runs[run].latest = runs[run].latest.max(page.calibration);
                }
                let thread = *thread_numbers.entry((run, page.thread_id)).or_insert_with(|| {
                    threads.push(Thread {
                        run,
                        id: page.thread_id,
                        names: BTreeSet::new(),
                        pages: Vec::new(),
                    });
                    threads.len() - 1
                });
                let Thread { names, pages, .. } = &mut threads[thread];
                names.insert(String::from_utf8_lossy(page.thread_name).into_owned());
                pages.push(PageRef { begun_ticks: page.begun_ticks, file: file_number, number });
            }
        }
        // Files that wrap, and generations, hold pages out of order.
        for thread in &mut threads {
            thread.pages.sort_unstable_by_key(|page| (page.begun_ticks, page.file, page.number));
        }
        Ok(Self { files, threads, runs, warnings })
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let paths: Vec<_> = self.files.iter().map(|file| &file.path).collect();
        out.debug_struct("Trace").field("files", &paths).finish_non_exhaustive()
    }
}

impl TraceFile {
    fn open(path: &Path, mut source: Box<dyn Source>) -> Result<Self, Error> {
        let unreadable = |why| Error::new(ErrorKind::Trace, why).in_file(path);
        let mut bytes = Vec::new();
        let mut read = |length, bytes: &mut Vec<u8>| {
            read_at(&mut *source, 0, length, bytes).map_err(|error| Error::io(path, error))
        };
        read(FileHeader::PREFIX, &mut bytes)?;
        let (length, wire) = FileHeader::length(&bytes).map_err(unreadable)?;
        read(length, &mut bytes)?;
        if bytes.len() < length {
            return Err(unreadable("the file ends within its header"));
        }
        let header =
            FileHeader::parse(&bytes, wire).ok_or_else(|| unreadable("the header is damaged"))?;
        Ok(Self { path: path.to_owned(), header, source })
    }

    /// The number of pages, and whether the last of them is only a part.
    fn count_pages(&mut self) -> Result<(u32, bool), Error> {
        let length =
            self.source.seek(SeekFrom::End(0)).map_err(|error| Error::io(&self.path, error))?;
        let (bytes, size) = (length.saturating_sub(self.offset(0)), self.header.page_size as u64);
        Ok((u32::try_from(bytes.div_ceil(size)).unwrap_or(u32::MAX), bytes % size != 0))
    }

    fn offset(&self, page: u32) -> u64 {
        self.header.length as u64 + u64::from(page) * self.header.page_size as u64
    }

    /// Reads up to `limit` bytes of a page.
    pub fn read_page(&mut self, page: u32, limit: usize, bytes: &mut Vec<u8>) -> Result<(), Error> {
        let (offset, length) = (self.offset(page), limit.min(self.header.page_size));
        read_at(&mut *self.source, offset, length, bytes)
            .map_err(|error| Error::io(&self.path, error))
    }

    pub fn about_page(&self, page: u32, what: &str) -> String {
        format!("the buffer at offset {} {what}", self.offset(page))
    }
}

fn read_at(
    source: &mut dyn Source,
    offset: u64,
    length: usize,
    bytes: &mut Vec<u8>,
) -> io::Result<()> {
    bytes.clear();
    source.seek(SeekFrom::Start(offset))?;
    source.take(length as u64).read_to_end(bytes).map(drop)
}

impl Run {
    /// Nanoseconds since 1970. The rate is rounded as OpenJ9's formatter rounds it.
    pub fn nanos(&self, ticks: u64) -> u64 {
        let millis = self.latest.1.saturating_sub(self.start.1).max(1);
        let ticks_per_milli = (self.latest.0.saturating_sub(self.start.0) / millis).max(1);
        let elapsed = (i128::from(ticks) - i128::from(self.start.0)) * 1_000_000
            / i128::from(ticks_per_milli);
        (i128::from(self.start.1) * 1_000_000 + elapsed).clamp(0, u64::MAX.into()) as u64
    }

    pub fn start_nanos(&self) -> u64 {
        self.nanos(self.start.0)
    }
}

impl Warnings {
    pub fn add(&mut self, path: &Path, message: impl fmt::Display) {
        match self.shown.len() {
            ..MAX_WARNINGS => self.shown.push(Warning::new(path, None, message)),
            MAX_WARNINGS => {
                self.shown.push(Warning::new(path, None, "further damage is not listed"));
            }
            _ => {}
        }
    }
}
