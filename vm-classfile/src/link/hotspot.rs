//! Where `invokeinterface` on HotSpot departs from the JVMS. Java programs are written against
//! HotSpot, so selection follows it.

use alloc::vec::Vec;

use super::lookup;
use super::member::{Signature, is_inherited};
use super::{Members, Target};
use crate::superclasses;

/// What `invokeinterface` makes of the target that the JVMS selects.
///
/// `has_private` says that `receiver` or a superclass declares a private method of its signature.
pub(super) fn through_interface<V: Members>(
    vm: &V,
    receiver: &V::Class,
    target: Target<V::Class>,
    has_private: impl FnOnce() -> bool,
) -> Target<V::Class> {
    match target {
        Target::Method(method) | Target::Abstract(method) if !method.flags().is_public() => {
            Target::NotPublic(method)
        }
        // Older releases throw this subclass of the error that the JVMS names.
        Target::Conflict(method) if vm.release() < 25 => Target::Abstract(method),
        Target::Method(method)
            if vm.flags(method.class()).is_interface()
                && has_private()
                && !finds_default(vm, receiver, method.signature(vm)) =>
        {
            Target::Abstract(method)
        }
        other => other,
    }
}

/// HotSpot chooses a default method anew for each class. A private method of the same signature
/// keeps it from doing so, except in a class that names an interface with the method itself.
#[cold]
fn finds_default<V: Members>(vm: &V, receiver: &V::Class, signature: Signature<'_>) -> bool {
    let (mut is_hidden, mut has_failed, mut has_chosen) = (false, false, false);
    for class in superclasses::all(vm, receiver).collect::<Vec<_>>().iter().rev() {
        if let Some(method) = lookup::declared_method(vm, class, signature) {
            is_hidden = !method.flags().is_static();
        }
        let names_it = vm.interfaces(class).any(|direct| {
            lookup::declared_method(vm, &direct, signature)
                .is_some_and(|it| is_inherited(it.flags()))
                || !lookup::interface_methods(vm, &direct, signature).is_empty()
        });
        has_chosen = !is_hidden || names_it && !has_failed;
        // A choice that fails leaves a method in the class that only throws.
        let choice = Target::among_defaults(lookup::interface_methods(vm, class, signature));
        if has_chosen
            && matches!(choice, Some(Target::Conflict(_) | Target::Abstract(_)))
            && lookup::superinterfaces(vm, class).any(|it| lookup::has_instance_code(vm, &it))
        {
            (is_hidden, has_failed) = (false, true);
        }
    }
    has_chosen
}
