//! A parsed class: its bytes, and an index of where each part starts.

mod member;
mod references;
mod reflection;
mod scan;

use alloc::sync::Arc;
use core::fmt;
use core::ops::Deref;

use bytes::Bytes;

pub use self::member::{Field, Method};
use self::scan::Index;
use crate::attribute::{Attributes, List};
use crate::pool::Pool;
use crate::reader::{Reader, u16_at};
use crate::{AccessFlags, Error, JavaStr, PoolIndex, Result, Version};

/// A class file whose structure is sound. Nothing is copied out of its bytes.
///
/// Parsing makes sure that every part lies inside the file and that the constants, the members
/// and the attributes name constants of the right kinds. So the getters cannot fail. The other
/// rules belong to the [format check](crate::format). To getters such as
/// [`nest_host`](Self::nest_host), an attribute is absent if it is malformed or if the class is
/// from before the release that defined it.
///
/// | | Holds | Suits |
/// |---|---|---|
/// | `ClassFile<'a>` | `&'a [u8]` | a tool that looks at a class and moves on |
/// | [`OwnedClass`] | [`Bytes`] | a VM that keeps a class for as long as its loader lives |
#[derive(Clone)]
pub struct ClassFile<'a> {
    storage: Storage<'a>,
    index: Index,
}

#[derive(Clone)]
enum Storage<'a> {
    Borrowed(&'a [u8]),
    Shared(Bytes),
}

impl<'a> ClassFile<'a> {
    /// The size of the largest class file that is read: 64 MiB.
    pub const MAX_SIZE: usize = 64 << 20;

    /// Parses a class file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Self::parse_storage(Storage::Borrowed(bytes))
    }

    fn parse_storage(storage: Storage<'a>) -> Result<Self> {
        let mut class = Self { storage, index: Index::default() };
        class.fill_index()?;
        Ok(class)
    }

    /// Parses as much as can be read. Parts past the damage are absent, and names that cannot
    /// be followed are empty.
    pub(crate) fn parse_partly(bytes: &'a [u8]) -> (Self, Option<Error>) {
        let mut class = Self { storage: Storage::Borrowed(bytes), index: Index::default() };
        let error = class.fill_index().err();
        (class, error)
    }

    /// Whether a class that was parsed partly is sound up to its own name.
    pub(crate) fn has_sound_start(&self) -> bool {
        self.index.interfaces.is_some() && references::check_start(self).is_ok()
    }

    fn fill_index(&mut self) -> Result<()> {
        let scanned = self.index.scan(self.storage.bytes());
        scanned.and_then(|()| references::check(self)).map_err(|error| self.blame(error))
    }

    /// A version that we do not know explains any other fault.
    #[cold]
    fn blame(&self, error: Error) -> Error {
        let newest = crate::Options::new().preview(true);
        let unknown_version = crate::format::check_version(self.bytes(), newest).err();
        unknown_version.unwrap_or(error).in_class(self.name())
    }

    /// The whole file.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        self.storage.bytes()
    }

    /// The class-file version.
    #[inline]
    pub fn version(&self) -> Version {
        Version { minor: u16_at(self.bytes(), 4), major: u16_at(self.bytes(), 6) }
    }

    /// The constants.
    #[inline]
    pub fn pool(&self) -> Pool<'_> {
        Pool { bytes: self.bytes(), slots: &self.index.constants }
    }

    /// The flags that a VM goes by. They differ from the [stored](Self::raw_flags) ones in that
    /// an interface from before Java 6 is always abstract.
    #[inline]
    pub fn flags(&self) -> AccessFlags {
        let flags = self.raw_flags();
        let implied = flags.is_interface() && self.version().release() < 6;
        if implied { flags | AccessFlags::ABSTRACT } else { flags }
    }

    /// The flags as the file has them.
    #[inline]
    pub fn raw_flags(&self) -> AccessFlags {
        self.index.flags
    }

    /// The internal name, such as `java/lang/String`.
    #[inline]
    pub fn name(&self) -> JavaStr<'_> {
        self.pool().class_name(self.this_class()).unwrap_or_default()
    }

    /// The class's own `Class` constant.
    #[inline]
    pub fn this_class(&self) -> PoolIndex {
        self.index.this_class
    }

    /// The superclass's name. `java/lang/Object` and modules have none.
    #[inline]
    pub fn superclass_name(&self) -> Option<JavaStr<'_>> {
        self.pool().class_name(self.superclass()?).ok()
    }

    /// The superclass's `Class` constant.
    #[inline]
    pub fn superclass(&self) -> Option<PoolIndex> {
        Some(self.index.superclass).filter(|index| index.0 != 0)
    }

    /// The names of the direct superinterfaces.
    pub fn interface_names(&self) -> impl ExactSizeIterator<Item = JavaStr<'_>> + Clone {
        let pool = self.pool();
        self.interfaces().map(move |index| pool.class_name(index).unwrap_or_default())
    }

    /// The `Class` constants of the direct superinterfaces.
    pub fn interfaces(&self) -> List<'_, PoolIndex> {
        let start = self.index.interfaces.and_then(|at| self.bytes().get(at as usize..));
        start.and_then(|bytes| Reader::new(bytes).read()).unwrap_or_default()
    }

    /// The fields, in the order of the file.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field<'_>> + DoubleEndedIterator + Clone {
        (0..self.index.field_count).map(|position| Field::new(self, position))
    }

    /// The methods, in the order of the file.
    pub fn methods(
        &self,
    ) -> impl ExactSizeIterator<Item = Method<'_>> + DoubleEndedIterator + Clone {
        (0..self.index.method_count).map(|position| Method::new(self, position))
    }

    /// The field at a position, in O(1).
    #[inline]
    pub fn field(&self, position: usize) -> Option<Field<'_>> {
        (position < self.index.field_count.into()).then(|| Field::new(self, position as u16))
    }

    /// The method at a position, in O(1).
    #[inline]
    pub fn method(&self, position: usize) -> Option<Method<'_>> {
        (position < self.index.method_count.into()).then(|| Method::new(self, position as u16))
    }

    /// Searches the fields that this class declares. The text is compared as modified UTF-8.
    pub fn find_field(
        &self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> Option<Field<'_>> {
        let (name, descriptor) = (JavaStr::new(name.as_ref()), JavaStr::new(descriptor.as_ref()));
        self.fields().find(|field| field.name() == name && field.descriptor() == descriptor)
    }

    /// Searches the methods that this class declares. The text is compared as modified UTF-8.
    pub fn find_method(
        &self,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> Option<Method<'_>> {
        let (name, descriptor) = (JavaStr::new(name.as_ref()), JavaStr::new(descriptor.as_ref()));
        self.methods().find(|method| method.name() == name && method.descriptor() == descriptor)
    }

    /// The attributes of the class itself.
    #[inline]
    pub fn attributes(&self) -> Attributes<'_> {
        Attributes::at(self.pool(), self.index.attributes.map_or(usize::MAX, |at| at as usize))
    }
}

impl Storage<'_> {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

impl fmt::Debug for ClassFile<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("ClassFile");
        out.field("name", &self.name()).field("version", &self.version()).finish_non_exhaustive()
    }
}

/// A [`ClassFile`] that owns its bytes: `Send + Sync + 'static`, and cheap to clone.
#[derive(Clone, Debug)]
pub struct OwnedClass(Arc<ClassFile<'static>>);

impl OwnedClass {
    /// Parses a class file and keeps its bytes, without copying them.
    pub fn parse(bytes: impl Into<Bytes>) -> Result<Self> {
        Ok(Self(Arc::new(ClassFile::parse_storage(Storage::Shared(bytes.into()))?)))
    }

    /// A handle on the whole file.
    pub fn to_bytes(&self) -> Bytes {
        match self.0.storage {
            Storage::Borrowed(bytes) => Bytes::from_static(bytes),
            Storage::Shared(ref bytes) => bytes.clone(),
        }
    }
}

/// Copies the bytes if they are borrowed, and parses nothing again.
impl From<ClassFile<'_>> for OwnedClass {
    fn from(ClassFile { storage, index }: ClassFile<'_>) -> Self {
        let bytes = match storage {
            Storage::Borrowed(bytes) => Bytes::copy_from_slice(bytes),
            Storage::Shared(bytes) => bytes,
        };
        Self(Arc::new(ClassFile { storage: Storage::Shared(bytes), index }))
    }
}

impl Deref for OwnedClass {
    type Target = ClassFile<'static>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
