//! `java.lang.ref`.

use crate::heap::{PENDING, REFERENT, await_pending};
use crate::model::Slot;
use crate::state::{Handle, Result, Thread, Value};

pub fn get(thread: &mut Thread, reference: Handle) -> Result<Option<Handle>> {
    Ok(thread.field(reference, &REFERENT))
}

pub fn refers_to(thread: &mut Thread, reference: Handle, object: Option<Handle>) -> Result<bool> {
    Ok(thread.object(reference).field(&REFERENT).read::<Slot>() == Value::from(object).slot())
}

pub fn clear(thread: &mut Thread, reference: Handle) -> Result<()> {
    thread.set_field(reference, &REFERENT, Value::NULL);
    Ok(())
}

pub fn has_pending(_: &mut Thread) -> Result<bool> {
    Ok(PENDING.get() != Slot::NULL)
}

/// Only the JDK's one handler thread calls it.
pub fn take_pending(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.hold_slot(PENDING.take()))
}

pub fn wait_for_pending(thread: &mut Thread) -> Result<()> {
    thread.blocked(await_pending);
    Ok(())
}
