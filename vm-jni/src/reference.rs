//! References that survive a collection.
//!
//! `unsafe`: a reference is a bare address, so reading it needs the caller's word that it is in force.
#![allow(unsafe_code)]

use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jni_sys::jobject;

const TAG_MASK: usize = 3;

/// Which table a reference is in. The number is its tag, in the low two bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RefKind {
    /// In a thread's [`Locals`](crate::Locals), or any other untagged slot.
    Local = 0,
    /// In the [`WeakGlobals`](crate::WeakGlobals).
    Weak = 1,
    /// In the [`Globals`](crate::Globals).
    Global = 2,
}

/// A `jobject` that is not null: the tagged address of a slot that the collector keeps up to date.
///
/// `Option<Ref>` has the ABI of `jobject`, so a VM's own exports can take and return that. The
/// address of any aligned word that holds an object, such as a slot of a frame, is a local reference.
/// Equality is that of slots, not of objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Ref(NonNull<AtomicUsize>);

// SAFETY: it is only an address, and the slot is atomic.
unsafe impl Send for Ref {}
// SAFETY: likewise.
unsafe impl Sync for Ref {}

impl Ref {
    #[inline]
    pub(crate) fn new(slot: &AtomicUsize, kind: RefKind) -> Self {
        Self(NonNull::from(slot).map_addr(|address| address | kind as usize))
    }

    /// The reference that C gave, or `None` for null.
    #[inline]
    pub fn from_raw(raw: jobject) -> Option<Self> {
        NonNull::new(raw.cast()).map(Self)
    }

    /// The reference as C has it.
    #[inline]
    pub fn as_raw(self) -> jobject {
        self.0.as_ptr().cast()
    }

    /// The reference in an argument or a result, or `None` for null.
    #[inline]
    pub fn from_bits(bits: u64) -> Option<Self> {
        Self::from_raw(ptr::with_exposed_provenance_mut(bits as usize))
    }

    /// The reference as an argument.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    /// What `GetObjectRefType` says.
    #[inline]
    pub fn kind(self) -> RefKind {
        match self.0.addr().get() & TAG_MASK {
            0 => RefKind::Local,
            1 => RefKind::Weak,
            _ => RefKind::Global,
        }
    }

    /// The object's word, which is good until the next safepoint. It is `None` if the reference is
    /// weak and was cleared.
    ///
    /// # Safety
    /// The reference's table must still exist. The answer has a meaning only if the reference has
    /// been neither deleted nor released.
    #[inline]
    pub unsafe fn get(self) -> Option<NonZeroUsize> {
        // SAFETY: slots stay in place for as long as their table.
        NonZeroUsize::new(unsafe { &*self.slot() }.load(Relaxed))
    }

    #[inline]
    pub(crate) fn slot(self) -> *const AtomicUsize {
        self.0.as_ptr().map_addr(|address| address & !TAG_MASK)
    }
}
