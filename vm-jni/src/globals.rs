//! The references that all threads share.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::reference::{Ref, RefKind};
use crate::slots::{Slots, lock};

struct Table {
    slots: Slots,
    ledger: Mutex<Ledger>,
}

struct Ledger {
    /// By position. A slot cannot tell, since a cleared weak reference is empty too.
    is_taken: Vec<bool>,
    free: Vec<usize>,
}

impl Table {
    const fn new() -> Self {
        let ledger = Ledger { is_taken: Vec::new(), free: Vec::new() };
        Self { slots: Slots::new(), ledger: Mutex::new(ledger) }
    }

    fn insert(&self, object: NonZeroUsize, kind: RefKind) -> Ref {
        let mut ledger = lock(&self.ledger);
        let position = ledger.free.pop().unwrap_or_else(|| {
            ledger.is_taken.push(false);
            ledger.is_taken.len() - 1
        });
        ledger.is_taken[position] = true;
        let slot = self.slots.at(position);
        slot.store(object.get(), Relaxed);
        Ref::new(slot, kind)
    }

    fn delete(&self, reference: Ref) {
        let Some(position) = self.slots.position(reference.slot()) else { return };
        let mut ledger = lock(&self.ledger);
        if ledger.is_taken.get_mut(position).is_some_and(std::mem::take) {
            self.slots.at(position).store(0, Relaxed);
            ledger.free.push(position);
        }
    }

    fn occupied(&self) -> impl Iterator<Item = &AtomicUsize> {
        let count = lock(&self.ledger).is_taken.len();
        self.slots.occupied(count)
    }

    fn len(&self) -> usize {
        let ledger = lock(&self.ledger);
        ledger.is_taken.len() - ledger.free.len()
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} references", self.len())
    }
}

macro_rules! shared_table {
    ($(#[$doc:meta])* $name:ident, $kind:ident) => {
        $(#[$doc])*
        ///
        /// Any thread may change it while no collector runs. Reading a reference takes no lock.
        #[derive(Debug)]
        pub struct $name(Table);

        impl $name {
            /// An empty table, which has allocated nothing.
            pub const fn new() -> Self {
                Self(Table::new())
            }

            /// Makes a reference, which lasts until it is deleted.
            pub fn insert(&self, object: NonZeroUsize) -> Ref {
                self.0.insert(object, RefKind::$kind)
            }

            /// Ends a reference. One that is not in this table is left alone.
            pub fn delete(&self, reference: Ref) {
                self.0.delete(reference);
            }

            /// The number of references that have not been deleted.
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether there is no reference.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

shared_table! {
    /// Global references. A VM may keep its own roots here too, or in a table of their own.
    Globals, Global
}

shared_table! {
    /// Weak global references, which are as strong as phantom references.
    WeakGlobals, Weak
}

impl Globals {
    /// Shows the collector each slot that holds an object. It may write them until threads go on.
    pub fn visit(&self, visit: impl FnMut(&AtomicUsize)) {
        self.0.occupied().for_each(visit);
    }
}

impl WeakGlobals {
    /// Asks the collector where each object is now, and clears the references to the dead.
    pub fn sweep(&self, mut forward: impl FnMut(NonZeroUsize) -> Option<NonZeroUsize>) {
        for slot in self.0.occupied() {
            let moved = NonZeroUsize::new(slot.load(Relaxed)).and_then(&mut forward);
            slot.store(moved.map_or(0, NonZeroUsize::get), Relaxed);
        }
    }
}
