//! Violated loader constraints. `on` is the type about which two loaders disagree.

use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{ErrorKind, JavaStr, Method};

use super::phrases::{signature, sort_of};
use super::site::MemberUse;
use crate::error::Error;
use crate::handle::{Class, Loader};
use crate::registry::Registry;
use crate::vm::Vm;

fn violation<V: Vm>(registry: &Registry<V>, text: &str, [a, b]: [Class<V>; 2]) -> Error {
    let (a, b) = (registry.place_with_parent(a), registry.place_with_parent(b));
    Error::linkage(ErrorKind::Linkage, format_args!("loader constraint violation{text} ({a}; {b})"))
}

#[cold]
pub(crate) fn violated_by_loading<V: Vm>(
    registry: &Registry<V>,
    loader: Loader<V>,
    class: Class<V>,
    agreed: Class<V>,
) -> Error {
    let message = format!(
        "loader constraint violation: loader {loader} wants to load {} {class}. A different {} with \
         the same name was previously loaded by {}. ({})",
        sort_of(class),
        sort_of(agreed),
        agreed.loader(),
        registry.place_with_parent(agreed)
    );
    Error::linkage(ErrorKind::Linkage, message)
}

#[cold]
pub(crate) fn violated_by_resolving<V: Vm>(
    registry: &Registry<V>,
    site: &MemberUse<'_, V>,
    holder: Class<V>,
    on: JavaStr<'_>,
) -> Error {
    let MemberUse { from, named, reference: MemberRef { tag, name, descriptor, .. }, .. } = *site;
    let (ours, theirs) = (from.loader(), holder.loader());
    let text = if tag == Tag::Fieldref {
        let (on, sort) = (on.to_dotted(), sort_of(holder));
        format!(
            ": when resolving field \"{name}\" of type {on}, the class loader {ours} of the current \
             class, {from}, and the class loader {theirs} for the field's defining {sort}, {holder}, \
             have different Class objects for type {on}"
        )
    } else {
        let sort = if tag == Tag::Methodref { "method" } else { "interface method" };
        let method = signature(format_args!("{named}.{name}"), descriptor);
        format!(
            ": when resolving {sort} '{method}' the class loader {ours} of the current class, {}, and \
             the class loader {theirs} for the method's defining class, {}, have different Class \
             objects for the type {on} used in the signature",
            from.name(),
            holder.name()
        )
    };
    violation(registry, &text, [from, holder])
}

/// In `class`, a method of `holder` stands in for one of `overridden`.
#[cold]
pub(crate) fn violated_by_overriding<V: Vm>(
    registry: &Registry<V>,
    class: Class<V>,
    [holder, overridden]: [Class<V>; 2],
    method: Method<'_>,
    on: JavaStr<'_>,
) -> Error {
    let (ours, theirs, on) = (holder.loader(), overridden.loader(), on.to_dotted());
    let of =
        |class: Class<V>| signature(format_args!("{class}.{}", method.name()), method.descriptor());
    let differ = format!("have different Class objects for the type {on} used in the signature");
    // An interface's method has a vtable slot if the superclass has inherited it.
    let in_vtable = |it: Class<V>| {
        registry.tables(it).vtable().iter().any(|target| {
            let member = target.member();
            *member.class() == overridden
                && overridden
                    .find_method(method.name(), method.descriptor())
                    .is_some_and(|it| it.position() == member.position())
        })
    };
    if overridden.is_interface() && !class.superclass().is_some_and(in_vtable) {
        let text = format!(
            " in interface itable initialization for class {class}: when selecting method '{}' the \
             class loader {theirs} for super interface {overridden}, and the class loader {ours} of \
             the selected method's {}, {holder} {differ}",
            of(overridden),
            sort_of(holder)
        );
        return violation(registry, &text, [overridden, holder]);
    }
    let text = format!(
        " for class {class}: when selecting overriding method '{}' the class loader {ours} of the \
         selected method's type {holder}, and the class loader {theirs} for its super type \
         {overridden} {differ}",
        of(holder)
    );
    violation(registry, &text, [holder, overridden])
}
