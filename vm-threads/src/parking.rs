//! `park`, `sleep`, the interrupt status, and the VM's own `block`.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use crate::bell::Tones;
use crate::error::{Error, ErrorKind};
use crate::header::MonitorId;
use crate::status::Status;
use crate::thread::Thread;
use crate::timeout::Timeout;
use crate::vm::Vm;

/// Parking.
impl<V: Vm> Thread<V> {
    /// `LockSupport.park`: waits for the [permit](crate::Handle::unpark), and uses it up.
    ///
    /// It returns at once if the interrupt status is set, and leaves that set. Java allows it to
    /// return for no reason, but it does not.
    ///
    /// ```
    /// use vm_threads::{Threads, Timeout, simple::SimpleVm};
    ///
    /// Threads::<SimpleVm>::new().attach("main".into())?.enter(|thread| {
    ///     thread.handle().unpark();
    ///     thread.park(Timeout::NEVER);
    /// });
    /// # Ok::<(), vm_threads::Error>(())
    /// ```
    pub fn park(&mut self, timeout: impl Into<Timeout>) {
        if self.handle().bell().take(Tones::PERMIT).has(Tones::PERMIT) || self.is_interrupted() {
            return;
        }
        let timeout = timeout.into();
        let status = if timeout == Timeout::NEVER { Status::Parked } else { Status::TimedParked };
        self.set_status(status, None);
        self.listen(Tones::PERMIT, timeout.deadline());
        self.set_status(Status::Runnable, None);
    }

    /// `Thread.sleep`: waits for at least `length`, and leaves the permit alone.
    ///
    /// # Errors
    /// [`ErrorKind::Interrupted`], for which HotSpot's message is `sleep interrupted`.
    pub fn sleep(&mut self, length: Duration) -> Result<(), Error> {
        self.check_interrupt()?;
        let deadline = Timeout::from(length).deadline();
        self.set_status(Status::Sleeping, None);
        // The ring may be that of an interrupt that has been cleared.
        while self.listen(Tones::INTERRUPT, deadline).has(Tones::INTERRUPT)
            && !self.is_interrupted()
        {}
        self.set_status(Status::Runnable, None);
        self.check_interrupt()
    }

    /// Waits for a [`wake`](crate::Handle::wake), unless there has been one since it last returned.
    ///
    /// This is for the VM's own waits, as for a class that another thread initialises. Java cannot
    /// tell: it is deaf to interrupts, leaves the permit alone, and the status stays `Runnable`.
    pub fn block(&mut self) {
        self.listen(Tones::WAKE, None);
    }

    /// `Thread.interrupted`: clears the interrupt status, and says whether it was set.
    pub fn take_interrupt(&self) -> bool {
        let status = self.handle().interrupt_status(self.heap());
        status.load(SeqCst) && status.swap(false, SeqCst)
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.handle().is_interrupted(self.heap())
    }

    pub(crate) fn check_interrupt(&self) -> Result<(), Error> {
        if self.take_interrupt() { Err(ErrorKind::Interrupted.into()) } else { Ok(()) }
    }

    pub(crate) fn set_status(&self, status: Status, monitor: Option<MonitorId>) {
        self.handle().set_status(self.heap(), status, monitor);
    }

    /// Sleeps in blocked state. Every wait of this crate for another thread's ring is this one.
    pub(crate) fn listen(&mut self, tones: Tones, deadline: Option<Instant>) -> Tones {
        self.blocked_with(|thread| thread.handle().bell().listen(tones, deadline))
    }
}
