//! The VM's answers to `vm-classfile`. These two traits are all that its verifier and its linker
//! need.

use vm_classfile::link::{Declaration, Members, is_nest_host};
use vm_classfile::{AccessFlags, Hierarchy, JavaStr};

use super::{ClassRef, Kind};
use crate::vm::{RELEASE, Result, Unwind, Vm};

impl Hierarchy for Vm {
    type Class = ClassRef;
    type Error = Unwind;

    fn load(&mut self, _from: &ClassRef, name: JavaStr<'_>) -> Result<ClassRef> {
        self.load_class(name)
    }

    fn name<'a>(&'a self, class: &'a ClassRef) -> JavaStr<'a> {
        class.name()
    }

    fn flags(&self, class: &ClassRef) -> AccessFlags {
        class.file.flags()
    }

    fn superclass(&self, class: &ClassRef) -> Option<ClassRef> {
        class.superclass
    }

    fn interfaces(&self, class: &ClassRef) -> impl Iterator<Item = ClassRef> {
        class.interfaces.iter().copied()
    }

    fn field_flags(
        &self,
        class: &ClassRef,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(class.file.find_field(name, descriptor)?.flags())
    }

    fn method_flags(
        &self,
        class: &ClassRef,
        name: JavaStr<'_>,
        descriptor: JavaStr<'_>,
    ) -> Option<AccessFlags> {
        Some(class.file.find_method(name, descriptor)?.flags())
    }

    fn same_package(&self, a: &ClassRef, b: &ClassRef) -> bool {
        a.origin == b.origin && a.name().package() == b.name().package()
    }

    fn permits(&self, class: &ClassRef, subclass: JavaStr<'_>) -> Option<bool> {
        Some(class.file.permitted_subclasses()?.any(|permitted| permitted == subclass))
    }
}

impl Members for Vm {
    fn loaded(&self, _from: &ClassRef, name: JavaStr<'_>) -> Option<ClassRef> {
        self.classes.by_name(name)
    }

    fn field<'a>(&'a self, class: &'a ClassRef, position: usize) -> Option<Declaration<'a>> {
        class.file.field(position).map(Into::into)
    }

    fn method<'a>(&'a self, class: &'a ClassRef, position: usize) -> Option<Declaration<'a>> {
        class.file.method(position).map(Into::into)
    }

    fn nest_host(&mut self, class: &ClassRef) -> Result<ClassRef> {
        if let Some(host) = class.file.nest_host() {
            // A class whose host cannot be loaded is its own host.
            match self.load_class(host) {
                Err(Unwind::Exception) => drop(self.catch()),
                other => drop(other?),
            }
        }
        Ok(self.loaded_nest_host(class).unwrap_or(class))
    }

    fn loaded_nest_host(&self, class: &ClassRef) -> Option<ClassRef> {
        let Some(name) = class.file.nest_host() else { return Some(class) };
        let host = self.classes.by_name(name)?;
        Some(if is_nest_host(self, &host, &host.file, class) { host } else { class })
    }

    fn release(&self) -> u16 {
        RELEASE
    }

    /// The VM writes the code of hidden classes itself, once their host has passed the checks.
    fn waives_access(&self, _class: &ClassRef, user: &ClassRef) -> bool {
        matches!(user.kind, Kind::Hidden { .. })
    }
}
