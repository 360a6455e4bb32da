//! The questions that this crate asks a VM about its classes.

use crate::{AccessFlags, JavaStr, Lineage};

/// A VM's loaded classes, as the supertype check and the verifier see them.
///
/// # Contract
///
/// **Who calls it:** a [`Definition`](crate::define::Definition),
/// [`check_supertypes`](crate::check_supertypes), the verifier, the linker and the builder. They
/// call it only during a call of the VM's, on the thread that made that call, and keep neither a
/// handle nor an answer afterwards.
///
/// **[`load`](Self::load)** may do anything that loading takes: run Java code, collect, block,
/// fail, and define or verify other classes, each with scratch memory of its own. This crate holds
/// no lock meanwhile, and no borrow of the VM. It does hold handles and the bytes of the class at
/// work, so a collection must neither move nor free those. For one `from` and one name, `load` must
/// give the same class every time that it succeeds.
///
/// **Every other method** reports what a loaded class has. It is called often, and must not load,
/// collect, or wait for a thread that does. Its answers must not change, except that
/// [`is_exported_to`](Self::is_exported_to) may turn true. Supertypes must form no circle: a
/// search up from a class would not end.
///
/// [`Loader`](crate::Loader) is a ready implementation for a single loader.
///
/// ```
/// use vm_classfile::{Hierarchy, Loader};
/// # use vm_classfile::{PoolIndex, build::ClassBuilder};
/// # let object = ClassBuilder::new("java/lang/Object").superclass(PoolIndex(0)).build()?;
/// # let main = ClassBuilder::new("Main").build()?;
/// # let read = |name: &[u8]| Some(if name == b"Main" { main.clone() } else { object.clone() });
///
/// fn depth<H: Hierarchy>(vm: &H, class: &H::Class) -> usize {
///     std::iter::successors(vm.superclass(class), |above| vm.superclass(above)).count()
/// }
///
/// let mut loader = Loader::new(|name| read(name.as_bytes()).map(Into::into));
/// let main = loader.load_class("Main")?;
/// assert_eq!(depth(&loader, &main), 1);
/// # Ok::<(), vm_classfile::Error>(())
/// ```
pub trait Hierarchy {
    /// A handle on a loaded class or interface. Two handles are equal if they are the same class:
    /// the same name, defined by the same loader.
    type Class: Clone + Eq;

    /// What the VM throws. It comes back untouched in [`Failure::Vm`](crate::Failure::Vm).
    type Error;

    /// Loads, with its supertypes, the class that `name` means to `from`. It need not be linked.
    ///
    /// `name` is never an array. Nor is it `from`'s own name, which always means `from` itself,
    /// so a [renamed](crate::ClassFile::renamed) hidden class needs no special care.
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

    /// An index of the class and its superclasses. It is asked for only where a hierarchy is 32
    /// classes deep, so build it then. Without one, each search takes a step for each superclass.
    fn lineage<'a>(&'a self, class: &'a Self::Class) -> Option<&'a Lineage<Self::Class>> {
        let _ = class;
        None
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
