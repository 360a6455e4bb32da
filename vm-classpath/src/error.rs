//! Errors and warnings. Each names a path and a cause, on one line.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A result whose error is this crate's by default.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file, or a member of one, cannot be used.
///
/// What the operating system or the class file parser said is its
/// [`source`](std::error::Error::source). `{:#}` prints that too.
#[derive(Clone, Debug)]
pub struct Error(Arc<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    path: PathBuf,
    message: String,
    source: Option<Source>,
}

type Source = Arc<dyn std::error::Error + Send + Sync>;

/// The sorts of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file does not exist.
    NotFound,
    /// The operating system refused to read or write. A missing file is never this, but `NotFound`.
    Io(io::ErrorKind),
    /// The file is damaged, or is not what it was given as.
    Malformed,
    /// The file is well formed, but `java` would not use it.
    Unsupported,
    /// The file is no longer the one that was opened.
    Changed,
    /// The input is past one of the documented limits.
    TooLarge,
}

impl Error {
    /// An error about `path`, for an [`Entry`](crate::Entry) of your own.
    #[cold]
    pub fn new(kind: ErrorKind, path: impl Into<PathBuf>, message: impl Display) -> Self {
        let (path, message) = (path.into(), message.to_string());
        Self(Arc::new(Details { kind, path, message, source: None }))
    }

    /// What the operating system said about `path`.
    #[cold]
    pub fn io(path: impl Into<PathBuf>, error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => {
                Self::new(ErrorKind::NotFound, path, "no such file or directory")
            }
            kind => Self::new(ErrorKind::Io(kind), path, "it cannot be used").caused_by(error),
        }
    }

    /// Sets the [`source`](std::error::Error::source).
    #[must_use]
    pub fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.edited(|details| details.source = Some(Arc::new(source)))
    }

    /// Adds a remark to the message, in brackets.
    pub(crate) fn remarking(self, remark: &str) -> Self {
        self.edited(|details| details.message += &format!(" ({remark})"))
    }

    fn edited(mut self, change: impl FnOnce(&mut Details)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    #[cold]
    pub(crate) fn malformed(path: impl Into<PathBuf>, message: impl Display) -> Self {
        Self::new(ErrorKind::Malformed, path, message)
    }

    #[cold]
    pub(crate) fn changed(path: impl Into<PathBuf>) -> Self {
        Self::new(ErrorKind::Changed, path, "the file has changed since it was opened")
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault. A member of an archive is written `app.jar!/a/B.class`.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What is wrong, without the path or the source.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.path().display(), self.message())?;
        match &self.0.source {
            Some(source) if out.alternate() => write!(out, ": {source}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

/// Names the path in the error of a file operation.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::io(path, error))
    }
}

/// Something odd that did not stop a class path from opening.
#[derive(Clone, Debug)]
pub struct Warning {
    kind: WarningKind,
    cause: Error,
    referrer: Option<PathBuf>,
}

/// The sorts of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// An element is left out, as `java` would leave it out.
    Skipped,
    /// A `Class-Path` reference is left out. [`Warning::referrer`] is the jar that made it.
    SkippedReference,
    /// A jar is on the path, but `java` would load no packaged class from it.
    BrokenManifest,
    /// A target is used without its manifest, for which `java` would skip it.
    IgnoredManifest,
    /// An archive inside a target cannot be opened, so a sweep leaves its classes unjudged.
    UnreadPart,
    /// The shared archive is damaged or out of date, so the jars were read.
    StaleArchive,
    /// The shared archive could not be written.
    UnsavedArchive,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, cause: Error) -> Self {
        Self { kind, cause, referrer: None }
    }

    pub(crate) fn skipped_reference(jar: PathBuf, cause: Error) -> Self {
        Self { kind: WarningKind::SkippedReference, cause, referrer: Some(jar) }
    }

    /// What was done about it.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The jar whose manifest asked for the file at fault, if one did.
    pub fn referrer(&self) -> Option<&Path> {
        self.referrer.as_deref()
    }

    /// The file at fault, and what is wrong with it.
    pub fn cause(&self) -> &Error {
        &self.cause
    }
}

impl Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.kind {
            WarningKind::Skipped | WarningKind::SkippedReference => "skipped",
            WarningKind::UnreadPart => "its classes are not judged",
            WarningKind::BrokenManifest => "java loads no packaged class from it",
            WarningKind::IgnoredManifest => "java -cp would skip this jar",
            WarningKind::StaleArchive => "reading the jars instead",
            WarningKind::UnsavedArchive => "the archive was not saved",
        };
        write!(out, "{:#}; {outcome}", self.cause)?;
        match self.referrer() {
            Some(jar) => write!(out, " (from the Class-Path of {})", jar.display()),
            None => Ok(()),
        }
    }
}
