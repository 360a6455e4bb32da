//! What a class may extend, implement and override (JVMS 5.3.5).

use crate::error::error;
use crate::lineage::{Clue, NEAR};
use crate::{AccessFlags, ClassFile, Error, ErrorKind, Hierarchy, Method, Options, Reason, Result};

/// Checks a class against its supertypes, as a VM must before it publishes the class.
///
/// This is the last step of a [`Definition`](super::Definition), for a VM that takes the others by
/// itself. `this` is the VM's handle on `class`, and already knows its supertypes. It loads nothing.
pub fn check_supertypes<H: Hierarchy>(
    class: &ClassFile<'_>,
    this: &H::Class,
    vm: &H,
    options: Options,
) -> Result<()> {
    Check { class, this, vm, options }.all().map_err(|error| error.in_class(class.name()))
}

#[inline]
pub(super) fn check_is_interface<H: Hierarchy>(vm: &H, implemented: &H::Class) -> Result<()> {
    if vm.flags(implemented).is_interface() {
        return Ok(());
    }
    let name = vm.name(implemented);
    let error = error!(IncompatibleClassChange, "it implements the class {name}");
    Err(error.refusing_class(Reason::ImplementsClass, name))
}

struct Check<'a, H: Hierarchy> {
    class: &'a ClassFile<'a>,
    this: &'a H::Class,
    vm: &'a H,
    options: Options,
}

impl<H: Hierarchy> Check<'_, H> {
    fn all(&self) -> Result<()> {
        let vm = self.vm;
        vm.interfaces(self.this).try_for_each(|interface| check_is_interface(vm, &interface))?;
        if let Some(superclass) = vm.superclass(self.this) {
            let (name, flags) = (vm.name(&superclass), vm.flags(&superclass));
            if flags.is_interface() {
                let error = error!(IncompatibleClassChange, "it extends the interface {name}");
                return Err(error.refusing_class(Reason::ExtendsInterface, name));
            }
            if flags.is_final() {
                let error = self.final_error(format_args!("it extends the final class {name}"));
                return Err(error.refusing_class(Reason::ExtendsFinal, name));
            }
            self.may_inherit_from(&superclass)?;
        }
        // HotSpot goes through them from the last, which decides the error if several are wrong.
        let verdicts = vm.interfaces(self.this).map(|interface| self.may_inherit_from(&interface));
        verdicts.filter_map(Result::err).last().map_or(Ok(()), Err)?;
        self.overrides_nothing_final()
    }

    fn may_inherit_from(&self, supertype: &H::Class) -> Result<()> {
        let (vm, this) = (self.vm, self.this);
        let name = vm.name(supertype);
        if let Some(listed) = vm.permits(supertype, self.class.name()) {
            let refused = |reason, why| {
                let error =
                    error!(IncompatibleClassChange, "its supertype {name} is sealed, {why}");
                Err(error.refusing_class(reason, name))
            };
            if !vm.same_module(this, supertype) {
                return refused(Reason::SealedInOtherModule, "and in another module");
            }
            if !self.class.flags().is_public() && !vm.same_package(this, supertype) {
                let why = "and in another package, while this class is not public";
                return refused(Reason::SealedInOtherPackage, why);
            }
            if !listed {
                return refused(Reason::NotPermitted, "and does not permit this class");
            }
        }
        match vm.flags(supertype).is_public() {
            true if !vm.is_exported_to(supertype, this) => {
                let error =
                    error!(IllegalAccess, "the module of its supertype {name} does not export it");
                Err(error.refusing_class(Reason::ClassNotExported, name))
            }
            false if !vm.same_package(this, supertype) => {
                let error =
                    error!(IllegalAccess, "its supertype {name} is private to another package");
                Err(error.refusing_class(Reason::ClassNotPublic, name))
            }
            _ => Ok(()),
        }
    }

    fn overrides_nothing_final(&self) -> Result<()> {
        let vm = self.vm;
        let above = |class: &H::Class| vm.superclass_with_final_methods(class);
        for (steps, holder) in core::iter::successors(above(self.this), above).enumerate() {
            if let Some(lineage) = (steps == NEAR).then(|| vm.lineage(&holder)).flatten() {
                return self.class.methods().try_for_each(|method| {
                    let holders =
                        lineage.candidates(Clue::DeclaresFinal(method.name(), method.descriptor()));
                    holders.iter().try_for_each(|holder| self.spares_final(holder, method))
                });
            }
            self.class.methods().try_for_each(|method| self.spares_final(&holder, method))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn spares_final(&self, holder: &H::Class, method: Method<'_>) -> Result<()> {
        let (vm, own) = (self.vm, method.raw_flags());
        if own.is_private() || own.is_static() || method.name().as_bytes().starts_with(b"<") {
            return Ok(());
        }
        let (name, descriptor) = (method.name(), method.descriptor());
        let Some(flags) = vm.method_flags(holder, name, descriptor) else { return Ok(()) };
        let binds = flags.is_final() && !flags.is_private() && !flags.is_static();
        if binds { self.cannot_see(holder, flags, method) } else { Ok(()) }
    }

    /// A method may have the name and the descriptor of a final one only if that is out of reach.
    #[cold]
    fn cannot_see(&self, holder: &H::Class, flags: AccessFlags, method: Method<'_>) -> Result<()> {
        let vm = self.vm;
        if flags.is_public() || flags.is_protected() || vm.same_package(self.this, holder) {
            let holder = vm.name(holder);
            let error = self.final_error(format_args!("it overrides a final method of {holder}"));
            return Err(method.blame(error.refusing_class(Reason::OverridesFinal, holder)));
        }
        Ok(())
    }

    /// Java 16 changed the error for ignoring `final`.
    fn final_error(&self, message: core::fmt::Arguments<'_>) -> Error {
        let modern = self.options.release >= 16;
        Error::new(
            if modern { ErrorKind::IncompatibleClassChange } else { ErrorKind::Verify },
            message,
        )
    }
}
