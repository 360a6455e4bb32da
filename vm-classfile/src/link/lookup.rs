//! Searches through supertypes. None recurses, and none visits an interface twice.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::members::{Signature, is_inherited, methods};
use super::{Member, Members};
use crate::AccessFlags;

/// The class, and then its superclasses.
pub(super) fn lineage<V: Members>(vm: &V, class: &V::Class) -> impl Iterator<Item = V::Class> {
    core::iter::successors(Some(class.clone()), move |class| vm.superclass(class))
}

pub(super) fn is_subclass<V: Members>(vm: &V, class: &V::Class, of: &V::Class) -> bool {
    lineage(vm, class).any(|ancestor| ancestor == *of)
}

/// Whether `class` is `of`, or extends or implements it, however indirectly.
pub fn is_subtype<V: Members>(vm: &V, class: &V::Class, of: &V::Class) -> bool {
    if vm.flags(of).is_interface() {
        class == of || superinterfaces(vm, class).any(|interface| interface == *of)
    } else {
        is_subclass(vm, class, of)
    }
}

/// A depth-first walk over interfaces, which gives each one before those that it extends.
struct InterfaceWalk<C> {
    pending: Vec<C>,
    seen: HashSet<C>,
}

impl<C: Clone + Eq + core::hash::Hash> InterfaceWalk<C> {
    fn new() -> Self {
        Self { pending: Vec::new(), seen: HashSet::new() }
    }

    /// Puts the direct superinterfaces of a class next in line.
    fn descend(&mut self, vm: &impl Members<Class = C>, class: &C) {
        let start = self.pending.len();
        self.pending.extend(vm.interfaces(class));
        self.pending[start..].reverse();
    }

    fn next(&mut self, vm: &impl Members<Class = C>) -> Option<C> {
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
    let (mut classes, mut walk) = (lineage(vm, class), InterfaceWalk::new());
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
    let mut walk = InterfaceWalk::new();
    lineage(vm, class).find_map(|class| {
        declared(&class).or_else(|| {
            walk.descend(vm, &class);
            core::iter::from_fn(|| walk.next(vm)).find_map(|interface| declared(&interface))
        })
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
pub(super) fn class_methods<V: Members>(
    vm: &V,
    class: &V::Class,
    signature: Signature<'_>,
) -> impl Iterator<Item = Member<V::Class>> {
    lineage(vm, class).filter_map(move |class| declared_method(vm, &class, signature))
}

/// The maximally specific superinterface methods (JVMS 5.4.3.3).
pub(super) fn interface_methods<V: Members>(
    vm: &V,
    class: &V::Class,
    signature: Signature<'_>,
) -> Vec<Member<V::Class>> {
    let declared = superinterfaces(vm, class).filter_map(|it| declared_method(vm, &it, signature));
    let mut methods = declared.filter(|method| is_inherited(method.flags())).collect();
    keep_most_specific(vm, &mut methods);
    methods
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
