//! JNI's critical regions, in which C has the address of an array.
//!
//! A copying nursery can pin nothing, so a collection waits until no thread is in one. They are
//! short, and must not block.

use parking_lot::{Condvar, Mutex};

use crate::state::Thread;

struct Gate {
    threads_inside: usize,
    is_closed: bool,
}

static GATE: Mutex<Gate> = Mutex::new(Gate { threads_inside: 0, is_closed: false });
static EMPTIED: Condvar = Condvar::new();
static OPENED: Condvar = Condvar::new();

/// Before a collection stops the world.
pub fn close() {
    let mut gate = GATE.lock();
    gate.is_closed = true;
    EMPTIED.wait_while(&mut gate, |gate| gate.threads_inside > 0);
}

pub fn open() {
    GATE.lock().is_closed = false;
    OPENED.notify_all();
}

fn try_to_enter() -> bool {
    let mut gate = GATE.lock();
    gate.threads_inside += usize::from(!gate.is_closed);
    !gate.is_closed
}

impl Thread {
    /// Keeps all objects in place, after any collection that is waiting to start.
    pub fn enter_critical_region(&mut self) {
        let regions = &self.data().critical_regions;
        while regions.get() == 0 && !try_to_enter() {
            self.blocked(|| OPENED.wait_while(&mut GATE.lock(), |gate| gate.is_closed));
        }
        regions.set(regions.get() + 1);
    }

    pub fn leave_critical_region(&self) {
        let regions = &self.data().critical_regions;
        regions.set(regions.get() - 1);
        if regions.get() == 0 {
            GATE.lock().threads_inside -= 1;
            EMPTIED.notify_all();
        }
    }
}
