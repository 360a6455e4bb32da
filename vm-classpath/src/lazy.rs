//! An entry that is opened on first use.

use std::fmt;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use crate::entry::{ClassList, Entry, EntryKind, ListedClass, Member, ReadBuffer};
use crate::meta_index::MetaIndex;
use crate::sync::Once;
use crate::{ErrorKind, Jar, Options, Result};

type Open = dyn Fn(&Path) -> Result<Box<dyn Entry>> + Send + Sync;

/// An entry that is opened on first use. Racing threads may each open it; all use the same one.
///
/// One that is missing or malformed holds nothing for a lookup, as with `java`, and
/// [`resolve`](Self::resolve) says why. Other errors reach the lookup.
///
/// ```
/// use vm_classpath::{Entry, LazyEntry, MetaIndex, Options};
///
/// let index = MetaIndex::new(["sun/nio/cs/"]);
/// let jar = LazyEntry::jar("charsets.jar", &Options::new()).with_meta_index(index);
/// assert!(!jar.contains(b"java/lang/String.class")?);
/// assert!(!jar.is_resolved());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct LazyEntry {
    path: PathBuf,
    kind: EntryKind,
    meta_index: Option<MetaIndex>,
    open: Box<Open>,
    opened: Once<Result<Box<dyn Entry>>>,
}

impl LazyEntry {
    /// A jar. Its manifest's `Class-Path` is not followed.
    pub fn jar(path: impl Into<PathBuf>, options: &Options) -> Self {
        let options = options.clone();
        Self::new(path, EntryKind::Jar, move |path| Jar::open(path, &options))
    }

    /// Any entry, which `open` makes from `path`. No lock is held while it runs.
    pub fn new<E: Entry + 'static>(
        path: impl Into<PathBuf>,
        kind: EntryKind,
        open: impl Fn(&Path) -> Result<E> + Send + Sync + 'static,
    ) -> Self {
        let open: Box<Open> = Box::new(move |path| Ok(Box::new(open(path)?)));
        Self { path: path.into(), kind, meta_index: None, open, opened: Once::new() }
    }

    /// Answers "not here", without opening anything, for the names that `index` rules out.
    #[must_use]
    pub fn with_meta_index(self, index: MetaIndex) -> Self {
        Self { meta_index: Some(index), ..self }
    }

    /// Whether opening has been tried, and its result kept.
    pub fn is_resolved(&self) -> bool {
        self.opened.get().is_some()
    }

    /// Opens the entry, unless that is done. A failure is remembered too, except an
    /// [`ErrorKind::Io`], which may pass.
    pub fn resolve(&self) -> Result<&dyn Entry> {
        let opened = match self.opened.get() {
            Some(opened) => opened,
            None => match (self.open)(&self.path) {
                Err(error) if matches!(error.kind(), ErrorKind::Io(_)) => return Err(error),
                opened => self.opened.keep_first(opened),
            },
        };
        opened.as_deref().map_err(Clone::clone)
    }

    /// The entry to ask for `name`, if any.
    fn resolve_for(&self, name: &[u8]) -> Result<Option<&dyn Entry>> {
        if self.meta_index.as_ref().is_some_and(|index| !index.may_contain(name)) {
            return Ok(None);
        }
        self.resolve().map(Some).or_else(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::Malformed | ErrorKind::Unsupported => Ok(None),
            _ => Err(error),
        })
    }
}

impl Entry for LazyEntry {
    fn path(&self) -> &Path {
        &self.path
    }

    fn kind(&self) -> EntryKind {
        self.kind
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        self.resolve_for(name)?.map_or(Ok(None), |entry| entry.read(name))
    }

    fn contains(&self, name: &[u8]) -> Result<bool> {
        self.resolve_for(name)?.map_or(Ok(false), |entry| entry.contains(name))
    }

    fn module_of(&self, name: &[u8]) -> Option<&str> {
        self.resolve_for(name).ok()??.module_of(name)
    }

    fn contents(&self) -> Result<Vec<Member>> {
        self.resolve()?.contents()
    }

    fn classes(&self) -> Result<ClassList> {
        self.resolve()?.classes()
    }

    fn read_listed(&self, class: ListedClass<'_>) -> Result<Bytes> {
        self.resolve()?.read_listed(class)
    }

    fn read_listed_into<'a>(
        &'a self,
        class: ListedClass<'_>,
        buffer: &'a mut ReadBuffer,
    ) -> Result<&'a [u8]> {
        self.resolve()?.read_listed_into(class, buffer)
    }
}

impl fmt::Debug for LazyEntry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("LazyEntry")
            .field("path", &self.path)
            .field("resolved", &self.is_resolved())
            .finish_non_exhaustive()
    }
}
