//! Stopping the world for a collection, and telling of it.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use vm_gc_verbose::event::{self, Cause, CollectionEnd, CollectionKind, PauseEnd, PauseStart};

use super::history::{self, Collection, history};
use super::instance::{Usage, is_nursery_collection, usage};
use super::{critical, references, trimming, weak};
use crate::process::process;
use crate::state::{Thread, ThreadData, ThreadHandle, World, threads};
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

/// Why a thread wants a collection. Of several reasons, the last here is reported.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Request {
    /// For so many bytes.
    Allocation(usize),
    /// To unload.
    Classes,
    Explicit,
}

thread_local! {
    /// What the thread is asking of MMTk, which may answer with a collection.
    pub static REQUEST: Cell<Request> = const { Cell::new(Request::Allocation(0)) };
}

static PAUSE: Mutex<Option<Pause>> = Mutex::new(None);
/// That of the threads which wait for the next collection.
static CAUSE: Mutex<Option<Request>> = Mutex::new(None);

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

/// Waits for the collection that the running thread has set off.
pub fn wait(thread: &mut Thread) {
    // It cannot begin before this thread has stopped.
    let (so_far, mut cause) = (history().total(), CAUSE.lock());
    *cause = cause.max(Some(REQUEST.get()));
    drop(cause);
    thread.blocked(|| history::await_more_than(so_far));
}

pub fn begin() {
    critical::close();
    let mut world = threads().stop();
    world.deflate();
    RETIRED.lock().clear();
    if !is_nursery_collection() {
        weak::doubt_units();
    }

    let (cause, name) = match CAUSE.lock().take().unwrap_or(Request::Allocation(0)) {
        Request::Allocation(size) => (Cause::allocation(size as u64), "Allocation Failure"),
        Request::Classes => (Cause::other("class unloading"), "Metadata GC Threshold"),
        Request::Explicit => (Cause::explicit(), "System.gc()"),
    };
    let before = usage();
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
    if is_full {
        trimming::trim();
    }
    let after = usage();
    report(&pause, is_full, after);
    critical::open();

    let (start, end) = (pause.started - process().started, process().started.elapsed());
    let Pause { cause, before, .. } = pause;
    let number = history().count(is_full) + 1;
    history::record(Collection { is_full, number, cause, start, end, before, after });
    drop(pause);
    history::wake_waiters();
    references::announce_pending();
}

fn report(pause: &Pause, is_full: bool, after: Usage) {
    let telemetry = telemetry();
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
