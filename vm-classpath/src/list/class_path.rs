//! The list itself, and appending to it.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;

use super::fingerprint::Fingerprints;
use super::index::{IndexWriter, NameIndex};
use super::node::{Node, identity_of};
use crate::entry::Entry;
use crate::options::Options;
use crate::platform::PATH_SEPARATOR;
use crate::sync::{AppendList, Mutex, lock};

/// An ordered list of entries, in which the first that has a name supplies it.
///
/// Any thread may append while others search, and no search takes a lock. Entries are never
/// removed, so positions and borrowed entries stay valid. One index covers all jars, so a search
/// costs the same however many there are. It prints in the syntax of `java -cp`.
///
/// ```
/// use std::sync::Arc;
/// use vm_classpath::{ClassPath, Directory};
///
/// # let dir = tempfile::tempdir()?;
/// # let classes = dir.path();
/// # std::fs::create_dir(classes.join("app"))?;
/// # std::fs::write(classes.join("app/Main.class"), vm_classfile::build::ClassBuilder::new("app/Main").build()?)?;
/// let path = ClassPath::new();
/// path.append(Arc::new(Directory::open(classes, path.options())?));
///
/// let loaded = path.load_classfile("app/Main")?.expect("it is in the directory");
/// assert_eq!((loaded.class.name().as_bytes(), loaded.position), (&b"app/Main"[..], 0));
/// assert_eq!(path.system_packages(), [b"app/"]);
/// assert!(path.find_class("app/Absent")?.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ClassPath {
    pub(super) nodes: AppendList<Node>,
    pub(super) index: NameIndex,
    /// The positions of the entries that must be asked about every name.
    pub(super) unindexed: AppendList<usize>,
    writer: Mutex<Writer>,
    /// From a package, with its final slash, to the position that it was last loaded from.
    pub(super) packages: DashMap<Box<[u8]>, usize, foldhash::fast::RandomState>,
    /// What the builder opened its jars with.
    pub(crate) options: Options,
}

#[derive(Default)]
struct Writer {
    identities: HashSet<PathBuf>,
    index: IndexWriter,
}

impl ClassPath {
    /// An empty list.
    pub fn new() -> Self {
        Self::from_nodes(Vec::new(), Options::new())
    }

    pub(crate) fn from_nodes(nodes: Vec<Node>, options: Options) -> Self {
        let path = Self {
            nodes: AppendList::new(),
            index: NameIndex::new(),
            unindexed: AppendList::new(),
            writer: Mutex::new(Writer::default()),
            packages: DashMap::default(),
            options,
        };
        let mut writer = lock(&path.writer);
        let names = nodes.iter().flat_map(|node| &node.names).map(Fingerprints::len).sum();
        path.index.reserve(&mut writer.index, names);
        for node in nodes {
            path.publish(&mut writer, node);
        }
        drop(writer);
        path
    }

    /// The options that this path was opened with. An entry that is opened with them shares its
    /// release and its budget of open files.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Adds an entry at the end, and returns its position.
    pub fn append(&self, entry: Arc<dyn Entry>) -> usize {
        let node = Node::new(entry);
        self.publish(&mut lock(&self.writer), node)
    }

    /// Adds an entry unless one with the same canonical path is there. Of racing calls, one adds it.
    pub fn append_unique(&self, entry: Arc<dyn Entry>) -> Option<usize> {
        let node = Node::new(entry);
        let mut writer = lock(&self.writer);
        if writer.identities.contains(&node.identity) {
            return None;
        }
        Some(self.publish(&mut writer, node))
    }

    fn publish(&self, writer: &mut Writer, node: Node) -> usize {
        let position = self.nodes.len();
        let index = |names| self.index.insert(&mut writer.index, position, names);
        if !node.names.as_ref().is_some_and(index) {
            self.unindexed.push(position);
        }
        writer.identities.insert(node.identity.clone());
        self.nodes.push(node);
        position
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there is no entry.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entry at a position, from 0.
    pub fn entry(&self, position: usize) -> Option<&Arc<dyn Entry>> {
        self.nodes.get(position).map(|node| &node.entry)
    }

    /// The entries that are there now, in order.
    pub fn entries(&self) -> impl Iterator<Item = &Arc<dyn Entry>> {
        self.nodes.iter().map(|node| &node.entry)
    }

    /// Whether an entry has the same canonical path as `path`.
    pub fn contains(&self, path: impl AsRef<Path>) -> bool {
        let identity = identity_of(path.as_ref());
        lock(&self.writer).identities.contains(&identity)
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter()
    }
}

impl Default for ClassPath {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for ClassPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, entry) in self.entries().enumerate() {
            if position > 0 {
                write!(out, "{}", char::from(PATH_SEPARATOR))?;
            }
            write!(out, "{}", entry.path().display())?;
        }
        Ok(())
    }
}

impl fmt::Debug for ClassPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.entries()).finish()
    }
}
