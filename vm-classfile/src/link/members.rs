//! What the linker asks a VM, beyond the hierarchy.

use core::fmt;
use core::hash::Hash;

use super::ancestry::Ancestry;
use super::member::{Member, Signature};
use crate::declaration::Declaration;
use crate::{Failure, Hierarchy, JavaStr, Options};

/// The result of a stage that may call back into the VM.
pub(super) type Linked<T, V> = Result<T, Failure<<V as Hierarchy>::Error>>;

/// A VM's classes with their members, as the linker sees them.
///
/// A member is known by its class and its position there, from 0. A VM that keeps its class files
/// answers [`method`](Self::method) with `file.method(position).map(Into::into)`.
/// [`Loader`](crate::Loader) is a ready implementation.
///
/// # Contract
///
/// **Who calls it:** the functions of [this module](super), only during a call of the VM's, and on
/// the thread that made that call.
///
/// **[`nest_host`](Self::nest_host)** may do what [`load`](Hierarchy::load) may: run Java code,
/// collect, block and fail. It is asked only when private access crosses classes, and must give
/// the same host every time.
///
/// **Every other method** must not load, collect, or wait for a thread that does: a compiler's
/// thread calls them through [`LoadedOnly`](super::LoadedOnly). A class's members and their
/// positions must never change. What is `loaded` may only grow.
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
        fields(self, class).position(|field| field.signature() == (name, descriptor))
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

    /// An index of the type's supertypes, from [`Ancestries`](super::Ancestries). Without one, a
    /// search takes a step for each superinterface, which is faster for ordinary types.
    fn ancestry<'a>(&'a self, class: &'a Self::Class) -> Option<&'a Ancestry<Self::Class>> {
        let _ = class;
        None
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

/// The fields that a class declares.
pub(super) fn fields<'a, V: Members + ?Sized>(
    vm: &'a V,
    class: &'a V::Class,
) -> impl Iterator<Item = Declaration<'a>> {
    (0..).map_while(move |position| vm.field(class, position))
}

impl<C> Member<C> {
    /// The name and the descriptor of a method.
    pub(super) fn signature<'a, V: Members<Class = C>>(&'a self, vm: &'a V) -> Signature<'a> {
        vm.method(self.class(), self.position()).unwrap_or_default().signature()
    }

    /// A method as messages name it.
    pub(super) fn display<'a, V: Members<Class = C>>(&'a self, vm: &'a V) -> impl fmt::Display {
        let (class, (name, descriptor)) = (vm.name(self.class()), self.signature(vm));
        fmt::from_fn(move |out| write!(out, "{class}.{name}{descriptor}"))
    }
}
