//! The trait that every element of a class path implements.

use std::fmt::Debug;
use std::path::Path;

use bytes::Bytes;

use super::buffer::ReadBuffer;
use super::class_list::{ClassList, ListedClass};
use super::member::Member;
use crate::names::{member_path, with_file_name};
use crate::{Error, ErrorKind, Result};

/// A source of classes and resources. Only [`path`](Self::path) and [`read`](Self::read) are
/// required; with [`contents`](Self::contents) it can also be swept.
///
/// A `name` is a file name in UTF-8, with slashes: `java/lang/String.class`.
///
/// # Who calls it
///
/// A search calls [`read`](Self::read) or [`contains`](Self::contains) on the searching thread, so on
/// many at once. Appending calls [`path`](Self::path) and [`fixed_names`](Self::fixed_names) once, on
/// the appending thread. A sweep lists and reads on its workers.
///
/// No lock is held during any call. So a method may block, load classes, collect garbage, and search
/// or append to the class path that it is a part of. It must not find a name that `fixed_names` has
/// left out, nor change its answers during a sweep. `None` lets a search go on to the next entry, and
/// an error ends it.
///
/// ```
/// use std::{path::Path, sync::Arc};
/// use vm_classpath::{Bytes, ClassPath, Entry, Result};
///
/// #[derive(Debug)]
/// struct BuiltIn;
///
/// impl Entry for BuiltIn {
///     fn path(&self) -> &Path {
///         Path::new("<built in>")
///     }
///
///     fn read(&self, name: &[u8]) -> Result<Option<Bytes>> {
///         Ok((name == b"vm.properties").then(|| Bytes::from_static(b"name=toy")))
///     }
/// }
///
/// let path = ClassPath::new();
/// path.append(Arc::new(BuiltIn));
/// assert_eq!(path.find_resource("vm.properties")?.unwrap().bytes, "name=toy");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Entry: Debug + Send + Sync {
    /// Where the bytes come from. It need not exist: a nested jar is `app.war!/WEB-INF/lib/a.jar`.
    fn path(&self) -> &Path;

    /// The bytes of a file, or `None` if it is not here.
    fn read(&self, name: &[u8]) -> Result<Option<Bytes>>;

    /// What sort of entry this is.
    fn kind(&self) -> EntryKind {
        EntryKind::Custom
    }

    /// Whether a file is here, readable or not.
    fn contains(&self, name: &[u8]) -> Result<bool> {
        Ok(self.read(name)?.is_some())
    }

    /// The module that supplies a file, in an image or a jmod.
    fn module_of(&self, name: &[u8]) -> Option<&str> {
        let _ = name;
        None
    }

    /// Whether this is the runtime's own archive: `rt.jar`, `lib/modules` or `java.base.jmod`.
    fn is_runtime(&self) -> Result<bool> {
        self.contains(b"java/lang/Object.class")
    }

    /// Every file that [`read`](Self::read) finds, sorted by name.
    fn contents(&self) -> Result<Vec<Member>> {
        Ok(Vec::new())
    }

    /// Every name that [`read`](Self::read) will ever find, if that is known. The class path then
    /// puts them in its index, and asks this entry about no others.
    fn fixed_names(&self) -> Option<Box<dyn Iterator<Item = &[u8]> + '_>> {
        None
    }

    /// The classes, sorted by name.
    fn classes(&self) -> Result<ClassList> {
        let mut classes = ClassList::default();
        for member in self.contents()? {
            classes.push_file(member.name(), member.size(), 0, None);
        }
        Ok(classes.sorted())
    }

    /// The bytes of one of this entry's [`classes`](Self::classes). A class from another entry's
    /// list is looked up by its name, so an entry that wraps another may pass this call on.
    fn read_listed(&self, class: ListedClass<'_>) -> Result<Bytes> {
        with_file_name(class.name(), |name| {
            self.read(name)?.ok_or_else(|| not_listed(self.path(), name))
        })
    }

    /// Like [`read_listed`](Self::read_listed), but jars and images allocate nothing.
    fn read_listed_into<'a>(
        &'a self,
        class: ListedClass<'_>,
        buffer: &'a mut ReadBuffer,
    ) -> Result<&'a [u8]> {
        Ok(buffer.hold(self.read_listed(class)?))
    }
}

pub(crate) fn not_listed(entry: &Path, name: &[u8]) -> Error {
    Error::new(ErrorKind::NotFound, member_path(entry, name), "it was listed, but is not there")
}

/// The sorts of [`Entry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EntryKind {
    /// A [`Directory`](crate::Directory).
    Directory,
    /// A [`Jar`](crate::Jar), or a part of one.
    Jar,
    /// A [`Jar`](crate::Jar) that was opened as a jmod.
    Jmod,
    /// An [`Image`](crate::Image).
    Image,
    /// A [`LoneClass`](crate::LoneClass).
    LoneClass,
    /// An entry of the VM's own.
    Custom,
}
