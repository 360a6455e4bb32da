//! What any thread may know of another, and do to it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::bell::{Bell, Tones};
use crate::header::{Lock, MonitorId, OwnerId};
use crate::status::{State, Status};
use crate::sync::AtomicBool;
use crate::vm::{Heap, Vm};
use crate::words::Words;

/// A thread, as others see it. It may outlive the thread, and waking it then does nothing.
///
/// No method blocks, and each may be called from any thread in any state.
pub struct Handle<V: Vm>(Arc<Record<V::ThreadData>>);

/// On cache lines of its own, as its thread writes it at each transition.
#[repr(C, align(64))]
struct Record<D> {
    words: Words,
    data: D,
    id: OwnerId,
    is_daemon: bool,
    /// A [`Status`] in the low half. In the high half, one more than its monitor, or 0.
    status: AtomicU64,
    interrupted: AtomicBool,
    bell: Bell,
}

impl<V: Vm> Handle<V> {
    /// How far the [data](Self::data) is after the [words](Self::words), in bytes. So one register
    /// reaches both.
    pub const DATA_OFFSET: usize = offset_of!(Record<V::ThreadData>, data);

    pub(crate) fn new(id: OwnerId, poll: u32, is_daemon: bool, data: V::ThreadData) -> Self {
        Self(Arc::new(Record {
            words: Words::new(poll, V::LAYOUT.encode(Lock::Thin { owner: id, nesting: 0 })),
            data,
            id,
            is_daemon,
            status: AtomicU64::new(Status::Runnable as u64),
            interrupted: AtomicBool::new(false),
            bell: Bell::default(),
        }))
    }

    /// What the VM attached the thread with.
    #[inline]
    pub fn data(&self) -> &V::ThreadData {
        &self.0.data
    }

    /// What compiled code reads. They do not move while a handle lives.
    #[inline]
    pub fn words(&self) -> &Words {
        &self.0.words
    }

    /// Whether it was attached as a daemon.
    pub fn is_daemon(&self) -> bool {
        self.0.is_daemon
    }

    /// Where it was a moment ago. A thread that a poll has stopped keeps the state that it ran in.
    pub fn state(&self) -> State {
        self.0.words.state()
    }

    /// What it was doing a moment ago. This is exact while the world is stopped.
    pub fn status(&self) -> Status {
        Status::ALL[self.0.status.load(Relaxed) as u32 as usize]
    }

    /// `LockSupport.unpark`: ends its [`park`](crate::Thread::park), or else its next one.
    pub fn unpark(&self) {
        self.0.bell.ring(Tones::PERMIT);
    }

    /// `Thread.interrupt`: sets its interrupt status and ends its `wait`, `sleep` or `park`. As in
    /// HotSpot, it also gives the permit.
    ///
    /// A status that [the VM keeps](Vm::interrupt_status) must have been set before.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, SeqCst);
        self.0.bell.ring(Tones::INTERRUPT | Tones::PERMIT);
    }

    /// `Thread.isInterrupted`.
    pub fn is_interrupted(&self, heap: Heap<'_>) -> bool {
        self.interrupt_status(heap).load(SeqCst)
    }

    /// Ends its [`block`](crate::Thread::block), or else its next one.
    pub fn wake(&self) {
        self.0.bell.ring(Tones::WAKE);
    }

    pub(crate) fn id(&self) -> OwnerId {
        self.0.id
    }

    pub(crate) fn bell(&self) -> &Bell {
        &self.0.bell
    }

    pub(crate) fn interrupt_status<'h>(&'h self, heap: Heap<'h>) -> &'h AtomicBool {
        V::interrupt_status(heap, self.data()).unwrap_or(&self.0.interrupted)
    }

    /// Whether it waits to own its [`monitor`](Self::monitor).
    pub(crate) fn is_entering(&self) -> bool {
        matches!(self.status(), Status::Blocked | Status::Relocking)
    }

    /// The monitor that its status is about.
    pub(crate) fn monitor(&self) -> Option<MonitorId> {
        ((self.0.status.load(Relaxed) >> 32) as u32).checked_sub(1).map(MonitorId)
    }

    /// Only a running thread calls this: this one, or the owner of the monitor that it waits on.
    pub(crate) fn set_status(&self, heap: Heap<'_>, status: Status, monitor: Option<MonitorId>) {
        let word = monitor.map_or(0, |id| u64::from(id.0) + 1) << 32 | status as u64;
        if self.0.status.load(Relaxed) != word {
            self.0.status.store(word, Relaxed);
            V::status_changed(heap, self.data(), status);
        }
    }
}

impl<V: Vm> Clone for Handle<V> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<V: Vm> PartialEq for Handle<V> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<V: Vm> Eq for Handle<V> {}

impl<V: Vm> Hash for Handle<V> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.id.hash(hasher);
    }
}

impl<V: Vm> fmt::Debug for Handle<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "thread {} ({:?}, {:?})", self.0.id.0, self.state(), self.status())
    }
}
