//! Searches through supertypes. None recurses, and none visits an interface twice.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::ancestry::{Ancestry, key};
use super::member::{Member, Signature, is_inherited};
use super::members::{Members, methods};
use crate::AccessFlags;
use crate::lineage::Clue;
use crate::superclasses::{self, is_subclass};

/// Whether `class` is `of`, or extends or implements it, however indirectly.
pub fn is_subtype<V: Members>(vm: &V, class: &V::Class, of: &V::Class) -> bool {
    if !vm.flags(of).is_interface() {
        return is_subclass(vm, class, of);
    }
    match vm.ancestry(class) {
        Some(ancestry) => ancestry.interfaces.contains_key(of),
        None => class == of || superinterfaces(vm, class).any(|interface| interface == *of),
    }
}

/// A depth-first walk over interfaces, which gives each one before those that it extends.
pub(super) struct InterfaceWalk<C> {
    pending: Vec<C>,
    seen: HashSet<C>,
}

impl<C: Clone + Eq + core::hash::Hash> InterfaceWalk<C> {
    pub(super) fn new() -> Self {
        Self { pending: Vec::new(), seen: HashSet::new() }
    }

    /// Puts the direct superinterfaces of a class next in line.
    pub(super) fn descend(&mut self, vm: &impl Members<Class = C>, class: &C) {
        let start = self.pending.len();
        self.pending.extend(vm.interfaces(class));
        self.pending[start..].reverse();
    }

    pub(super) fn next(&mut self, vm: &impl Members<Class = C>) -> Option<C> {
        loop {
            let interface = self.pending.pop()?;
            if self.seen.insert(interface.clone()) {
                self.descend(vm, &interface);
                return Some(interface);
            }
        }
    }
}

/// All superinterfaces, those of the superclasses included.
pub(super) fn superinterfaces<V: Members>(
    vm: &V,
    class: &V::Class,
) -> impl Iterator<Item = V::Class> {
    let (mut classes, mut walk) = (superclasses::all(vm, class), InterfaceWalk::new());
    core::iter::from_fn(move || {
        loop {
            if let Some(interface) = walk.next(vm) {
                return Some(interface);
            }
            walk.descend(vm, &classes.next()?);
        }
    })
}

/// Whether an interface declares an instance method with a body.
pub(super) fn has_instance_code<V: Members>(vm: &V, interface: &V::Class) -> bool {
    let without = AccessFlags::ABSTRACT | AccessFlags::STATIC;
    methods(vm, interface).any(|method| !method.flags.intersects(without))
}

/// Field lookup (JVMS 5.4.3.2): the class, its interfaces, then its superclass.
pub(super) fn field<V: Members>(
    vm: &V,
    class: &V::Class,
    (name, descriptor): Signature<'_>,
) -> Option<Member<V::Class>> {
    let declared = |class: &V::Class| {
        let position = vm.find_field(class, name, descriptor)?;
        Some(Member::new(class.clone(), position, vm.field(class, position)?.flags))
    };
    if let Some(own) = declared(class) {
        return Some(own);
    }
    if let Some(ancestry) = vm.ancestry(class) {
        let clue = || Clue::Declares(name, descriptor);
        let in_class =
            superclasses::candidates(vm, vm.superclass(class), clue).find_map(|it| declared(&it));
        let in_interfaces = ancestry.field_candidates(key((name, descriptor))).filter_map(declared);
        let mut all = in_class.into_iter().chain(in_interfaces);
        // Only between two does the order of the search matter.
        if let (only, None) = (all.next(), all.next()) {
            return only;
        }
    }
    let mut walk = InterfaceWalk::new();
    superclasses::all(vm, class).find_map(|class| {
        walk.descend(vm, &class);
        let inherited = core::iter::from_fn(|| walk.next(vm)).find_map(|it| declared(&it));
        inherited.or_else(|| declared(&vm.superclass(&class)?))
    })
}

/// A method that the class itself declares.
pub(super) fn declared_method<V: Members>(
    vm: &V,
    class: &V::Class,
    (name, descriptor): Signature<'_>,
) -> Option<Member<V::Class>> {
    let position = vm.find_method(class, name, descriptor)?;
    Some(Member::new(class.clone(), position, vm.method(class, position)?.flags))
}

/// The methods with this signature in a class and its superclasses, nearest first.
pub(super) fn class_methods<'a, V: Members>(
    vm: &'a V,
    class: &V::Class,
    signature: Signature<'a>,
) -> impl Iterator<Item = Member<V::Class>> {
    let clue = move || Clue::Declares(signature.0, signature.1);
    superclasses::candidates(vm, Some(class.clone()), clue)
        .filter_map(move |class| declared_method(vm, &class, signature))
}

/// The maximally specific superinterface methods (JVMS 5.4.3.3), or enough of them to choose by.
/// With an ancestry, an interface's own method counts among them.
pub(super) fn interface_methods<V: Members>(
    vm: &V,
    class: &V::Class,
    signature: Signature<'_>,
) -> Vec<Member<V::Class>> {
    if let Some(ancestry) = vm.ancestry(class) {
        return most_specific(vm, ancestry, signature);
    }
    let declared = superinterfaces(vm, class).filter_map(|it| declared_method(vm, &it, signature));
    let mut methods = declared.filter(|method| is_inherited(method.flags())).collect();
    keep_most_specific(vm, &mut methods);
    methods
}

/// Two of the maximally specific methods, defaults first. That is all that a choice depends on.
pub(super) fn most_specific<V: Members>(
    vm: &V,
    ancestry: &Ancestry<V::Class>,
    signature: Signature<'_>,
) -> Vec<Member<V::Class>> {
    let candidates = ancestry.method_candidates(key(signature));
    candidates.filter(|method| method.signature(vm) == signature).take(2).cloned().collect()
}

/// Drops each interface method whose interface is extended by that of another.
pub(super) fn keep_most_specific<V: Members>(vm: &V, methods: &mut Vec<Member<V::Class>>) {
    if methods.len() > 1 {
        let mut walk = InterfaceWalk::new();
        methods.iter().for_each(|method| walk.descend(vm, method.class()));
        while walk.next(vm).is_some() {}
        methods.retain(|method| !walk.seen.contains(method.class()));
    }
}
