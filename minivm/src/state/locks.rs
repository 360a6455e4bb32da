//! The locks that a thread's frames hold, as a stack that compiled code pushes and pops too.

use std::cell::{Cell, Ref, RefCell};
use std::mem::offset_of;

use crate::model::{Root, Slot};

/// The frame that holds a lock: the address of an interpreter's frame, or a compiled one's frame pointer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Holder(pub usize);

/// It is laid out as [`vm_cranelift::ThinLocks`] has it.
#[derive(Default)]
#[repr(C)]
pub struct HeldLock {
    pub object: Root,
    /// With the lowest bit set for the lock of an interpreted method that is synchronized.
    holder: Cell<usize>,
}

impl HeldLock {
    #[inline]
    pub fn holder(&self) -> Holder {
        Holder(self.holder.get() & !1)
    }

    #[inline]
    pub fn is_implicit(&self) -> bool {
        self.holder.get() & 1 != 0
    }

    #[inline]
    pub fn give_to(&self, holder: Holder, is_implicit: bool) {
        self.holder.set(holder.0 | usize::from(is_implicit));
    }
}

#[repr(C)]
pub struct HeldLocks {
    /// The address of the next entry.
    cursor: Cell<usize>,
    limit: Cell<usize>,
    /// The first is never used.
    entries: RefCell<Vec<HeldLock>>,
}

impl HeldLocks {
    pub const CURSOR: usize = offset_of!(Self, cursor);
    pub const LIMIT: usize = offset_of!(Self, limit);

    pub fn new() -> Self {
        let locks = Self { cursor: Cell::new(0), limit: Cell::new(0), entries: RefCell::default() };
        locks.grow(0);
        locks
    }

    /// Oldest first.
    #[inline]
    pub fn all(&self) -> Ref<'_, [HeldLock]> {
        let end = |entries: &[HeldLock]| {
            (self.cursor.get() - entries.as_ptr().addr()) / size_of::<HeldLock>()
        };
        Ref::map(self.entries.borrow(), |entries| &entries[1..end(entries)])
    }

    /// The position of the oldest in the run of newest locks whose holders are among these.
    #[inline]
    pub fn first_of(&self, holders: &[Holder]) -> usize {
        self.all()
            .iter()
            .rposition(|it| !holders.contains(&it.holder()))
            .map_or(0, |other| other + 1)
    }

    #[inline]
    pub fn push(&self, object: Slot, holder: Holder, is_implicit: bool) {
        let count = self.all().len();
        if self.cursor == self.limit {
            self.grow(count);
        }
        self.cursor.set(self.cursor.get() + size_of::<HeldLock>());
        let lock = &self.all()[count];
        lock.object.set(object);
        lock.give_to(holder, is_implicit);
    }

    #[inline]
    pub fn remove(&self, position: usize) {
        for pair in self.all()[position..].windows(2) {
            pair[0].object.set(pair[1].object.get());
            pair[0].holder.set(pair[1].holder.get());
        }
        self.cursor.set(self.cursor.get() - size_of::<HeldLock>());
    }

    #[cold]
    fn grow(&self, count: usize) {
        let mut entries = self.entries.borrow_mut();
        entries.resize_with(2 * count + 16, HeldLock::default);
        self.cursor.set(entries[count + 1..].as_mut_ptr().expose_provenance());
        self.limit.set(entries.as_ptr_range().end.addr());
    }
}
