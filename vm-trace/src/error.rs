//! Errors and warnings, each with the place that it is about.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// What an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Reading or writing failed.
    Io(io::ErrorKind),
    /// A .tdf file is malformed, or no Rust can be generated for it.
    Tdf,
    /// A catalogue is malformed.
    Catalog,
    /// A trace option is malformed, or names something that does not exist.
    InvalidOption,
    /// A component is attached to another engine, or the engine has shut down.
    Unavailable,
    /// A file is not a trace, or its header is beyond repair.
    Trace,
    /// Records were dropped, because an output was too slow.
    RecordsLost,
}

/// Why an operation failed. It prints as `file:line:column: cause`, as far as those are known.
///
/// If reading or writing failed, it says which file, and the system's error is its
/// [`source`](std::error::Error::source). `{:#}` and `{:?}` print that too.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    note: Box<Note>,
    source: Option<Arc<io::Error>>,
}

/// A flaw in an input that was read all the same. It prints like an [`Error`].
#[derive(Clone, Debug)]
pub struct Warning(Note);

/// A line and a column, both from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
struct Note {
    path: Option<PathBuf>,
    position: Option<Position>,
    message: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let note = Note { path: None, position: None, message: message.to_string() };
        Self { kind, note: Box::new(note), source: None }
    }

    /// `attempt` completes "cannot ...", and is followed by the file if there is one.
    pub(crate) fn io(attempt: &str, source: io::Error) -> Self {
        let error = Self::new(ErrorKind::Io(source.kind()), format_args!("cannot {attempt}"));
        Self { source: Some(Arc::new(source)), ..error }
    }

    pub(crate) fn reading(path: &Path, source: io::Error) -> Self {
        Self::io("read", source).in_file(path)
    }

    pub(crate) fn writing(path: &Path, source: io::Error) -> Self {
        Self::io("write", source).in_file(path)
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.note.path = Some(path.to_owned());
        self
    }

    pub(crate) fn at(mut self, position: Position) -> Self {
        self.note.position = Some(position);
        self
    }

    #[cfg(feature = "format")]
    pub(crate) fn into_warning(self) -> Warning {
        Warning(*self.note)
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.note.path.as_deref()
    }

    /// The line at fault, from 1.
    pub fn line(&self) -> Option<usize> {
        self.note.position.map(|position| position.line)
    }

    /// The column at fault, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.note.position.map(|position| position.column)
    }
}

impl Warning {
    pub(crate) fn new(path: &Path, position: Option<Position>, message: impl fmt::Display) -> Self {
        Self(Note { path: Some(path.to_owned()), position, message: message.to_string() })
    }

    /// The file that the warning is about.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// The line, from 1, if the input is text.
    pub fn line(&self) -> Option<usize> {
        self.0.position.map(|position| position.line)
    }

    /// The column, in characters from 1, if the input is text.
    pub fn column(&self) -> Option<usize> {
        self.0.position.map(|position| position.column)
    }
}

/// For the failure of a writer, which has no name.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::io("write the trace", error)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(source) = &self.source else { return self.note.fmt(out) };
        out.write_str(&self.note.message)?;
        if let Some(path) = self.path() {
            write!(out, " {}", path.display())?;
        }
        if out.alternate() { write!(out, ": {source}") } else { Ok(()) }
    }
}

// A build script's `main` prints its error with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self:#}")
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(out, "{}", path.display())?;
            if let Some(Position { line, column }) = self.position {
                write!(out, ":{line}:{column}")?;
            }
            out.write_str(": ")?;
        }
        out.write_str(&self.message)
    }
}
