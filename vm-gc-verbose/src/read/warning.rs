//! What the reader skipped, or found odd.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::escape::Escaped;

/// All occurrences of one kind of oddity in one file.
#[derive(Clone, Debug)]
pub struct Warning {
    pub(super) kind: WarningKind,
    pub(super) file: Option<PathBuf>,
    pub(super) line: u64,
    pub(super) count: u64,
    pub(super) text: Option<String>,
}

/// The sort of a [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// Text that is no part of a GC log was skipped.
    OtherOutput,
    /// The last record is cut off, or one that is no pause is damaged. It was skipped.
    BrokenRecord,
    /// An XML log does not end with its footer.
    NoFooter,
    /// Time went backwards: the JVM restarted, logs were joined, or the clock was set.
    TimeWentBack,
    /// A part of the log is missing. Its time does not count.
    Gap,
    /// The lines of several JVMs are mixed, with nothing to tell them apart.
    MixedJvms,
    /// Something looks like a pause and was not understood, so it is in no figure.
    UnreadPause,
    /// Text without a line break or a tag for over 1 MiB was skipped.
    LongLine,
    /// The compressed data is cut off or damaged, and was read only that far.
    BadGzip,
    /// One file of a set is empty, or has only lines of other parts of the JVM.
    EmptyFile,
}

impl Warning {
    /// The sort of oddity.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The file, if the reader opened it.
    pub fn path(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The line of the first occurrence, from 1.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// How often it occurred.
    pub fn count(&self) -> u64 {
        self.count
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(out, "{}:{}: ", file.display(), self.line)?,
            None => write!(out, "line {}: ", self.line)?,
        }
        out.write_str(match self.kind {
            WarningKind::OtherOutput => "skipped text that is no part of a GC log",
            WarningKind::BrokenRecord => "skipped a record that is cut off or damaged",
            WarningKind::NoFooter => "no closing tag: the log is cut off or still being written",
            WarningKind::TimeWentBack => {
                "time goes back (a restart, joined logs or a clock that was set)"
            }
            WarningKind::Gap => "collections are missing before this one; their time is left out",
            WarningKind::MixedJvms => {
                "several JVMs write here, so there is no throughput; \
                -Xlog's pid decorator would tell them apart"
            }
            WarningKind::UnreadPause => "a pause is not counted, as it was not understood",
            WarningKind::LongLine => "skipped a line of over 1 MiB",
            WarningKind::BadGzip => "the gzip data is cut off or damaged; read up to here",
            WarningKind::EmptyFile => "the file says nothing of the collector",
        })?;
        if let Some(text) = &self.text {
            write!(out, ": `{}`", Escaped(text))?;
        }
        if self.count > 1 {
            write!(out, " (and {} more)", self.count - 1)?;
        }
        Ok(())
    }
}
