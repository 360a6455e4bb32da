//! The classes of one entry, in two allocations.

use std::sync::Arc;

use super::name_order::sorted_places;
use crate::names::{CLASS_SUFFIX, to_modified_utf8};

/// The classes of an entry, sorted by name. `module-info` and whatever lies under `META-INF/` are
/// left out, and a multi-release class is here once.
#[derive(Clone, Debug, Default)]
pub struct ClassList {
    names: Vec<u8>,
    modules: Arc<[Box<str>]>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    /// Its name starts where that of the row before ends.
    name_end: usize,
    size: u64,
    key: u32,
    module: Option<u16>,
}

/// One class of a [`ClassList`]. The entry that listed it reads it without looking up its name.
#[derive(Clone, Copy, Debug)]
pub struct ListedClass<'a> {
    name: &'a [u8],
    #[expect(clippy::borrowed_box, reason = "its address tells whose list this is")]
    module: Option<&'a Box<str>>,
    size: u64,
    /// Where the entry that listed it keeps it.
    pub(crate) key: u32,
}

impl ClassList {
    pub(crate) fn new(modules: Arc<[Box<str>]>, files: usize, name_bytes: usize) -> Self {
        Self { names: Vec::with_capacity(name_bytes), modules, rows: Vec::with_capacity(files) }
    }

    /// Adds a file if it is a class. `module` is a place in the list given to `new`.
    pub(crate) fn push_file(&mut self, file: &[u8], size: u64, key: u32, module: Option<u16>) {
        let Some(class) = file.strip_suffix(CLASS_SUFFIX) else { return };
        let folder_of_declaration = class.strip_suffix(b"module-info");
        if class.starts_with(b"META-INF/") || matches!(folder_of_declaration, Some([] | [.., b'/']))
        {
            return;
        }
        self.names.extend_from_slice(&to_modified_utf8(class));
        self.rows.push(Row { name_end: self.names.len(), size, key, module });
    }

    /// Copies the names too, since a sweep reads them in this order.
    pub(crate) fn sorted(self) -> Self {
        let mut sorted = Self::new(Arc::clone(&self.modules), self.len(), self.names.len());
        for place in sorted_places(self.len(), |place| self.name(place)) {
            sorted.names.extend_from_slice(self.name(place));
            sorted.rows.push(Row { name_end: sorted.names.len(), ..self.rows[place] });
        }
        sorted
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
    #[inline]
    pub fn get(&self, index: usize) -> Option<ListedClass<'_>> {
        (index < self.len()).then(|| self.class(index))
    }

    /// The place of the class with this name, by binary search.
    pub fn position(&self, name: impl AsRef<[u8]>) -> Option<usize> {
        // A row's name starts in the row before, so the search needs its place.
        let compare =
            |row| self.name(self.rows.element_offset(row).unwrap_or(0)).cmp(name.as_ref());
        self.rows.binary_search_by(compare).ok()
    }

    /// The classes in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = ListedClass<'_>> + DoubleEndedIterator {
        (0..self.len()).map(|place| self.class(place))
    }

    #[inline]
    fn name(&self, place: usize) -> &[u8] {
        let start = place.checked_sub(1).map_or(0, |before| self.rows[before].name_end);
        &self.names[start..self.rows[place].name_end]
    }

    #[inline]
    fn class(&self, place: usize) -> ListedClass<'_> {
        let row = &self.rows[place];
        ListedClass {
            name: self.name(place),
            module: row.module.map(|module| &self.modules[usize::from(module)]),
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
        self.module.map(|module| &**module)
    }

    /// Whether its list was made with these very modules, which proves who made it.
    pub(crate) fn is_listed_with(self, modules: &[Box<str>]) -> bool {
        self.module.is_some_and(|module| modules.element_offset(module).is_some())
    }

    /// The length of the class file, as its entry declares it.
    pub fn size(self) -> u64 {
        self.size
    }
}
