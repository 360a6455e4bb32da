//! A jimage as an entry.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;

use super::catalog::{Catalog, NameBudget};
use super::index::{Index, Location};
use super::{compressed, map};
use crate::entry::{first_bytes, not_listed, sorted_by_name};
use crate::error::At;
use crate::file_pool::PooledFile;
use crate::names::{
    CLASS_SUFFIX, member_path, split_package, to_modified_utf8, to_utf8, with_file_name,
};
use crate::size_limit::SizeLimit;
use crate::{ClassList, Entry, EntryKind, Error, ListedClass, Member, Options, ReadBuffer, Result};

/// The key of a listed class is this plus its offset if it is plain, or else its slot.
const PLAIN_AT: u32 = 1 << 31;
/// A larger class is lent, so that no buffer grows for it.
const MAX_COPIED: usize = 1 << 20;
const DAMAGED_INDEX: &str = "the index of the jimage is damaged";

/// A jimage, such as a JDK's `lib/modules`, plain or compressed. Plain bytes are lent, not copied,
/// unless the caller brings a [`ReadBuffer`] or asks for a copy.
///
/// ```
/// use vm_classpath::Jdk;
///
/// let jdk = Jdk::discover()?;
/// if let Some(image) = jdk.as_ref().and_then(Jdk::image) {
///     assert_eq!(image.module_of_package("java/lang"), Some("java.base"));
///     assert!(image.read_in_module("java.base", "module-info.class")?.is_some());
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Image {
    path: PathBuf,
    index: Index,
    catalog: Catalog,
    size_limit: SizeLimit,
    /// What is mapped, unless the image is in memory.
    file: Option<PooledFile>,
}

impl Image {
    /// Maps the image at `path`. It may be replaced by a rename while in use, but not written to.
    pub fn open(path: impl Into<PathBuf>, options: &Options) -> Result<Self> {
        let path = path.into();
        if !path.metadata().at(&path)?.is_file() {
            return Err(Error::malformed(path, "not a jimage"));
        }
        let file = PooledFile::open(&path, &options.files)?;
        let bytes = file.with_file(|file| map::map(file).at(&path))?;
        Ok(Self { file: Some(file), ..Self::from_bytes(path, bytes, options)? })
    }

    /// An image that is in memory. `path` says where it came from.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: Bytes, options: &Options) -> Result<Self> {
        let path = path.into();
        let index = Index::parse(bytes).map_err(|what| Error::malformed(&path, what))?;
        let catalog =
            Catalog::read(&index).ok_or_else(|| Error::malformed(&path, DAMAGED_INDEX))?;
        Ok(Self { path, index, catalog, size_limit: options.size_limit, file: None })
    }

    /// The names of the modules, sorted.
    pub fn modules(&self) -> impl ExactSizeIterator<Item = &str> {
        self.catalog.modules.iter().map(|module| &**module)
    }

    /// The module that has classes in a package, such as `java/lang`, in modified UTF-8.
    pub fn module_of_package(&self, package: impl AsRef<[u8]>) -> Option<&str> {
        self.catalog.modules_with(package.as_ref()).next()
    }

    /// A file of one module, such as its `module-info.class`.
    pub fn read_in_module(&self, module: &str, name: impl AsRef<[u8]>) -> Result<Option<Bytes>> {
        self.find_in(module, name.as_ref()).map(|location| self.read_at(&location)).transpose()
    }

    /// The same, for a class that is kept. The system maps whole runs of pages around lent bytes,
    /// so a VM that borrows scattered classes holds several times their size.
    pub fn copy_from_module(&self, module: &str, name: impl AsRef<[u8]>) -> Result<Option<Bytes>> {
        let Some(location) = self.find_in(module, name.as_ref()) else { return Ok(None) };
        let bytes = self.read_at(&location)?;
        if location.compressed_size != 0 || bytes.len() > MAX_COPIED {
            return Ok(Some(bytes));
        }
        let mut copy = vec![0; bytes.len()];
        let is_copied = self.copy_into(&mut copy, location.offset);
        Ok(Some(if is_copied { copy.into() } else { bytes }))
    }

    fn find_in(&self, module: &str, name: &[u8]) -> Option<Location> {
        self.catalog.modules.binary_search_by(|known| (**known).cmp(module)).ok()?;
        self.index.find(module.as_bytes(), &to_modified_utf8(name))
    }

    /// A class is in the module of its package. Any module may have any other file.
    fn find(&self, name: &[u8]) -> Option<(&str, Location)> {
        let name = to_modified_utf8(name);
        let look = |module| Some((module, self.index.find(str::as_bytes(module), &name)?));
        match split_package(&name) {
            ([], b"module-info.class") => self.modules().find_map(look),
            (package, file) if file.ends_with(CLASS_SUFFIX) => {
                self.catalog.modules_with(package).find_map(look)
            }
            _ => self.modules().find_map(look),
        }
    }

    /// Visits each resource with its name in UTF-8, its slot and its module.
    fn for_each(&self, mut visit: impl FnMut(&[u8], &Location, u32, u16)) -> Result<()> {
        let mut name = Vec::new();
        let mut budget = NameBudget::of(&self.index);
        let visited = (0..self.index.slots()).try_for_each(|slot| {
            let location = self.index.location(slot)?;
            if let Some(module) = self.catalog.module_at(&location)
                && !self.index.is_preview(&location)
            {
                name.clear();
                self.index.name(&location)?.iter().for_each(|piece| name.extend_from_slice(piece));
                budget.spend(name.len())?;
                visit(&to_utf8(&name), &location, slot, module);
            }
            Some(())
        });
        visited.ok_or_else(|| Error::malformed(&self.path, DAMAGED_INDEX))
    }

    /// Where `data` has a plain class of our own list, which needs no look at the index.
    fn known_range(&self, class: ListedClass<'_>) -> Option<Range<usize>> {
        let start = class.key.checked_sub(PLAIN_AT)? as usize;
        let end = start.checked_add(class.size().try_into().ok()?)?;
        let is_ours = class.is_listed_with(&self.catalog.modules) && end <= self.index.data.len();
        is_ours.then_some(start..end)
    }

    /// The key is only a hint, as the class may come from another entry's list.
    fn listed(&self, class: ListedClass<'_>) -> Result<Location> {
        with_file_name(class.name(), |name| {
            let is_it = |it: &Location| self.index.is_named(it, &to_modified_utf8(name));
            let hinted = self.index.location(class.key).filter(is_it);
            hinted.or_else(|| Some(self.find(name)?.1)).ok_or_else(|| not_listed(&self.path, name))
        })
    }

    fn stored(&self, location: &Location) -> Result<&[u8]> {
        let range = || {
            let start = usize::try_from(location.offset).ok()?;
            self.index.data.get(start..)?.get(..stored_size(location).try_into().ok()?)
        };
        range().ok_or_else(|| Error::malformed(self.path_of(location), "the jimage is cut short"))
    }

    /// Copying a class takes no longer than faulting its pages in, and keeps them out of the
    /// process.
    fn plain<'a>(&'a self, range: Range<usize>, buffer: &'a mut ReadBuffer) -> &'a [u8] {
        if self.file.is_some() && range.len() <= MAX_COPIED {
            let copy = first_bytes(&mut buffer.plain, range.len());
            if self.copy_into(copy, range.start as u64) {
                return copy;
            }
        }
        &self.index.data[range]
    }

    /// It fails if the file has been replaced. The mapping still has the bytes then.
    fn copy_into(&self, copy: &mut [u8], offset: u64) -> bool {
        let read = |file: &PooledFile| file.read_exact_at(copy, self.index.data_start + offset);
        self.file.as_ref().map(read).is_some_and(|it| it.is_ok())
    }

    fn read_at(&self, location: &Location) -> Result<Bytes> {
        match location.compressed_size {
            0 => Ok(self.index.data.slice_ref(self.stored(location)?)),
            _ => self.unpack(location, &mut ReadBuffer::new()),
        }
    }

    fn unpack(&self, location: &Location, buffer: &mut ReadBuffer) -> Result<Bytes> {
        let size = self.size_limit.admit(location.size, || self.path_of(location))?;
        let stored = self.stored(location)?;
        compressed::unpack(&self.index, stored, size, self.size_limit.0, &mut buffer.inflater)
            .map(Bytes::from)
            .map_err(|what| Error::malformed(self.path_of(location), what))
    }

    fn path_of(&self, location: &Location) -> PathBuf {
        let module = self.index.string(location.module).unwrap_or_default();
        let name = self.index.name(location).unwrap_or_default().concat();
        member_path(&self.path, &[module, b"/", &name].concat())
    }
}

fn stored_size(location: &Location) -> u64 {
    if location.compressed_size == 0 { location.size } else { location.compressed_size }
}

impl Entry for Image {
    fn path(&self) -> &Path {
        &self.path
    }

    fn kind(&self) -> EntryKind {
        EntryKind::Image
    }

    fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
        self.find(name).map(|(_, location)| self.read_at(&location)).transpose()
    }

    fn contains(&self, name: &[u8]) -> Result<bool> {
        Ok(self.find(name).is_some())
    }

    fn module_of(&self, name: &[u8]) -> Option<&str> {
        self.find(name).map(|(module, _)| module)
    }

    /// A name that several modules have is listed for each of them.
    fn contents(&self) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        self.for_each(|name, location, _, _| {
            members.push(Member::new(name, location.size).with_stored_size(stored_size(location)));
        })?;
        Ok(sorted_by_name(members))
    }

    fn classes(&self) -> Result<ClassList> {
        let modules = self.catalog.modules.clone();
        let mut classes = ClassList::new(modules, self.index.slots() as usize, self.index.len());
        self.for_each(|name, location, slot, module| {
            let offset =
                u32::try_from(location.offset).ok().filter(|_| location.compressed_size == 0);
            let key = offset.and_then(|offset| offset.checked_add(PLAIN_AT)).unwrap_or(slot);
            classes.push_file(name, location.size, key, Some(module));
        })?;
        Ok(classes.sorted())
    }

    fn read_listed(&self, class: ListedClass<'_>) -> Result<Bytes> {
        match self.known_range(class) {
            Some(range) => Ok(self.index.data.slice(range)),
            None => self.read_at(&self.listed(class)?),
        }
    }

    fn read_listed_into<'a>(
        &'a self,
        class: ListedClass<'_>,
        buffer: &'a mut ReadBuffer,
    ) -> Result<&'a [u8]> {
        if let Some(range) = self.known_range(class) {
            return Ok(self.plain(range, buffer));
        }
        let location = self.listed(class)?;
        if location.compressed_size == 0 {
            return self.stored(&location);
        }
        let bytes = self.unpack(&location, buffer)?;
        Ok(buffer.hold(bytes))
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Image").field("path", &self.path).finish_non_exhaustive()
    }
}
