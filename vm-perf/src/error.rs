//! What can go wrong in publishing, saving or reading counters.

use std::path::{Path, PathBuf};
use std::{fmt, io};

/// A failure to publish, save or read counters. Its text names the file and the cause.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    message: Box<str>,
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
        Self { kind, path: None, message: message.to_string().into() }
    }

    pub(crate) fn io(cause: impl Into<io::Error>) -> Self {
        let cause = cause.into();
        Self::new(ErrorKind::Io(cause.kind()), cause)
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

    /// What is wrong, without the file.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(out, "{}: ", path.display())?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
