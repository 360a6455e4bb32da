//! Opening trace files, and finding each thread's pages in them.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use super::file::TraceFile;
use super::header::PageHeader;
use crate::{Error, ErrorKind, Warning};

const MAX_WARNINGS: usize = 100;

/// One or more .trc files, such as the generations and snaps of one run. A record that several
/// of them hold is read once.
///
/// It holds 16 bytes for each page. Records are read as they are asked for, a page per thread.
/// A file that changes meanwhile gives the records that it had when it was opened, as far as they
/// are still there, and a [warning](super::Records::warnings).
pub struct Trace {
    pub(super) files: Vec<TraceFile>,
    pub(super) threads: Vec<Thread>,
    pub(super) runs: Vec<Run>,
    pub(super) warnings: Warnings,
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
        let (mut files, mut errors) = (Vec::new(), Vec::new());
        for path in paths {
            match TraceFile::open(path.as_ref()) {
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
        Self::index(vec![TraceFile::in_memory(bytes)?])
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
            let run_before = runs[run];
            let (count, has_part) = file.count_pages();
            if has_part {
                warnings.add(&file.path, "the file is cut off within its last buffer");
            }
            for number in 0..count {
                let is_there = file.read_start(number, &mut bytes)?;
                let page = PageHeader::parse(&bytes, &file.header);
                if page.is_none() && !is_there {
                    break;
                }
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
            // The pages of a later run must not be dated by this one's clock.
            if !file.has_its_header()? {
                threads.iter_mut().for_each(|it| it.pages.retain(|page| page.file != file_number));
                runs[run] = run_before;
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
