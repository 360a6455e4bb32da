//! A tree of files.

use std::collections::{HashSet, VecDeque};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use bytes::Bytes;

use crate::entry::{ClassList, Entry, EntryKind, Member, sorted_by_name};
use crate::error::{At, Error, Result};
use crate::layout::Layout;
use crate::names::CLASS_SUFFIX;
use crate::options::Options;
use crate::platform::path_from_bytes;
use crate::size_limit::{SizeLimit, read_file};

/// A directory on the class path. Nothing is cached, so files that appear later are found.
///
/// ```
/// use vm_classpath::{Directory, Entry, Options};
///
/// # let dir = tempfile::tempdir()?;
/// # let classes = dir.path();
/// # std::fs::create_dir(classes.join("app"))?;
/// # std::fs::write(classes.join("app/Main.class"), vm_classfile::build::ClassBuilder::new("app/Main").build()?)?;
/// let directory = Directory::open(classes, &Options::new())?;
/// assert!(directory.contains(b"app/Main.class")?);
/// assert!(!directory.contains(b"../secret")?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

    /// The regular file that `name` means, or a folder that is named as a class, which ends
    /// `java`'s search too. A name that could lead outside means none.
    fn locate(&self, name: &[u8]) -> Option<PathBuf> {
        let relative = path_from_bytes(name);
        let stays_inside = relative.components().all(|part| matches!(part, Component::Normal(_)));
        let counts =
            |it: fs::Metadata| it.is_file() || (it.is_dir() && name.ends_with(CLASS_SUFFIX));
        stays_inside.then(|| self.root.join(relative)).filter(|it| it.metadata().is_ok_and(counts))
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

    fn contents(&self) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        for_each_file(&self.root, |name, path| {
            if let Ok(facts) = path.metadata() {
                members.push(Member::new(name, facts.len()).with_modified(facts.modified().ok()));
            }
        })?;
        Ok(sorted_by_name(members))
    }

    /// Without those of an unpacked war or the like inside it, whose names count from elsewhere.
    fn classes(&self) -> Result<ClassList> {
        let (members, mut classes) = (self.contents()?, ClassList::default());
        let roots = Layout::Bundle.roots(members.iter().map(Member::name));
        for member in members.iter().filter(|member| roots.of(member.name()).is_empty()) {
            classes.push_file(member.name(), member.size(), 0, None);
        }
        Ok(classes.sorted())
    }
}

/// Visits the regular files below `root`, each with its name from there and its path.
///
/// Each real directory is listed once, so loops end. Links are followed last, so that a directory
/// with several names is listed under its own.
pub(crate) fn for_each_file(root: &Path, mut visit: impl FnMut(Vec<u8>, &Path)) -> Result<()> {
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from([(root.to_owned(), Vec::new())]);
    while let Some((directory, prefix)) = pending.pop_front() {
        if !seen.insert(directory.canonicalize().at(&directory)?) {
            continue;
        }
        let children = fs::read_dir(&directory).and_then(Iterator::collect::<io::Result<_>>);
        let mut children: Vec<_> = children.at(&directory)?;
        children.sort_by_cached_key(fs::DirEntry::file_name);
        for child in children {
            let path = child.path();
            let own_kind = child.file_type().at(&path)?;
            let kind = match own_kind.is_symlink() {
                true => path.metadata().map(|facts| facts.file_type()),
                false => Ok(own_kind),
            };
            // A dangling link is no file.
            let Ok(kind) = kind else { continue };
            let mut name = [&prefix, child.file_name().as_encoded_bytes()].concat();
            if kind.is_file() {
                visit(name, &path);
            } else if kind.is_dir() {
                name.push(b'/');
                if own_kind.is_symlink() {
                    pending.push_back((path, name));
                } else {
                    pending.push_front((path, name));
                }
            }
        }
    }
    Ok(())
}
