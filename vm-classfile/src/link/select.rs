//! Method selection (JVMS 5.4.6), by searching. [`Tables`](super::Tables) gives the same answers.

use alloc::vec::Vec;
use core::hash::Hash;

use hashbrown::HashSet;

use super::hotspot::through_interface;
use super::lookup::{self, is_subtype};
use super::member::{is_inherited, is_open};
use super::{Ancestry, Call, Dispatch, Member, Members, Reason, Target};
use crate::{Error, ErrorKind, Result};

/// The method that a call runs on an instance of `receiver`, found without tables.
pub fn select<V: Members>(
    vm: &V,
    call: &Call<V::Class>,
    receiver: &V::Class,
) -> Result<Member<V::Class>> {
    if let Some(interface) = call.interface.as_ref().filter(|it| !is_subtype(vm, receiver, it)) {
        return Err(not_implemented(vm, call, receiver, interface));
    }
    let target = match call.dispatch {
        Dispatch::Virtual => overrider(vm, &call.method, receiver),
        Dispatch::Interface => through_itable(vm, &call.method, receiver),
        _ => return Ok(call.method.clone()),
    };
    target.called_by(vm, &call.caller, receiver).cloned()
}

/// The method that overrides or implements `method` in `receiver`, or is it, unless that is abstract.
pub fn implementation<V: Members>(
    vm: &V,
    method: &Member<V::Class>,
    receiver: &V::Class,
) -> Option<Member<V::Class>> {
    match overrider(vm, method, receiver) {
        Target::Method(method) => Some(method),
        _ => None,
    }
}

/// What `invokeinterface` arrives at.
fn through_itable<V: Members>(
    vm: &V,
    resolved: &Member<V::Class>,
    receiver: &V::Class,
) -> Target<V::Class> {
    let mut namesakes = lookup::class_methods(vm, receiver, resolved.signature(vm));
    let has_private = || namesakes.any(|method| method.flags().is_private());
    through_interface(vm, receiver, overrider(vm, resolved, receiver), has_private)
}

fn overrider<V: Members>(
    vm: &V,
    resolved: &Member<V::Class>,
    receiver: &V::Class,
) -> Target<V::Class> {
    let signature = resolved.signature(vm);
    let mut below = lookup::class_methods(vm, receiver, signature)
        .take_while(|method| method != resolved)
        .filter(|method| is_inherited(method.flags()));
    if vm.flags(resolved.class()).is_interface() {
        let default = || Target::among_defaults(lookup::interface_methods(vm, receiver, signature));
        let found = below.next().map(Target::of).or_else(default);
        return found.unwrap_or_else(|| Target::of(resolved.clone()));
    }
    if is_open(resolved.flags()) {
        return Target::of(below.next().unwrap_or_else(|| resolved.clone()));
    }
    // Overriding is transitive (JVMS 5.4.5), so follow it from the top down.
    let (mut selected, mut open) = (resolved.clone(), false);
    for method in below.collect::<Vec<_>>().into_iter().rev() {
        if open || vm.same_package(method.class(), resolved.class()) {
            open |= is_open(method.flags());
            selected = method;
        }
    }
    Target::of(selected)
}

impl<C: Clone + Eq + Hash> Ancestry<C> {
    /// What [`Tables::uncallable`](super::Tables::uncallable) gives for this ancestry's class, in
    /// the order of their names. It takes time in proportion to their number.
    pub fn uncallable<V: Members<Class = C>>(&self, vm: &V) -> Vec<Target<C>> {
        let Some(class) = &self.class else { return Vec::new() };
        let mut doubtful: Vec<_> = self.doubtful.values().flatten().collect();
        doubtful.sort_by_key(|it| (vm.name(it.class()), it.position()));
        // The vtable comes first, as it does in the tables.
        let in_vtable =
            doubtful.iter().map(|&method| match vm.flags(method.class()).is_interface() {
                true => overrider(vm, method, class),
                false => Target::Abstract(method.clone()),
            });
        let in_interfaces = doubtful.iter().filter(|it| vm.flags(it.class()).is_interface());
        failing(in_vtable.chain(in_interfaces.map(|method| through_itable(vm, method, class))))
    }
}

/// The first target that throws, for each method.
pub(super) fn failing<C: Clone + Eq + Hash>(
    targets: impl Iterator<Item = Target<C>>,
) -> Vec<Target<C>> {
    let mut seen = HashSet::new();
    targets
        .filter(|it| !matches!(it, Target::Method(_)) && seen.insert(it.member().clone()))
        .collect()
}

#[cold]
pub(super) fn not_implemented<V: Members>(
    vm: &V,
    call: &Call<V::Class>,
    class: &V::Class,
    other: &V::Class,
) -> Error {
    let (class, other) = (vm.name(class), vm.name(other));
    let kind =
        if call.is_special { ErrorKind::IllegalAccess } else { ErrorKind::IncompatibleClassChange };
    Error::new(kind, format_args!("{class} is not a subtype of {other}"))
        .in_class(vm.name(&call.caller))
        .refusing_class(Reason::WrongReceiver, other)
}
