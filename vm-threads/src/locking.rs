//! `monitorenter`, `monitorexit` and the identity hash.
//!
//! A lock is thin until a thread must sleep for it, waits on it, or nests it more than 32 deep. A
//! thread that sleeps keeps only the monitor's number, so the object is free to move.

use std::sync::atomic::Ordering::{Acquire, Release};

use crate::bell::Tones;
use crate::counters::Event;
use crate::error::{Error, ErrorKind};
use crate::header::{Lock, MonitorId};
use crate::monitor::{Monitor, Wakes};
use crate::status::Status;
use crate::sync::Backoff;
use crate::thread::Thread;
use crate::vm::{Root, Vm};

/// Locking.
impl<V: Vm> Thread<V> {
    /// `monitorenter`. It is deaf to interrupts, and reaches a safepoint only if it has to wait.
    ///
    /// The VM unlocks what a frame has locked when the frame ends, and all before the thread
    /// detaches. A lock that it forgets stays locked.
    ///
    /// ```
    /// use vm_threads::{Root, Threads, simple::{Object, SimpleVm}};
    ///
    /// let account = Object::new();
    /// Threads::<SimpleVm>::new().attach("main".into())?.enter(|thread| {
    ///     thread.lock(&account);
    ///     assert!(thread.holds_lock(account.get(thread.heap())));
    ///     thread.unlock(account.get(thread.heap()))
    /// })?;
    /// # Ok::<(), vm_threads::Error>(())
    /// ```
    ///
    /// # Panics
    /// If it needs more than [`Layout::max_monitors`](crate::Layout::max_monitors).
    #[inline]
    pub fn lock(&mut self, root: &impl Root<V>) {
        let object = root.get(self.heap());
        if !self.try_lock(object)
            && let Some(monitor) = self.spin_or_inflate(object)
        {
            self.contend(monitor, Wakes::default(), Status::Blocked);
        }
    }

    /// JNI's `MonitorEnter`: as [`lock`](Self::lock), but no frame answers for it. If the thread
    /// still holds it when it detaches, it is released then.
    pub fn lock_unscoped(&mut self, root: &impl Root<V>) {
        self.lock(root);
        // A thin lock could not be found again.
        self.inflate(root.get(self.heap()));
        self.has_unscoped_locks = true;
    }

    /// Locks the object unless another thread holds it, or is about to.
    #[inline]
    #[must_use]
    pub fn try_lock(&self, object: V::Object<'_>) -> bool {
        !self.expects_monitor.get()
            && V::header(object).change(V::LAYOUT, Lock::Free, self.thin(0), Acquire)
            || self.try_lock_slowly(object)
    }

    /// `monitorexit`, and JNI's `MonitorExit`.
    ///
    /// # Errors
    /// [`ErrorKind::NotOwner`].
    #[inline]
    pub fn unlock(&self, object: V::Object<'_>) -> Result<(), Error> {
        if !self.expects_monitor.get()
            && V::header(object).change(V::LAYOUT, self.thin(0), Lock::Free, Release)
        {
            return Ok(());
        }
        self.unlock_slowly(object)
    }

    /// `Thread.holdsLock`.
    pub fn holds_lock(&self, object: V::Object<'_>) -> bool {
        match V::header(object).lock(V::LAYOUT) {
            Lock::Free => false,
            Lock::Thin { owner, .. } => owner == self.id,
            Lock::Inflated(id) => self.monitor(id).owner() == Some(self.id),
        }
    }

    /// `System.identityHashCode`. It is positive, and no lock or move changes it.
    #[inline]
    pub fn identity_hash(&self, object: V::Object<'_>) -> i32 {
        let random = || {
            // SplitMix64.
            self.seed.set(self.seed.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
            let mix =
                |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
            let bits = mix(self.seed.get(), 30, 0xbf58_476d_1ce4_e5b9);
            (mix(bits, 27, 0x94d0_49bb_1331_11eb) >> 32) as u32
        };
        V::header(object).hash(V::LAYOUT, random) as i32
    }

    #[inline]
    fn thin(&self, nesting: u32) -> Lock {
        Lock::Thin { owner: self.id, nesting }
    }

    #[inline]
    pub(crate) fn monitor(&self, id: MonitorId) -> &Monitor<V> {
        self.shared().monitors.get(id)
    }

    /// Reads a lock, and expects the next to be of its kind.
    #[inline]
    fn look_at(&self, object: V::Object<'_>) -> Lock {
        let lock = V::header(object).lock(V::LAYOUT);
        self.expects_monitor.set(matches!(lock, Lock::Inflated(_)));
        lock
    }

    #[inline(never)]
    fn try_lock_slowly(&self, object: V::Object<'_>) -> bool {
        loop {
            let lock = self.look_at(object);
            let next = match lock {
                Lock::Free => self.thin(0),
                Lock::Thin { owner, .. } if owner != self.id => return false,
                Lock::Thin { nesting, .. } if nesting < Lock::MAX_NESTING => self.thin(nesting + 1),
                Lock::Thin { .. } => {
                    self.inflate(object);
                    continue;
                }
                Lock::Inflated(id) => {
                    let monitor = self.monitor(id);
                    if monitor.enter_on_a_guess(self.id, &self.guess) {
                        return true;
                    }
                    if monitor.owner() != Some(self.id) {
                        return monitor.try_enter(self.id, Wakes::default());
                    }
                    monitor.set_nesting(monitor.nesting() + 1);
                    return true;
                }
            };
            if V::header(object).change(V::LAYOUT, lock, next, Acquire) {
                return true;
            }
        }
    }

    #[inline(never)]
    fn unlock_slowly(&self, object: V::Object<'_>) -> Result<(), Error> {
        loop {
            match self.look_at(object) {
                lock @ Lock::Thin { owner, nesting } if owner == self.id => {
                    let next = nesting.checked_sub(1).map_or(Lock::Free, |left| self.thin(left));
                    if V::header(object).change(V::LAYOUT, lock, next, Release) {
                        return Ok(());
                    }
                }
                Lock::Inflated(id) if self.monitor(id).exit_on_a_guess(self.id, &self.guess) => {
                    return Ok(());
                }
                Lock::Inflated(id) if self.monitor(id).owner() == Some(self.id) => {
                    let monitor = self.monitor(id);
                    match monitor.nesting() {
                        0 => monitor.exit(self.id),
                        nesting => monitor.set_nesting(nesting - 1),
                    }
                    return Ok(());
                }
                _ => return Err(ErrorKind::NotOwner.into()),
            }
        }
    }

    /// The monitor of an object that this thread has locked.
    pub(crate) fn inflate(&self, object: V::Object<'_>) -> MonitorId {
        loop {
            match self.look_at(object) {
                Lock::Inflated(id) => return id,
                _ => self.shared().monitors.inflate(object, &self.shared().counters),
            }
        }
    }

    /// Takes the lock that another thread has, or else gives the monitor to queue at.
    #[cold]
    fn spin_or_inflate(&self, object: V::Object<'_>) -> Option<MonitorId> {
        let mut backoff = Backoff::new();
        loop {
            if let Lock::Inflated(id) = self.look_at(object) {
                return Some(id);
            }
            if !self.spin(&mut backoff) {
                self.shared().monitors.inflate(object, &self.shared().counters);
            }
            if self.try_lock_slowly(object) {
                return None;
            }
        }
    }

    /// Pauses, unless it has spun enough or would hold up a safepoint.
    fn spin(&self, backoff: &mut Backoff) -> bool {
        !self.is_poll_requested() && backoff.pause()
    }

    /// Enters a monitor that this thread does not own. It shows `status` if it has to sleep.
    #[cold]
    pub(crate) fn contend(&mut self, id: MonitorId, mut wakes: Wakes, status: Status) {
        while !self.spin_to_enter(self.monitor(id), wakes) {
            self.set_status(status, Some(id));
            if self.monitor(id).enter_or_queue(self.handle(), wakes) {
                break;
            }
            let counters = &self.shared().counters;
            counters.count(if wakes.0 == 0 { Event::Contention } else { Event::FutileWakeup });
            counters.count(Event::Park);
            self.listen(Tones::MONITOR, None);
            wakes.0 += 1;
        }
        self.set_status(Status::Runnable, None);
    }

    fn spin_to_enter(&self, monitor: &Monitor<V>, wakes: Wakes) -> bool {
        let mut backoff = Backoff::new();
        while !monitor.try_enter(self.id, wakes) {
            // Where others have had to sleep, a newcomer would most likely spin in vain.
            if wakes.0 == 0 && monitor.has_sleepers() || !self.spin(&mut backoff) {
                return false;
            }
        }
        true
    }

    /// Releases what [`lock_unscoped`](Self::lock_unscoped) has left locked.
    pub(crate) fn unlock_all_unscoped(&self) {
        let used = self.shared().monitors.used().into_iter().map(|id| self.monitor(id));
        for monitor in used.filter(|monitor| monitor.owner() == Some(self.id)) {
            monitor.exit_fully(self.id);
        }
    }
}
