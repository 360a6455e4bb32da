//! What an object's header points to: all that running code and the collector need of a class.
//!
//! ```text
//! | Record | an entry for each slot of the vtable | and for each slot of each itable |
//! ```
//!
//! `unsafe`: records lie in the arena, and live until their class is unloaded.
#![allow(unsafe_code)]

use std::mem::offset_of;
use std::num::NonZeroU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::{iter, ptr};

use vm_cranelift::{Probe, TypeTest, VtableOffset};

use super::arena;
use super::entry::Entry;
use super::slot::Storage;

/// minivm, as the crates' traits know it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jvm;

pub type Class = vm_loader::Class<Jvm>;
pub type Loader = vm_loader::Loader<Jvm>;

/// How many superclasses a record lists, from `Object` down.
const DISPLAY: usize = 8;
/// The size of a record's hash table of interfaces.
const BUCKETS: usize = 16;

/// The address of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct RecordId(pub NonZeroU32);

impl RecordId {
    #[inline(always)]
    pub fn get(self) -> &'static Record {
        // SAFETY: see the top of this file.
        unsafe { &*ptr::with_exposed_provenance(self.0.get() as usize) }
    }

    /// For an id that has been kept without its class. It may be another class's by now.
    pub fn get_if_live(self) -> Option<&'static Record> {
        let own_id = ptr::with_exposed_provenance::<AtomicU32>(
            self.0.get() as usize + offset_of!(Record, own_id),
        );
        // SAFETY: the arena stays mapped, and a block only ever has records.
        (unsafe { &*own_id }.load(Acquire) != 0).then(|| self.get())
    }
}

/// What is special about a class's instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Plain,
    Array(Storage),
    /// A `java.lang.ref.Reference`.
    Reference(Strength),
    /// A `Class` object, which keeps its class alive.
    Mirror,
    /// A `ClassLoader`, which keeps its classes alive.
    Loader,
    /// A lock of `java.util.concurrent`.
    Synchronizer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Soft,
    Weak,
    Final,
    Phantom,
}

/// The class that declares the method in a slot of a new record's vtable.
pub enum Owner {
    Itself,
    Inherited(RecordId),
    /// A call throws.
    None,
}

impl Entry {
    /// What hits for each class whose vtable has the same method in this entry's slot.
    pub fn probe(&self, slot: usize) -> Probe {
        Probe {
            offset: VtableOffset((Record::entry_offset(slot) + Self::OWNER) as i32),
            value: self.owner,
        }
    }
}

#[repr(C)]
pub struct Record {
    pub class: Class,
    pub instance_size: u32,
    pub shape: Shape,
    pub has_finalizer: bool,
    /// Set once compiled code need not ask for the class's initialisation.
    pub is_initialized: AtomicBool,
    /// Its own place in the display. Interfaces and arrays have none, nor do deep classes.
    depth: u8,
    display: [Option<RecordId>; DISPLAY],
    pub component: Option<RecordId>,
    /// 0 unless the class is ready, and has not been freed.
    own_id: AtomicU32,
    /// What hits only for its subtypes.
    pub probe: Probe,
    /// That of an array's component.
    element_probe: Probe,
    /// The address of the root of its `Class` object.
    mirror: usize,
    /// For compiled code: a superinterface, and the offset of its itable. Of several that belong in
    /// one bucket, it has the first.
    buckets: [[u32; 2]; BUCKETS],
    entry_count: u32,
    /// All its superinterfaces, each with the first entry of its itable.
    interfaces: Box<[(RecordId, u32)]>,
    /// The offsets of an instance's references.
    pub references: &'static [u32],
    /// Set by a collection that finds the class in use. A class that is never unloaded has none.
    pub mark: Option<&'static AtomicBool>,
}

impl Record {
    pub const HAS_FINALIZER: VtableOffset = VtableOffset(offset_of!(Self, has_finalizer) as i32);
    pub const ELEMENT_PROBE: VtableOffset = VtableOffset(offset_of!(Self, element_probe) as i32);
    pub const MIRROR: VtableOffset = VtableOffset(offset_of!(Self, mirror) as i32);

    /// A record that is in no arena yet, and knows no supertype.
    pub fn new(class: Class, shape: Shape, mark: Option<&'static AtomicBool>) -> Self {
        let (instance, nothing) =
            (class.layout().instance(), Probe { offset: VtableOffset(0), value: 0 });
        Self {
            class,
            instance_size: instance.size().next_multiple_of(8),
            shape,
            has_finalizer: false,
            is_initialized: AtomicBool::new(false),
            depth: DISPLAY as u8,
            display: [None; DISPLAY],
            component: None,
            own_id: AtomicU32::new(0),
            probe: nothing,
            element_probe: nothing,
            mirror: 0,
            buckets: [[0; 2]; BUCKETS],
            entry_count: 0,
            interfaces: Box::default(),
            references: instance.references(),
            mark,
        }
    }

    /// Puts it into the arena, unless that is full. Each interface comes with the size of its
    /// itable.
    pub fn install(
        mut self,
        superclass: Option<&Self>,
        mirror: usize,
        vtable: impl ExactSizeIterator<Item = Owner>,
        interfaces: impl Iterator<Item = (RecordId, usize)>,
    ) -> Option<RecordId> {
        let mut count = vtable.len();
        let starts = interfaces.map(|(interface, size)| {
            count += size;
            (interface, (count - size) as u32)
        });
        (self.interfaces, self.entry_count) = (starts.collect(), count as u32);
        let address = arena::allocate(Self::entry_offset(count))?;
        let id = RecordId(NonZeroU32::new(address as u32)?);

        self.display = superclass.map_or(self.display, |above| above.display);
        let free = self.display.iter().position(Option::is_none);
        if let Some(depth) = free.filter(|_| !self.class.is_interface() && self.component.is_none())
        {
            (self.depth, self.display[depth]) = (depth as u8, Some(id));
        }
        self.describe_to_code(id, mirror);
        let owners = vtable.map(|owner| match owner {
            Owner::Itself => id.0.get(),
            Owner::Inherited(owner) => owner.0.get(),
            Owner::None => 0,
        });
        for (position, owner) in (0..count).zip(owners.chain(iter::repeat(0))) {
            let entry =
                ptr::with_exposed_provenance_mut::<Entry>(address + Self::entry_offset(position));
            // SAFETY: the block is new, and has room for the record and its entries.
            unsafe { entry.write(Entry::new(owner)) };
        }
        // SAFETY: likewise.
        unsafe { ptr::with_exposed_provenance_mut::<Self>(address).write(self) };
        Some(id)
    }

    /// Fills in what only compiled code reads.
    fn describe_to_code(&mut self, id: RecordId, mirror: usize) {
        static INTERFACES: AtomicUsize = AtomicUsize::new(0);
        let offset = match usize::from(self.depth) {
            depth @ ..DISPLAY => offset_of!(Self, display) + depth * size_of::<RecordId>(),
            _ if self.class.is_interface() => {
                Self::bucket_offset(INTERFACES.fetch_add(1, Relaxed) % BUCKETS)
            }
            _ => offset_of!(Self, own_id),
        };
        (self.probe, self.mirror) =
            (Probe { offset: VtableOffset(offset as i32), value: id.0.get() }, mirror);
        self.element_probe = self.component.map_or(self.element_probe, |it| it.get().probe);
        for &(interface, start) in self.interfaces.iter().rev() {
            let bucket = (interface.get().probe.offset.0 as usize - Self::bucket_offset(0))
                / size_of::<[u32; 2]>();
            self.buckets[bucket] = [interface.0.get(), Self::entry_offset(start as usize) as u32];
        }
    }

    const fn bucket_offset(bucket: usize) -> usize {
        offset_of!(Self, buckets) + bucket * size_of::<[u32; 2]>()
    }

    /// From now on the class knows its record.
    pub(super) fn set_live(&self) {
        self.own_id.store(self.id().0.get(), Release);
    }

    /// How compiled code finds its instances.
    pub fn type_test(&self) -> TypeTest {
        if usize::from(self.depth) < DISPLAY {
            TypeTest::Probe(self.probe)
        } else {
            TypeTest::Hashed(self.probe)
        }
    }

    /// # Safety
    /// No object or code uses the record again.
    pub(super) unsafe fn free(id: RecordId) {
        let (address, size) =
            (id.0.get() as usize, Self::entry_offset(id.get().entry_count as usize));
        id.get().own_id.store(0, Relaxed);
        // SAFETY: by the contract.
        unsafe { ptr::with_exposed_provenance_mut::<Self>(address).drop_in_place() };
        arena::free(address, size);
    }

    #[inline(always)]
    pub fn id(&self) -> RecordId {
        // SAFETY: a reference is not null, and the arena lies below 4 GiB.
        RecordId(unsafe { NonZeroU32::new_unchecked(ptr::from_ref(self).addr() as u32) })
    }

    pub const fn vtable_offset(slot: usize) -> VtableOffset {
        VtableOffset(Self::entry_offset(slot) as i32)
    }

    const fn entry_offset(position: usize) -> usize {
        size_of::<Self>() + position * size_of::<Entry>()
    }

    /// The position must come from the class's tables.
    #[inline(always)]
    pub fn entry(&self, position: usize) -> &'static Entry {
        debug_assert!(position < self.entry_count as usize);
        let address = self.id().0.get() as usize + Self::entry_offset(position);
        // SAFETY: the entries follow the record.
        unsafe { &*ptr::with_exposed_provenance(address) }
    }

    /// The position of the first entry for an interface; `None` if it is not a superinterface.
    #[inline(always)]
    pub fn itable(&self, interface: RecordId) -> Option<usize> {
        self.interfaces.iter().find(|it| it.0 == interface).map(|it| it.1 as usize)
    }

    pub fn interfaces(&self) -> impl Iterator<Item = RecordId> {
        self.interfaces.iter().map(|it| it.0)
    }

    /// Whether a value of this class may be used as one of the other.
    #[inline(always)]
    pub fn is_subtype(&self, of: &Self) -> bool {
        match self.display.get(usize::from(of.depth)) {
            Some(&ancestor) => ancestor == Some(of.id()),
            None => ptr::eq(self, of) || self.is_distant_subtype(of),
        }
    }

    fn is_distant_subtype(&self, of: &Self) -> bool {
        match (self.component, of.component) {
            (Some(component), Some(other)) => component.get().is_subtype(other.get()),
            (None, Some(_)) => false,
            _ if of.class.is_interface() => self.itable(of.id()).is_some(),
            _ => self.class.ancestry().any(|it| it == of.class),
        }
    }

    /// Tells the collection that the class is in use.
    #[inline]
    pub fn mark_in_use(&self) {
        // Most are marked already, and a store would take the line from the other collectors.
        if let Some(mark) = self.mark.filter(|mark| !mark.load(Relaxed)) {
            mark.store(true, Relaxed);
        }
    }
}
