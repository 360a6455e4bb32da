//! Stopping the world for a collection, and telling of it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, MappedMutexGuard, Mutex, MutexGuard};
use vm_gc_verbose::event::{self, Cause, CollectionEnd, CollectionKind, PauseEnd, PauseStart};

use super::instance::{Usage, is_nursery_collection, usage};
use super::{critical, references, weak};
use crate::process::process;
use crate::state::{ThreadData, ThreadHandle, World, threads};
use crate::telemetry::{telemetry, tracer};
use crate::trace;

pub struct Pause {
    pub world: World,
    /// The stopped threads that may allocate. No other has a reference.
    pub mutators: Vec<&'static ThreadData>,
    started: Instant,
    before: Usage,
    cause: &'static str,
}

/// Why a thread wants a collection.
#[derive(Clone, Copy)]
pub enum Request {
    /// For so many bytes.
    Allocation(usize),
    /// To unload.
    Classes,
    Explicit,
}

/// Its times are from the start of the VM.
#[derive(Clone, Copy)]
pub struct Collection {
    pub is_full: bool,
    /// Among those of its kind, from 1.
    pub number: u64,
    pub cause: &'static str,
    pub start: Duration,
    pub end: Duration,
    pub before: Usage,
    pub after: Usage,
}

#[derive(Clone, Copy)]
pub struct History {
    pub collections: u64,
    pub full_collections: u64,
    /// The last collection of the nursery, and the last full one.
    pub last: [Option<Collection>; 2],
}

static PAUSE: Mutex<Option<Pause>> = Mutex::new(None);
static HISTORY: Mutex<History> =
    Mutex::new(History { collections: 0, full_collections: 0, last: [None; 2] });
/// The most that a collection has found in the mature space, and in the nursery.
static PEAKS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
/// The collections that a subscriber has not heard of. One that lags this far misses some.
static NEWS: Mutex<Option<Vec<Collection>>> = Mutex::new(None);
const MAX_NEWS: usize = 1000;
static HAS_NEWS: Condvar = Condvar::new();
static HAS_ENDED: Condvar = Condvar::new();

/// The last of those that may have started a collection.
pub static REQUEST: Mutex<Request> = Mutex::new(Request::Explicit);

/// The threads that have ended. A running thread may just have read a pointer to one of these boxes.
#[expect(clippy::vec_box, reason = "those pointers")]
static RETIRED: Mutex<Vec<Box<ThreadHandle>>> = Mutex::new(Vec::new());

/// Frees a thread's handle at the next collection.
pub fn retire(thread: Box<ThreadHandle>) {
    RETIRED.lock().push(thread);
}

pub fn current() -> MappedMutexGuard<'static, Pause> {
    MutexGuard::map(PAUSE.lock(), |pause| pause.as_mut().expect("the world is stopped"))
}

pub fn mutators() -> Vec<&'static ThreadData> {
    current().mutators.clone()
}

pub fn history() -> History {
    *HISTORY.lock()
}

/// Has [`await_news`] give the collections from now on.
pub fn subscribe() {
    NEWS.lock().get_or_insert_default();
}

/// The caller must be blocked.
pub fn await_news() -> Vec<Collection> {
    let mut news = NEWS.lock();
    HAS_NEWS.wait_while(&mut news, |news| news.as_ref().is_none_or(Vec::is_empty));
    news.replace(Vec::new()).unwrap_or_default()
}

/// Since the last call.
pub fn take_peak(of_nursery: bool) -> usize {
    PEAKS[usize::from(of_nursery)].swap(0, Relaxed)
}

/// Waits until there have been more collections than this. The caller must be blocked.
pub fn await_collection(collections: u64) {
    HAS_ENDED.wait_while(&mut HISTORY.lock(), |history| history.collections == collections);
}

pub fn begin() {
    critical::close();
    let mut world = threads().stop();
    world.deflate();
    RETIRED.lock().clear();
    if !is_nursery_collection() {
        weak::doubt_units();
    }

    let (cause, name) = match *REQUEST.lock() {
        Request::Allocation(size) => (Cause::allocation(size as u64), "Allocation Failure"),
        Request::Classes => (Cause::other("class unloading"), "Metadata GC Threshold"),
        Request::Explicit => (Cause::explicit(), "System.gc()"),
    };
    let before = usage();
    PEAKS[0].fetch_max(before.used - before.young, Relaxed);
    PEAKS[1].fetch_max(before.young, Relaxed);
    let start = PauseStart::new(cause, occupancy(before)).time_to_stop(world.time_to_stop());
    telemetry().gc_log.report(start);
    telemetry().gc.cause.set(name);
    let all = world.threads().iter().map(|thread| ThreadData::at(thread.data().address()));
    let mutators = all.filter(|thread| !thread.mutator.get().is_null()).collect();
    *PAUSE.lock() = Some(Pause { world, mutators, started: Instant::now(), before, cause: name });
}

pub fn end() {
    for thread in mutators() {
        let unused = thread.bump.limit.take() - thread.bump.cursor.take();
        thread.allocated_bytes.fetch_sub(unused as u64, Relaxed);
    }
    let pause = PAUSE.lock().take().expect("the world is stopped");
    let is_full = !is_nursery_collection();
    report(&pause, is_full);
    critical::open();

    let mut history = HISTORY.lock();
    history.collections += 1;
    history.full_collections += u64::from(is_full);
    let (start, end) = (pause.started - process().started, process().started.elapsed());
    let number = history.last[usize::from(is_full)].map_or(1, |last| last.number + 1);
    let Pause { cause, before, .. } = pause;
    let collection = Collection { is_full, number, cause, start, end, before, after: usage() };
    history.last[usize::from(is_full)] = Some(collection);
    drop(history);
    if let Some(news) = NEWS.lock().as_mut().filter(|news| news.len() < MAX_NEWS) {
        news.push(collection);
        HAS_NEWS.notify_all();
    }
    drop(pause);
    HAS_ENDED.notify_all();
    references::announce_pending();
}

fn report(pause: &Pause, is_full: bool) {
    let (telemetry, after) = (telemetry(), usage());
    let (kind, timer) = match is_full {
        true => (CollectionKind::Global, &telemetry.gc.full),
        false => (CollectionKind::Nursery, &telemetry.gc.young),
    };
    timer.record(pause.started.elapsed());
    telemetry.gc_log.report(CollectionEnd::new(kind, occupancy(after)));
    telemetry.gc_log.report(PauseEnd::new());
    telemetry.gc.cause.set("No GC");
    telemetry.gc.last_cause.set(pause.cause);
    publish_usage();
    trace::Trc_VM_collected!(tracer(), pause.before.used, after.used);
}

/// For `jstat`, whose eden is the nursery.
pub fn publish_usage() {
    let (usage, gc) = (usage(), &telemetry().gc);
    gc.eden.set(usage.young, usage.nursery_room());
    gc.old.set(usage.used - usage.young, usage.committed - usage.nursery_room());
}

fn occupancy(usage: Usage) -> event::Heap {
    event::Heap::new(usage.used as u64, usage.committed as u64)
}
