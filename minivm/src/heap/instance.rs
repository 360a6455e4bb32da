//! MMTk's instance, and its types as ours.
#![allow(unsafe_code)]

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;

use mmtk::MMTK;
use mmtk::util::{Address, ObjectReference};
use mmtk::vm::ObjectModel;

use crate::model::{Jvm, Object};

pub static INSTANCE: OnceLock<Box<MMTK<Jvm>>> = OnceLock::new();

#[inline]
pub fn mmtk() -> &'static MMTK<Jvm> {
    INSTANCE.get().expect("the heap has been made")
}

/// Whether the collection that is under way leaves the old objects alone.
pub fn is_nursery_collection() -> bool {
    mmtk().get_plan().generational().is_some_and(|plan| plan.is_current_gc_nursery())
}

/// The heap's size in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub used: usize,
    /// Of `used`, what the nursery has.
    pub young: usize,
    /// What may be used before the heap has to grow.
    pub committed: usize,
}

impl Usage {
    /// What the nursery may grow to: half of the free memory is kept to copy it.
    pub fn nursery_room(self) -> usize {
        self.young + (self.committed - self.used) / 2
    }
}

pub fn usage() -> Usage {
    let (plan, bytes) = (mmtk().get_plan(), mmtk::util::conversions::pages_to_bytes);
    let (used, committed) = (bytes(plan.get_used_pages()), bytes(plan.get_total_pages()));
    let large = plan.common().get_used_pages();
    let old = plan.generational().map_or(used, |it| bytes(it.get_mature_reserved_pages() + large));
    let used = used.min(committed);
    Usage { used, young: used.saturating_sub(old), committed }
}

#[inline(always)]
pub fn address(address: usize) -> Address {
    // SAFETY: it only wraps the number.
    unsafe { Address::from_usize(address) }
}

#[inline(always)]
pub fn to_mmtk(object: Object<'_>) -> ObjectReference {
    // SAFETY: an object is aligned, and not null.
    unsafe { ObjectReference::from_raw_address_unchecked(address(object.word().get())) }
}

#[inline(always)]
pub fn from_mmtk<'h>(object: ObjectReference) -> Object<'h> {
    // SAFETY: no reference of MMTk's is 0.
    Object::from_word(unsafe { NonZeroUsize::new_unchecked(object.to_raw_address().as_usize()) })
}

/// Where an object is now, if the collection has reached it.
pub fn survivor(object: Object<'_>) -> Option<Object<'_>> {
    let reference = Some(to_mmtk(object)).filter(|it| it.is_reachable())?;
    match reference.get_forwarded_object() {
        Some(moved) => Some(from_mmtk(moved)),
        None => Some(object).filter(|_| !is_large_and_still_young(object)),
    }
}

pub fn is_large(size: usize) -> bool {
    size > mmtk().get_plan().constraints().max_non_los_default_alloc_bytes
}

/// MMTk makes a large object with its mark set, so a collection of the nursery calls it reachable
/// even as it frees it. Only one that was reached has lost the bit of the nursery.
fn is_large_and_still_young(object: Object<'_>) -> bool {
    const YOUNG: u8 = 2;
    let bits =
        || Jvm::LOCAL_LOS_MARK_NURSERY_SPEC.load_atomic::<Jvm, u8>(to_mmtk(object), None, Relaxed);
    is_large(object.size()) && is_nursery_collection() && bits() & YOUNG != 0
}
