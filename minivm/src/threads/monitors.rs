//! The locks that frames take, and stopping at a safepoint.

use std::sync::atomic::Ordering::SeqCst;

use vm_threads::ErrorKind;

use super::faults::put_pages_back;
use crate::model::{Root, Slot};
use crate::state::{Handle, HeldLock, Result, Thread, Thrown};

const ILLEGAL_STATE: &str = "java/lang/IllegalMonitorStateException";

impl Thread {
    /// Locks an object for the top frame.
    #[inline]
    pub fn enter_monitor(&mut self, object: Handle, is_implicit: bool) {
        self.lock(&object);
        let (data, root) = (self.data(), Root::new());
        root.set(object.slot());
        data.locks.borrow_mut().push(HeldLock {
            object: root,
            depth: data.stack.depth(),
            is_implicit,
        });
    }

    /// Unlocks an object that the top frame has locked.
    #[inline]
    pub fn exit_monitor(&mut self, object: Handle) -> Result<()> {
        let (mut locks, depth) = (self.data().locks.borrow_mut(), self.data().stack.depth());
        let own = locks.iter().enumerate().rev().take_while(|(_, lock)| lock.depth == depth);
        let found =
            own.filter(|(_, lock)| lock.object.get() == object.slot()).map(|it| it.0).next();
        let is_held = found.map(|position| locks.remove(position)).is_some();
        drop(locks);
        if !is_held || self.unlock(self.object(object)).is_err() {
            return Err(self.throw_bare(ILLEGAL_STATE));
        }
        Ok(())
    }

    /// Unlocks all that the top frame has locked, as it ends. That should be the lock of a
    /// synchronized method, and nothing else.
    #[inline]
    pub fn exit_monitors(&mut self, is_synchronized: bool) -> Result<()> {
        let (mut locks, depth) = (self.data().locks.borrow_mut(), self.data().stack.depth());
        let (mut is_balanced, mut had_own) = (true, false);
        while let Some(lock) = locks.pop_if(|lock| lock.depth >= depth) {
            let object = crate::model::Object::from_slot(lock.object.get()).expect("it is locked");
            is_balanced &= self.unlock(object).is_ok() && lock.is_implicit;
            had_own |= lock.is_implicit;
        }
        drop(locks);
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
