//! What can go wrong in publishing, saving or reading counters.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// A failure to publish, save or read counters. Its text names the file and what is wrong.
///
/// If the operating system refused, its error is the [`source`](std::error::Error::source), which
/// `{:#}` prints too.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    message: Box<str>,
    source: Option<Arc<io::Error>>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused, for instance because the disk is full.
    Io(io::ErrorKind),
    /// The directory or file is a link, or another user could tamper with it.
    UnsafePath,
    /// Another registry or VM publishes its counters in that file.
    Locked,
    /// The published file has no room for an entry.
    RegionFull,
    /// A name is empty, too long or holds a NUL.
    InvalidName,
    /// A name is already in use for a different kind of entry.
    NameTaken,
    /// No running process with that id publishes counters.
    NoSuchProcess,
    /// The input is not in hsperfdata format.
    NotPerfData,
    /// The format's version, or the platform, is not supported.
    Unsupported,
    /// The JVM had not finished setting the file up.
    NotReady,
    /// The input ends before its last entry does.
    Truncated,
    /// The prologue or an entry breaks the format's rules.
    Malformed,
    /// The input is larger than any JVM's counters.
    TooLarge,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, path: None, message: message.to_string().into(), source: None }
    }

    /// `attempt` completes "cannot ...", and is followed by the file if there is one.
    pub(crate) fn io(attempt: &str, cause: impl Into<io::Error>) -> Self {
        let cause = cause.into();
        let error = Self::new(ErrorKind::Io(cause.kind()), format_args!("cannot {attempt}"));
        Self { source: Some(Arc::new(cause)), ..error }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, &self.source) {
            (Some(path), Some(_)) => write!(out, "{} {}", self.message, path.display())?,
            (Some(path), None) => write!(out, "{}: {}", path.display(), self.message)?,
            (None, _) => out.write_str(&self.message)?,
        }
        match &self.source {
            Some(source) if out.alternate() => write!(out, ": {source}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}
