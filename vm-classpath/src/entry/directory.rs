//! A tree of files.

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use bytes::Bytes;

use super::{Entry, EntryKind, Member, sorted_by_name};
use crate::error::At;
use crate::options::SizeLimit;
use crate::platform::path_from_bytes;
use crate::{Error, Options, Result};

/// A directory on the class path. Nothing is cached, so files that appear later are found.
#[derive(Debug)]
pub struct Directory {
    root: PathBuf,
    size_limit: SizeLimit,
}

impl Directory {
    /// Opens the directory at `path`.
    pub fn open(path: impl Into<PathBuf>, options: &Options) -> Result<Self> {
        let root = path.into();
        if !fs::metadata(&root).at(&root)?.is_dir() {
            return Err(Error::malformed(root, "not a directory"));
        }
        Ok(Self { root, size_limit: options.size_limit })
    }

    /// The regular file that `name` means. A name that could lead outside means none.
    fn locate(&self, name: &[u8]) -> Option<PathBuf> {
        let relative = path_from_bytes(name);
        let stays_inside = relative.components().all(|part| matches!(part, Component::Normal(_)));
        stays_inside.then(|| self.root.join(relative)).filter(|file| file.is_file())
    }
}

impl Entry for Directory {
    fn path(&self) -> &Path {
        &self.root
    }

    fn kind(&self) -> EntryKind {
        EntryKind::Directory
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        self.locate(name).map(|file| read_file(&file, self.size_limit).map(Bytes::from)).transpose()
    }

    fn contains(&self, name: &[u8]) -> Result<bool> {
        Ok(self.locate(name).is_some())
    }

    /// Each real directory is listed once, so loops end. Links are followed last, so that a
    /// directory with several names is listed under its own.
    fn contents(&self) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = VecDeque::from([(self.root.clone(), Vec::new())]);
        while let Some((directory, prefix)) = pending.pop_front() {
            if !seen.insert(directory.canonicalize().at(&directory)?) {
                continue;
            }
            let children = fs::read_dir(&directory).and_then(Iterator::collect::<io::Result<_>>);
            let mut children: Vec<_> = children.at(&directory)?;
            children.sort_by_cached_key(fs::DirEntry::file_name);
            for child in children {
                let path = child.path();
                // A dangling link is no file.
                let Ok(facts) = fs::metadata(&path) else { continue };
                let mut name = [&prefix, child.file_name().as_encoded_bytes()].concat();
                if facts.is_file() {
                    let modified = facts.modified().ok();
                    members.push(Member::new(name, facts.len()).with_modified(modified));
                } else if facts.is_dir() {
                    name.push(b'/');
                    if path.is_symlink() {
                        pending.push_back((path, name));
                    } else {
                        pending.push_front((path, name));
                    }
                }
            }
        }
        Ok(sorted_by_name(members))
    }
}

/// Reads a whole file, but never more than the limit, whatever length it claims.
pub(crate) fn read_file(path: &Path, limit: SizeLimit) -> Result<Vec<u8>> {
    let file = File::open(path).at(path)?;
    let claimed = limit.admit(file.metadata().at(path)?.len(), || path.into())?;
    let mut bytes = Vec::with_capacity(claimed);
    file.take(u64::from(limit.0) + 1).read_to_end(&mut bytes).at(path)?;
    limit.admit(bytes.len() as u64, || path.into())?;
    Ok(bytes)
}
