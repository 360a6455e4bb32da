//! `Thread`. A virtual thread is a platform thread here, since there are no continuations.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use vm_threads::ErrorKind;

use crate::model::Storage;
use crate::process::{options, release};
use crate::state::{Handle, Result, Thread, ThreadHandle, Value};
use crate::threads::{Snapshot, handle_of, platform_threads, set_os_name};

fn handle(thread: &Thread, object: Handle) -> Option<ThreadHandle> {
    handle_of(thread.object(object))
}

pub fn current(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.java_thread())
}

pub fn start(thread: &mut Thread, object: Handle) -> Result<()> {
    if handle(thread, object).is_some() {
        return Err(thread.throw_bare("java/lang/IllegalThreadStateException"));
    }
    thread.start_thread(object, |thread, object| thread.call(object, "run()V", &[]).map(drop))
}

pub fn is_alive(thread: &mut Thread, object: Handle) -> Result<bool> {
    Ok(handle(thread, object).is_some())
}

pub fn yield_now(thread: &mut Thread) -> Result<()> {
    thread.blocked(std::thread::yield_now);
    Ok(())
}

fn sleep_in(thread: &mut Thread, time: i64, unit: fn(u64) -> Duration) -> Result<()> {
    let time = u64::try_from(time)
        .map_err(|_| thread.throw_illegal_argument("timeout value is negative"))?;
    match thread.sleep(unit(time)) {
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            thread.take_stop()?;
            Err(thread.throw("java/lang/InterruptedException", "sleep interrupted"))
        }
        outcome => outcome.map_err(|error| thread.throw_for(&error)),
    }
}

pub fn sleep(thread: &mut Thread, time: i64) -> Result<()> {
    sleep_in(thread, time, release().sleep_unit())
}

pub fn sleep_nanoseconds(thread: &mut Thread, time: i64) -> Result<()> {
    sleep_in(thread, time, Duration::from_nanos)
}

/// The JDK has set the status.
pub fn interrupt(thread: &mut Thread, object: Handle) -> Result<()> {
    handle(thread, object).inspect(|other| other.interrupt());
    Ok(())
}

pub fn holds_lock(thread: &mut Thread, object: Handle) -> Result<bool> {
    Ok(thread.holds_lock(thread.object(object)))
}

/// As with HotSpot on Linux, the system is not told.
pub fn set_priority(thread: &mut Thread, object: Handle, priority: i32) -> Result<()> {
    thread
        .object(object)
        .thread_fields()
        .inspect(|fields| fields.field("priority").write(priority));
    Ok(())
}

pub fn set_name(thread: &mut Thread, object: Handle, name: Handle) -> Result<()> {
    if thread.java_thread().is_some_and(|own| own.is(object)) {
        set_os_name(&name.text());
    }
    Ok(())
}

/// The thread throws at its next poll, or when it wakes.
pub fn stop(thread: &mut Thread, object: Handle, exception: Handle) -> Result<()> {
    let Some(other) = handle(thread, object) else { return Ok(()) };
    other.data().stop.set(exception.slot());
    if &other != thread.handle() {
        thread.object(object).field("interrupted").store_volatile(Storage::Boolean, true.into());
        other.data().compiled.request_poll();
        other.interrupt();
    }
    thread.take_stop()
}

pub fn suspend(thread: &mut Thread, object: Handle) -> Result<()> {
    let Some(other) = handle(thread, object) else { return Ok(()) };
    other.data().is_suspended.store(true, SeqCst);
    other.data().compiled.request_poll();
    if &other != thread.handle() {
        // From here on it runs no further than to its next poll. It may have ended instead.
        _ = thread.handshake(&other, |_| ());
    }
    thread.safepoint();
    Ok(())
}

pub fn resume(thread: &mut Thread, object: Handle) -> Result<()> {
    if let Some(other) = handle(thread, object) {
        other.data().is_suspended.store(false, SeqCst);
        other.wake();
    }
    Ok(())
}

/// The platform threads that are alive.
pub(super) fn live(thread: &Thread) -> Vec<Handle> {
    platform_threads().iter().filter_map(|it| thread.hold_slot(it.data().object.get())).collect()
}

pub fn all(thread: &mut Thread) -> Result<Handle> {
    thread.new_array_of("[Ljava/lang/Thread;", live(thread))
}

/// Of each that is alive, all at one moment.
pub(super) fn snapshots(
    thread: &mut Thread,
    objects: &[Option<Handle>],
    max_depth: usize,
) -> Vec<Option<Snapshot>> {
    let (asker, handles) =
        (thread.data(), Vec::from_iter(objects.iter().map(|it| handle(thread, (*it)?))));
    thread.stop_the_world(|world| {
        handles.iter().map(|it| Snapshot::take(asker, world, it.as_ref()?, max_depth)).collect()
    })
}

pub fn stack_traces(thread: &mut Thread, objects: Handle) -> Result<Handle> {
    let snapshots = snapshots(thread, &thread.elements(objects), options().max_trace_depth);
    let class = thread.boot_class("[[Ljava/lang/StackTraceElement;")?;
    thread.new_array_from(class, snapshots, |thread, it| {
        it.map(|it| thread.new_stack_trace(&it.frames)).transpose()
    })
}

pub fn stack_trace(thread: &mut Thread, object: Handle) -> Result<Option<Handle>> {
    let snapshot = snapshots(thread, &[Some(object)], options().max_trace_depth).pop().flatten();
    snapshot.map(|it| thread.new_stack_trace(&it.frames)).transpose()
}

/// For `HotSpotDiagnosticMXBean.dumpThreads`.
pub fn snapshot_for_file(thread: &mut Thread) -> Result<()> {
    Err(thread.throw_unsupported("thread dumps to a file"))
}

/// The address of the counter that the JDK takes ids from. It gives the first thread 3.
pub fn next_id_address() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(4);
    NEXT.as_ptr().expose_provenance() as i64
}

pub fn scoped_value_cache(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.hold_slot(thread.data().scoped_value_cache.get()))
}

pub fn set_scoped_value_cache(thread: &mut Thread, cache: Option<Handle>) -> Result<()> {
    thread.data().scoped_value_cache.set(Value::from(cache).slot());
    Ok(())
}

/// The JDK searches the stack for them once the VM has cleared this field, which minivm never does.
pub fn scoped_value_bindings(thread: &mut Thread) -> Result<Option<Handle>> {
    Ok(thread.java_thread().and_then(|it| thread.field(it, "scopedValueBindings")))
}
