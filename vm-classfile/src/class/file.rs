//! The view of a whole class (JVMS 4.1).

use core::fmt;

use bytes::Bytes;

use super::scan::{Index, MAX_SIZE};
use crate::attribute::{Attributes, List};
use crate::pool::{Pool, Slot, Tag};
use crate::reader::{Reader, u16_at};
use crate::{AccessFlags, JavaStr, PoolIndex, Version};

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
/// | [`OwnedClass`](crate::OwnedClass) | [`Bytes`] | a VM that keeps a class for as long as its loader lives |
#[derive(Clone)]
pub struct ClassFile<'a> {
    pub(super) storage: Storage<'a>,
    pub(super) index: Index,
}

#[derive(Clone)]
pub(super) enum Storage<'a> {
    Borrowed(&'a [u8]),
    Shared(Bytes),
}

impl<'a> ClassFile<'a> {
    /// The size of the largest class file that is read: 64 MiB.
    pub const MAX_SIZE: usize = MAX_SIZE;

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

    /// The constants of one kind, from the last. A walk over these has no branch on their tags.
    #[inline]
    pub(crate) fn constants(&self, tag: Tag) -> impl Iterator<Item = (PoolIndex, &Slot)> {
        let (slots, mut next) =
            (self.index.constants.as_slice(), self.index.last_of_kind.0[tag as usize]);
        core::iter::from_fn(move || {
            let slot = slots.get(next.index())?;
            Some((core::mem::replace(&mut next, slot.previous), slot))
        })
    }

    /// The flags that a VM goes by. They differ from the [stored](Self::raw_flags) ones in that
    /// an interface from before Java 6 is always abstract, and bits that mean nothing for a class
    /// are clear.
    #[inline]
    pub fn flags(&self) -> AccessFlags {
        self.with_implied(self.raw_flags() & (AccessFlags::OF_CLASS | AccessFlags::MODULE))
    }

    #[inline]
    pub(super) fn with_implied(&self, flags: AccessFlags) -> AccessFlags {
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
    #[inline]
    pub fn interfaces(&self) -> List<'_, PoolIndex> {
        let start = self.index.interfaces.and_then(|at| self.bytes().get(at as usize..));
        start.and_then(|bytes| Reader::new(bytes).read()).unwrap_or_default()
    }

    /// The attributes of the class itself.
    #[inline]
    pub fn attributes(&self) -> Attributes<'_> {
        Attributes::at(
            self.pool(),
            self.index.attributes.map_or(self.bytes().len(), |at| at as usize),
        )
    }
}

impl Storage<'_> {
    #[inline]
    pub fn bytes(&self) -> &[u8] {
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
