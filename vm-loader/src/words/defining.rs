//! Why a class cannot be defined.

use vm_classfile::{ErrorKind, JavaStr, Reason};

use super::phrases::sort_of;
use crate::error::Error;
use crate::handle::{Class, Loader};
use crate::registry::Registry;
use crate::vm::Vm;

/// From this release on, the errors about sealed classes give their reason.
const SEALED_REASONS: u16 = 25;

/// An error that names no loader or module.
#[cold]
pub(crate) fn plainly<V: Vm>(registry: &Registry<V>, error: &vm_classfile::Error) -> Error {
    Error::linkage(error.kind(), error.hotspot_message(registry.release()))
}

#[cold]
pub(crate) fn circularity(class: JavaStr<'_>) -> Error {
    Error::linkage(vm_classfile::define::circularity(class).kind(), class)
}

#[cold]
pub(crate) fn unloaded<V: Vm>(class: Class<V>) -> Error {
    Error::linkage(
        ErrorKind::NoClassDefFound,
        format_args!("{} (its loader has been unloaded)", class.name()),
    )
}

#[cold]
pub(crate) fn prohibited<V: Vm>(loader: Loader<V>, package: JavaStr<'_>) -> Error {
    let package = package.to_dotted();
    let message = format_args!(
        "Class loader (instance of): {loader} tried to load prohibited package name: {package}"
    );
    Error::exception("java/lang/SecurityException", message)
}

#[cold]
pub(crate) fn duplicate<V: Vm>(
    registry: &Registry<V>,
    loader: Loader<V>,
    class: Class<V>,
) -> Error {
    let (sort, place) = (sort_of(class), registry.place_with_parent(class));
    let message = format_args!(
        "loader {loader} attempted duplicate {sort} definition for {class}. ({place})"
    );
    Error::linkage(ErrorKind::Linkage, message)
}

#[cold]
pub(crate) fn implements_class<V: Vm>(
    registry: &Registry<V>,
    name: JavaStr<'_>,
    implemented: Class<V>,
) -> Error {
    let (name, place) = (name.to_dotted(), registry.place(implemented));
    let message = format_args!(
        "class {name} can not implement {implemented}, because it is not an interface ({place})"
    );
    Error::linkage(ErrorKind::IncompatibleClassChange, message)
}

/// An error of the checks against the supertypes.
#[cold]
pub(crate) fn supertypes<V: Vm>(
    registry: &Registry<V>,
    class: Class<V>,
    error: &vm_classfile::Error,
) -> Error {
    let direct = || class.superclass().into_iter().chain(class.interfaces().iter().copied());
    let named = |name| direct().chain(class.ancestry().skip(1)).find(|it| it.name() == name);
    let Some((reason, other)) =
        error.refusal().and_then(|it| Some((it.reason(), named(it.class())?)))
    else {
        return plainly(registry, error);
    };
    // The parser of HotSpot does not know yet how a hidden class prints.
    let parsed = class.name().to_dotted();
    let is_superclass = class.superclass() == Some(other);
    let message = match reason {
        Reason::ExtendsInterface => format!("class {parsed} has interface {other} as super class"),
        Reason::ExtendsFinal => format!("class {parsed} cannot inherit from final class {other}"),
        Reason::OverridesFinal => {
            let (name, descriptor) = error.method().unwrap_or_default();
            format!("class {class} overrides final method {other}.{name}{descriptor}")
        }
        Reason::ClassNotPublic => {
            let what = match (is_superclass, other.flags().is_abstract()) {
                (true, true) => "abstract superclass",
                (true, false) => "superclass",
                _ => "superinterface",
            };
            format!(
                "class {class} cannot access its {what} {other} ({})",
                registry.places(class, other)
            )
        }
        Reason::ClassNotExported => {
            let check = if is_superclass { "superclass access" } else { "superinterface" };
            format!("{check} check failed: {}", registry.denial(class, other))
        }
        _ if registry.release() >= SEALED_REASONS => {
            sealed_with_reason(registry, class, other, reason)
        }
        _ if is_superclass => format!("class {class} cannot inherit from sealed class {other}"),
        _ if class.is_interface() => {
            format!("class {class} cannot extend sealed interface {other}")
        }
        _ => format!("class {class} cannot implement sealed interface {other}"),
    };
    Error::linkage(error.kind(), message)
}

fn sealed_with_reason<V: Vm>(
    registry: &Registry<V>,
    class: Class<V>,
    sealed: Class<V>,
    reason: Reason,
) -> String {
    let (ours, theirs) = (class.loader(), sealed.loader());
    match reason {
        Reason::SealedInOtherModule => {
            let name = |it: Class<V>| {
                registry
                    .module_name(it.module())
                    .map_or("unnamed module".into(), |it| it.to_string())
            };
            format!(
                "Failed same module check: subclass {class} is in module '{}' with loader {ours}, \
                 and sealed class {sealed} is in module '{}' with loader {theirs}",
                name(class),
                name(sealed)
            )
        }
        Reason::SealedInOtherPackage => {
            let package = |it: Class<V>| {
                Some(it.name().package())
                    .filter(|it| !it.is_empty())
                    .map_or("unnamed".into(), |it| it.to_string())
            };
            format!(
                "Failed same package check: non-public subclass {class} is in package '{}' with \
                 classloader {ours}, and sealed class {sealed} is in package '{}' with classloader {theirs}",
                package(class),
                package(sealed)
            )
        }
        _ => format!(
            "Failed listed permitted subclass check: class {class} is not a permitted subclass of {sealed}"
        ),
    }
}
