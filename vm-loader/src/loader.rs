//! What is behind a [`Loader`]. Its record lives as that of a class does.

#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU32, Ordering};

use vm_classfile::Privilege;
use vm_classfile::module::ModuleId;

use crate::handle::{Class, Loader, Unit};
use crate::options::{LoaderOptions, Role};
use crate::sync::Table;
use crate::vm::Vm;

pub(crate) struct LoaderRecord<V: Vm> {
    pub options: LoaderOptions,
    pub parent: Option<Loader<V>>,
    pub unnamed_module: ModuleId,
    pub unnamed_module_hash: AtomicU32,
    /// Written under the registry's lock.
    pub dictionary: Table<Class<V>>,
    pub data: V::LoaderData,
}

// SAFETY: as for `Class`.
unsafe impl<
    V: Vm<
            ClassData: Send + Sync,
            LoaderData: Send + Sync,
            Constant: Send + Sync,
            ThreadId: Send + Sync,
        >,
> Send for Loader<V>
{
}
// SAFETY: as for `Class`.
unsafe impl<
    V: Vm<
            ClassData: Send + Sync,
            LoaderData: Send + Sync,
            Constant: Send + Sync,
            ThreadId: Send + Sync,
        >,
> Sync for Loader<V>
{
}

impl<V: Vm> Loader<V> {
    pub(crate) fn new(record: LoaderRecord<V>) -> Self {
        Self { record: NonNull::from(Box::leak(Box::new(record))).cast(), vm: PhantomData }
    }

    #[inline]
    pub(crate) fn record(self) -> &'static LoaderRecord<V> {
        // SAFETY: only `Unloaded::free` frees a record, and its caller promises that this is over.
        unsafe { self.record.cast().as_ref() }
    }

    /// # Safety
    /// No copy of the handle, and no reference from it, is used again.
    pub(crate) unsafe fn free(self) {
        // SAFETY: it is the box from `new`.
        drop(unsafe { Box::from_raw(self.record.cast::<LoaderRecord<V>>().as_ptr()) });
    }

    /// The handle as a word, for a field of the loader's object.
    pub fn as_ptr(self) -> NonNull<()> {
        self.record
    }

    /// The handle that gave this word.
    ///
    /// # Safety
    /// The word is from [`as_ptr`](Self::as_ptr) of a loader of this `V`, which is not freed.
    pub unsafe fn from_ptr(word: NonNull<()>) -> Self {
        Self { record: word, vm: PhantomData }
    }

    /// The VM's own data.
    #[inline]
    pub fn data(self) -> &'static V::LoaderData {
        &self.record().data
    }

    /// Which of the JDK's loaders it is.
    #[inline]
    pub fn role(self) -> Role {
        self.record().options.role
    }

    /// Its parent, which only the boot loader lacks.
    pub fn parent(self) -> Option<Self> {
        self.record().parent
    }

    /// The module of its classes that are in no named one.
    pub fn unnamed_module(self) -> ModuleId {
        self.record().unnamed_module
    }

    /// Sets the identity hash of that module's object, which messages show.
    pub fn set_unnamed_module_hash(self, hash: u32) {
        self.record().unnamed_module_hash.store(hash, Ordering::Relaxed);
    }

    pub(crate) fn unnamed_module_hash(self) -> u32 {
        self.record().unnamed_module_hash.load(Ordering::Relaxed)
    }

    /// Whether the VM's annotations count in its classes: only in the boot and platform loaders.
    pub fn privilege(self) -> Privilege {
        if self.is_privileged() { Privilege::Privileged } else { Privilege::Ordinary }
    }

    pub(crate) fn is_privileged(self) -> bool {
        matches!(self.role(), Role::Boot | Role::Platform)
    }

    /// The class with this name that it has defined or initiated. It takes no lock, and writes
    /// nothing. For array classes see [`Registry::loaded`](crate::Registry::loaded).
    #[inline]
    pub fn get(self, name: impl AsRef<[u8]>) -> Option<Class<V>> {
        self.record().dictionary.get(name.as_ref())
    }

    /// The named classes that it has defined or initiated, in no order.
    pub fn classes(self) -> impl Iterator<Item = Class<V>> {
        self.record().dictionary.iter()
    }

    pub(crate) fn needs_lock(self) -> bool {
        !self.record().options.parallel_capable
    }
}

/// As HotSpot's messages name it: `'app'`.
impl<V: Vm> fmt::Display for Loader<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.record().options.name_and_id)
    }
}

impl<V: Vm> fmt::Debug for Loader<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Loader({self})")
    }
}

impl<V: Vm> fmt::Debug for Unit<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Loader(loader) => loader.fmt(out),
            Self::Hidden(class) => class.fmt(out),
        }
    }
}
