//! Attaching and detaching.

use std::fmt;

use crate::error::Error;
use crate::handle::Handle;
use crate::thread::{Native, Thread};
use crate::threads::Threads;
use crate::vm::Vm;

/// An attached thread, which is in native state but for the time of an [`enter`](Self::enter).
///
/// Dropping it detaches the thread. That waits while the thread is stopped, since a stopper may be
/// reading its stack, and releases its [unscoped locks](Thread::lock_unscoped).
///
/// It can be sent, so `Thread.start` can attach the new thread before it spawns it. The new thread
/// then counts as alive, and can be interrupted and unparked, from the start. One that has never
/// run detaches at once, so a spawn may fail. Drop any other's only inside [`Thread::blocked`].
pub struct Attachment<V: Vm> {
    thread: Thread<V>,
    has_run: bool,
}

impl<V: Vm> Threads<V> {
    /// Adds a thread. It does not wait, even while the world is stopped.
    ///
    /// # Errors
    /// [`TooManyThreads`](crate::ErrorKind::TooManyThreads).
    pub fn attach(&self, data: V::ThreadData) -> Result<Attachment<V>, Error> {
        self.attach_as(data, false)
    }

    /// Adds a thread that [`Thread::await_non_daemons`] does not wait for.
    ///
    /// # Errors
    /// [`TooManyThreads`](crate::ErrorKind::TooManyThreads).
    pub fn attach_daemon(&self, data: V::ThreadData) -> Result<Attachment<V>, Error> {
        self.attach_as(data, true)
    }

    fn attach_as(&self, data: V::ThreadData, is_daemon: bool) -> Result<Attachment<V>, Error> {
        let handle = self.0.safepoints.attach(data, is_daemon, &self.0.counters)?;
        Ok(Attachment { thread: Thread::new(self.clone(), handle), has_run: false })
    }
}

impl<V: Vm> Attachment<V> {
    /// What other threads know this one by.
    pub fn handle(&self) -> &Handle<V> {
        self.thread.handle()
    }

    /// Runs `code` in [`State::Vm`](crate::State::Vm), once the thread may run.
    #[inline]
    pub fn enter<R>(&mut self, code: impl FnOnce(&mut Thread<V>) -> R) -> R {
        self.as_native().enter(code)
    }

    /// The thread as a native method has it, so that a JNI function need know only that type.
    #[inline]
    pub fn as_native(&mut self) -> Native<'_, V> {
        self.has_run = true;
        Native(&mut self.thread)
    }
}

impl<V: Vm> Drop for Attachment<V> {
    fn drop(&mut self) {
        let (thread, shared) = (&self.thread, self.thread.shared());
        // Otherwise the caller may be its parent, for whom a stopper is waiting.
        if self.has_run {
            shared.safepoints.enter(thread.handle());
        }
        if thread.has_unscoped_locks {
            thread.unlock_all_unscoped();
        }
        shared.safepoints.detach(thread.handle(), &shared.counters);
    }
}

impl<V: Vm> fmt::Debug for Attachment<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.thread.fmt(out)
    }
}
