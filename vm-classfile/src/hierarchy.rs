//! The questions that this crate asks a VM about its classes.

use crate::{AccessFlags, JavaStr};

/// A VM's loaded classes, as the supertype check and the verifier see them.
///
/// Only [`load`](Self::load) may run Java code or fail. While it runs, this crate holds no lock
/// and no borrow of the VM, so it may verify other classes, each with scratch memory of its own.
/// No answer is kept from one class to the next. [`Loader`](crate::Loader) is a ready
/// implementation for a single loader.
pub trait Hierarchy {
    /// A handle on a loaded class or interface. Two handles are equal if they are the same class:
    /// the same name, defined by the same loader.
    type Class: Clone + Eq;

    /// What the VM throws. It comes back untouched in [`Failure::Vm`](crate::Failure::Vm).
    type Error;

    /// Loads, with its supertypes, the class that `name` means to `from`. It need not be linked.
    ///
    /// `name` is never an array. Nor is it `from`'s own name, which always means `from` itself,
    /// so hidden classes need no special care.
    fn load(&mut self, from: &Self::Class, name: JavaStr<'_>) -> Result<Self::Class, Self::Error>;

    /// The internal name that the class's file gives it.
    fn name<'a>(&'a self, class: &'a Self::Class) -> JavaStr<'a>;

    /// The class's flags, as [`ClassFile::flags`](crate::ClassFile::flags) gives them.
    fn flags(&self, class: &Self::Class) -> AccessFlags;

    /// The direct superclass. For an interface that is `java/lang/Object`, which alone has none.
    fn superclass(&self, class: &Self::Class) -> Option<Self::Class>;

    /// The direct superinterfaces, in the order of the class file.
    fn interfaces(&self, class: &Self::Class) -> impl Iterator<Item = Self::Class>;

    /// The flags of a field that the class itself declares.
    fn field_flags(
        &self,
        class: &Self::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags>;

    /// The flags of a method that the class itself declares.
    fn method_flags(
        &self,
        class: &Self::Class,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags>;

    /// Whether both are in one run-time package: the same package name and the same loader.
    fn same_package(&self, a: &Self::Class, b: &Self::Class) -> bool;

    /// `None` unless the class is sealed; else whether its `PermittedSubclasses` has this name.
    fn permits(&self, class: &Self::Class, subclass: JavaStr<'_>) -> Option<bool>;

    /// The nearest superclass that may declare a final method which is not private. Skipping
    /// those that declare none spares a search for each method of each subclass.
    fn superclass_with_final_methods(&self, class: &Self::Class) -> Option<Self::Class> {
        self.superclass(class)
    }

    /// Whether both are in one run-time module. A VM without modules keeps the default.
    fn same_module(&self, a: &Self::Class, b: &Self::Class) -> bool {
        let _ = (a, b);
        true
    }

    /// Whether `user`'s module is `class`'s, or reads it and has `class`'s package exported to
    /// it. A VM without modules keeps the default.
    fn is_exported_to(&self, class: &Self::Class, user: &Self::Class) -> bool {
        let _ = (class, user);
        true
    }
}

/// The superclasses of a class, nearest first.
#[cfg(feature = "verify")]
pub(crate) fn superclasses<H: Hierarchy>(
    vm: &H,
    class: &H::Class,
) -> impl Iterator<Item = H::Class> {
    core::iter::successors(vm.superclass(class), move |class| vm.superclass(class))
}
