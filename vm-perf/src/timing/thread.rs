//! The per-thread value through which a VM opens and closes timed scopes.

use std::cell::{RefCell, RefMut};
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::stack::{FrameId, Stack};
use crate::clock::Frequency;
use crate::{Clock, Counter, Timer};

/// One thread's stack of timed scopes, from [`Registry::thread_timers`]. The default one is
/// turned off.
///
/// It can move to another thread but not be shared. Use it with timers of the same registry.
/// A timer's results appear when its outermost scope ends, unless they are
/// [`batched`](Self::batched).
///
/// ```
/// use vm_perf::{ManualClock, Registry};
///
/// let clock = ManualClock::default();
/// let registry = Registry::builder().clock(clock.clone()).build();
/// let [link, verify] = ["my.linkTime", "my.verifyTime"].map(|name| registry.timer(name).build());
///
/// let timers = registry.thread_timers();
/// {
///     let _linking = timers.enter(&link);
///     clock.advance(10);
///     let _verifying = timers.enter(&verify);
///     clock.advance(20);
/// }
/// assert_eq!((link.inclusive_time().as_nanos(), link.self_time().as_nanos()), (30, 10));
/// ```
///
/// [`Registry::thread_timers`]: crate::Registry::thread_timers
#[derive(Default)]
pub struct ThreadTimers {
    /// `None` if counters are off.
    clock: Option<Arc<dyn Clock>>,
    frequency: Frequency,
    stack: RefCell<Stack>,
}

/// A timed scope or a suspension, which ends when this is dropped, also by a panic.
///
/// Ending one ends all that were opened inside it.
#[derive(Debug)]
#[must_use = "the scope ends when this is dropped"]
pub struct Scope<'a> {
    timers: &'a ThreadTimers,
    frame: Option<FrameId>,
}

/// A scope that borrows nothing, from [`ThreadTimers::begin`].
#[derive(Debug)]
#[must_use = "pass this to `ThreadTimers::end`"]
pub struct OpenScope(Option<FrameId>);

impl ThreadTimers {
    pub(crate) fn new(clock: Arc<dyn Clock>, frequency: Frequency) -> Self {
        Self { clock: Some(clock), frequency, stack: RefCell::default() }
    }

    /// Holds results back in this value, so that busy threads do not contend for the counters.
    /// They are published when a scope ends and `interval` has passed since the last time, on
    /// [`flush`](Self::flush), and on drop.
    #[must_use]
    pub fn batched(mut self, interval: Duration) -> Self {
        self.stack.get_mut().batch_ticks = Some(self.frequency.ticks(interval));
        self
    }

    /// Counts an event and times it until the result is dropped.
    #[inline]
    pub fn enter(&self, timer: &Timer) -> Scope<'_> {
        Scope { timers: self, frame: self.begin(timer).0 }
    }

    /// Stops the clocks of the innermost scope's timer until the result is dropped, for instance
    /// while waiting for a lock. The inclusive clocks of other timers go on, and scopes entered
    /// meanwhile are timed. An outer scope cannot be suspended.
    #[inline]
    pub fn suspend(&self) -> Scope<'_> {
        Scope { timers: self, frame: self.stack_now().and_then(|mut stack| stack.suspend()) }
    }

    /// Like [`enter`](Self::enter), for code that cannot keep a borrow: a method that needs
    /// `&mut self`, or an interpreter that ends the scope when a frame returns.
    #[inline]
    pub fn begin(&self, timer: &Timer) -> OpenScope {
        OpenScope(self.stack_now().map(|mut stack| stack.enter(timer)))
    }

    /// Ends a scope that this value began, and any that were left open inside it.
    #[inline]
    pub fn end(&self, scope: OpenScope) {
        if let Some(frame) = scope.0
            && let Some(mut stack) = self.stack_now()
        {
            stack.leave(frame);
        }
    }

    /// Adds to a counter, as part of the batch if this value is [`batched`](Self::batched).
    #[inline]
    pub fn add(&self, counter: &Counter, amount: u64) {
        if counter.is_enabled() {
            self.stack.borrow_mut().add(counter, amount);
        }
    }

    /// Publishes all that this thread has measured so far, in open scopes too.
    pub fn flush(&self) {
        self.stack_now().unwrap_or_else(|| self.stack.borrow_mut()).flush();
    }

    /// The stack, charged up to this moment. `None` if counters are off.
    #[inline]
    fn stack_now(&self) -> Option<RefMut<'_, Stack>> {
        let now = self.clock.as_ref()?.now();
        let mut stack = self.stack.borrow_mut();
        stack.advance(now);
        Some(stack)
    }
}

impl Drop for ThreadTimers {
    fn drop(&mut self) {
        self.flush();
    }
}

impl fmt::Debug for ThreadTimers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ThreadTimers").field("stack", &self.stack).finish_non_exhaustive()
    }
}

impl Scope<'_> {
    /// Ends this scope and enters the next in its place, with one reading of the clock for both.
    #[inline]
    pub fn switch_to(&mut self, timer: &Timer) {
        let Some(mut stack) = self.timers.stack_now() else { return };
        if let Some(frame) = self.frame {
            stack.leave(frame);
        }
        self.frame = Some(stack.enter(timer));
    }
}

impl Drop for Scope<'_> {
    #[inline]
    fn drop(&mut self) {
        self.timers.end(OpenScope(self.frame));
    }
}
