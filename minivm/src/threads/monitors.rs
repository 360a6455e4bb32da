//! The locks that frames take, and stopping at a safepoint.

use std::sync::atomic::Ordering::SeqCst;

use vm_threads::ErrorKind;

use super::faults::put_pages_back;
use crate::model::{Object, Slot};
use crate::state::{Handle, Holder, Result, Thread, Thrown};

const ILLEGAL_STATE: &str = "java/lang/IllegalMonitorStateException";

impl Thread {
    /// Locks an object for a frame.
    #[inline]
    pub fn enter_monitor(&mut self, object: Handle, holder: Holder, is_implicit: bool) {
        self.lock(&object);
        self.data().locks.push(object.slot(), holder, is_implicit);
    }

    /// Unlocks an object that the newest frame has locked. That frame may go by several names.
    #[inline]
    pub fn exit_monitor(&mut self, object: Handle, holders: &[Holder]) -> Result<()> {
        let locks = &self.data().locks;
        let found = locks.all().iter().rposition(|lock| lock.object.get() == object.slot());
        let own = found.filter(|&position| position >= locks.first_of(holders));
        if own.map(|position| locks.remove(position)).is_none()
            || self.unlock(self.object(object)).is_err()
        {
            return Err(self.throw_bare(ILLEGAL_STATE));
        }
        Ok(())
    }

    /// Unlocks all that the top frame has locked, as it ends. That should be the lock of a
    /// synchronized method, and nothing else.
    #[inline]
    pub fn exit_monitors(&mut self, is_synchronized: bool) -> Result<()> {
        let data = self.data();
        self.exit_monitors_from(data.locks.first_of(&[data.stack.top().holder()]), is_synchronized)
    }

    /// The same for the locks from a position on.
    #[inline]
    pub fn exit_monitors_from(&mut self, first: usize, is_synchronized: bool) -> Result<()> {
        let (locks, mut is_balanced, mut had_own) = (&self.data().locks, true, false);
        let count = locks.all().len();
        for position in (first..count).rev() {
            let lock = &locks.all()[position];
            let object = Object::from_slot(lock.object.get()).expect("it is locked");
            is_balanced &= self.unlock(object).is_ok() && lock.is_implicit();
            had_own |= lock.is_implicit();
            locks.remove(position);
        }
        if is_balanced && had_own == is_synchronized {
            Ok(())
        } else {
            Err(self.throw_bare(ILLEGAL_STATE))
        }
    }

    /// Throws for a failed wait or notification.
    #[cold]
    pub fn throw_for(&mut self, error: &vm_threads::Error) -> Thrown {
        match error.kind() {
            ErrorKind::Interrupted => match self.take_stop() {
                Ok(()) => self.throw_bare("java/lang/InterruptedException"),
                Err(stopped) => stopped,
            },
            ErrorKind::NegativeTimeout => self.throw_illegal_argument(error),
            _ => self.throw(ILLEGAL_STATE, error),
        }
    }

    /// Answers a request to poll.
    pub fn safepoint(&mut self) {
        self.data().compiled.take_poll_request();
        if self.data().has_faulted.get() {
            put_pages_back();
        }
        self.poll();
        while self.data().is_suspended.load(SeqCst) {
            self.block();
        }
    }

    /// Throws what `Thread.stop` or a fault has left, if anything.
    #[inline]
    pub fn take_stop(&mut self) -> Result<()> {
        if self.data().has_faulted.take() {
            put_pages_back();
            let message = "a fault occurred in an unsafe memory access operation";
            return Err(self.throw("java/lang/InternalError", message));
        }
        match self.data().stop.get() {
            Slot::NULL => Ok(()),
            _ => self
                .hold_slot(self.data().stop.take())
                .map_or(Ok(()), |it| Err(self.throw_object(it))),
        }
    }
}
