//! Stopping all threads or one, and what can be done only then.

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

use crate::counters::{Event, Time};
use crate::error::{Error, ErrorKind};
use crate::handle::Handle;
use crate::header::{Lock, OwnerId};
use crate::safepoint::Turn;
use crate::thread::Thread;
use crate::threads::Threads;
use crate::vm::{Heap, Root, Vm};

/// Proof that no attached thread runs. Dropping it lets them go on.
///
/// Its holder sees all that they wrote, and they will see all that it writes. It can be shared and
/// sent: a collector may stop the world on one of its threads, and resume it on another.
///
/// ```
/// use std::time::Duration;
/// use vm_threads::{Threads, simple::{Object, SimpleVm}};
///
/// let object = Object::new();
/// Threads::<SimpleVm>::new().attach("main".into())?.enter(|thread| {
///     thread.lock(&object);
///     thread.wait(&object, Duration::ZERO)?; // inflates
///     thread.unlock(&object)?;
///     thread.stop_the_world(|world| {
///         assert_eq!(world.deflate(), 1);
///         // ... collect ...
///         world.update_objects(|old| Some(old.clone()));
///     });
///     Ok::<_, vm_threads::Error>(())
/// })?;
/// # Ok::<(), vm_threads::Error>(())
/// ```
pub struct World<V: Vm> {
    stop: Stop<V>,
    /// In the order of their ids.
    stopped: Vec<Handle<V>>,
    start: Instant,
    time_to_stop: Duration,
}

/// Proof that one thread does not run, and that nobody stops the world. Dropping it ends both.
///
/// This is a handshake, in which the asker does the work: it walks the thread's stack, or leaves
/// something in its data for it to find after its poll.
pub struct Paused<V: Vm>(Stop<V>);

/// Who uses an object's monitor, as `ThreadMXBean` and JVMTI report it.
#[non_exhaustive]
pub struct Usage<V: Vm> {
    /// The thread that holds the lock.
    pub owner: Option<Handle<V>>,
    /// How often the lock has been entered and not left.
    pub entries: u64,
    /// The threads that wait to get the lock, notified ones too.
    pub entering: Vec<Handle<V>>,
    /// The threads in `wait`, in the order in which they will be notified.
    pub waiting: Vec<Handle<V>>,
}

/// A stopper's turn, which ends when this is dropped.
struct Stop<V: Vm> {
    threads: Threads<V>,
    turn: Option<Turn>,
    only: Option<Handle<V>>,
}

impl<V: Vm> Drop for Stop<V> {
    fn drop(&mut self) {
        if let Some(turn) = self.turn.take() {
            self.threads.0.safepoints.resume(turn, self.only.as_ref());
        }
    }
}

impl<V: Vm> Threads<V> {
    /// Stops the world. Stops and pauses take turns, in the order in which they were asked for.
    ///
    /// The caller must not be running, or it waits for itself: a running thread calls
    /// [`Thread::stop_the_world`]. Nor may it hold a [`World`] or a [`Paused`].
    #[must_use = "the world goes on when this is dropped"]
    pub fn stop(&self) -> World<V> {
        let turn = self.0.safepoints.take_turn();
        let start = Instant::now();
        let stopped = self.0.safepoints.stop_all(&turn);
        let time_to_stop = start.elapsed();
        let counters = &self.0.counters;
        counters.count(Event::Safepoint);
        counters.add(Time::Running, start - *self.0.running_since.lock());
        counters.add(Time::Stopping, time_to_stop);
        let stop = Stop { threads: self.clone(), turn: Some(turn), only: None };
        World { stop, stopped, start, time_to_stop }
    }

    /// Stops one thread, and leaves the others running. The rules for the caller are those of
    /// [`stop`](Self::stop): a running thread calls [`Thread::handshake`].
    ///
    /// # Errors
    /// [`ErrorKind::Detached`].
    pub fn pause(&self, thread: &Handle<V>) -> Result<Paused<V>, Error> {
        let turn = self.0.safepoints.take_turn();
        let is_attached = self.0.safepoints.stop_one(&turn, thread);
        let stop = Stop { threads: self.clone(), turn: Some(turn), only: Some(thread.clone()) };
        if is_attached { Ok(Paused(stop)) } else { Err(ErrorKind::Detached.into()) }
    }
}

/// Stopping others.
impl<V: Vm> Thread<V> {
    /// Runs `work` while the world is stopped, this thread included. Another stop may come first.
    pub fn stop_the_world<R>(&mut self, work: impl FnOnce(&mut World<V>) -> R) -> R {
        self.blocked_with(|thread| work(&mut thread.threads().stop()))
    }

    /// Runs `work` while `other` is stopped. Two threads may do this to each other at once.
    ///
    /// ```
    /// use vm_threads::{Threads, simple::SimpleVm};
    ///
    /// let threads = Threads::<SimpleVm>::new();
    /// let (mut main, worker) = (threads.attach("main".into())?, threads.attach("worker".into())?);
    /// let name = main.enter(|main| main.handshake(worker.handle(), |it| it.thread().data().clone()));
    /// assert_eq!(name?, "worker");
    /// # Ok::<(), vm_threads::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`ErrorKind::Detached`].
    pub fn handshake<R>(
        &mut self,
        other: &Handle<V>,
        work: impl FnOnce(&Paused<V>) -> R,
    ) -> Result<R, Error> {
        self.blocked_with(|thread| Ok(work(&thread.threads().pause(other)?)))
    }
}

impl<V: Vm> Paused<V> {
    /// The thread that is stopped.
    pub fn thread(&self) -> &Handle<V> {
        self.0.only.as_ref().expect("a pause has a thread")
    }

    /// The right to use objects. Other threads use them too.
    pub fn heap(&self) -> Heap<'_> {
        Heap::new()
    }
}

impl<V: Vm> World<V> {
    /// The threads that were attached when the world stopped. None that has run can detach
    /// meanwhile, and one that attaches meanwhile cannot run.
    pub fn threads(&self) -> &[Handle<V>] {
        &self.stopped
    }

    /// The right to use objects. It is for the holder to know which ones it has moved itself.
    pub fn heap(&self) -> Heap<'_> {
        Heap::new()
    }

    /// The time to safepoint: from the request until the last thread had stopped.
    pub fn time_to_stop(&self) -> Duration {
        self.time_to_stop
    }

    /// Frees each monitor that nobody owns or waits for, makes its object's lock thin again, and
    /// counts them. Call it before objects move, or after [`update_objects`](Self::update_objects).
    pub fn deflate(&mut self) -> usize {
        let shared = &self.stop.threads.0;
        shared.monitors.sweep(&shared.counters, |monitor| {
            let is_idle = monitor.is_idle();
            if is_idle && let Some(object) = monitor.queues().object.take() {
                V::header(object.get(self.heap())).reset_lock(V::LAYOUT);
            }
            is_idle
        })
    }

    /// Tells each inflated monitor where its object is now, or with `None` that it has died.
    ///
    /// Each collection must call this, once it knows what lives. Monitors are as weak as phantom
    /// references: an object that is kept for its finalizer has not died.
    /// `forward` must not call this crate.
    pub fn update_objects(&mut self, mut forward: impl FnMut(&V::Weak) -> Option<V::Weak>) {
        let shared = &self.stop.threads.0;
        shared.monitors.sweep(&shared.counters, |monitor| {
            let mut queues = monitor.queues();
            queues.object = queues.object.as_ref().and_then(&mut forward);
            let is_dead = queues.object.is_none();
            drop(queues);
            is_dead && monitor.is_idle()
        });
    }

    /// The object that a thread waits to lock, or waits on. Its [`status`](Handle::status) says which.
    pub fn awaited_by(&self, thread: &Handle<V>) -> Option<V::Weak> {
        self.stop.threads.0.monitors.get(thread.monitor()?).queues().object.clone()
    }

    /// The objects whose inflated monitors a thread owns. Among them are all its
    /// [unscoped locks](Thread::lock_unscoped), which no frame shows.
    pub fn monitors_of(&self, thread: &Handle<V>) -> Vec<V::Weak> {
        let monitors = &self.stop.threads.0.monitors;
        let used = monitors.used().into_iter().map(|id| monitors.get(id));
        let owned = used.filter(|monitor| monitor.owner() == Some(thread.id()));
        owned.filter_map(|monitor| monitor.queues().object.clone()).collect()
    }

    /// Who owns an object's lock, and who waits.
    pub fn usage(&self, object: V::Object<'_>) -> Usage<V> {
        let (mut entering, mut waiting) = (Vec::new(), VecDeque::new());
        let held = match V::header(object).lock(V::LAYOUT) {
            Lock::Free => None,
            Lock::Thin { owner, nesting } => Some((owner, nesting.into())),
            Lock::Inflated(id) => {
                let monitor = self.stop.threads.0.monitors.get(id);
                waiting = monitor.queues().waiting.clone();
                // Not the queue, which lacks the thread that is being woken.
                let is_entering = |it: &&Handle<V>| it.monitor() == Some(id) && it.is_entering();
                entering.extend(self.stopped.iter().filter(is_entering).cloned());
                monitor.owner().map(|owner| (owner, monitor.nesting()))
            }
        };
        Usage {
            owner: held.and_then(|(owner, _)| Some(self.stopped[self.place_of(owner)?].clone())),
            entries: held.map_or(0, |(_, nesting)| nesting + 1),
            entering,
            waiting: waiting.into(),
        }
    }

    /// Where a thread is in [`threads`](Self::threads).
    pub(crate) fn place_of(&self, thread: OwnerId) -> Option<usize> {
        self.stopped.binary_search_by_key(&thread, Handle::id).ok()
    }

    pub(crate) fn all(&self) -> &Threads<V> {
        &self.stop.threads
    }
}

impl<V: Vm> Drop for World<V> {
    fn drop(&mut self) {
        let (shared, now) = (&self.stop.threads.0, Instant::now());
        shared.counters.add(Time::Stopped, now - self.start);
        *shared.running_since.lock() = now;
    }
}

impl<V: Vm> fmt::Debug for World<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("World").field(&self.stopped).finish()
    }
}

impl<V: Vm> fmt::Debug for Paused<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Paused").field(self.thread()).finish()
    }
}

impl<V: Vm> fmt::Debug for Usage<V> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { owner, entries, entering, waiting } = self;
        write!(out, "{owner:?} × {entries}, entering {entering:?}, waiting {waiting:?}")
    }
}
