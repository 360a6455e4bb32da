//! References from outside the heap.

use std::mem;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;

use super::place::Place;
use super::slot::Slot;

/// A word that the collector keeps up to date, if its owner shows it.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct Root(AtomicU64);

/// The addresses of the roots that were set [once](Root::set_once) since the last collection.
static NEW_ROOTS: Mutex<Vec<usize>> = Mutex::new(Vec::new());

impl Root {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    #[inline]
    pub fn get(&self) -> Slot {
        Slot(self.0.load(Acquire))
    }

    #[inline]
    pub fn set(&self, reference: Slot) {
        self.0.store(reference.0, Release);
    }

    #[inline]
    pub fn take(&self) -> Slot {
        let reference = self.get();
        self.set(Slot::NULL);
        reference
    }

    /// For a root of a class or a loader. Only the next collection can find its object young, so
    /// the later ones of the nursery need not look at it.
    pub fn set_once(&self, reference: Slot) {
        self.set(reference);
        NEW_ROOTS.lock().push(self.address());
    }

    #[inline]
    pub fn address(&self) -> usize {
        (&raw const self.0).expose_provenance()
    }
}

/// Each collection calls this, before it frees a class.
pub fn take_new_roots() -> Vec<usize> {
    mem::take(&mut NEW_ROOTS.lock())
}

/// Roots that never move or change, and end with their class or loader.
#[derive(Debug, Default)]
#[expect(clippy::vec_box, reason = "code has their addresses")]
pub struct RootList(Mutex<Vec<Box<Root>>>);

impl RootList {
    pub fn add(&'static self, reference: Slot) -> Place<'static> {
        let root = Box::new(Root::new());
        root.set_once(reference);
        let place = Place::at(root.address());
        self.0.lock().push(root);
        place
    }

    pub fn find_or_add(&'static self, reference: Slot) -> Place<'static> {
        let known =
            self.0.lock().iter().find(|root| root.get() == reference).map(|root| root.address());
        known.map_or_else(|| self.add(reference), Place::at)
    }

    pub fn for_each(&self, visit: impl FnMut(usize)) {
        self.0.lock().iter().map(|root| root.address()).for_each(visit);
    }
}
