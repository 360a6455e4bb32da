//! What an entry says of one of its files.

use std::time::SystemTime;

/// One file in an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    name: Vec<u8>,
    size: u64,
    stored_size: u64,
    modified: Option<SystemTime>,
}

impl Member {
    /// A file of `size` bytes that is not compressed and has no time.
    pub fn new(name: impl Into<Vec<u8>>, size: u64) -> Self {
        Self { name: name.into(), size, stored_size: size, modified: None }
    }

    /// Sets the compressed size.
    #[must_use]
    pub fn with_stored_size(self, stored_size: u64) -> Self {
        Self { stored_size, ..self }
    }

    /// Sets the time of the last change.
    #[must_use]
    pub fn with_modified(self, modified: Option<SystemTime>) -> Self {
        Self { modified, ..self }
    }

    /// The name to read it by.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Its length when read.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The room that it takes in its entry.
    pub fn stored_size(&self) -> u64 {
        self.stored_size
    }

    /// When it last changed. A jar's times have no zone, and are taken as UTC.
    pub fn modified(&self) -> Option<SystemTime> {
        self.modified
    }
}

pub(crate) fn sorted_by_name(mut members: Vec<Member>) -> Vec<Member> {
    members.sort_by(|a, b| a.name.cmp(&b.name));
    members
}
