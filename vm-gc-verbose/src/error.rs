//! What can go wrong in opening, closing or reading a log.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// Why a call failed. What the operating system said is its `source()`, and `{:#}` prints both.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    message: String,
    source: Option<Arc<io::Error>>,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option is malformed, or does not apply.
    InvalidOption,
    /// The operating system refused.
    Io(io::ErrorKind),
    /// Records were dropped, because the output was too slow.
    RecordsLost,
    /// An agent is still blocked in a write.
    TimedOut,
    /// The input is in none of the formats that the reader knows.
    NotAGcLog,
}

impl Error {
    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, path: None, message: message.into(), source: None }
    }

    pub(crate) fn io(message: impl Into<String>, source: impl Into<Arc<io::Error>>) -> Self {
        let source = source.into();
        let kind = ErrorKind::Io(source.kind());
        Self { source: Some(source), ..Self::new(kind, message) }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(out, "{}: ", path.display())?;
        }
        out.write_str(&self.message)?;
        match &self.source {
            Some(source) if out.alternate() => write!(out, ": {source}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}
