//! Fields and methods, as plain data.

use crate::declaration::Declaration;
use crate::{AccessFlags, Field, JavaStr, Method};

/// A member's name and descriptor.
pub(super) type Signature<'a> = (JavaStr<'a>, JavaStr<'a>);

impl<'a> Declaration<'a> {
    #[inline]
    pub(super) fn signature(self) -> Signature<'a> {
        (self.name, self.descriptor)
    }

    /// Whether it is a method that takes part in overriding.
    #[inline]
    pub(super) fn is_virtual(self) -> bool {
        is_inherited(self.flags) && !self.name.as_bytes().starts_with(b"<")
    }
}

/// Whether a method with these flags is neither private nor static.
#[inline]
pub(super) fn is_inherited(flags: AccessFlags) -> bool {
    !flags.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC)
}

/// Whether a method with these flags can be overridden from any package.
#[inline]
pub(super) fn is_open(flags: AccessFlags) -> bool {
    flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
}

impl<'a> From<Field<'a>> for Declaration<'a> {
    #[inline]
    fn from(field: Field<'a>) -> Self {
        Self::new(field.name(), field.descriptor(), field.flags())
    }
}

impl<'a> From<Method<'a>> for Declaration<'a> {
    #[inline]
    fn from(method: Method<'a>) -> Self {
        Self::new(method.name(), method.descriptor(), method.flags())
    }
}

/// A field or a method of a loaded class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member<C> {
    class: C,
    position: u32,
    flags: AccessFlags,
}

impl<C> Member<C> {
    /// The field or method at this position, which has these flags.
    #[inline]
    pub const fn new(class: C, position: usize, flags: AccessFlags) -> Self {
        Self { class, position: position as u32, flags }
    }

    /// The class that declares it.
    #[inline]
    pub const fn class(&self) -> &C {
        &self.class
    }

    /// Its position among that class's fields, or among its methods.
    #[inline]
    pub const fn position(&self) -> usize {
        self.position as usize
    }

    /// Its access flags.
    #[inline]
    pub const fn flags(&self) -> AccessFlags {
        self.flags
    }
}
