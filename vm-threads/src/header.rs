//! The bits of an object's header: its lock, its identity hash, and the VM's own.

use std::sync::atomic::Ordering::{self, Acquire, Relaxed};

use crate::sync::AtomicU32;

/// Eight bytes in each object: a lock word, and then a hash word. All zeros is a new object.
///
/// Locking never displaces the hash or the VM's bits, and neither word holds an address. So a
/// collector moves a header by copying it. `Object.clone` must start from a new one.
///
/// ```text
///                  31                             0
/// lock word, free  [ 0                       | vm ]
///            thin  [ owner | nesting: 5 | 0  | vm ]
///        inflated  [ monitor            | 1  | vm ]
/// hash word        [ hash, or 0              | vm ]
/// ```
///
/// [`Layout`] says how wide each `vm` is. [`Words`](crate::Words) has the fast path for a compiler.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Header {
    lock: AtomicU32,
    hash: AtomicU32,
}

/// How many low bits of each word of a [`Header`] are the VM's, as for marking or forwarding.
///
/// ```
/// use vm_threads::Layout;
///
/// const LAYOUT: Layout = Layout::new().vm_lock_bits(2).vm_hash_bits(7);
/// assert_eq!(LAYOUT.max_threads(), (1 << 24) - 1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Layout {
    lock_shift: u32,
    hash_shift: u32,
}

/// What a header calls a thread. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct OwnerId(pub u32);

/// A place in the table of monitors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MonitorId(pub u32);

/// The meaning of a lock word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lock {
    Free,
    /// `nesting` counts the entries after the first.
    Thin {
        owner: OwnerId,
        nesting: u32,
    },
    Inflated(MonitorId),
}

impl Lock {
    pub const MAX_NESTING: u32 = (1 << (Self::OWNER_SHIFT - 1)) - 1;
    const OWNER_SHIFT: u32 = 6;
}

impl Layout {
    /// The lock word is all ours, and the hash has 31 bits, as in HotSpot.
    pub const fn new() -> Self {
        Self { lock_shift: 0, hash_shift: 1 }
    }

    /// Leaves 0 to 8 bits of the lock word to the VM. With any, the fast paths must load the word
    /// before they swap it, so the hash word is the cheaper place.
    ///
    /// # Panics
    /// If `count` is out of range, which in a constant is an error of compilation.
    pub const fn vm_lock_bits(self, count: u32) -> Self {
        assert!(count <= 8, "the VM may have 0 to 8 bits of the lock word");
        Self { lock_shift: count, ..self }
    }

    /// Leaves 1 to 16 bits of the hash word to the VM. The hash has the rest.
    ///
    /// # Panics
    /// If `count` is out of range, which in a constant is an error of compilation.
    pub const fn vm_hash_bits(self, count: u32) -> Self {
        assert!(count >= 1 && count <= 16, "the VM may have 1 to 16 bits of the hash word");
        Self { hash_shift: count, ..self }
    }

    /// The bits of a thin lock's word that count its entries after the first. Code may add or take
    /// away the lowest with a swap, if the other bits are [its thread's](crate::Words::LOCK) before and after.
    ///
    /// ```
    /// use std::sync::atomic::Ordering::Relaxed;
    /// use vm_threads::{Root, Threads, Vm, simple::{Object, SimpleVm}};
    ///
    /// let (object, mask) = (Object::new(), SimpleVm::LAYOUT.nesting_mask());
    /// Threads::<SimpleVm>::new().attach("main".into())?.enter(|thread| {
    ///     (0..3).for_each(|_| thread.lock(&object));
    ///     let word = SimpleVm::header(object.get(thread.heap())).lock_word().load(Relaxed);
    ///     assert_eq!((word & mask) >> mask.trailing_zeros(), 2);
    /// });
    /// # Ok::<(), vm_threads::Error>(())
    /// ```
    pub const fn nesting_mask(self) -> u32 {
        self.encode(Lock::Thin { owner: OwnerId(0), nesting: Lock::MAX_NESTING })
    }

    /// How many threads can be attached at once.
    pub const fn max_threads(self) -> u32 {
        u32::MAX >> (self.lock_shift + Lock::OWNER_SHIFT)
    }

    /// How many monitors can be inflated at once.
    pub const fn max_monitors(self) -> u32 {
        u32::MAX >> (self.lock_shift + 1)
    }

    #[inline]
    pub(crate) const fn encode(self, lock: Lock) -> u32 {
        let field = match lock {
            Lock::Free => 0,
            Lock::Thin { owner, nesting } => owner.0 << Lock::OWNER_SHIFT | nesting << 1,
            Lock::Inflated(monitor) => monitor.0 << 1 | 1,
        };
        field << self.lock_shift
    }

    #[inline]
    const fn decode(self, word: u32) -> Lock {
        match word >> self.lock_shift {
            0 => Lock::Free,
            field if field & 1 == 1 => Lock::Inflated(MonitorId(field >> 1)),
            field => Lock::Thin {
                owner: OwnerId(field >> Lock::OWNER_SHIFT),
                nesting: field >> 1 & Lock::MAX_NESTING,
            },
        }
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self::new()
    }
}

impl Header {
    /// The lock word. While threads run, the VM may change its own bits with atomic updates.
    pub fn lock_word(&self) -> &AtomicU32 {
        &self.lock
    }

    /// The hash word. While threads run, the VM may change its own bits with atomic updates.
    pub fn hash_word(&self) -> &AtomicU32 {
        &self.hash
    }

    /// It acquires, so that the monitor of an inflated lock is seen as its inflater left it.
    #[inline]
    pub(crate) fn lock(&self, layout: Layout) -> Lock {
        layout.decode(self.lock.load(Acquire))
    }

    /// Changes the lock if it is `from`. It also fails if the VM changes its bits meanwhile.
    #[inline]
    pub(crate) fn change(&self, layout: Layout, from: Lock, to: Lock, order: Ordering) -> bool {
        let vm_mask = (1 << layout.lock_shift) - 1;
        let vm_bits = if vm_mask == 0 { 0 } else { self.lock.load(Relaxed) & vm_mask };
        let (from, to) = (layout.encode(from) | vm_bits, layout.encode(to) | vm_bits);
        self.lock.compare_exchange(from, to, order, Relaxed).is_ok()
    }

    /// Frees the lock, while the world is stopped.
    pub(crate) fn reset_lock(&self, layout: Layout) {
        self.lock.fetch_and((1 << layout.lock_shift) - 1, Relaxed);
    }

    /// The hash, which the first caller makes from `random` bits. It is positive.
    #[inline]
    pub(crate) fn hash(&self, layout: Layout, mut random: impl FnMut() -> u32) -> u32 {
        loop {
            let word = self.hash.load(Relaxed);
            if word >> layout.hash_shift != 0 {
                return word >> layout.hash_shift;
            }
            let hashed = word | random() << layout.hash_shift;
            _ = self.hash.compare_exchange(word, hashed, Relaxed, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_values_fit_beside_the_vms_bits() {
        for count in 0..=8 {
            let layout = Layout::new().vm_lock_bits(count);
            let owner = OwnerId(layout.max_threads());
            for lock in [
                Lock::Free,
                Lock::Thin { owner: OwnerId(1), nesting: 0 },
                Lock::Thin { owner, nesting: Lock::MAX_NESTING },
                Lock::Inflated(MonitorId(0)),
                Lock::Inflated(MonitorId(layout.max_monitors())),
            ] {
                assert_eq!(layout.decode(layout.encode(lock) | ((1 << count) - 1)), lock);
            }
        }
    }
}
