//! The thread dump, as `jstack` prints it.

use std::fmt::{self, Display, Write};
use std::sync::atomic::Ordering::Relaxed;

use vm_stackwalk::{LockObject, ThreadDump, ThreadInfo, ThreadState};
use vm_threads::{Describe, Root, Status, write_deadlocks};

use super::lifecycle::handle_of;
use super::os::cpu_times;
use super::snapshot::{Snapshot, synchronizer_owner};
use crate::classes::element_of;
use crate::console;
use crate::model::{Jvm, Object, Shape};
use crate::process::{options, process, release};
use crate::state::{Handle, Monitored, Thread, ThreadData, ThreadHandle, World};

pub fn print_dump(thread: &mut Thread) {
    let asker = thread.data();
    let text =
        thread.scope(|thread| thread.stop_the_world(|world| Dumper { asker, world }.to_string()));
    console::print(&text);
}

/// The lock of `java.util.concurrent` that a parked thread waits for, and its owner.
pub fn parked_on(world: &World, thread: &ThreadHandle) -> Option<(Monitored, ThreadHandle)> {
    let lock = thread.data().java_thread(world.heap())?.reference("parkBlocker")?;
    Some((Monitored(lock.word()), handle_of(synchronizer_owner(lock)?)?))
}

struct Dumper<'a> {
    asker: &'a ThreadData,
    world: &'a World,
}

/// An object's address, the name of its class, and whether it is the `Class` of that.
struct Lock(u64, String, bool);

impl Lock {
    fn of(object: Object<'_>) -> Self {
        let is_class = object.record().shape == Shape::Mirror;
        let class = if is_class { object.as_class() } else { object.class() };
        Self(object.slot().0, class.to_string(), is_class)
    }

    fn shown(&self) -> LockObject<'_> {
        if self.2 {
            LockObject::class_object(self.0, &self.1)
        } else {
            LockObject::new(self.0, &self.1)
        }
    }
}

impl Dumper<'_> {
    fn object<'h>(&'h self, handle: &'h Handle) -> Object<'h> {
        Root::get(handle, self.world.heap())
    }

    fn write_thread(
        &self,
        dump: &mut ThreadDump<impl Write>,
        thread: &ThreadHandle,
    ) -> fmt::Result {
        let snapshot = Snapshot::take(self.asker, self.world, thread, options().max_trace_depth);
        let Some(snapshot) = snapshot else { return Ok(()) };
        let awaited = snapshot.awaited.map(|it| Lock::of(self.object(&it)));
        let state = match (snapshot.status, awaited.as_ref().map(Lock::shown)) {
            (Status::Blocked, Some(lock)) => ThreadState::Blocked(lock),
            (Status::Waiting, Some(lock)) => ThreadState::Waiting(lock),
            (Status::TimedWaiting, Some(lock)) => ThreadState::TimedWaiting(lock),
            (Status::Relocking, Some(lock)) => ThreadState::Relocking(lock),
            (Status::Parked, lock) => ThreadState::Parked(lock),
            (Status::TimedParked, lock) => ThreadState::TimedParked(lock),
            (Status::Sleeping, _) => ThreadState::Sleeping,
            _ => ThreadState::Runnable,
        };
        let (object, data) = (self.object(&snapshot.thread), thread.data());
        let name = self.name(thread).to_string();
        let priority = object.thread_fields().map_or(0, |fields| fields.get::<i32>("priority"));
        let [cpu_time, _] = cpu_times(data).unwrap_or_default();
        let info = ThreadInfo::new(&name, object.get::<i64>("tid") as u64, state)
            .daemon(thread.is_daemon())
            .priority(priority as u8)
            .os_thread(data.os_id.load(Relaxed), 0)
            .times(cpu_time, data.started.elapsed())
            .addresses(data.address() as u64, data.stack.unused().place().address() as u64);

        let mut stack = dump.thread(&info)?;
        for (position, frame) in snapshot.frames.iter().enumerate() {
            let own = snapshot.locks.iter().rev().filter(|lock| lock.0 == position);
            let locks: Vec<_> = own.map(|(_, lock)| Lock::of(self.object(lock))).collect();
            stack.frame(&element_of(frame), locks.iter().map(Lock::shown))?;
        }
        stack.finish()
    }
}

impl Display for Dumper<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut dump = ThreadDump::new(&mut *out, release().dump_style());
        let vm = format_args!(
            "minivm ({} on Java {})",
            env!("CARGO_PKG_VERSION"),
            process().jdk.release()
        );
        dump.heading(chrono::Local::now().format("%F %T"), vm)?;
        self.world.threads().iter().try_for_each(|thread| self.write_thread(&mut dump, thread))?;
        write_deadlocks(out, &self.world.deadlocks(|thread| parked_on(self.world, thread)), self)
    }
}

impl Describe<Jvm> for Dumper<'_> {
    fn name(&self, thread: &ThreadHandle) -> impl Display {
        let object = thread.data().java_thread(self.world.heap());
        object.and_then(|it| it.reference("name")).map(Object::text).unwrap_or_default()
    }

    fn object(&self, object: &Monitored) -> (u64, impl Display) {
        let object = object.get(self.world.heap());
        (object.slot().0, object.class())
    }

    fn stack(&self, thread: &ThreadHandle, out: &mut impl Write) -> fmt::Result {
        let mut dump = ThreadDump::new(String::new(), release().dump_style());
        self.write_thread(&mut dump, thread)?;
        let text = dump.into_inner();
        text.lines()
            .filter(|line| line.starts_with('\t'))
            .try_for_each(|line| writeln!(out, "{line}"))
    }
}
