//! The registry's classes, as `vm-classfile` asks about them.

use std::fmt;

use vm_classfile::descriptor::Primitive;
use vm_classfile::link::{self, Declaration, Members, Tables};
use vm_classfile::{AccessFlags, Hierarchy, JavaStr};

use crate::handle::{Class, Loader};
use crate::registry::Registry;
use crate::sync::Slot;
use crate::vm::Vm;

/// The answer depends on a class that is not loaded yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotLoaded;

impl fmt::Display for NotLoaded {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a class is not loaded yet")
    }
}

impl std::error::Error for NotLoaded {}

/// What is done about a class that is not there yet.
pub(crate) trait Mode<V: Vm> {
    type Error;

    fn load(
        &mut self,
        registry: &Registry<V>,
        loader: Loader<V>,
        name: JavaStr<'_>,
    ) -> Result<Class<V>, Self::Error>;

    fn nest_host(
        &mut self,
        registry: &Registry<V>,
        class: Class<V>,
    ) -> Result<Class<V>, Self::Error>;
}

/// The mode that gives up.
pub(crate) struct Peeking;

impl<V: Vm> Mode<V> for Peeking {
    type Error = NotLoaded;

    fn load(
        &mut self,
        registry: &Registry<V>,
        loader: Loader<V>,
        name: JavaStr<'_>,
    ) -> Result<Class<V>, NotLoaded> {
        registry.loaded(loader, name).ok_or(NotLoaded)
    }

    fn nest_host(&mut self, _: &Registry<V>, class: Class<V>) -> Result<Class<V>, NotLoaded> {
        known_nest_host(class).ok_or(NotLoaded)
    }
}

pub(crate) fn known_nest_host<V: Vm>(class: Class<V>) -> Option<Class<V>> {
    match class.record().lazy.nest.get() {
        Some(nest) => Some(nest.host),
        None => class.file().and_then(|file| file.nest_host()).is_none().then_some(class),
    }
}

pub(crate) struct Classes<'a, V: Vm, M> {
    pub registry: &'a Registry<V>,
    pub mode: M,
    /// No access rule applies: a reflection accessor is being defined, or nobody is the caller.
    pub sees_all: bool,
    /// The class that [`HOLDER`] means.
    pub holder: Option<Class<V>>,
}

/// Stands for a class that was given as a handle. No class can have this name.
pub(crate) const HOLDER: JavaStr<'_> = JavaStr::new(b"<holder>;");

impl<V: Vm> Registry<V> {
    /// The classes as `vm-classfile` wants them, for what this crate does not wrap. It loads
    /// nothing, and imposes no loader constraint.
    pub fn hierarchy(&self) -> impl Members<Class = Class<V>, Error = NotLoaded> {
        self.classes(Peeking)
    }

    #[inline]
    pub(crate) fn classes<M>(&self, mode: M) -> Classes<'_, V, M> {
        Classes { registry: self, mode, sees_all: false, holder: None }
    }

    /// The class with an internal name or an array's descriptor, if the loader has it already. It
    /// takes no lock, and writes nothing.
    #[inline]
    pub fn loaded(&self, loader: Loader<V>, name: impl AsRef<[u8]>) -> Option<Class<V>> {
        let name = name.as_ref();
        let dimensions = name.iter().take_while(|&&byte| byte == b'[').count();
        let element = match &name[dimensions..] {
            name if dimensions == 0 => return loader.get(name),
            [b'L', element @ .., b';'] => loader.get(element)?,
            &[letter] => *self.primitive_slot(Some(Primitive::from_descriptor(letter)?)).get()?,
            _ => return None,
        };
        (0..dimensions).try_fold(element, |component, _| component.known_array())
    }

    pub(crate) fn primitive_slot(&self, primitive: Option<Primitive>) -> &Slot<Class<V>> {
        let position = Primitive::ALL.iter().position(|&it| Some(it) == primitive);
        &self.primitives[position.unwrap_or(Primitive::ALL.len())]
    }

    /// Whether a value of one type may be used as one of the other, as `checkcast` has it. It searches
    /// the superclasses or the superinterfaces, so a VM keeps its own cache for hot casts.
    pub fn is_assignable(&self, mut class: Class<V>, mut to: Class<V>) -> bool {
        while let Some(components) = class.component().zip(to.component()) {
            (class, to) = components;
        }
        match (class.is_interface(), to.is_interface()) {
            (false, true) => self.tables(class).itable(&to).is_some(),
            _ => class == to || link::is_subtype(&self.hierarchy(), &class, &to),
        }
    }

    /// A class's vtable and itables. They are built when first needed, linked or not.
    #[inline]
    pub fn tables(&self, class: Class<V>) -> &'static Tables<Class<V>> {
        class.record().lazy.tables.get().unwrap_or_else(|| self.build_tables(class))
    }

    #[cold]
    fn build_tables(&self, class: Class<V>) -> &'static Tables<Class<V>> {
        let built = |class: Class<V>| class.record().lazy.tables.get();
        let build = |class: Class<V>| {
            let tables =
                || Tables::new(&self.hierarchy(), &class, class.superclass().and_then(built));
            class.record().lazy.tables.get_or_init(tables)
        };
        let missing =
            Vec::from_iter(class.ancestry().skip(1).take_while(|&it| built(it).is_none()));
        missing.into_iter().rev().for_each(|superclass| _ = build(superclass));
        build(class)
    }
}

impl<V: Vm, M: Mode<V>> Hierarchy for Classes<'_, V, M> {
    type Class = Class<V>;
    type Error = M::Error;

    fn load(&mut self, from: &Class<V>, name: JavaStr<'_>) -> Result<Class<V>, M::Error> {
        let holder = self.holder.filter(|_| name == HOLDER);
        holder.map_or_else(|| self.mode.load(self.registry, from.loader(), name), Ok)
    }

    #[inline]
    fn name<'a>(&'a self, class: &'a Class<V>) -> JavaStr<'a> {
        class.name()
    }

    #[inline]
    fn flags(&self, class: &Class<V>) -> AccessFlags {
        class.flags()
    }

    #[inline]
    fn superclass(&self, class: &Class<V>) -> Option<Class<V>> {
        class.superclass()
    }

    fn interfaces(&self, class: &Class<V>) -> impl Iterator<Item = Class<V>> {
        class.interfaces().iter().copied()
    }

    fn field_flags(
        &self,
        class: &Class<V>,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(class.find_field(name, descriptor)?.flags())
    }

    fn method_flags(
        &self,
        class: &Class<V>,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(class.find_method(name, descriptor)?.flags())
    }

    fn same_package(&self, a: &Class<V>, b: &Class<V>) -> bool {
        self.sees_all || a.loader() == b.loader() && a.name().package() == b.name().package()
    }

    fn permits(&self, class: &Class<V>, subclass: JavaStr<'_>) -> Option<bool> {
        Some(class.file()?.permitted_subclasses()?.any(|permitted| permitted == subclass))
    }

    fn superclass_with_final_methods(&self, class: &Class<V>) -> Option<Class<V>> {
        class.record().traits.superclass_with_final_methods
    }

    fn same_module(&self, a: &Class<V>, b: &Class<V>) -> bool {
        a.module() == b.module()
    }

    fn is_exported_to(&self, class: &Class<V>, user: &Class<V>) -> bool {
        self.sees_all
            || self.same_module(class, user)
            || self.registry.modules().check_access(*user, *class).is_ok()
    }
}

impl<V: Vm, M: Mode<V>> Members for Classes<'_, V, M> {
    fn loaded(&self, from: &Class<V>, name: JavaStr<'_>) -> Option<Class<V>> {
        from.loader().get(name)
    }

    #[inline]
    fn field<'a>(&'a self, class: &'a Class<V>, position: usize) -> Option<Declaration<'a>> {
        class.file()?.field(position).map(Into::into)
    }

    #[inline]
    fn method<'a>(&'a self, class: &'a Class<V>, position: usize) -> Option<Declaration<'a>> {
        class.file()?.method(position).map(Into::into)
    }

    fn nest_host(&mut self, class: &Class<V>) -> Result<Class<V>, M::Error> {
        self.mode.nest_host(self.registry, *class)
    }

    fn loaded_nest_host(&self, class: &Class<V>) -> Option<Class<V>> {
        known_nest_host(*class)
    }

    fn find_field(
        &self,
        class: &Class<V>,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        Some(class.find_field(name, descriptor)?.position())
    }

    fn find_method(
        &self,
        class: &Class<V>,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<usize> {
        Some(class.find_method(name, descriptor)?.position())
    }

    fn waives_access(&self, class: &Class<V>, user: &Class<V>) -> bool {
        self.sees_all || user.record().traits.is_accessor || V::waives_access(*class, *user)
    }

    fn release(&self) -> u16 {
        self.registry.release()
    }
}
