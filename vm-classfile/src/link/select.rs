//! Method selection (JVMS 5.4.6), by searching. [`Tables`](super::Tables) gives the same answers.

use alloc::vec::Vec;
use core::hash::Hash;

use hashbrown::HashSet;

use super::hotspot::through_interface;
use super::lookup::{self, is_subtype};
use super::member::{is_inherited, is_open};
use super::{Ancestry, Call, Dispatch, Member, Members, Reason};
use crate::error::error;
use crate::{Error, Result};

/// What a call arrives at: a method to run, or a reason to throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target<C> {
    /// This method runs.
    Method(Member<C>),
    /// Nothing implements this method: `AbstractMethodError`. As in HotSpot, `invokeinterface` can
    /// also arrive here for a default method that a rival or a private method hides.
    Abstract(Member<C>),
    /// This default method is one of several: `IncompatibleClassChangeError`.
    Conflict(Member<C>),
    /// An interface's method is implemented by this one, which is not public: `IllegalAccessError`.
    NotPublic(Member<C>),
}

impl<C> Target<C> {
    pub(super) fn of(method: Member<C>) -> Self {
        if method.flags().is_abstract() { Self::Abstract(method) } else { Self::Method(method) }
    }

    /// The choice among maximally specific interface methods, if there are any.
    pub(super) fn among_defaults(methods: Vec<Member<C>>) -> Option<Self> {
        let defaults = methods.iter().filter(|method| !method.flags().is_abstract()).count();
        let first = methods.into_iter().min_by_key(|method| method.flags().is_abstract())?;
        Some(if defaults > 1 { Self::Conflict(first) } else { Self::of(first) })
    }

    /// The method that runs, or that the error is about.
    pub const fn member(&self) -> &Member<C> {
        let (Self::Method(member)
        | Self::Abstract(member)
        | Self::Conflict(member)
        | Self::NotPublic(member)) = self;
        member
    }

    /// The method that runs, or the error that a call on an instance of `receiver` throws.
    #[inline]
    pub fn method_or_error<V: Members<Class = C>>(
        &self,
        vm: &V,
        receiver: &C,
    ) -> Result<&Member<C>> {
        match self {
            Self::Method(method) => Ok(method),
            _ => Err(self.error(vm, receiver)),
        }
    }

    #[cold]
    fn error<V: Members<Class = C>>(&self, vm: &V, receiver: &C) -> Error {
        let (class, method) = (vm.name(receiver), self.member().display(vm));
        let (reason, error) = match self {
            Self::NotPublic(_) => (
                Reason::ImplementationNotPublic,
                error!(IllegalAccess, "{method} implements an interface, but is not public"),
            ),
            Self::Conflict(_) => (
                Reason::RivalDefaults,
                error!(IncompatibleClassChange, "{class} inherits {method} and a rival default"),
            ),
            _ if self.member().flags().is_abstract() => (
                Reason::NotImplemented,
                error!(AbstractMethod, "{class} does not implement {method}"),
            ),
            _ => (
                Reason::HiddenDefault,
                error!(
                    AbstractMethod,
                    "a rival default or a private method hides {method} from {class}"
                ),
            ),
        };
        error.refusing_method(reason, vm, self.member())
    }
}

/// The method that a call runs on an instance of `receiver`, found without tables.
pub fn select<V: Members>(
    vm: &V,
    call: &Call<V::Class>,
    receiver: &V::Class,
) -> Result<Member<V::Class>> {
    if let Some(interface) = call.interface.as_ref().filter(|it| !is_subtype(vm, receiver, it)) {
        return Err(not_implemented(vm, receiver, interface));
    }
    let target = match call.dispatch {
        Dispatch::Virtual => overrider(vm, &call.method, receiver),
        Dispatch::Interface => implementation(vm, &call.method, receiver),
        _ => return Ok(call.method.clone()),
    };
    target.method_or_error(vm, receiver).cloned()
}

/// What `invokeinterface` arrives at.
fn implementation<V: Members>(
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
        failing(in_vtable.chain(in_interfaces.map(|method| implementation(vm, method, class))))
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
pub(super) fn not_implemented<V: Members>(vm: &V, class: &V::Class, other: &V::Class) -> Error {
    let (class, other) = (vm.name(class), vm.name(other));
    error!(IncompatibleClassChange, "{class} is not a subtype of {other}")
        .refusing_class(Reason::WrongReceiver, other)
}
