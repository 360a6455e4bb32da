//! Reads one log or a set, file after file.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::entry::Entry;
use super::lines::{Line, Lines};
use super::order;
use super::parser::Parser;
use super::queue::Queue;
use super::warning::{Warning, WarningKind};
use crate::error::{Error, ErrorKind};

/// The entries of one log or of a set. Damage is skipped, and noted in
/// [`warnings`](Self::warnings); after an error there are no more entries.
pub struct Reader<'a> {
    current: Option<Lines<'a>>,
    waiting: VecDeque<PathBuf>,
    parser: Parser,
    found_a_log: bool,
}

impl<'a> Reader<'a> {
    /// Reads one log from any source, which needs no buffer of its own.
    ///
    /// # Errors
    /// If its first bytes cannot be read.
    pub fn new(source: impl Read + 'a) -> Result<Self, Error> {
        Ok(Self {
            current: Some(Lines::new(source).map_err(unreadable)?),
            ..Self::of_files(Vec::new())
        })
    }

    /// Reads files as one log. They are taken in the order of their first pauses, so a rotated
    /// set that has wrapped round may be named in any order.
    ///
    /// # Errors
    /// If no file is named, or one of several cannot be read or is no GC log.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        if paths.is_empty() {
            return Err(Error::new(ErrorKind::InvalidOption, "no log was named"));
        }
        // A pipe can be read only once.
        if paths.len() == 1 || !paths.iter().all(|path| path.is_file()) {
            return Ok(Self::of_files(paths));
        }
        let mut timed = Vec::new();
        for path in paths {
            let mut alone = Self { found_a_log: true, ..Self::of_files(vec![path.clone()]) };
            while alone.parser.found.beginning.is_none() && alone.next().transpose()?.is_some() {}
            timed.push((alone.parser.found.beginning.unwrap_or_default(), path));
        }
        order::sort(&mut timed);
        Ok(Self::of_files(timed.into_iter().map(|(_, path)| path).collect()))
    }

    /// What has been skipped or found odd so far: at most one of each kind for each file.
    pub fn warnings(&self) -> &[Warning] {
        &self.parser.found.warnings
    }

    fn of_files(paths: Vec<PathBuf>) -> Self {
        Self { current: None, waiting: paths.into(), parser: Parser::default(), found_a_log: false }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>, Error> {
        loop {
            let is_finished = self.current.is_none() && self.waiting.is_empty();
            if let Some(entry) = self.parser.queue.pop(is_finished) {
                return Ok(Some(entry));
            }
            let Some(lines) = &mut self.current else {
                let Some(path) = self.waiting.pop_front() else { return Ok(None) };
                self.parser.found.begin_file(&path);
                self.current = Some(File::open(path).and_then(Lines::new).map_err(unreadable)?);
                continue;
            };
            self.parser.found.line = lines.number();
            match lines.next().map_err(unreadable)? {
                Line::Text(text) => self.parser.line(text),
                Line::TooLong => self.parser.found.warn(WarningKind::LongLine),
                Line::BadGzip => self.parser.found.warn(WarningKind::BadGzip),
                Line::End => self.end_file()?,
            }
        }
    }

    fn end_file(&mut self) -> Result<(), Error> {
        let was_empty = self.current.take().is_some_and(|lines| lines.was_empty());
        let is_last = self.waiting.is_empty();
        if self.parser.end_file(is_last) {
            self.found_a_log = true;
        } else if !was_empty {
            let known = "OpenJ9's verbose-GC XML, HotSpot's -Xlog:gc text or jvmkit's JSON Lines";
            return Err(Error::new(
                ErrorKind::NotAGcLog,
                format!("not a GC log: expected {known}"),
            ));
        } else if is_last && !self.found_a_log {
            return Err(Error::new(ErrorKind::NotAGcLog, "not a GC log: it is empty"));
        } else {
            self.parser.found.warn(WarningKind::EmptyFile);
        }
        Ok(())
    }
}

fn unreadable(error: io::Error) -> Error {
    Error::io("cannot read the log", error)
}

impl Iterator for Reader<'_> {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next_entry().map_err(|error| {
            self.current = None;
            self.waiting.clear();
            self.parser.queue = Queue::default();
            match &self.parser.found.file {
                Some(path) => error.in_file(path),
                None => error,
            }
        });
        next.transpose()
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Reader").field("waiting", &self.waiting).finish_non_exhaustive()
    }
}
