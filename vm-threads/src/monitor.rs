//! An inflated monitor: its owner and its two queues. Nothing here sleeps.
//!
//! The goals, in order:
//! 1. One owner, and no lost wake-up or notification.
//! 2. Only running threads change a monitor. So a stopped world finds each at rest, and a thread
//!    that is stopped never holds the lock of the queues.
//! 3. Throughput: a running thread may overtake the sleepers, and only one of those is awake at a
//!    time, so that most exits make no system call.
//! 4. No starvation: a sleeper that was overtaken too often reserves the monitor.
//!
//! A thread that uses a monitor across a safepoint is its owner, in a queue, or the one that is
//! `WAKING`. So a monitor with none of these can be deflated.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::bell::Tones;
use crate::handle::Handle;
use crate::header::OwnerId;
use crate::sync::{AtomicU32, AtomicU64, Mutex, MutexGuard};
use crate::vm::Vm;

/// `entering` is not empty. It changes only under the lock of the queues.
const QUEUED: u32 = 1;
/// A thread has been taken off `entering`, and has neither entered nor queued again.
const WAKING: u32 = 2;
/// Only the thread that is woken next may enter.
const RESERVED: u32 = 4;
const OWNER_SHIFT: u32 = 3;

/// How often a thread is woken in vain before it reserves the monitor.
const PATIENCE: u32 = if cfg!(loom) { 1 } else { 8 };

#[repr(align(64))]
pub(crate) struct Monitor<V: Vm> {
    /// The owner, or 0, above the flags.
    word: AtomicU32,
    /// The entries after the first. Only the owner changes it.
    nesting: AtomicU64,
    queues: Mutex<Queues<V>>,
}

pub(crate) struct Queues<V: Vm> {
    /// None if the monitor is not in use, or its object has died.
    pub object: Option<V::Weak>,
    pub entering: VecDeque<Handle<V>>,
    pub waiting: VecDeque<Handle<V>>,
}

/// How often a thread has been woken in this attempt to enter. After the first, it is the one that
/// is `WAKING` whenever it runs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wakes(pub u32);

/// The flags that a thread last saw, and expects in the next monitor. To load the word just after
/// an atomic update of it would cost two thirds of another.
#[derive(Default)]
pub(crate) struct Guess(Cell<u32>);

impl Guess {
    fn correct(&self, word: u32) {
        self.0.set(word & (QUEUED | WAKING));
    }
}

impl Wakes {
    /// The word with `thread` as the owner, if it may enter.
    #[inline]
    fn take(self, word: u32, thread: OwnerId) -> Option<u32> {
        let word = if self.0 > 0 { word & !(WAKING | RESERVED) } else { word };
        (word & !(QUEUED | WAKING) == 0).then_some(word | thread.0 << OWNER_SHIFT)
    }

    /// The word with the thread in the queue.
    fn queue(self, word: u32) -> u32 {
        match self.0 {
            0 => word | QUEUED,
            wakes if wakes < PATIENCE => word & !WAKING | QUEUED,
            _ => word & !WAKING | QUEUED | RESERVED,
        }
    }
}

impl<V: Vm> Monitor<V> {
    pub fn new() -> Self {
        let queues = Queues { object: None, entering: VecDeque::new(), waiting: VecDeque::new() };
        Self { word: AtomicU32::new(0), nesting: AtomicU64::new(0), queues: Mutex::new(queues) }
    }

    /// Makes a monitor that no header names stand for a thin lock.
    pub fn take_over(&self, owner: OwnerId, nesting: u32, object: V::Weak) {
        self.word.store(owner.0 << OWNER_SHIFT, Relaxed);
        self.nesting.store(nesting.into(), Relaxed);
        self.queues().object = Some(object);
    }

    pub fn queues(&self) -> MutexGuard<'_, Queues<V>> {
        self.queues.lock()
    }

    #[inline]
    pub fn owner(&self) -> Option<OwnerId> {
        Some(OwnerId(self.word.load(Relaxed) >> OWNER_SHIFT)).filter(|owner| owner.0 != 0)
    }

    pub fn has_sleepers(&self) -> bool {
        self.word.load(Relaxed) & QUEUED != 0
    }

    /// Whether nobody uses it. The world must be stopped.
    pub fn is_idle(&self) -> bool {
        self.word.load(Relaxed) == 0 && self.queues().waiting.is_empty()
    }

    #[inline]
    pub fn nesting(&self) -> u64 {
        self.nesting.load(Relaxed)
    }

    #[inline]
    pub fn set_nesting(&self, nesting: u64) {
        self.nesting.store(nesting, Relaxed);
    }

    #[inline]
    pub fn try_enter(&self, thread: OwnerId, wakes: Wakes) -> bool {
        self.word.fetch_update(Acquire, Relaxed, |word| wakes.take(word, thread)).is_ok()
    }

    /// Enters if the monitor is free and the guess is right.
    #[inline]
    pub fn enter_on_a_guess(&self, thread: OwnerId, guess: &Guess) -> bool {
        let (free, owned) = (guess.0.get(), guess.0.get() | thread.0 << OWNER_SHIFT);
        let result = self.word.compare_exchange(free, owned, Acquire, Relaxed);
        result.map_err(|word| guess.correct(word)).is_ok()
    }

    /// Exits if the thread has entered once and the guess is right.
    #[inline]
    pub fn exit_on_a_guess(&self, thread: OwnerId, guess: &Guess) -> bool {
        if self.nesting() != 0 {
            return false;
        }
        let (free, owned) = (guess.0.get(), guess.0.get() | thread.0 << OWNER_SHIFT);
        let result = self.word.compare_exchange(owned, free, Release, Relaxed);
        result.map(|word| self.wake_after_exit(word)).map_err(|word| guess.correct(word)).is_ok()
    }

    /// Enters, or else queues the thread, which must then listen for [`Tones::MONITOR`].
    ///
    /// One change of the word does either. So the exit that the thread needs comes after it, and
    /// sees `QUEUED`.
    pub fn enter_or_queue(&self, thread: &Handle<V>, wakes: Wakes) -> bool {
        let (mut queues, mut has_entered) = (self.queues(), false);
        _ = self.word.fetch_update(Acquire, Relaxed, |word| {
            let taken = wakes.take(word, thread.id());
            has_entered = taken.is_some();
            taken.or(Some(wakes.queue(word)))
        });
        match (has_entered, wakes.0) {
            (true, _) => {}
            (false, 0) => queues.entering.push_back(thread.clone()),
            (false, _) => queues.entering.push_front(thread.clone()),
        }
        has_entered
    }

    /// Gives up the monitor, whose nesting is 0.
    #[inline]
    pub fn exit(&self, owner: OwnerId) {
        self.wake_after_exit(self.word.fetch_sub(owner.0 << OWNER_SHIFT, Release));
    }

    #[inline]
    fn wake_after_exit(&self, word: u32) {
        if word & (QUEUED | WAKING) == QUEUED {
            self.wake_next();
        }
    }

    #[cold]
    fn wake_next(&self) {
        let mut queues = self.queues();
        // Another may have entered and left since our exit, and have done this.
        if self.word.load(Relaxed) & WAKING == 0
            && let Some(next) = queues.entering.pop_front()
        {
            let emptied = if queues.entering.is_empty() { QUEUED } else { 0 };
            self.word.fetch_xor(WAKING | emptied, Relaxed);
            drop(queues);
            next.bell().ring(Tones::MONITOR);
        }
    }

    /// Gives up the monitor, however deeply it was entered, and returns the nesting.
    pub fn exit_fully(&self, owner: OwnerId) -> u64 {
        let nesting = self.nesting();
        self.set_nesting(0);
        self.exit(owner);
        nesting
    }

    /// Moves the longest waiter to the queue of those that enter. It sleeps on, as the caller
    /// still owns the monitor.
    pub fn notify(&self) -> Option<Handle<V>> {
        let mut queues = self.queues();
        let waiter = queues.waiting.pop_front()?;
        queues.entering.push_back(waiter.clone());
        self.word.fetch_or(QUEUED, Relaxed);
        Some(waiter)
    }

    /// Takes a thread off the wait set, unless a notification has. So one of the two wins.
    pub fn stop_waiting(&self, thread: &Handle<V>) -> bool {
        let waiting = &mut self.queues().waiting;
        waiting.iter().position(|it| it == thread).and_then(|at| waiting.remove(at)).is_some()
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::header::Header;
    use crate::vm::{Heap, Root};

    #[derive(Clone)]
    struct NoHeap;

    impl Root<Self> for NoHeap {
        fn get<'h>(&'h self, _: Heap<'h>) -> &'h Header {
            unreachable!()
        }
    }

    impl Vm for NoHeap {
        type Object<'h> = &'h Header;
        type Weak = Self;
        type ThreadData = ();

        fn header<'h>(object: Self::Object<'h>) -> &'h Header {
            object
        }

        fn downgrade(_: &Header) -> Self {
            Self
        }
    }

    #[test]
    fn a_sleeper_is_overtaken_only_so_often() {
        let (monitor, runner) = (Monitor::<NoHeap>::new(), OwnerId(1));
        let [first, second] = [2, 3].map(|id| Handle::new(OwnerId(id), 0, false, ()));
        assert!(monitor.try_enter(runner, Wakes(0)));
        assert!(!monitor.enter_or_queue(&first, Wakes(0)));
        assert!(!monitor.enter_or_queue(&second, Wakes(0)));
        for wakes in 1..=PATIENCE {
            monitor.exit(runner);
            assert!(first.bell().take(Tones::MONITOR).has(Tones::MONITOR));
            assert!(monitor.try_enter(runner, Wakes(0)));
            assert!(!monitor.enter_or_queue(&first, Wakes(wakes)));
        }
        monitor.exit(runner);
        assert!(!monitor.try_enter(runner, Wakes(0)));
        assert!(monitor.try_enter(first.id(), Wakes(PATIENCE + 1)));
        assert!(!second.bell().take(Tones::MONITOR).has(Tones::MONITOR));
    }
}
