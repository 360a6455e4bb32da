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
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::arena;
use super::slot::Storage;

/// minivm, as the crates' traits know it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jvm;

pub type Class = vm_loader::Class<Jvm>;
pub type Loader = vm_loader::Loader<Jvm>;

/// How many superclasses a record lists, from `Object` down.
const DISPLAY: usize = 8;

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

/// What a virtual or an interface call runs. Both words are filled in by the first such call.
#[derive(Debug)]
#[repr(C)]
pub struct Entry {
    /// The address of compiled code, or of the way into the VM.
    pub code: AtomicUsize,
    /// The address of a `Method`, or 0.
    pub(super) method: AtomicUsize,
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
    entry_count: u32,
    /// All its superinterfaces, each with the first entry of its itable.
    interfaces: Box<[(RecordId, u32)]>,
    /// The offsets of an instance's references.
    pub references: &'static [u32],
    /// Set by a collection that finds the class in use. A class that is never unloaded has none.
    pub mark: Option<&'static AtomicBool>,
}

impl Record {
    pub const HAS_FINALIZER: usize = offset_of!(Self, has_finalizer);

    /// A record that is in no arena yet, and knows no supertype.
    pub fn new(class: Class, shape: Shape, mark: Option<&'static AtomicBool>) -> Self {
        let instance = class.layout().instance();
        Self {
            class,
            instance_size: instance.size().next_multiple_of(8),
            shape,
            has_finalizer: false,
            is_initialized: AtomicBool::new(false),
            depth: DISPLAY as u8,
            display: [None; DISPLAY],
            component: None,
            entry_count: 0,
            interfaces: Box::default(),
            references: instance.references(),
            mark,
        }
    }

    /// Puts it into the arena, unless that is full. Each interface comes with the size of its
    /// itable, and `code` is what all entries start with.
    pub fn install(
        mut self,
        superclass: Option<&Self>,
        vtable_size: usize,
        interfaces: impl Iterator<Item = (RecordId, usize)>,
        code: usize,
    ) -> Option<RecordId> {
        let mut count = vtable_size;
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
        // SAFETY: the block is new, and has room for the record and its entries.
        unsafe { ptr::with_exposed_provenance_mut::<Self>(address).write(self) };
        if code != 0 {
            (0..count).for_each(|position| id.get().entry(position).code.store(code, Relaxed));
        }
        Some(id)
    }

    /// # Safety
    /// No object or code uses the record again.
    pub(super) unsafe fn free(id: RecordId) {
        let (address, size) =
            (id.0.get() as usize, Self::entry_offset(id.get().entry_count as usize));
        // SAFETY: by the contract.
        unsafe { ptr::with_exposed_provenance_mut::<Self>(address).drop_in_place() };
        arena::free(address, size);
    }

    #[inline(always)]
    pub fn id(&self) -> RecordId {
        // SAFETY: a reference is not null, and the arena lies below 4 GiB.
        RecordId(unsafe { NonZeroU32::new_unchecked(ptr::from_ref(self).addr() as u32) })
    }

    pub const fn entry_offset(position: usize) -> usize {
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
