//! Finding the locks of `java.util.concurrent`, of which only the heap has a list.

use parking_lot::Mutex;
use vm_jni::Ref;

use crate::model::Object;
use crate::state::java_vm;

/// While a thread is looking: a weak reference to each that a collection has reached.
static FOUND: Mutex<Option<Vec<Ref>>> = Mutex::new(None);

pub fn note(synchronizer: Object<'_>) {
    if let Some(found) = &mut *FOUND.lock() {
        found.push(java_vm().weak_globals().insert(synchronizer.word()));
    }
}

/// It returns `false` if another thread is looking.
pub fn start_looking() -> bool {
    let mut found = FOUND.lock();
    found.is_none() && found.replace(Vec::new()).is_none()
}

pub fn stop_looking() -> Vec<Ref> {
    FOUND.lock().take().unwrap_or_default()
}
