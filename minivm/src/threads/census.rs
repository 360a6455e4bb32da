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

static CENSUS: Mutex<Census> =
    Mutex::new(Census { started: 0, live: 0, peak: 0, daemons: 0, allocated_by_ended: 0 });
static BY_ID: Mutex<BTreeMap<i64, ThreadHandle>> = Mutex::new(BTreeMap::new());
static ID: Field = Field::new("tid");

pub fn census() -> Census {
    *CENSUS.lock()
}

pub fn reset_peak() {
    let mut census = CENSUS.lock();
    census.peak = census.live;
}

/// In the order of their ids.
pub fn platform_threads() -> Vec<ThreadHandle> {
    BY_ID.lock().values().cloned().collect()
}

pub fn platform_thread(id: i64) -> Option<ThreadHandle> {
    BY_ID.lock().get(&id).cloned()
}

/// `object` is the thread's `java.lang.Thread`.
pub fn count_start(object: Object<'_>, thread: &ThreadHandle) {
    if object.class().ancestry().any(|it| it.is_named("java/lang/BaseVirtualThread")) {
        return;
    }
    BY_ID.lock().insert(object.get(&ID), thread.clone());
    let mut census = CENSUS.lock();
    census.started += 1;
    census.live += 1;
    census.peak = census.peak.max(census.live);
    census.daemons += u64::from(thread.is_daemon());
}

pub fn count_end(object: Object<'_>, thread: &ThreadHandle) {
    let mut census = CENSUS.lock();
    census.allocated_by_ended += thread.data().allocated_bytes.swap(0, Relaxed);
    if BY_ID.lock().remove(&object.get(&ID)).is_some() {
        census.live -= 1;
        census.daemons -= u64::from(thread.is_daemon());
    }
}
