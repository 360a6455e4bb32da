//! `wait`, `notify` and `notifyAll` (JLS 17.2).

use std::time::Instant;

use crate::bell::Tones;
use crate::counters::Event;
use crate::error::{Error, ErrorKind};
use crate::header::{Lock, MonitorId};
use crate::monitor::Wakes;
use crate::status::Status;
use crate::thread::Thread;
use crate::timeout::Timeout;
use crate::vm::{Root, Vm};

/// Waiting and notifying.
impl<V: Vm> Thread<V> {
    /// `Object.wait`: gives up the lock until a notification, an interrupt or the timeout, and
    /// returns with it, as deeply nested as before. It never wakes for no reason.
    ///
    /// No notification is lost. A thread that is both notified and interrupted either returns `Ok`
    /// with its interrupt status set, or fails and leaves the notification to another waiter.
    ///
    /// ```
    /// use std::time::Duration;
    /// use vm_threads::{ErrorKind, Threads, Timeout, simple::{Object, SimpleVm}};
    ///
    /// let queue = Object::new();
    /// Threads::<SimpleVm>::new().attach("main".into())?.enter(|thread| {
    ///     thread.lock(&queue);
    ///     assert!(thread.wait(&queue, Duration::from_millis(1)).is_ok());
    ///     thread.handle().interrupt();
    ///     let error = thread.wait(&queue, Timeout::NEVER).unwrap_err();
    ///     assert_eq!(error.kind(), ErrorKind::Interrupted);
    ///     thread.unlock(&queue)
    /// })?;
    /// # Ok::<(), vm_threads::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ErrorKind::NotOwner`], or else [`ErrorKind::Interrupted`].
    pub fn wait(&mut self, root: &impl Root<V>, timeout: impl Into<Timeout>) -> Result<(), Error> {
        let (object, timeout) = (root.get(self.heap()), timeout.into());
        self.check_owner(object)?;
        self.check_interrupt()?;
        let id = self.inflate(object);
        let status = if timeout == Timeout::NEVER { Status::Waiting } else { Status::TimedWaiting };
        self.set_status(status, Some(id));
        self.shared().counters.count(Event::Park);

        // It joins the wait set while it is still the owner, so no notifier can come between.
        self.monitor(id).queues().waiting.push_back(self.handle().clone());
        let nesting = self.monitor(id).exit_fully(self.id);
        let is_notified = self.await_notification(id, timeout.deadline());
        self.contend(id, Wakes(is_notified.into()), Status::Relocking);
        self.monitor(id).set_nesting(nesting);
        if is_notified { Ok(()) } else { self.check_interrupt() }
    }

    /// `Object.notify`: chooses the thread that has waited longest.
    ///
    /// # Errors
    /// [`ErrorKind::NotOwner`].
    pub fn notify(&self, object: V::Object<'_>) -> Result<(), Error> {
        self.check_owner(object)?;
        self.notify_next(object);
        Ok(())
    }

    /// `Object.notifyAll`. The waiters wake one by one, each when the monitor is free.
    ///
    /// # Errors
    /// [`ErrorKind::NotOwner`].
    pub fn notify_all(&self, object: V::Object<'_>) -> Result<(), Error> {
        self.check_owner(object)?;
        while self.notify_next(object) {}
        Ok(())
    }

    fn check_owner(&self, object: V::Object<'_>) -> Result<(), Error> {
        if self.holds_lock(object) { Ok(()) } else { Err(ErrorKind::NotOwner.into()) }
    }

    /// Says whether there was a waiter. A thin lock has none.
    fn notify_next(&self, object: V::Object<'_>) -> bool {
        let Lock::Inflated(id) = V::header(object).lock(V::LAYOUT) else { return false };
        let Some(waiter) = self.monitor(id).notify() else { return false };
        waiter.set_status(self.heap(), Status::Relocking, Some(id));
        self.shared().counters.count(Event::Notification);
        true
    }

    /// Returns when the thread is in neither queue. If it was notified, the monitor has woken it.
    fn await_notification(&mut self, id: MonitorId, deadline: Option<Instant>) -> bool {
        loop {
            let rung = self.listen(Tones::MONITOR | Tones::INTERRUPT, deadline);
            if rung.has(Tones::MONITOR) {
                return true;
            }
            // The ring may be that of an interrupt that has been cleared.
            if !rung.has(Tones::INTERRUPT) || self.is_interrupted() {
                break;
            }
        }
        let is_notified = !self.monitor(id).stop_waiting(self.handle());
        if is_notified {
            self.listen(Tones::MONITOR, None);
        }
        is_notified
    }
}
