//! Resolution that loads nothing.

use core::fmt;

use super::{Ancestry, Declaration, Members};
use crate::{AccessFlags, Hierarchy, JavaStr, Lineage};

/// A view of a VM that answers [`NotLoaded`] where the VM would load a class.
///
/// A compiler thread passes `&mut LoadedOnly(&vm)` to any function of this module. It needs only
/// a shared borrow, and no Java code runs.
///
/// ```
/// # use vm_classfile::{AccessFlags, JavaStr, Loader, OwnedClass, PoolIndex, build::ClassBuilder};
/// # let native = AccessFlags::PUBLIC | AccessFlags::NATIVE;
/// # let object = ClassBuilder::new("java/lang/Object").superclass(PoolIndex(0)).build()?;
/// # let shape = ClassBuilder::new("Shape").declare_method(native, "area", "()D").build()?;
/// # let circle = ClassBuilder::new("Circle").superclass("Shape").declare_method(native, "area", "()D").build()?;
/// # let mut loader = Loader::over([object, shape, circle].map(|it| OwnedClass::parse(it).unwrap()));
/// use vm_classfile::Failure;
/// use vm_classfile::link::{self, LoadedOnly};
///
/// let (shape, name) = (loader.load_class("Shape")?, JavaStr::new(b"Circle"));
/// let early = link::resolve_class(&mut LoadedOnly(&loader), &shape, name);
/// assert!(matches!(early, Err(Failure::Vm(_not_loaded))));
/// loader.load_class(name)?;
/// assert!(link::resolve_class(&mut LoadedOnly(&loader), &shape, name).is_ok());
/// # Ok::<(), vm_classfile::Error>(())
/// ```
#[derive(Debug)]
pub struct LoadedOnly<'a, V>(pub &'a V);

/// The answer depends on a class that is not loaded yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotLoaded;

impl fmt::Display for NotLoaded {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a class is not loaded yet")
    }
}

impl core::error::Error for NotLoaded {}

impl<V: Members> Hierarchy for LoadedOnly<'_, V> {
    type Class = V::Class;
    type Error = NotLoaded;

    fn load(&mut self, from: &V::Class, name: JavaStr<'_>) -> Result<V::Class, NotLoaded> {
        self.0.loaded(from, name).ok_or(NotLoaded)
    }

    fn name<'a>(&'a self, class: &'a V::Class) -> JavaStr<'a> {
        self.0.name(class)
    }

    fn flags(&self, class: &V::Class) -> AccessFlags {
        self.0.flags(class)
    }

    fn superclass(&self, class: &V::Class) -> Option<V::Class> {
        self.0.superclass(class)
    }

    fn interfaces(&self, class: &V::Class) -> impl Iterator<Item = V::Class> {
        self.0.interfaces(class)
    }

    fn field_flags(
        &self,
        class: &V::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        self.0.field_flags(class, name, descriptor)
    }

    fn method_flags(
        &self,
        class: &V::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        self.0.method_flags(class, name, descriptor)
    }

    fn same_package(&self, a: &V::Class, b: &V::Class) -> bool {
        self.0.same_package(a, b)
    }

    fn permits(&self, class: &V::Class, subclass: JavaStr<'_>) -> Option<bool> {
        self.0.permits(class, subclass)
    }

    fn superclass_with_final_methods(&self, class: &V::Class) -> Option<V::Class> {
        self.0.superclass_with_final_methods(class)
    }

    fn lineage<'a>(&'a self, class: &'a V::Class) -> Option<&'a Lineage<V::Class>> {
        self.0.lineage(class)
    }

    fn same_module(&self, a: &V::Class, b: &V::Class) -> bool {
        self.0.same_module(a, b)
    }

    fn is_exported_to(&self, class: &V::Class, user: &V::Class) -> bool {
        self.0.is_exported_to(class, user)
    }
}

impl<V: Members> Members for LoadedOnly<'_, V> {
    fn loaded(&self, from: &V::Class, name: JavaStr<'_>) -> Option<V::Class> {
        self.0.loaded(from, name)
    }

    fn field<'a>(&'a self, class: &'a V::Class, position: usize) -> Option<Declaration<'a>> {
        self.0.field(class, position)
    }

    fn method<'a>(&'a self, class: &'a V::Class, position: usize) -> Option<Declaration<'a>> {
        self.0.method(class, position)
    }

    fn nest_host(&mut self, class: &V::Class) -> Result<V::Class, NotLoaded> {
        self.0.loaded_nest_host(class).ok_or(NotLoaded)
    }

    fn loaded_nest_host(&self, class: &V::Class) -> Option<V::Class> {
        self.0.loaded_nest_host(class)
    }

    fn find_field(
        &self,
        class: &V::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        self.0.find_field(class, name, descriptor)
    }

    fn find_method(
        &self,
        class: &V::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        self.0.find_method(class, name, descriptor)
    }

    fn ancestry<'a>(&'a self, class: &'a V::Class) -> Option<&'a Ancestry<V::Class>> {
        self.0.ancestry(class)
    }

    fn waives_access(&self, class: &V::Class, user: &V::Class) -> bool {
        self.0.waives_access(class, user)
    }

    fn release(&self) -> u16 {
        self.0.release()
    }
}
