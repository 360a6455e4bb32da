//! Why a call finds nothing to run in its receiver's class.

use vm_classfile::link::Call;
use vm_classfile::{JavaStr, Reason};

use super::defining::plainly;
use super::phrases::{all_supertypes, signature, sort_of};
use crate::error::Error;
use crate::handle::Class;
use crate::registry::Registry;
use crate::vm::Vm;

#[cold]
pub(crate) fn unselected<V: Vm>(
    registry: &Registry<V>,
    call: &Call<Class<V>>,
    receiver: Class<V>,
    error: &vm_classfile::Error,
) -> Error {
    match message(registry, call, receiver, error) {
        Some(message) => Error::linkage(error.kind(), message),
        None => plainly(registry, error),
    }
}

fn message<V: Vm>(
    registry: &Registry<V>,
    call: &Call<Class<V>>,
    receiver: Class<V>,
    error: &vm_classfile::Error,
) -> Option<String> {
    let holder = *call.method.class();
    let resolved = holder.file()?.method(call.method.position())?;
    let (name, descriptor) = (resolved.name(), resolved.descriptor());
    let of = |class: Class<V>| signature(format_args!("{class}.{name}"), descriptor);
    let selected = || registry.supertype_named(receiver, error.refusal()?.class());
    Some(match error.refusal()?.reason() {
        Reason::WrongReceiver if error.kind() == vm_classfile::ErrorKind::IllegalAccess => format!(
            "Receiver class {receiver} must be the current class or a subtype of interface {}",
            call.caller
        ),
        Reason::WrongReceiver => format!(
            "Class {receiver} does not implement the requested interface {}",
            call.interface?
        ),
        Reason::ImplementationNotPublic => format!("'{}'", of(receiver)),
        Reason::RivalDefaults => rival_defaults(registry, receiver, name, descriptor),
        // Where interfaces have code, HotSpot gives the class a method of its own that throws.
        // Before Java 25 it is in no itable.
        Reason::NotImplemented
            if (call.interface.is_none() || registry.release() >= 25)
                && selected().is_some_and(|it| it.is_interface())
                && all_supertypes(receiver).any(has_default_method) =>
        {
            format!("Method {}.{name}{descriptor} is abstract", receiver.name())
        }
        Reason::NotImplemented | Reason::HiddenDefault => {
            let (modifier, method) = (
                if resolved.flags().is_abstract() { "abstract " } else { "" },
                signature(name, descriptor),
            );
            let text = format!(
                "Receiver class {receiver} does not define or inherit an implementation of the \
                 resolved method '{modifier}{method}' of {} {holder}.",
                sort_of(holder)
            );
            match selected().filter(|&it| it != holder && !it.is_interface()) {
                Some(selected) => format!("{text} Selected method is 'abstract {}'.", of(selected)),
                None => text,
            }
        }
        _ => return None,
    })
}

fn has_default_method<V: Vm>(class: Class<V>) -> bool {
    let mut methods = class.file().into_iter().flat_map(|file| file.methods());
    class.is_interface() && methods.any(|it| !it.flags().is_abstract() && !it.flags().is_static())
}

pub(super) fn rival_defaults<V: Vm>(
    registry: &Registry<V>,
    class: Class<V>,
    name: JavaStr<'_>,
    descriptor: JavaStr<'_>,
) -> String {
    let declares = |it: &Class<V>| {
        it.find_method(name, descriptor)
            .is_some_and(|it| !it.flags().is_static() && !it.flags().is_private())
    };
    let all = Vec::from_iter(all_supertypes(class).filter(|it| it.is_interface()).filter(declares));
    let is_specific = |it: &&Class<V>| {
        !all.iter().any(|other| other != *it && registry.is_assignable(*other, **it))
    };
    let rivals = all.iter().filter(is_specific).map(|it| format!(" {}.{name}", it.name()));
    format!("Conflicting default methods:{}", String::from_iter(rivals))
}
