//! Why a call failed.

use std::fmt;

/// Why a call failed. It prints as the message of HotSpot's exception, where there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(ErrorKind);

/// What to throw for an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// `IllegalMonitorStateException`: the thread does not hold the lock.
    NotOwner,
    /// `InterruptedException`. The interrupt status has been cleared.
    Interrupted,
    /// `IllegalArgumentException`.
    NegativeTimeout,
    /// `OutOfMemoryError`: the header has no room for the number of another thread.
    TooManyThreads,
    /// The thread is not attached, or no longer.
    Detached,
}

impl Error {
    /// What to throw.
    pub fn kind(&self) -> ErrorKind {
        self.0
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self(kind)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.0 {
            ErrorKind::NotOwner => "current thread is not owner",
            ErrorKind::Interrupted => "interrupted",
            ErrorKind::NegativeTimeout => "timeout value is negative",
            ErrorKind::TooManyThreads => "too many threads for the layout of the header",
            ErrorKind::Detached => "the thread is not attached",
        })
    }
}

impl std::error::Error for Error {}
