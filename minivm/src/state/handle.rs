//! References that survive a safepoint.
//!
//! `unsafe`: a handle is the address of a slot in a frame or among the thread's local references.
//! Natives get handles as arguments and give them as results, and store none, so that none outlives
//! its [scope](super::Thread::scope).
#![allow(unsafe_code)]

use vm_jni::Ref;
use vm_threads::Heap;

use crate::model::{Class, Jvm, Locate, Object, Place, Scalar, Slot};

/// An object, which is not null. Only a thread that may touch the heap has one.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Handle(pub Ref);

impl Handle {
    /// For a root that holds an object or null.
    #[inline(always)]
    pub fn at(root: Place<'_>) -> Option<Self> {
        Ref::from_bits(root.address() as u64)
            .filter(|_| root.read::<Slot>() != Slot::NULL)
            .map(Self)
    }

    /// Where the object is now. The caller must drop it before the next safepoint.
    #[inline(always)]
    pub(super) fn now<'h>(self) -> Object<'h> {
        // SAFETY: see the top of this file.
        Object::from_word(unsafe { self.0.get() }.expect("a handle is not null"))
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        self.now().slot()
    }

    #[inline(always)]
    pub fn class(self) -> Class {
        self.now().class()
    }

    /// The class that a `Class` object stands for.
    #[inline(always)]
    pub fn as_class(self) -> Class {
        self.now().as_class()
    }

    #[inline(always)]
    pub fn get<T: Scalar>(self, field: impl Locate) -> T {
        self.now().get(field)
    }

    /// Of an array.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.now().length()
    }

    /// Of a `String`.
    pub fn text(self) -> String {
        self.now().text()
    }

    /// A `String` in modified UTF-8.
    pub fn java_string(self) -> vm_classfile::JavaString {
        vm_classfile::JavaString::from_utf16(self.now().units())
    }

    pub fn is(self, other: Self) -> bool {
        self.slot() == other.slot()
    }
}

impl vm_threads::Root<Jvm> for Handle {
    #[inline(always)]
    fn get<'h>(&'h self, _: Heap<'h>) -> Object<'h> {
        self.now()
    }
}

/// An argument or a result of any type.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// A number, null, or nothing.
    Plain(Slot),
    Object(Handle),
}

impl Value {
    pub const NULL: Self = Self::Plain(Slot::NULL);

    #[inline(always)]
    pub fn slot(self) -> Slot {
        match self {
            Self::Plain(slot) => slot,
            Self::Object(object) => object.slot(),
        }
    }

    #[inline(always)]
    pub fn get<T: Scalar>(self) -> T {
        self.slot().get()
    }

    #[inline(always)]
    pub fn object(self) -> Option<Handle> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

impl<T: Scalar> From<T> for Value {
    #[inline(always)]
    fn from(number: T) -> Self {
        Self::Plain(number.into())
    }
}

impl From<()> for Value {
    #[inline(always)]
    fn from((): ()) -> Self {
        Self::NULL
    }
}

impl From<Handle> for Value {
    #[inline(always)]
    fn from(object: Handle) -> Self {
        Self::Object(object)
    }
}

impl From<Option<Handle>> for Value {
    #[inline(always)]
    fn from(object: Option<Handle>) -> Self {
        object.map_or(Self::NULL, Self::Object)
    }
}

/// Its `Class` object.
impl From<Class> for Value {
    #[inline(always)]
    fn from(class: Class) -> Self {
        Handle::at(Place::at(class.data().mirror.address())).into()
    }
}

impl From<Option<Class>> for Value {
    fn from(class: Option<Class>) -> Self {
        class.map_or(Self::NULL, Self::from)
    }
}
