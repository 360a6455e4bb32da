//! Builds each type's [`Ancestry`] from those of its direct supertypes.
//!
//! A type starts from a clone of its heaviest parent's, and adds what the others bring. Where
//! that is much, the union is kept for other types with the same parents, or with close ones.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;
use core::hash::Hash;

use hashbrown::{HashMap, HashSet};

use super::ancestry::Ancestry;
use super::inherit::weight;
use super::lookup::InterfaceWalk;
use super::members::Members;
use crate::superclasses;

/// A parent that brings no more than this weight is simply added.
const LIGHT: usize = 64;
/// Up to this many supertypes, of this weight in all, searching and tables cost less.
const FEW_TYPES: usize = 100;
const SMALL_WEIGHT: usize = 2048;

/// The [`Ancestry`] of each type that it was asked about, and of their supertypes.
///
/// It holds their handles until it is dropped. What it gives for a type depends on the hierarchy
/// alone, not on what was asked before.
///
/// ```
/// # use vm_classfile::{AccessFlags, JavaStr, Loader, OwnedClass, PoolIndex, build::ClassBuilder};
/// # let native = AccessFlags::PUBLIC | AccessFlags::NATIVE;
/// # let object = ClassBuilder::new("java/lang/Object").superclass(PoolIndex(0)).build()?;
/// # let shape = ClassBuilder::new("Shape").declare_method(native, "area", "()D").build()?;
/// # let circle = ClassBuilder::new("Circle").superclass("Shape").declare_method(native, "area", "()D").build()?;
/// # let mut loader = Loader::over([object, shape, circle].map(|it| OwnedClass::parse(it).unwrap()));
/// use vm_classfile::link::Ancestries;
///
/// let circle = loader.load_class("Circle")?;
/// assert!(!Ancestries::pays_for(&loader, &circle));
/// let ancestry = Ancestries::new().of(&loader, &circle);
/// assert!(ancestry.uncallable(&loader).is_empty());
/// # Ok::<(), vm_classfile::Error>(())
/// ```
pub struct Ancestries<C: Eq + Hash> {
    known: HashMap<C, Known<C>>,
    /// By the parents, and the weight to which they were rounded.
    unions: HashMap<(Vec<C>, usize), Ancestry<C>>,
}

struct Known<C: Eq + Hash> {
    ancestry: Arc<Ancestry<C>>,
    heaviest_parent: Option<C>,
}

impl<C: Clone + Eq + Hash> Ancestries<C> {
    /// One that knows no type.
    pub fn new() -> Self {
        Self { known: HashMap::new(), unions: HashMap::new() }
    }

    /// Whether a type inherits so much that its ancestry pays. This takes bounded time.
    pub fn pays_for<V: Members<Class = C>>(vm: &V, class: &C) -> bool {
        let (mut types, mut total, mut walk) = (0, 0, InterfaceWalk::new());
        let mut is_too_much = |class: &C| {
            (types, total) = (types + 1, total + weight(vm, class, SMALL_WEIGHT));
            types > FEW_TYPES || total > SMALL_WEIGHT
        };
        superclasses::all(vm, class).any(|class| {
            is_too_much(&class) || {
                walk.descend(vm, &class);
                core::iter::from_fn(|| walk.next(vm)).any(|it| is_too_much(&it))
            }
        })
    }

    /// The ancestry of a loaded type. This loads nothing, and never calls [`Members::ancestry`].
    pub fn of<V: Members<Class = C>>(&mut self, vm: &V, class: &C) -> Arc<Ancestry<C>> {
        let unknown = supertypes_first(vm, class, usize::MAX, |it| self.known.contains_key(it));
        for class in unknown.unwrap_or_default() {
            let known = self.build(vm, &class);
            self.known.insert(class, known);
        }
        self.known[class].ancestry.clone()
    }

    fn build<V: Members<Class = C>>(&mut self, vm: &V, class: &C) -> Known<C> {
        let mut parents: Vec<_> = parents(vm, class).collect();
        parents.sort_by_cached_key(|parent| Reverse(self.weight(parent)));
        let mut ancestry = match parents.split_first() {
            Some((heaviest, others)) => {
                let base = &self.known[heaviest].ancestry;
                let heavy = others.iter().filter(|it| lacking(vm, base, it, LIGHT).is_none());
                let heavy: Vec<_> = [heaviest].into_iter().chain(heavy).cloned().collect();
                self.union(vm, heavy, LIGHT)
            }
            None => Ancestry::empty(),
        };
        parents.iter().for_each(|parent| self.absorb(vm, &mut ancestry, parent));
        if vm.flags(class).is_interface() {
            ancestry.add_interface(vm, class, &ancestry.interfaces.clone());
        } else {
            ancestry.add_class(vm, class);
        }
        Known { ancestry: Arc::new(ancestry), heaviest_parent: parents.into_iter().next() }
    }

    /// The union of several ancestries, the heaviest first. It starts from the union of nearby
    /// supertypes, which others share. `grain` doubles, so this recurses only a few times.
    fn union<V: Members<Class = C>>(&mut self, vm: &V, types: Vec<C>, grain: usize) -> Ancestry<C> {
        if let [only] = &types[..] {
            return Ancestry::clone(&self.known[only].ancestry);
        }
        let key = (types, grain);
        if let Some(known) = self.unions.get(&key) {
            return known.clone();
        }
        let others = key.0[1..].iter().filter(|it| self.weight(it) >= grain);
        let nearby = key.0[..1].iter().chain(others).map(|it| self.round(it, grain)).collect();
        let mut union = self.union(vm, nearby, grain * 2);
        key.0.iter().for_each(|class| self.absorb(vm, &mut union, class));
        self.unions.insert(key, union.clone());
        union
    }

    /// The highest supertype whose weight is the same in whole `grain`s.
    fn round(&self, class: &C, grain: usize) -> C {
        let above = |class: &&C| self.known[*class].heaviest_parent.as_ref();
        let grains = self.weight(class) / grain;
        let close = core::iter::successors(Some(class), above)
            .take_while(|it| self.weight(it) / grain == grains);
        close.last().unwrap_or(class).clone()
    }

    fn absorb<V: Members<Class = C>>(&self, vm: &V, ancestry: &mut Ancestry<C>, class: &C) {
        for class in lacking(vm, ancestry, class, usize::MAX).unwrap_or_default() {
            if vm.flags(&class).is_interface() {
                ancestry.add_interface(vm, &class, &self.known[&class].ancestry.interfaces);
            } else {
                ancestry.add_class(vm, &class);
            }
        }
    }

    fn weight(&self, class: &C) -> usize {
        self.known[class].ancestry.weight
    }
}

/// An interface inherits nothing from `Object` here.
fn parents<V: Members>(vm: &V, class: &V::Class) -> impl Iterator<Item = V::Class> {
    vm.interfaces(class).chain(vm.superclass(class).filter(|_| !vm.flags(class).is_interface()))
}

/// What must be added to an ancestry for it to have `class`, unless that weighs more than `limit`.
fn lacking<V: Members>(
    vm: &V,
    ancestry: &Ancestry<V::Class>,
    class: &V::Class,
    limit: usize,
) -> Option<Vec<V::Class>> {
    let has = |it: &_| ancestry.class.as_ref() == Some(it) || ancestry.interfaces.contains_key(it);
    supertypes_first(vm, class, limit, has)
}

/// A type after its supertypes, without those that are done. `None` if they outweigh `limit`.
fn supertypes_first<V: Members>(
    vm: &V,
    class: &V::Class,
    mut limit: usize,
    is_done: impl Fn(&V::Class) -> bool,
) -> Option<Vec<V::Class>> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut steps = alloc::vec![(class.clone(), false)];
    while let Some((class, has_parents)) = steps.pop() {
        if has_parents {
            order.push(class);
        } else if !is_done(&class) && seen.insert(class.clone()) {
            limit = limit.checked_sub(weight(vm, &class, limit))?;
            steps.push((class.clone(), true));
            let start = steps.len();
            steps.extend(parents(vm, &class).map(|parent| (parent, false)));
            steps[start..].reverse();
        }
    }
    Some(order)
}

impl<C: Clone + Eq + Hash> Default for Ancestries<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C: Eq + Hash> fmt::Debug for Ancestries<C> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Ancestries").field("types", &self.known.len()).finish_non_exhaustive()
    }
}
