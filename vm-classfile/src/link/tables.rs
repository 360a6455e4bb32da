//! Indexed vtables and itables.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;

use super::hotspot::through_interface;
use super::lookup;
use super::member::{Signature, is_open};
use super::members::methods;
use super::select::{failing, not_implemented};
use super::{Call, Dispatch, Member, Members, Target};
use crate::{Result, superclasses};

/// The dispatch tables of one class.
///
/// A class's vtable starts with its superclass's slots. Private and static methods have no slot,
/// nor has a final method that overrides nothing. An interface has no tables: it only numbers its
/// methods, for the itables of the classes that implement it.
///
/// ```
/// # use vm_classfile::{AccessFlags, JavaStr, Loader, OwnedClass, PoolIndex, build::ClassBuilder};
/// # let native = AccessFlags::PUBLIC | AccessFlags::NATIVE;
/// # let object = ClassBuilder::new("java/lang/Object").superclass(PoolIndex(0)).build()?;
/// # let shape = ClassBuilder::new("Shape").declare_method(native, "area", "()D").build()?;
/// # let circle = ClassBuilder::new("Circle").superclass("Shape").declare_method(native, "area", "()D").build()?;
/// # let mut loader = Loader::over([object, shape, circle].map(|it| OwnedClass::parse(it).unwrap()));
/// use vm_classfile::instruction::Opcode;
/// use vm_classfile::pool::{MemberRef, Tag};
/// use vm_classfile::{Failure, link};
///
/// // Circle extends Shape, and both declare `double area()`.
/// let (shape, circle) = (loader.load_class("Shape")?, loader.load_class("Circle")?);
/// let [class, name, descriptor] = ["Shape", "area", "()D"].map(|it| JavaStr::new(it.as_bytes()));
/// let area = MemberRef::new(Tag::Methodref, class, name, descriptor);
/// let call = link::link_call(&mut loader, &shape, Opcode::Invokevirtual, area);
/// let call = call.map_err(Failure::flatten)?;
///
/// let slot = loader.tables(call.holder).slot(&loader, &call.method);
/// assert_eq!(*loader.tables(circle).select(&loader, &call, slot)?.class(), circle);
/// # Ok::<(), vm_classfile::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tables<C> {
    class: C,
    vtable: Vec<Target<C>>,
    reach: Vec<Reach>,
    /// The slot of each declared method.
    slots: Box<[Option<u32>]>,
    /// Each superinterface, with its part of `itable`.
    interfaces: Vec<(C, Range<usize>)>,
    itable: Vec<Target<C>>,
}

/// Which methods can take over a vtable slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reach {
    /// Those in the run-time package of the method that has it now.
    Package,
    /// All, because a public or protected method has had it.
    Anywhere,
    /// All, and the slot was made for a method that only interfaces declared.
    Interface,
}

/// What a class and its supertypes declare under the signature of an interface method.
struct Candidates<C> {
    in_classes: Option<Member<C>>,
    has_private: bool,
    in_interfaces: Vec<Member<C>>,
    /// The slot that a superclass made for it.
    slot: Option<usize>,
}

/// Numbers by signature. Most searches fail, and a bit for their lengths ends them unhashed.
#[derive(Default)]
struct Numbers<'a> {
    map: HashMap<Signature<'a>, usize>,
    lengths: [u64; 16],
}

impl<'a> Numbers<'a> {
    fn bit((name, descriptor): Signature<'_>) -> (usize, u64) {
        (name.len() % 16, 1 << (descriptor.len() % 64))
    }

    /// The signature's number, which becomes `new` if it has none.
    fn add(&mut self, signature: Signature<'a>, new: usize) -> usize {
        let (word, bit) = Self::bit(signature);
        self.lengths[word] |= bit;
        *self.map.entry(signature).or_insert(new)
    }

    #[inline]
    fn get(&self, signature: Signature<'a>) -> Option<usize> {
        let (word, bit) = Self::bit(signature);
        (self.lengths[word] & bit != 0).then(|| self.map.get(&signature).copied())?
    }
}

impl<C: Clone + Eq + core::hash::Hash> Tables<C> {
    /// Builds the tables of a class from those of its direct superclass.
    pub fn new<V: Members<Class = C>>(vm: &V, class: &C, superclass: Option<&Self>) -> Self {
        let mut tables = Self {
            class: class.clone(),
            vtable: Vec::new(),
            reach: Vec::new(),
            slots: Box::default(),
            interfaces: Vec::new(),
            itable: Vec::new(),
        };
        if vm.flags(class).is_interface() {
            let mut numbers = 0..;
            let number = |is_virtual: bool| if is_virtual { numbers.next() } else { None };
            tables.slots = methods(vm, class).map(|it| it.is_virtual()).map(number).collect();
        } else {
            tables.add_declared(vm, class, superclass);
            tables.add_interfaces(vm, class, superclass);
        }
        tables
    }

    fn add_declared<V: Members<Class = C>>(&mut self, vm: &V, class: &C, parent: Option<&Self>) {
        let declared: Vec<_> = methods(vm, class).collect();
        let virtuals = || declared.iter().enumerate().filter(|(_, method)| method.is_virtual());
        let target = |at: usize| Target::of(Member::new(class.clone(), at, declared[at].flags));
        self.slots = alloc::vec![None; declared.len()].into();
        if let Some(parent) = parent {
            (self.vtable, self.reach) = (parent.vtable.clone(), parent.reach.clone());
            let mut positions = Numbers::default();
            positions.map.reserve(declared.len());
            virtuals()
                .for_each(|(position, method)| _ = positions.add(method.signature(), position));
            for (slot, inherited) in parent.vtable.iter().map(Target::member).enumerate() {
                let Some(position) = positions.get(inherited.signature(vm)) else { continue };
                let is_closed = self.reach[slot] == Reach::Package;
                if is_closed && !vm.same_package(class, inherited.class()) {
                    continue;
                }
                self.vtable[slot] = target(position);
                let opens = is_open(declared[position].flags);
                if is_closed && opens {
                    self.reach[slot] = Reach::Anywhere;
                }
                // A call to a package-private method must not reach overriders from other
                // packages, so it cannot share a slot that they can take.
                if is_closed || opens {
                    self.slots[position] = Some(slot as u32);
                }
            }
        }
        let is_final_class = vm.flags(class).is_final();
        for (position, method) in virtuals() {
            let is_final = is_final_class || method.flags.is_final();
            if self.slots[position].is_none() && (!is_final || method.flags.is_abstract()) {
                self.slots[position] = Some(self.vtable.len() as u32);
                self.vtable.push(target(position));
                let opens = is_open(method.flags);
                self.reach.push(if opens { Reach::Anywhere } else { Reach::Package });
            }
        }
    }

    fn add_interfaces<V: Members<Class = C>>(&mut self, vm: &V, class: &C, parent: Option<&Self>) {
        let interfaces: Vec<_> = lookup::superinterfaces(vm, class).collect();
        let (mut numbers, mut all, mut rows) = (Numbers::default(), Vec::new(), Vec::new());
        for interface in &interfaces {
            let start = rows.len();
            let declared = methods(vm, interface).enumerate();
            for (position, method) in declared.filter(|(_, method)| method.is_virtual()) {
                let number = numbers.add(method.signature(), all.len());
                if number == all.len() {
                    all.push(Candidates {
                        in_classes: None,
                        has_private: false,
                        in_interfaces: Vec::new(),
                        slot: None,
                    });
                }
                let member = Member::new(interface.clone(), position, method.flags);
                all[number].in_interfaces.push(member);
                rows.push(number);
            }
            self.interfaces.push((interface.clone(), start..rows.len()));
        }
        if rows.is_empty() {
            return;
        }
        for holder in superclasses::all(vm, class) {
            for (position, method) in methods(vm, &holder).enumerate() {
                let Some(number) = numbers.get(method.signature()) else { continue };
                all[number].has_private |= method.flags.is_private();
                if method.is_virtual() {
                    let member = || Member::new(holder.clone(), position, method.flags);
                    all[number].in_classes.get_or_insert_with(member);
                }
            }
        }
        for (slot, inherited) in parent.into_iter().flat_map(Self::interface_slots) {
            if let Some(number) = numbers.get(inherited.signature(vm)) {
                all[number].slot = Some(slot);
            }
        }
        let chosen: Vec<_> = all.into_iter().map(|it| self.choose(vm, it)).collect();
        self.itable = rows.into_iter().filter_map(|number| chosen[number].clone()).collect();
    }

    /// Selects for one signature, and gives it a vtable slot if no class declares it.
    fn choose<V: Members<Class = C>>(
        &mut self,
        vm: &V,
        Candidates { in_classes, has_private, mut in_interfaces, slot }: Candidates<C>,
    ) -> Option<Target<C>> {
        if let Some(method) = in_classes {
            return Some(through_interface(vm, &self.class, Target::of(method), || has_private));
        }
        lookup::keep_most_specific(vm, &mut in_interfaces);
        let target = Target::among_defaults(in_interfaces)?;
        if let Some(slot) = slot {
            self.vtable[slot] = target.clone();
        } else {
            self.vtable.push(target.clone());
            self.reach.push(Reach::Interface);
        }
        Some(through_interface(vm, &self.class, target, || has_private))
    }

    /// The vtable slots that were made for interface methods, and what is in them now.
    fn interface_slots(&self) -> impl Iterator<Item = (usize, &Member<C>)> {
        let slots = self.vtable.iter().map(Target::member).enumerate();
        slots.filter(|&(slot, _)| self.reach[slot] == Reach::Interface)
    }

    /// The vtable.
    #[inline]
    pub fn vtable(&self) -> &[Target<C>] {
        &self.vtable
    }

    /// The itable for one interface; `None` if the class does not implement it.
    #[inline]
    pub fn itable(&self, interface: &C) -> Option<&[Target<C>]> {
        self.itables().find(|(listed, _)| *listed == interface).map(|(_, itable)| itable)
    }

    /// Every superinterface of a class, however indirect, with its itable.
    #[inline]
    pub fn itables(&self) -> impl ExactSizeIterator<Item = (&C, &[Target<C>])> {
        self.interfaces.iter().map(|(interface, rows)| (interface, &self.itable[rows.clone()]))
    }

    /// What calls on an instance of the class can arrive at and not run, once for each method.
    pub fn uncallable(&self) -> Vec<Target<C>> {
        failing(
            self.vtable
                .iter()
                .chain(&self.itable)
                .filter(|it| !matches!(it, Target::Method(_)))
                .cloned(),
        )
    }

    /// The [slot](Self::slot) of the method at a position of this class's file.
    pub fn declared_slot(&self, position: usize) -> Option<usize> {
        Some((*self.slots.get(position)?)? as usize)
    }

    /// The slot of a method that this class declares, or that it inherits from an interface: its
    /// index in the vtable or, if these are an interface's tables, in the itables for it.
    ///
    /// For a virtual or interface [`Call`], ask the tables of its [`holder`](Call::holder).
    pub fn slot<V: Members<Class = C>>(&self, vm: &V, method: &Member<C>) -> Option<usize> {
        if *method.class() == self.class {
            return self.declared_slot(method.position());
        }
        let signature = method.signature(vm);
        let found = self.interface_slots().find(|(_, other)| other.signature(vm) == signature);
        found.map(|(slot, _)| slot)
    }

    /// The method that a call runs on an instance of this class. `slot` is what the holder's
    /// [`slot`](Self::slot) gave for the call's method; other calls than virtual and interface
    /// ones ignore it.
    #[inline]
    pub fn select<'a, V: Members<Class = C>>(
        &'a self,
        vm: &V,
        call: &'a Call<C>,
        slot: Option<usize>,
    ) -> Result<&'a Member<C>> {
        if let Some(interface) = call.interface.as_ref().filter(|it| self.itable(it).is_none()) {
            return Err(not_implemented(vm, call, &self.class, interface));
        }
        let table = match call.dispatch {
            Dispatch::Virtual => self.vtable(),
            Dispatch::Interface => self.itable(&call.holder).unwrap_or_default(),
            _ => return Ok(&call.method),
        };
        match slot.and_then(|slot| table.get(slot)) {
            Some(target) => target.called_by(vm, &call.caller, &self.class),
            None => Err(not_implemented(vm, call, &self.class, &call.holder)),
        }
    }

    /// Each method in these tables that stands in for a method of another class or interface,
    /// with that class. The loaders of the two must agree on the classes in the method's
    /// descriptor (JVMS 5.4.2): see [`LoaderConstraints`](super::LoaderConstraints). As in HotSpot,
    /// a slot that can only throw imposes nothing, unless this class declares its abstract method.
    pub fn overrides<'a>(
        &'a self,
        superclass: Option<&'a Self>,
    ) -> impl Iterator<Item = (&'a Member<C>, &'a C)> {
        let inherited = superclass.into_iter().flat_map(Self::vtable);
        let runs = |target: &Target<C>| matches!(target, Target::Method(_));
        let in_vtable = self.vtable.iter().zip(inherited.map(|old| old.member().class()));
        let in_vtable =
            in_vtable.filter(move |(it, _)| runs(it) || *it.member().class() == self.class);
        let in_itables = self
            .itables()
            .flat_map(|(interface, itable)| itable.iter().map(move |target| (target, interface)))
            .filter(move |(target, _)| runs(target));
        let pairs = in_vtable.chain(in_itables).map(|(target, other)| (target.member(), other));
        pairs.filter(|(method, other)| method.class() != *other)
    }
}
