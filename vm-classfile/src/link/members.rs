//! What the linker asks a VM, beyond the hierarchy.

use core::fmt;
use core::hash::Hash;

use crate::{AccessFlags, Field, Hierarchy, JavaStr, Method, Options};

/// A VM's classes with their members, as the linker sees them.
///
/// A member is known by its class and its position there, from 0. A VM that keeps its class files
/// answers [`method`](Self::method) with `file.method(position).map(Into::into)`.
pub trait Members: Hierarchy<Class: Hash> {
    /// What [`load`](Hierarchy::load) would give, if that is known without loading anything.
    fn loaded(&self, from: &Self::Class, name: JavaStr<'_>) -> Option<Self::Class>;

    /// A field that the class itself declares; `None` past the last.
    fn field<'a>(&'a self, class: &'a Self::Class, position: usize) -> Option<Declaration<'a>>;

    /// A method that the class itself declares; `None` past the last.
    fn method<'a>(&'a self, class: &'a Self::Class, position: usize) -> Option<Declaration<'a>>;

    /// The host of the class's nest (JVMS 5.4.4): the class that its `NestHost` attribute names,
    /// if that can be loaded and [`is_nest_host`](super::is_nest_host) agrees, or else the class
    /// itself. Like `load`, it may run Java code. Only errors of the VM, such as running out of
    /// memory, should fail it.
    fn nest_host(&mut self, class: &Self::Class) -> Result<Self::Class, Self::Error>;

    /// What [`nest_host`](Self::nest_host) would give, if that is known without loading anything.
    fn loaded_nest_host(&self, class: &Self::Class) -> Option<Self::Class>;

    /// The position of a field that the class itself declares. The default searches them all.
    fn find_field(
        &self,
        class: &Self::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        let mut fields = (0..).map_while(|position| self.field(class, position));
        fields.position(|field| field.signature() == (name, descriptor))
    }

    /// The position of a method that the class itself declares. The default searches them all.
    fn find_method(
        &self,
        class: &Self::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        methods(self, class).position(|method| method.signature() == (name, descriptor))
    }

    /// Whether `user` may use `class` and its members although the rules forbid it, as HotSpot
    /// lets its reflection accessors do. It is asked only when access would be refused.
    fn waives_access(&self, class: &Self::Class, user: &Self::Class) -> bool {
        let _ = (class, user);
        false
    }

    /// The Java release whose HotSpot to agree with, where releases differ in the error that they
    /// throw. The default is the newest.
    fn release(&self) -> u16 {
        Options::NEWEST_RELEASE
    }
}

/// The methods that a class declares.
pub(super) fn methods<'a, V: Members + ?Sized>(
    vm: &'a V,
    class: &'a V::Class,
) -> impl Iterator<Item = Declaration<'a>> {
    (0..).map_while(move |position| vm.method(class, position))
}

/// A member's name and descriptor.
pub(super) type Signature<'a> = (JavaStr<'a>, JavaStr<'a>);

/// What a class says about one of its fields or methods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration<'a> {
    /// Its name.
    pub name: JavaStr<'a>,
    /// Its descriptor.
    pub descriptor: JavaStr<'a>,
    /// Its access flags.
    pub flags: AccessFlags,
}

impl<'a> Declaration<'a> {
    /// A member from the VM's own metadata, or one that it injects.
    #[inline]
    pub const fn new(name: JavaStr<'a>, descriptor: JavaStr<'a>, flags: AccessFlags) -> Self {
        Self { name, descriptor, flags }
    }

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

    /// The name and the descriptor of a method.
    pub(super) fn signature<'a, V: Members<Class = C>>(&'a self, vm: &'a V) -> Signature<'a> {
        vm.method(&self.class, self.position()).unwrap_or_default().signature()
    }

    /// A method as messages name it.
    pub(super) fn display<'a, V: Members<Class = C>>(&'a self, vm: &'a V) -> impl fmt::Display {
        let (class, (name, descriptor)) = (vm.name(&self.class), self.signature(vm));
        fmt::from_fn(move |out| write!(out, "{class}.{name}{descriptor}"))
    }
}
