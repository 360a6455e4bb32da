//! The platform threads that are alive. A program is not shown the virtual ones, though each is a
//! thread of the system here.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::model::{ClassExt, Field, Object};
use crate::state::ThreadHandle;

#[derive(Clone, Copy)]
pub struct Census {
    pub started: u64,
    pub live: u64,
    pub peak: u64,
    pub daemons: u64,
    pub allocated_by_ended: u64,
}

struct Register {
    by_id: BTreeMap<i64, ThreadHandle>,
    census: Census,
}

static REGISTER: Mutex<Register> = Mutex::new(Register {
    by_id: BTreeMap::new(),
    census: Census { started: 0, live: 0, peak: 0, daemons: 0, allocated_by_ended: 0 },
});
static ID: Field = Field::new("tid");

pub fn census() -> Census {
    REGISTER.lock().census
}

pub fn reset_peak() {
    let census = &mut REGISTER.lock().census;
    census.peak = census.live;
}

/// In the order of their ids.
pub fn platform_threads() -> Vec<ThreadHandle> {
    REGISTER.lock().by_id.values().cloned().collect()
}

pub fn platform_thread(id: i64) -> Option<ThreadHandle> {
    REGISTER.lock().by_id.get(&id).cloned()
}

/// `object` is the thread's `java.lang.Thread`.
pub fn count_start(object: Object<'_>, thread: &ThreadHandle) {
    if object.class().ancestry().any(|it| it.is_named("java/lang/BaseVirtualThread")) {
        return;
    }
    let Register { by_id, census } = &mut *REGISTER.lock();
    by_id.insert(object.get(&ID), thread.clone());
    census.started += 1;
    census.live = by_id.len() as u64;
    census.peak = census.peak.max(census.live);
    census.daemons += u64::from(thread.is_daemon());
}

pub fn count_end(object: Object<'_>, thread: &ThreadHandle) {
    let Register { by_id, census } = &mut *REGISTER.lock();
    census.allocated_by_ended += thread.data().allocated_bytes.swap(0, Relaxed);
    if by_id.remove(&object.get(&ID)).is_some() {
        census.live = by_id.len() as u64;
        census.daemons -= u64::from(thread.is_daemon());
    }
}
