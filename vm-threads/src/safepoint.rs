//! The list of threads, and the protocol that stops them.
//!
//! The goals, in order:
//! 1. A stopped thread does not run, and each side sees all that the other wrote before.
//! 2. A thread in native or blocked state holds up nobody, and is not woken to say so.
//! 3. Nobody starves: stoppers take turns, and a thread that was held runs before the next stop.
//! 4. A native call costs one fence, and writes nothing that is shared.
//!
//! A thread has two words. It alone writes `is_safe`. Its poll word changes only under the list's
//! lock: from 0 to `STOP`, perhaps to `HELD`, and back to 0. It is stopped once it is safe or `HELD`.
//!
//! ```text
//! enter:   is_safe = false; fence; if the poll word is set, hold
//! leave:   is_safe = true; if the poll word is set, wake the stopper
//! poll:    if the poll word is set, hold
//! hold:    poll word = HELD; wake the stopper; wait until it is not HELD
//! stop:    poll word = STOP; fence; wait until it is HELD or is_safe
//! resume:  poll word = 0
//! ```
//!
//! The order of the two fences decides the race between them: either the thread sees `STOP`, or the
//! stopper sees that it is not safe. `leave` has no fence. It and a stopper may miss each other, so
//! the stopper looks again after a [`NAP`]. What a thread wrote reaches the stopper through
//! `is_safe` or the lock, and what the stopper wrote comes back through the poll word or the lock.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::time::Duration;

use crate::counters::{Counters, Event, Level};
use crate::error::{Error, ErrorKind};
use crate::handle::Handle;
use crate::header::OwnerId;
use crate::sync::{Condvar, Mutex, MutexGuard, fence};
use crate::vm::Vm;

/// The thread must stop.
const STOP: u32 = 1;
/// It waits to run.
const HELD: u32 = 2;

/// What it costs when a thread becomes safe in the very nanoseconds of a request.
const NAP: Duration = Duration::from_micros(250);

pub(crate) struct Safepoints<V: Vm> {
    list: Mutex<List<V>>,
    /// For stoppers: `serving` has changed.
    turn_ended: Condvar,
    /// For the stopper: a thread has stopped.
    stopped: Condvar,
    /// For held threads.
    resumed: Condvar,
    detached: Condvar,
}

struct List<V: Vm> {
    threads: BTreeMap<OwnerId, Handle<V>>,
    /// Numbers go round, so that a lock which a thread has leaked does not pass to the next.
    last_id: u32,
    daemons: usize,
    peak: usize,
    /// The stoppers' tickets. A handshake takes one too, so no object moves during it.
    issued: u64,
    serving: u64,
    stops_all: bool,
}

/// The right to stop threads, which one stopper has at a time. Give it to [`Safepoints::resume`].
#[must_use]
pub(crate) struct Turn(());

impl<V: Vm> List<V> {
    fn has(&self, thread: &Handle<V>) -> bool {
        self.threads.get(&thread.id()) == Some(thread)
    }

    fn publish(&mut self, counters: &Counters) {
        self.peak = self.peak.max(self.threads.len());
        counters.set(Level::Live, self.threads.len());
        counters.set(Level::LivePeak, self.peak);
        counters.set(Level::Daemon, self.daemons);
    }
}

impl<V: Vm> Safepoints<V> {
    pub fn new() -> Self {
        Self {
            list: Mutex::new(List {
                threads: BTreeMap::new(),
                last_id: 0,
                daemons: 0,
                peak: 0,
                issued: 0,
                serving: 0,
                stops_all: false,
            }),
            turn_ended: Condvar::default(),
            stopped: Condvar::default(),
            resumed: Condvar::default(),
            detached: Condvar::default(),
        }
    }

    /// Adds a thread, which is safe.
    pub fn attach(
        &self,
        data: V::ThreadData,
        is_daemon: bool,
        counters: &Counters,
    ) -> Result<Handle<V>, Error> {
        let (mut list, limit) = (self.list.lock(), V::LAYOUT.max_threads());
        if list.threads.len() >= limit as usize {
            return Err(ErrorKind::TooManyThreads.into());
        }
        let id = loop {
            list.last_id = list.last_id % limit + 1;
            if !list.threads.contains_key(&OwnerId(list.last_id)) {
                break OwnerId(list.last_id);
            }
        };
        let poll = if list.stops_all { STOP } else { 0 };
        let thread = Handle::new(id, poll, is_daemon, data);
        list.threads.insert(id, thread.clone());
        list.daemons += usize::from(is_daemon);
        list.publish(counters);
        counters.count(Event::Started);
        Ok(thread)
    }

    /// Removes a thread that runs, so that no stopper is looking at its stack, or that never ran.
    pub fn detach(&self, thread: &Handle<V>, counters: &Counters) {
        let mut list = self.list.lock();
        list.threads.remove(&thread.id());
        list.daemons -= usize::from(thread.is_daemon());
        list.publish(counters);
        self.detached.notify_all();
        thread.words().is_safe.store(true, Relaxed);
        self.stopped.notify_all();
    }

    #[inline]
    pub fn is_requested(thread: &Handle<V>) -> bool {
        thread.words().poll.load(Relaxed) != 0
    }

    /// Makes a running thread safe.
    #[inline]
    pub fn leave(&self, thread: &Handle<V>) {
        let words = thread.words();
        words.is_safe.store(true, Release);
        if words.poll.load(Relaxed) != 0 {
            self.wake_stopper();
        }
    }

    #[cold]
    fn wake_stopper(&self) {
        drop(self.list.lock());
        self.stopped.notify_all();
    }

    /// Makes a safe thread run, once it may.
    #[inline]
    pub fn enter(&self, thread: &Handle<V>) {
        let words = thread.words();
        words.is_safe.store(false, Relaxed);
        fence(SeqCst);
        if words.poll.load(Acquire) != 0 {
            self.hold(thread);
        }
    }

    /// Waits while the thread is asked to stop. It does not count as safe meanwhile, so it runs
    /// from the moment of its resumption, and the next stop must wait for it.
    #[cold]
    pub fn hold(&self, thread: &Handle<V>) {
        let (list, poll) = (self.list.lock(), &thread.words().poll);
        if poll.load(Relaxed) == STOP {
            poll.store(HELD, Relaxed);
            self.stopped.notify_all();
            drop(self.resumed.wait_while(list, None, |_| poll.load(Relaxed) == HELD));
        }
    }

    /// Waits for the stoppers that came before. The caller must not be running.
    pub fn take_turn(&self) -> Turn {
        let mut list = self.list.lock();
        let ticket = list.issued;
        list.issued += 1;
        drop(self.turn_ended.wait_while(list, None, |list| list.serving != ticket));
        Turn(())
    }

    /// Stops every thread, and lists them. One that attaches later is stopped from the start.
    pub fn stop_all(&self, _turn: &Turn) -> Vec<Handle<V>> {
        let mut list = self.list.lock();
        list.stops_all = true;
        let running = list.threads.values().filter(|it| Self::ask_to_stop(it)).cloned();
        for thread in Vec::from_iter(running) {
            list = self.await_stop(list, &thread);
        }
        list.threads.values().cloned().collect()
    }

    /// Stops one thread, and says whether it is still attached.
    pub fn stop_one(&self, _turn: &Turn, thread: &Handle<V>) -> bool {
        let mut list = self.list.lock();
        if list.has(thread) && Self::ask_to_stop(thread) {
            list = self.await_stop(list, thread);
        }
        list.has(thread)
    }

    /// Says whether the thread is running.
    fn ask_to_stop(thread: &Handle<V>) -> bool {
        thread.words().poll.store(STOP, Relaxed);
        fence(SeqCst);
        let is_running = !Self::has_stopped(thread);
        if is_running {
            V::poll_requested(thread.data());
        }
        is_running
    }

    fn has_stopped(thread: &Handle<V>) -> bool {
        thread.words().is_safe.load(Acquire) || thread.words().poll.load(Relaxed) == HELD
    }

    fn await_stop<'a>(
        &'a self,
        mut list: MutexGuard<'a, List<V>>,
        thread: &Handle<V>,
    ) -> MutexGuard<'a, List<V>> {
        while !Self::has_stopped(thread) {
            list = self.stopped.nap(&self.list, list, NAP);
        }
        list
    }

    /// Lets go of the one thread that was stopped, or of all.
    pub fn resume(&self, _turn: Turn, only: Option<&Handle<V>>) {
        let resume = |thread: &Handle<V>| thread.words().poll.store(0, Release);
        let mut list = self.list.lock();
        match only {
            Some(thread) if list.has(thread) => resume(thread),
            Some(_) => {}
            None => list.threads.values().for_each(resume),
        }
        list.stops_all = false;
        list.serving += 1;
        drop(list);
        self.resumed.notify_all();
        self.turn_ended.notify_all();
    }

    pub fn threads(&self) -> Vec<Handle<V>> {
        self.list.lock().threads.values().cloned().collect()
    }

    /// Waits until every other thread that is attached is a daemon.
    pub fn await_non_daemons(&self, thread: &Handle<V>) {
        let own = usize::from(!thread.is_daemon());
        let has_others = |list: &List<V>| list.threads.len() - list.daemons > own;
        drop(self.detached.wait_while(self.list.lock(), None, has_others));
    }
}
