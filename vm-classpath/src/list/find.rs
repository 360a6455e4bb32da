//! Searching the list.

use std::iter;
use std::ops::Range;

use bytes::Bytes;

use super::{ClassPath, Fingerprint};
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
        self.holders(name.as_ref(), usize::MAX).next().transpose()
    }

    /// Whether an entry before `position` has a class.
    #[cfg(feature = "sweep")]
    pub(crate) fn has_class_before(&self, class: &[u8], position: usize) -> Result<bool> {
        with_file_name(class, |name| Ok(self.holders(name, position).next().transpose()?.is_some()))
    }

    /// The positions of all entries that have a class. The first shadows the others.
    pub fn class_copies(&self, class: impl AsRef<[u8]>) -> Result<Vec<usize>> {
        with_file_name(class.as_ref(), |name| self.holders(name, usize::MAX).collect())
    }

    /// The positions before `end` of the entries that have a name.
    fn holders(&self, name: &[u8], end: usize) -> impl Iterator<Item = Result<usize>> {
        self.candidates(name).take_while(move |it| it.0 < end).filter_map(
            move |(position, entry)| {
                entry.contains(name).map(|has_it| has_it.then_some(position)).transpose()
            },
        )
    }

    /// The entries that may have a name, in order.
    pub(super) fn candidates<'a>(
        &'a self,
        name: &[u8],
    ) -> impl Iterator<Item = (usize, &'a dyn Entry)> + use<'a> {
        // The length comes first: it is what makes the index complete up to there.
        let len = self.nodes.len();
        let name = Fingerprint::of(name);
        let hit = self.index.find(name).filter(|hit| hit.position < len);
        let first = hit.map(|hit| hit.position);
        let indexed = match hit {
            Some(hit) if hit.repeated => hit.position..len,
            Some(hit) => hit.position..hit.position + 1,
            None => 0..0,
        };
        let unindexed = self.unindexed.iter().copied().take_while(move |&position| position < len);
        merge(indexed, unindexed).filter_map(move |position| {
            let node = self.nodes.get(position)?;
            (Some(position) == first || node.is_worth_asking(name))
                .then_some((position, &*node.entry))
        })
    }
}

/// The numbers of a range and of a rising sequence, in order and each once.
fn merge(
    mut range: Range<usize>,
    others: impl Iterator<Item = usize>,
) -> impl Iterator<Item = usize> {
    let mut others = others.peekable();
    iter::from_fn(move || {
        let earlier = others.next_if(|&other| range.is_empty() || other < range.start);
        earlier.or_else(|| {
            let next = range.next()?;
            others.next_if_eq(&next);
            Some(next)
        })
    })
}
