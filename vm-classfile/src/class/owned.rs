//! A parsed class that keeps its bytes.

use alloc::sync::Arc;
use core::ops::Deref;

use bytes::Bytes;

use super::file::{ClassFile, Storage};
use crate::Result;

/// A [`ClassFile`] that owns its bytes: `Send + Sync + 'static`, and cheap to clone.
///
/// ```
/// use vm_classfile::OwnedClass;
/// # let bytes = vm_classfile::build::ClassBuilder::new("a/B").default_constructor().build()?;
///
/// let class = OwnedClass::parse(bytes)?;
/// // A method borrows its class. To keep one, keep its position.
/// let position = class.find_method("<init>", "()V").unwrap().position();
/// let worker = std::thread::spawn(move || class.method(position).unwrap().is_constructor());
/// assert!(worker.join().unwrap());
/// # Ok::<(), vm_classfile::Error>(())
/// ```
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
