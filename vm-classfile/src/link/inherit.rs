//! Adds one type to an [`Ancestry`] that has all of its supertypes.

use alloc::vec::Vec;
use core::hash::Hash;

use rpds::{ListSync, RedBlackTreeMapSync};

use super::ancestry::{Ancestry, key};
use super::lookup;
use super::member::{Member, Signature, is_inherited, is_open};
use super::members::{Members, fields, methods};
use crate::lineage::SharedMap;

/// The work of adding a type, if that is at most `limit`; or else something larger.
pub(super) fn weight<V: Members>(vm: &V, class: &V::Class, limit: usize) -> usize {
    let members =
        count(|at| vm.method(class, at).is_some()) + count(|at| vm.field(class, at).is_some());
    1 + members + vm.interfaces(class).take(limit).count()
}

/// The first position that is not taken, found by doubling and halving.
fn count(is_taken: impl Fn(usize) -> bool) -> usize {
    let (mut taken, mut step) = (0, 1);
    while is_taken(taken + step - 1) {
        (taken, step) = (taken + step, step * 4);
    }
    while step > 1 {
        step /= 2;
        taken += if is_taken(taken + step - 1) { step } else { 0 };
    }
    taken
}

impl<C: Clone + Eq + Hash> Ancestry<C> {
    pub(super) fn add_class<V: Members<Class = C>>(&mut self, vm: &V, class: &C) {
        self.weight += weight(vm, class, usize::MAX);
        self.class = Some(class.clone());
        for (position, method) in methods(vm, class).enumerate() {
            let signature = method.signature();
            if method.is_virtual() {
                let is_overridden = |old: &Member<C>| {
                    old.signature(vm) == signature
                        && (is_open(old.flags()) || vm.same_package(class, old.class()))
                };
                let own = Member::new(class.clone(), position, method.flags);
                self.revise(signature, is_overridden, method.flags.is_abstract().then_some(own));
            }
            self.review(vm, signature);
        }
    }

    /// `above` has the superinterfaces of `interface`.
    pub(super) fn add_interface<V: Members<Class = C>>(
        &mut self,
        vm: &V,
        interface: &C,
        above: &SharedMap<C, u32>,
    ) {
        self.weight += weight(vm, interface, usize::MAX);
        self.interfaces.insert_mut(interface.clone(), self.interfaces.size() as u32);
        for key in fields(vm, interface).map(|field| key(field.signature())) {
            let holders = self.fields.get(&key).cloned().unwrap_or_else(ListSync::new_sync);
            self.fields.insert_mut(key, holders.push_front(interface.clone()));
        }
        for (position, method) in methods(vm, interface).enumerate().filter(|it| it.1.is_virtual())
        {
            let (signature, key) = (method.signature(), key(method.signature()));
            let mut rivals =
                self.methods.get(&key).cloned().unwrap_or_else(RedBlackTreeMapSync::new_sync);
            // Both sets can be large, but hardly at once.
            let hidden: Vec<_> = if rivals.size() <= above.size() {
                let inherited = rivals.values().filter(|it| above.contains_key(it.class()));
                inherited.filter(|it| it.signature(vm) == signature).cloned().collect()
            } else {
                above.keys().filter_map(|it| lookup::declared_method(vm, it, signature)).collect()
            };
            hidden.iter().for_each(|method| _ = rivals.remove_mut(&self.rank(method)));
            let own = Member::new(interface.clone(), position, method.flags);
            rivals.insert_mut(self.rank(&own), own);
            self.methods.insert_mut(key, rivals);
            self.review(vm, signature);
        }
    }

    /// Decides anew whether `invokeinterface` may fail on a signature.
    fn review<V: Members<Class = C>>(&mut self, vm: &V, signature: Signature<'_>) {
        let mut specific = lookup::most_specific(vm, self, signature).into_iter();
        let Some(first) = specific.next() else { return };
        let namesakes =
            || self.class.iter().flat_map(|it| lookup::class_methods(vm, it, signature));
        let is_doubtful = match namesakes().find(|it| is_inherited(it.flags())) {
            Some(method) => !method.flags().is_public(),
            None => {
                first.flags().is_abstract()
                    || specific.any(|rival| !rival.flags().is_abstract())
                    || namesakes().any(|it| it.flags().is_private())
            }
        };
        let is_outdated = |old: &Member<C>| {
            vm.flags(old.class()).is_interface() && old.signature(vm) == signature
        };
        self.revise(signature, is_outdated, is_doubtful.then_some(first));
    }

    fn revise(
        &mut self,
        signature: Signature<'_>,
        is_settled: impl Fn(&Member<C>) -> bool,
        new: Option<Member<C>>,
    ) {
        let key = key(signature);
        let old = self.doubtful.get(&key).into_iter().flatten();
        let all: Vec<_> = old.filter(|it| !is_settled(it)).cloned().chain(new).collect();
        if !all.is_empty() {
            self.doubtful.insert_mut(key, all);
        } else if self.doubtful.contains_key(&key) {
            self.doubtful.remove_mut(&key);
        }
    }
}
