//! Soft, weak, final and phantom references.

use std::mem;
use std::num::NonZeroUsize;

use parking_lot::{Condvar, Mutex};

use super::instance::{mmtk, survivor};
use crate::model::{Field, Object, Root, Slot, Strength};

pub static REFERENT: Field = Field::new("referent");
static NEXT: Field = Field::new("next");
static DISCOVERED: Field = Field::new("discovered");

/// The references for the JDK to enqueue, linked through `discovered`.
pub static PENDING: Root = Root::new();
static PENDING_LOCK: Mutex<()> = Mutex::new(());
static HAS_PENDING: Condvar = Condvar::new();

/// The references whose referents the collection has passed over, by strength. Soft ones are weak.
static PASSED_OVER: [Mutex<Vec<NonZeroUsize>>; 4] = [const { Mutex::new(Vec::new()) }; 4];

/// Notes a reference that the collection has reached, unless it must keep its referent alive.
pub fn pass_over(reference: Object<'_>, strength: Strength) -> bool {
    let strength = match strength {
        _ if reference.reference(&REFERENT).is_none() => return false,
        // Only a lack of memory clears them.
        Strength::Soft if !mmtk().is_emergency_collection() => return false,
        Strength::Soft => Strength::Weak,
        // Its finalizer is due.
        Strength::Final if reference.reference(&NEXT).is_some() => return false,
        other => other,
    };
    PASSED_OVER[strength as usize].lock().push(reference.word());
    true
}

/// Those with a dead referent, of which there is none left on the list. The others now have its address.
fn take_orphans(strength: Strength) -> Vec<Object<'static>> {
    let mut references = mem::take(&mut *PASSED_OVER[strength as usize].lock());
    // An object may be scanned twice.
    references.sort_unstable();
    references.dedup();
    let is_orphan = |reference: &Object<'_>| {
        let Some(referent) = reference.reference(&REFERENT) else { return false };
        survivor(referent).inspect(|it| reference.field(&REFERENT).write(it.slot())).is_none()
    };
    references.into_iter().map(Object::from_word).filter(is_orphan).collect()
}

/// Clears and hands over the weak or the phantom references whose referents are dead.
pub fn clear(strength: Strength) {
    for reference in take_orphans(strength) {
        reference.field(&REFERENT).write(Slot::NULL);
        hand_over(reference);
    }
}

/// Revives the dead objects that have a finalizer, and says whether there were any.
pub fn revive(mut trace: impl FnMut(usize)) -> bool {
    let orphans = take_orphans(Strength::Final);
    for &reference in &orphans {
        trace(reference.field(&REFERENT).address());
        reference.field(&NEXT).write(reference.slot());
        hand_over(reference);
    }
    !orphans.is_empty()
}

/// Both are old after this collection, so it needs no barrier.
fn hand_over(reference: Object<'_>) {
    reference.field(&DISCOVERED).write(PENDING.get());
    PENDING.set(reference.slot());
}

pub fn announce_pending() {
    let _lock = PENDING_LOCK.lock();
    if PENDING.get() != Slot::NULL {
        HAS_PENDING.notify_all();
    }
}

/// The caller must be blocked.
pub fn await_pending() {
    HAS_PENDING.wait_while(&mut PENDING_LOCK.lock(), |()| PENDING.get() == Slot::NULL);
}
