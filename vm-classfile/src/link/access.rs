//! Access control (JVMS 5.4.4).

use super::members::Linked;
use super::{Declaration, Member, Members, Reason};
use crate::error::error;
use crate::superclasses::is_subclass;
use crate::{AccessFlags, ClassFile, Error, Failure, Hierarchy, Result};

/// Whether `host`, whose file is `host_file`, accepts a class that names it as its nest host.
pub fn is_nest_host<H: Hierarchy>(
    vm: &H,
    host: &H::Class,
    host_file: &ClassFile<'_>,
    member: &H::Class,
) -> bool {
    let name = vm.name(member);
    vm.same_package(host, member) && host_file.nest_members().any(|listed| listed == name)
}

pub(super) fn check_class<V: Members>(vm: &V, from: &V::Class, class: &V::Class) -> Result<()> {
    let (allowed, reason, why) = if vm.flags(class).is_public() {
        (vm.is_exported_to(class, from), Reason::ClassNotExported, "is not exported to this module")
    } else {
        (vm.same_package(from, class), Reason::ClassNotPublic, "is private to its package")
    };
    if allowed || vm.waives_access(class, from) {
        return Ok(());
    }
    let name = vm.name(class);
    Err(error!(IllegalAccess, "the class {name} {why}").refusing_class(reason, name))
}

/// Whether `from` may use a member that it found by way of the class `named`.
pub(super) fn may_use<V: Members>(
    vm: &mut V,
    from: &V::Class,
    named: &V::Class,
    member: &Member<V::Class>,
) -> Linked<bool, V> {
    let (holder, flags) = (member.class(), member.flags());
    if flags.is_public() || from == holder {
        return Ok(true);
    }
    let allowed = if flags.is_private() {
        vm.nest_host(from).map_err(Failure::Vm)? == vm.nest_host(holder).map_err(Failure::Vm)?
    } else {
        vm.same_package(from, holder) || flags.is_protected() && inherits(vm, from, named, member)
    };
    Ok(allowed || vm.waives_access(holder, from))
}

/// The rule for a protected member of another package.
fn inherits<V: Members>(
    vm: &V,
    from: &V::Class,
    named: &V::Class,
    member: &Member<V::Class>,
) -> bool {
    let is_related = || is_subclass(vm, from, named) || is_subclass(vm, named, from);
    !vm.flags(from).is_interface()
        && is_subclass(vm, from, member.class())
        && (member.flags().is_static() || is_related())
}

/// `java.lang.invoke` wants a related class for a static protected member too.
pub(super) fn hides_from_handle<V: Members>(
    vm: &V,
    from: &V::Class,
    named: &V::Class,
    member: &Member<V::Class>,
) -> bool {
    member.flags().contains(AccessFlags::PROTECTED | AccessFlags::STATIC)
        && !vm.same_package(from, member.class())
        && !is_subclass(vm, from, named)
        && !is_subclass(vm, named, from)
}

#[cold]
pub(super) fn inaccessible_field<V: Members>(vm: &V, field: &Member<V::Class>) -> Error {
    let Declaration { name, descriptor, flags } =
        vm.field(field.class(), field.position()).unwrap_or_default();
    let (holder, level) = (vm.name(field.class()), level(flags));
    error!(IllegalAccess, "the field {holder}.{name}:{descriptor} is {level}").refusing_field(
        Reason::MemberInaccessible,
        vm,
        field,
    )
}

#[cold]
pub(super) fn inaccessible_method<V: Members>(vm: &V, method: &Member<V::Class>) -> Error {
    error!(IllegalAccess, "the method {} is {}", method.display(vm), level(method.flags()))
        .refusing_method(Reason::MemberInaccessible, vm, method)
}

/// The access level of a member that is not public.
fn level(flags: AccessFlags) -> &'static str {
    match (flags.is_private(), flags.is_protected()) {
        (true, _) => "private",
        (_, true) => "protected",
        _ => "private to its package",
    }
}
