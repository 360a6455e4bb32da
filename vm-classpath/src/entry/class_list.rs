//! The classes of one entry, in two allocations.

use std::ops::Range;

use crate::names::{CLASS_SUFFIX, split_package, to_modified_utf8};

/// The classes of an entry, sorted by name. `module-info` and whatever lies under `META-INF/` are
/// left out, and a multi-release class is here once.
#[derive(Clone, Debug, Default)]
pub struct ClassList {
    names: Vec<u8>,
    modules: Vec<Box<str>>,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    name: Range<usize>,
    size: u64,
    key: u32,
    module: Option<u16>,
}

/// One class of a [`ClassList`]. The entry that listed it reads it without looking up its name.
#[derive(Clone, Copy, Debug)]
pub struct ListedClass<'a> {
    name: &'a [u8],
    module: Option<&'a str>,
    size: u64,
    /// Where the entry that listed it keeps it.
    pub(crate) key: u32,
}

impl ClassList {
    pub(crate) fn new(modules: Vec<Box<str>>, files: usize, name_bytes: usize) -> Self {
        Self { names: Vec::with_capacity(name_bytes), modules, rows: Vec::with_capacity(files) }
    }

    /// Adds a file if it is a class. `module` is a place in the list given to `new`.
    pub(crate) fn push_file(&mut self, file: &[u8], size: u64, key: u32, module: Option<u16>) {
        let Some(class) = file.strip_suffix(CLASS_SUFFIX) else { return };
        if class.starts_with(b"META-INF/") || split_package(class).1 == b"module-info" {
            return;
        }
        let start = self.names.len();
        self.names.extend_from_slice(&to_modified_utf8(class));
        self.rows.push(Row { name: start..self.names.len(), size, key, module });
    }

    pub(crate) fn sorted(mut self) -> Self {
        // Jars are often nearly sorted, which the stable sort turns to account.
        self.rows.sort_by(|a, b| self.names[a.name.clone()].cmp(&self.names[b.name.clone()]));
        // A sweep reads the names in this order.
        let unsorted = std::mem::take(&mut self.names);
        self.names.reserve_exact(unsorted.len());
        for row in &mut self.rows {
            let start = self.names.len();
            self.names.extend_from_slice(&unsorted[row.name.clone()]);
            row.name = start..self.names.len();
        }
        self
    }

    /// The number of classes.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether there is no class.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The class at a place in the order, from 0.
    pub fn get(&self, index: usize) -> Option<ListedClass<'_>> {
        self.rows.get(index).map(|row| self.class(row))
    }

    /// The place of the class with this name, by binary search.
    pub fn position(&self, name: impl AsRef<[u8]>) -> Option<usize> {
        self.rows.binary_search_by(|row| self.names[row.name.clone()].cmp(name.as_ref())).ok()
    }

    /// The classes in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ListedClass<'_>> + DoubleEndedIterator {
        self.rows.iter().map(|row| self.class(row))
    }

    fn class(&self, row: &Row) -> ListedClass<'_> {
        ListedClass {
            name: &self.names[row.name.clone()],
            module: row.module.map(|module| &*self.modules[usize::from(module)]),
            size: row.size,
            key: row.key,
        }
    }
}

impl<'a> ListedClass<'a> {
    /// The name in modified UTF-8, with slashes and without `.class`.
    pub fn name(self) -> &'a [u8] {
        self.name
    }

    /// The module, in an image or a jmod.
    pub fn module(self) -> Option<&'a str> {
        self.module
    }

    /// The length of the class file, as its entry declares it.
    pub fn size(self) -> u64 {
        self.size
    }
}
