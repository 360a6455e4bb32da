//! Reads one log or a set, file after file.

use std::collections::VecDeque;
use std::fmt;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use super::entry::Entry;
use super::found::Nature;
use super::input::Source;
use super::lines::{Block, Lines};
use super::order::{self, Beginning};
use super::parser::Parser;
use super::queue::Queue;
use super::warning::{Warning, WarningKind};
use crate::error::{Error, ErrorKind};
use crate::escape::Escaped;

/// So much of a pipe is kept in memory to find its place in a set.
const HEAD: u64 = 1 << 20;

/// One file of a log.
pub struct Input<'a> {
    name: Option<PathBuf>,
    /// Absent for a file that is yet to be opened.
    source: Option<Source<'a>>,
}

impl<'a> Input<'a> {
    /// The file or the pipe at this path.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { name: Some(path.into()), source: None }
    }

    /// Any source, such as standard input, with a name for errors and warnings.
    pub fn stream(name: impl Into<PathBuf>, source: impl Read + 'a) -> Self {
        Self { name: Some(name.into()), source: Some(Box::new(source)) }
    }

    fn open(&mut self) -> io::Result<Source<'a>> {
        match self.source.take() {
            Some(source) => Ok(source),
            None => Ok(Box::new(File::open(self.name.clone().unwrap_or_default())?)),
        }
    }

    /// Reads up to its first fact, and leaves it as it was.
    fn beginning(&mut self) -> Result<Beginning, Error> {
        let name = self.name.clone();
        let is_file = self.source.is_none() && name.as_ref().is_some_and(|path| path.is_file());
        let source = (!is_file).then(|| self.copy_head()).transpose();
        let source = source.map_err(|error| named(unreadable(error), name.as_deref()))?;
        let mut alone = Reader { found_a_log: true, ..Reader::in_order([Input { name, source }]) };
        while alone.parser.found.beginning.is_none() {
            match alone.next() {
                // The rest of a pipe may yet show it to be a log.
                Some(Err(error)) if is_file => return Err(error),
                Some(Ok(_)) => {}
                _ => break,
            }
        }
        Ok(alone.parser.found.beginning.unwrap_or_default())
    }

    fn copy_head(&mut self) -> io::Result<Source<'a>> {
        let (mut source, mut head) = (self.open()?, Vec::new());
        source.by_ref().take(HEAD).read_to_end(&mut head)?;
        self.source = Some(Box::new(Cursor::new(head.clone()).chain(source)));
        Ok(Box::new(Cursor::new(head)))
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Input").field(&self.name).finish()
    }
}

/// The entries of one log or of a set. Damage is skipped, and noted in
/// [`warnings`](Self::warnings); after an error there are no more entries.
///
/// ```
/// use vm_gc_verbose::read::{Fact, Reader};
///
/// let log = "0.331: [GC (Allocation Failure)  17472K->4182K(63360K), 0.0416121 secs]
/// 0.512: [Full GC (System.gc())  9012K->4100K(63360K), 0.0200000 secs]";
/// let mut reader = Reader::new(log.as_bytes())?;
/// let mut kinds = Vec::new();
/// for entry in &mut reader {
///     if let Fact::Pause(pause) = entry?.fact() {
///         kinds.push(pause.kind().to_owned());
///     }
/// }
/// assert_eq!(kinds, ["Young", "Full"]);
/// assert!(reader.warnings().is_empty());
/// # Ok::<(), vm_gc_verbose::Error>(())
/// ```
pub struct Reader<'a> {
    current: Option<Lines<'a>>,
    waiting: VecDeque<Input<'a>>,
    parser: Parser,
    found_a_log: bool,
}

impl<'a> Reader<'a> {
    /// Reads one log from any source, which needs no buffer of its own.
    ///
    /// # Errors
    /// If its first bytes cannot be read.
    pub fn new(source: impl Read + 'a) -> Result<Self, Error> {
        Ok(Self { current: Some(Lines::new(source).map_err(unreadable)?), ..Self::in_order([]) })
    }

    /// Reads files as one log: see [`of`](Self::of).
    ///
    /// # Errors
    /// If no file is named, or one of several cannot be read or is no GC log.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        Self::of(paths.into_iter().map(|path| Input::file(path.as_ref())))
    }

    /// Reads inputs as one log. They are taken in the order of their first entries, so a rotated
    /// set that has wrapped round may be named in any order.
    ///
    /// # Errors
    /// If there is none, or one of several cannot be read or is no GC log.
    pub fn of(inputs: impl IntoIterator<Item = Input<'a>>) -> Result<Self, Error> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        match inputs.len() {
            0 => return Err(Error::new(ErrorKind::InvalidOption, "no log was named")),
            1 => return Ok(Self::in_order(inputs)),
            _ => {}
        }
        let timed = inputs.into_iter().map(|mut input| Ok((input.beginning()?, input)));
        let mut timed = timed.collect::<Result<Vec<_>, Error>>()?;
        order::sort(&mut timed);
        Ok(Self::in_order(timed.into_iter().map(|(_, input)| input)))
    }

    /// What has been skipped or found odd so far: at most one of each kind for each file.
    pub fn warnings(&self) -> &[Warning] {
        &self.parser.found.warnings
    }

    fn in_order(inputs: impl IntoIterator<Item = Input<'a>>) -> Self {
        let waiting = inputs.into_iter().collect();
        let mut parser = Parser::default();
        parser.found.begin_file(None);
        Self { current: None, waiting, parser, found_a_log: false }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>, Error> {
        loop {
            let is_finished = self.current.is_none() && self.waiting.is_empty();
            if let Some(entry) = self.parser.queue.pop(is_finished) {
                return Ok(Some(entry));
            }
            let Some(lines) = &mut self.current else {
                let Some(mut input) = self.waiting.pop_front() else { return Ok(None) };
                self.parser.found.begin_file(input.name.as_deref());
                self.current = Some(input.open().and_then(Lines::new).map_err(unreadable)?);
                continue;
            };
            match lines.next().map_err(unreadable)? {
                Block::Text(text) => self.parser.lines(text),
                Block::TooLong => self.parser.found.warn(WarningKind::LongLine),
                Block::BadGzip => self.parser.found.warn(WarningKind::BadGzip),
                Block::End => self.end_file()?,
            }
        }
    }

    fn end_file(&mut self) -> Result<(), Error> {
        let was_empty = self.current.take().is_some_and(|lines| lines.was_empty());
        let is_last = self.waiting.is_empty();
        let nature = self.parser.end_file(is_last);
        self.found_a_log |= nature == Nature::GcLog;
        let why = match nature {
            Nature::GcLog => return Ok(()),
            Nature::Foreign if !was_empty => match self.parser.found.first_unread() {
                Some(text) => {
                    &format!("no pause is in a form that is known, such as `{}`", Escaped(text))
                }
                None => "expected HotSpot's text, OpenJ9's verbose-GC XML or jvmkit's JSON Lines",
            },
            _ if self.found_a_log || !is_last => {
                self.parser.found.warn(WarningKind::EmptyFile);
                return Ok(());
            }
            Nature::Foreign => "it is empty",
            Nature::Related => "it has no line of the collector's, as -Xlog:gc* gives",
        };
        Err(Error::new(ErrorKind::NotAGcLog, format!("not a GC log: {why}")))
    }
}

fn unreadable(error: io::Error) -> Error {
    Error::io("cannot read the log", error)
}

fn named(error: Error, name: Option<&Path>) -> Error {
    name.into_iter().fold(error, Error::in_file)
}

impl Iterator for Reader<'_> {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next_entry().map_err(|error| {
            self.current = None;
            self.waiting.clear();
            self.parser.queue = Queue::default();
            named(error, self.parser.found.file.as_deref())
        });
        next.transpose()
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Reader").field("waiting", &self.waiting).finish_non_exhaustive()
    }
}
