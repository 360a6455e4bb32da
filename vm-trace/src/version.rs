//! Telling that a file was written to while it was read.

use std::fs::File;
use std::time::SystemTime;
use std::{fmt, io};

/// What a write to an open file alters. Renaming another file over it alters nothing, and rightly
/// so: the reader keeps the one that it opened.
#[derive(Clone, Copy, Default)]
pub(crate) struct Version {
    pub length: u64,
    modified: Option<SystemTime>,
}

#[derive(Clone, Copy)]
pub(crate) enum Change {
    Cut,
    Grown,
    Overwritten,
}

impl Version {
    /// A pipe or a device has only one.
    pub fn of(file: &File) -> io::Result<Self> {
        let facts = file.metadata()?;
        let of_a_file = Self { length: facts.len(), modified: facts.modified().ok() };
        Ok(if facts.is_file() { of_a_file } else { Self::default() })
    }

    /// That of bytes in memory.
    pub fn fixed(length: usize) -> Self {
        Self { length: length as u64, modified: None }
    }

    pub fn change_to(self, later: Self) -> Option<Change> {
        match later.length.cmp(&self.length) {
            std::cmp::Ordering::Less => Some(Change::Cut),
            std::cmp::Ordering::Greater => Some(Change::Grown),
            _ => (later.modified != self.modified).then_some(Change::Overwritten),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self {
            Self::Cut => "was cut",
            Self::Grown => "grew",
            Self::Overwritten => "was overwritten",
        };
        write!(out, "the file {what} while it was read")
    }
}
