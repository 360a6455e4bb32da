//! The monitors of a VM. A header names one by its number, and it never moves.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Release;

use crate::counters::{Counters, Event, Level};
use crate::header::{Lock, MonitorId};
use crate::monitor::Monitor;
use crate::sync::Mutex;
use crate::vm::Vm;

pub(crate) struct Table<V: Vm> {
    /// Chunk `n` has 2ⁿ monitors.
    chunks: [OnceLock<Box<[Monitor<V>]>>; 32],
    ids: Mutex<Ids>,
}

#[derive(Default)]
struct Ids {
    used: Vec<MonitorId>,
    free: Vec<MonitorId>,
}

/// The chunk of a monitor, and its place there.
#[inline]
fn locate(id: MonitorId) -> (usize, usize) {
    let chunk = (id.0 + 1).ilog2();
    (chunk as usize, (id.0 + 1 - (1 << chunk)) as usize)
}

impl<V: Vm> Table<V> {
    pub fn new() -> Self {
        Self { chunks: [const { OnceLock::new() }; 32], ids: Mutex::default() }
    }

    #[inline]
    pub fn get(&self, id: MonitorId) -> &Monitor<V> {
        let (chunk, place) = locate(id);
        &self.chunks[chunk].get().expect("the header names a monitor of these threads")[place]
    }

    pub fn used(&self) -> Vec<MonitorId> {
        self.ids.lock().used.clone()
    }

    pub fn used_count(&self) -> usize {
        self.ids.lock().used.len()
    }

    /// Tries to replace the object's thin lock by a monitor with the same owner and nesting.
    ///
    /// The owner need not take part: its next swap of the header fails, and it finds the monitor.
    /// If it has changed the header first, ours fails, and the caller looks again.
    #[cold]
    pub fn inflate(&self, object: V::Object<'_>, counters: &Counters) {
        let (mut ids, header) = (self.ids.lock(), V::header(object));
        let thin @ Lock::Thin { owner, nesting } = header.lock(V::LAYOUT) else { return };
        let id = ids.free.pop().unwrap_or_else(|| self.grow(ids.used.len()));
        self.get(id).take_over(owner, nesting, V::downgrade(object));
        if header.change(V::LAYOUT, thin, Lock::Inflated(id), Release) {
            ids.used.push(id);
            counters.count(Event::Inflation);
            counters.set(Level::Monitors, ids.used.len());
        } else {
            self.get(id).queues().object = None;
            ids.free.push(id);
        }
    }

    fn grow(&self, count: usize) -> MonitorId {
        assert!(count < V::LAYOUT.max_monitors() as usize, "too many monitors: deflate some");
        let id = MonitorId(count as u32);
        let (chunk, _) = locate(id);
        self.chunks[chunk].get_or_init(|| (0..1usize << chunk).map(|_| Monitor::new()).collect());
        id
    }

    /// Frees the monitors for which `is_done` holds, and counts them. The world must be stopped.
    pub fn sweep(
        &self,
        counters: &Counters,
        mut is_done: impl FnMut(&Monitor<V>) -> bool,
    ) -> usize {
        let Ids { used, free } = &mut *self.ids.lock();
        let before = used.len();
        for id in used.extract_if(.., |id| is_done(self.get(*id))) {
            free.push(id);
            counters.count(Event::Deflation);
        }
        counters.set(Level::Monitors, used.len());
        before - used.len()
    }
}
