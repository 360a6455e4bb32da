//! A thread's own value, and its changes of state.
//!
//! Each change lasts for a closure, so none can be left unfinished, by a panic or by `mem::forget`.

use std::cell::Cell;
use std::fmt;

use crate::handle::Handle;
use crate::header::OwnerId;
use crate::monitor::Guess;
use crate::safepoint::Safepoints;
use crate::status::State;
use crate::threads::{Shared, Threads};
use crate::vm::{Heap, Vm};

/// A running thread: it may touch the heap, and must [poll](Self::poll).
///
/// **A method that takes `&mut self` may reach a safepoint, and one that takes `&self` never does.**
/// Before the former, the thread's frames and roots must be as a collector expects them.
///
/// ```
/// use vm_threads::{State, Threads, simple::SimpleVm};
///
/// Threads::<SimpleVm>::new().attach("main".into())?.enter(|thread| {
///     thread.java(|thread| {
///         thread.poll();
///         // A JNI function, which calls back into the VM.
///         let state = thread.native(|native| native.enter(|thread| thread.handle().state()));
///         assert_eq!((state, thread.handle().state()), (State::Vm, State::Java));
///     })
/// });
/// # Ok::<(), vm_threads::Error>(())
/// ```
pub struct Thread<V: Vm> {
    handle: Handle<V>,
    threads: Threads<V>,
    pub(crate) id: OwnerId,
    /// Whether the last lock was inflated. If so, the next is looked at before it is swapped, as a
    /// swap that fails costs as much as one that succeeds.
    pub(crate) expects_monitor: Cell<bool>,
    pub(crate) guess: Guess,
    pub(crate) has_unscoped_locks: bool,
    /// The source of identity hashes.
    pub(crate) seed: Cell<u64>,
}

/// A thread in native state, for as long as a call of foreign code lasts. It has no [`Heap`].
pub struct Native<'t, V: Vm>(pub(crate) &'t mut Thread<V>);

/// Puts a thread back into the state `to` when it is dropped.
struct Return<'t, V: Vm, const CHANGE: u8> {
    thread: &'t mut Thread<V>,
    to: State,
}

/// What a [`Return`] does besides.
const STAY: u8 = 0;
const ENTER: u8 = 1;
const LEAVE: u8 = 2;

impl<V: Vm, const CHANGE: u8> Drop for Return<'_, V, CHANGE> {
    #[inline]
    fn drop(&mut self) {
        let Thread { handle, threads, .. } = &*self.thread;
        if CHANGE == ENTER {
            threads.0.safepoints.enter(handle);
        }
        handle.words().set_state(self.to);
        if CHANGE == LEAVE {
            threads.0.safepoints.leave(handle);
        }
    }
}

impl<V: Vm> Thread<V> {
    pub(crate) fn new(threads: Threads<V>, handle: Handle<V>) -> Self {
        let id = handle.id();
        let (expects_monitor, seed) = (Cell::new(false), Cell::new(id.0.into()));
        Self {
            handle,
            threads,
            id,
            expects_monitor,
            guess: Guess::default(),
            has_unscoped_locks: false,
            seed,
        }
    }

    /// What other threads know this one by.
    #[inline]
    pub fn handle(&self) -> &Handle<V> {
        &self.handle
    }

    /// All the threads of its VM.
    pub fn threads(&self) -> &Threads<V> {
        &self.threads
    }

    /// The right to use objects, until the next safepoint.
    #[inline]
    pub fn heap(&self) -> Heap<'_> {
        Heap::new()
    }

    /// Whether a [`poll`](Self::poll) would stop. An interpreter asks before it saves its registers.
    #[inline]
    pub fn is_poll_requested(&self) -> bool {
        Safepoints::is_requested(&self.handle)
    }

    /// Stops here if another thread has asked for that. Otherwise it is one load.
    #[inline]
    pub fn poll(&mut self) {
        if self.is_poll_requested() {
            self.shared().safepoints.hold(&self.handle);
        }
    }

    /// Runs `code` in [`State::Java`]. That is two plain stores, and no safepoint.
    #[inline]
    pub fn java<R>(&mut self, code: impl FnOnce(&mut Self) -> R) -> R {
        code(self.switch::<STAY>(State::Java).thread)
    }

    /// Runs `code` in [`State::Vm`]. That is two plain stores, and no safepoint.
    #[inline]
    pub fn vm<R>(&mut self, code: impl FnOnce(&mut Self) -> R) -> R {
        code(self.switch::<STAY>(State::Vm).thread)
    }

    /// Runs foreign code, during which the world may stop. It returns once the thread may run.
    #[inline]
    pub fn native<R>(&mut self, code: impl FnOnce(&mut Native<'_, V>) -> R) -> R {
        code(&mut Native(self.leave(State::Native).thread))
    }

    /// Runs a wait of the VM's own, as for a mutex, a file or a collection, during which the world
    /// may stop. It returns once the thread may run, so a lock that `wait` returns with is held
    /// across a safepoint, and no stopper may need it.
    #[inline]
    pub fn blocked<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        self.blocked_with(|_| wait())
    }

    /// Waits until every other attached thread is a daemon, as `DestroyJavaVM` does.
    pub fn await_non_daemons(&mut self) {
        self.blocked_with(|thread| thread.shared().safepoints.await_non_daemons(&thread.handle));
    }

    /// `wait` must not use the heap.
    #[inline]
    pub(crate) fn blocked_with<R>(&mut self, wait: impl FnOnce(&Self) -> R) -> R {
        wait(self.leave(State::Blocked).thread)
    }

    #[inline]
    pub(crate) fn shared(&self) -> &Shared<V> {
        &self.threads.0
    }

    #[inline]
    fn leave(&mut self, state: State) -> Return<'_, V, ENTER> {
        let back = self.switch(state);
        back.thread.shared().safepoints.leave(&back.thread.handle);
        back
    }

    #[inline]
    fn switch<const CHANGE: u8>(&mut self, state: State) -> Return<'_, V, CHANGE> {
        let to = self.handle.state();
        self.handle.words().set_state(state);
        Return { thread: self, to }
    }
}

impl<V: Vm> Native<'_, V> {
    /// What other threads know this one by.
    pub fn handle(&self) -> &Handle<V> {
        &self.0.handle
    }

    /// Runs `code` in [`State::Vm`], once the thread may run. Each JNI function starts so.
    #[inline]
    pub fn enter<R>(&mut self, code: impl FnOnce(&mut Thread<V>) -> R) -> R {
        self.0.shared().safepoints.enter(&self.0.handle);
        code(self.0.switch::<LEAVE>(State::Vm).thread)
    }
}

impl<V: Vm> fmt::Debug for Thread<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.handle.fmt(out)
    }
}

impl<V: Vm> fmt::Debug for Native<'_, V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
