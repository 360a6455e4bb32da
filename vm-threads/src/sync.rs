//! std's primitives, or loom's in a model. Words that only inform use std's in both.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

#[cfg(loom)]
use loom::sync as base;
#[cfg(not(loom))]
use std::sync as base;

pub(crate) use self::base::MutexGuard;
pub(crate) use self::base::atomic::{AtomicBool, AtomicU32, AtomicU64, fence};

/// A mutex without poison: a panic in one thread must not keep the others from a safepoint.
#[derive(Default)]
pub(crate) struct Mutex<T>(base::Mutex<T>);

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self(base::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(crate) struct Condvar(base::Condvar);

impl Condvar {
    /// Waits for as long as `is_early` holds, but not past `deadline`.
    pub fn wait_while<'a, T>(
        &self,
        mut guard: MutexGuard<'a, T>,
        deadline: Option<Instant>,
        mut is_early: impl FnMut(&T) -> bool,
    ) -> MutexGuard<'a, T> {
        while is_early(&guard) {
            guard = match deadline.map(|end| end.saturating_duration_since(Instant::now())) {
                None => self.0.wait(guard).unwrap_or_else(PoisonError::into_inner),
                Some(left) if left.is_zero() => break,
                Some(left) => {
                    self.0.wait_timeout(guard, left).unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
        guard
    }

    /// Waits once, for `length` at most. Loom has no clock, so there it lets the others run.
    pub fn nap<'a, T>(
        &self,
        _mutex: &'a Mutex<T>,
        guard: MutexGuard<'a, T>,
        _length: Duration,
    ) -> MutexGuard<'a, T> {
        #[cfg(not(loom))]
        return self.0.wait_timeout(guard, _length).unwrap_or_else(PoisonError::into_inner).0;
        #[cfg(loom)]
        {
            drop(guard);
            loom::thread::yield_now();
            _mutex.lock()
        }
    }

    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}

/// Pauses that double, so that a spinning thread leaves the owner its cache line.
pub(crate) struct Backoff(u32);

impl Backoff {
    const FIRST: u32 = 32;
    /// Together they last about as long as going to sleep and waking up. To a model, spinning is
    /// the same as coming late.
    const LAST: u32 = if cfg!(loom) { 0 } else { 512 };

    pub fn new() -> Self {
        Self(Self::FIRST)
    }

    /// Pauses, unless it is time to give up.
    pub fn pause(&mut self) -> bool {
        let goes_on = self.0 <= Self::LAST;
        if goes_on {
            (0..self.0).for_each(|_| std::hint::spin_loop());
            self.0 *= 2;
        }
        goes_on
    }
}
