//! Searching the list.

use std::iter;

use bytes::Bytes;

use super::class_path::ClassPath;
use super::fingerprint::Fingerprint;
use crate::names::with_file_name;
use crate::{Entry, Result};

/// The bytes of a class or resource, with their origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Found<'a> {
    /// The whole file.
    pub bytes: Bytes,
    /// The entry that supplied it.
    pub entry: &'a dyn Entry,
    /// That entry's position in the list.
    pub position: usize,
}

impl From<Found<'_>> for Bytes {
    fn from(found: Found<'_>) -> Self {
        found.bytes
    }
}

impl ClassPath {
    /// Reads a class, named in modified UTF-8 with slashes: `java/lang/String`. As with `java`, a
    /// first copy that cannot be read is an error, and no later one is tried.
    pub fn find_class(&self, class: impl AsRef<[u8]>) -> Result<Option<Found<'_>>> {
        with_file_name(class.as_ref(), |name| self.find_resource(name))
    }

    /// Reads any file, named in UTF-8 with slashes: `META-INF/MANIFEST.MF`.
    pub fn find_resource(&self, name: impl AsRef<[u8]>) -> Result<Option<Found<'_>>> {
        self.find_resources(name.as_ref()).next().transpose()
    }

    /// Reads each copy of a file in turn, as `ClassLoader.getResources` does.
    pub fn find_resources(
        &self,
        name: impl AsRef<[u8]>,
    ) -> impl Iterator<Item = Result<Found<'_>>> {
        self.candidates(name.as_ref()).filter_map(move |(position, entry)| {
            let bytes = entry.read(name.as_ref()).transpose()?;
            Some(bytes.map(|bytes| Found { bytes, entry, position }))
        })
    }

    /// The position of the entry that supplies a class. The class is not read.
    pub fn locate_class(&self, class: impl AsRef<[u8]>) -> Result<Option<usize>> {
        with_file_name(class.as_ref(), |name| self.locate_resource(name))
    }

    /// The position of the entry that supplies a file. The file is not read.
    pub fn locate_resource(&self, name: impl AsRef<[u8]>) -> Result<Option<usize>> {
        confirmed(self.candidates(name.as_ref()), name.as_ref()).next().transpose()
    }

    /// The positions of all entries that have a class. The first shadows the others.
    pub fn class_copies(&self, class: impl AsRef<[u8]>) -> Result<Vec<usize>> {
        with_file_name(class.as_ref(), |name| confirmed(self.candidates(name), name).collect())
    }

    /// The entries that may have a name, in order.
    fn candidates<'a>(&'a self, name: &[u8]) -> impl Iterator<Item = Candidate<'a>> + use<'a> {
        // The length comes first: it is what makes the other two complete up to there.
        let len = self.len();
        self.among(name, self.unindexed.iter().copied()).take_while(move |it| it.0 < len)
    }

    /// The indexed entries that may have a name, and those at the rising positions `others`.
    pub(super) fn among<'a, I: Iterator<Item = usize>>(
        &'a self,
        name: &[u8],
        others: I,
    ) -> impl Iterator<Item = Candidate<'a>> + use<'a, I> {
        let positions = merge(self.index.holders(Fingerprint::of(name)), others);
        positions.map_while(|position| Some((position, &**self.entry(position)?)))
    }
}

/// An entry with its position.
type Candidate<'a> = (usize, &'a dyn Entry);

/// The positions of the candidates that do have the name.
pub(super) fn confirmed<'a>(
    candidates: impl Iterator<Item = Candidate<'a>>,
    name: &[u8],
) -> impl Iterator<Item = Result<usize>> {
    candidates.filter_map(|(position, entry)| {
        entry.contains(name).map(|has_it| has_it.then_some(position)).transpose()
    })
}

/// The numbers of two rising sequences, in order.
pub(super) fn merge(
    left: impl Iterator<Item = usize>,
    right: impl Iterator<Item = usize>,
) -> impl Iterator<Item = usize> {
    let (mut left, mut right) = (left.peekable(), right.peekable());
    iter::from_fn(move || {
        let next_left = left.peek();
        right.next_if(|it| next_left.is_none_or(|left| it < left)).or_else(|| left.next())
    })
}
