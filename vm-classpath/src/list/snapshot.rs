//! Searches of a class path whose directories stand still, as during a sweep.
//!
//! A live search asks every directory, since a file may have appeared. Here all directories share
//! one tree of names, and each folder of it is listed when the first search passes through.

use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::Path;
use std::sync::OnceLock;

use hashbrown::HashMap;

use super::class_path::ClassPath;
use super::find::{confirmed, merge};
use crate::entry::EntryKind;
use crate::error::Result;
use crate::names::with_file_name;
use crate::platform::path_from_bytes;

/// Answers as the [`ClassPath`] does, at a cost that does not grow with its directories.
pub(crate) struct Snapshot<'p> {
    path: &'p ClassPath,
    /// The positions of the other entries that are not indexed.
    others: Vec<usize>,
    top: Name,
}

/// A file or folder.
#[derive(Default)]
struct Name {
    /// The positions of the directories that have it.
    holders: Vec<usize>,
    listing: OnceLock<Box<Listing>>,
}

#[derive(Default)]
struct Listing {
    children: HashMap<Box<[u8]>, Name>,
    /// The holders in which the folder may be entered but not listed.
    opaque: Vec<usize>,
}

impl<'p> Snapshot<'p> {
    pub(crate) fn new(path: &'p ClassPath) -> Self {
        let is_directory =
            |&it: &usize| path.entry(it).is_some_and(|entry| entry.kind() == EntryKind::Directory);
        let (holders, others) = path.unindexed.iter().copied().partition(is_directory);
        Self { path, others, top: Name { holders, ..Name::default() } }
    }

    pub(crate) fn locate_class(&self, class: impl AsRef<[u8]>) -> Result<Option<usize>> {
        with_file_name(class.as_ref(), |name| self.holders(name, usize::MAX).next().transpose())
    }

    /// Whether an entry before `position` has a class.
    pub(crate) fn has_class_before(&self, class: &[u8], position: usize) -> Result<bool> {
        with_file_name(class, |name| Ok(self.holders(name, position).next().transpose()?.is_some()))
    }

    pub(crate) fn class_copies(&self, class: impl AsRef<[u8]>) -> Result<Vec<usize>> {
        with_file_name(class.as_ref(), |name| self.holders(name, usize::MAX).collect())
    }

    /// The positions before `end` of the entries that have a name.
    fn holders(&self, name: &[u8], end: usize) -> impl Iterator<Item = Result<usize>> {
        let (listed, opaque) = self.directories_for(name);
        let directories = merge(listed.iter().copied(), opaque.into_iter());
        let candidates = self.path.among(name, merge(directories, self.others.iter().copied()));
        confirmed(candidates.take_while(move |it| it.0 < end), name)
    }

    /// The directories that list a name, and those that would not say.
    fn directories_for(&self, name: &[u8]) -> (&[usize], Vec<usize>) {
        let (mut folder, mut walked, mut opaque) = (&self.top, 0, Vec::new());
        if folder.holders.is_empty() {
            return (&[], opaque);
        }
        for part in name.split(|&byte| byte == b'/') {
            let list = || self.list(&folder.holders, &path_from_bytes(&name[..walked]));
            let listing = folder.listing.get_or_init(list);
            opaque.extend(&listing.opaque);
            opaque.sort_unstable();
            let Some(child) = listing.children.get(part) else { return (&[], opaque) };
            (folder, walked) = (child, walked + part.len() + 1);
        }
        (&folder.holders, opaque)
    }

    fn list(&self, holders: &[usize], folder: &Path) -> Box<Listing> {
        let mut listing = Box::<Listing>::default();
        for (position, entry) in holders.iter().filter_map(|&it| Some((it, self.path.entry(it)?))) {
            let files = fs::read_dir(entry.path().join(folder));
            match files.and_then(Iterator::collect::<std::io::Result<Vec<_>>>) {
                Ok(files) => files.iter().for_each(|file| {
                    let name = file.file_name().into_encoded_bytes().into();
                    listing.children.entry(name).or_default().holders.push(position);
                }),
                Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
                Err(_) => listing.opaque.push(position),
            }
        }
        listing
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::directory::Directory;

    #[test]
    fn it_answers_as_the_live_path_and_asks_only_directories_that_have_the_name() {
        let (dir, path) = (tempfile::tempdir().unwrap(), ClassPath::new());
        let (mut random, classes) =
            (fastrand::Rng::with_seed(5), ["A", "p/A", "p/B", "p/q/A", "r/A"]);
        for number in 0..12 {
            let root = dir.path().join(number.to_string());
            for class in random.choose_multiple(classes, 2) {
                let file = root.join(format!("{class}.class"));
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, "").unwrap();
            }
            path.append(Arc::new(Directory::open(root, path.options()).unwrap()));
        }
        let snapshot = Snapshot::new(&path);
        for class in classes.into_iter().chain(["p/Absent", "s/A", "A.class/A", "../0/A", "/A"]) {
            let copies = path.class_copies(class).unwrap();
            assert_eq!(snapshot.class_copies(class).unwrap(), copies, "{class}");
            let file = format!("{class}.class");
            assert_eq!(snapshot.directories_for(file.as_bytes()), (&copies[..], vec![]));
        }
    }
}
