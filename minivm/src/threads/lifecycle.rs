//! Starting, attaching and ending threads.
//!
//! The field `eetop` of a live `java.lang.Thread` has the address of a boxed [`ThreadHandle`].
//!
//! `unsafe`: that box is freed by a collection after the field is cleared, and a reader clones the
//! handle before its next safepoint.
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::{io, ptr, thread};

use vm_cranelift::Address;
use vm_threads::Status;

use super::census::{count_end, count_start};
use super::os::{check_room_for_thread, native_stack, os_id};
use crate::console::warning;
use crate::model::{Field, Object, Slot, Storage};
use crate::process::{options, release};
use crate::state::{Attachment, Handle, Result, Thread, ThreadData, ThreadHandle, Value, threads};
use crate::{heap, telemetry};

const THREAD: &str = "java/lang/Thread";
const TERMINATED: i32 = 2;
static HANDLE: Field = Field::new("eetop");

/// The part of a native stack that is kept for the VM's own work, such as loading and verifying.
pub const STACK_RESERVE: usize = 256 << 10;

/// The thread of a `java.lang.Thread`, while it is alive.
#[inline]
pub fn handle_of(thread: Object<'_>) -> Option<ThreadHandle> {
    let address = thread.field(&HANDLE).load_volatile(Storage::Long).0 as usize;
    // SAFETY: see the top of this file.
    unsafe { ptr::with_exposed_provenance::<ThreadHandle>(address).as_ref() }.cloned()
}

fn set_alive(object: Object<'_>, thread: &ThreadHandle) {
    count_start(object, thread);
    thread.data().object.set(object.slot());
    object.set_thread_status(Status::Runnable.thread_status());
    let address = Box::into_raw(Box::new(thread.clone())).expose_provenance();
    object.field(&HANDLE).store_volatile(Storage::Long, Slot(address as u64));
}

fn set_dead(object: Object<'_>, status: i32) {
    let address = object.field(&HANDLE).load(Storage::Long).0 as usize;
    // SAFETY: it is the box from `set_alive`.
    let thread: Box<ThreadHandle> =
        unsafe { Box::from_raw(ptr::with_exposed_provenance_mut(address)) };
    count_end(object, &thread);
    object.set_thread_status(status);
    object.field(&HANDLE).store_volatile(Storage::Long, Slot::NULL);
    heap::retire(thread);
}

fn new_attachment(stack_size: usize, is_daemon: bool) -> io::Result<Attachment> {
    let data = ThreadData::new(stack_size)?;
    check_room_for_thread(stack_size + STACK_RESERVE)?;
    if is_daemon { threads().attach_daemon(data) } else { threads().attach(data) }
        .map_err(io::Error::other)
}

fn adopt(attachment: Attachment) -> &'static ThreadData {
    let (data, stack) = (ThreadData::adopt(attachment), native_stack());
    let limit = stack.start + STACK_RESERVE.min(stack.len() / 2);
    data.compiled.set_stack_limit(Address(limit as u64));
    data.halfway.set(Address(limit.midpoint(stack.end) as u64));
    data.os_id.store(os_id(), Relaxed);
    data
}

/// Attaches the running thread, which is then in native state and has no `java.lang.Thread` yet.
pub fn attach(is_daemon: bool) -> io::Result<&'static ThreadData> {
    let data = adopt(new_attachment(options().stack_size, is_daemon)?);
    data.enter(|_| data.bind_mutator());
    Ok(data)
}

/// Ends the running thread, which is in native state and has no frames, as a Java thread.
pub fn detach(data: &ThreadData) {
    data.enter(|thread| {
        thread.scope(Thread::finish);
        data.roots().iter().for_each(|root| root.set(Slot::NULL));
        data.unbind_mutator();
        data.stack.release();
        data.stack_walks.take();
    });
    ThreadData::detach();
    telemetry::end_trace();
}

impl Thread {
    /// Makes the `java.lang.Thread` of an attached thread.
    pub fn add_thread_object(&mut self, group: Handle, name: Option<Handle>) -> Result<()> {
        const NORMAL_PRIORITY: i32 = 5;
        // Its constructor asks for the current thread.
        let object = self.new_blank(THREAD)?;
        if !release().has_virtual_threads() {
            self.set_field(object, "priority", NORMAL_PRIORITY);
        }
        self.data().object.set(object.slot());
        let constructor = match name {
            Some(_) => "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)V",
            None => "<init>(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V",
        };
        self.call_in(THREAD, constructor, &[object.into(), group.into(), name.into()])
            .inspect_err(|_| self.data().object.set(Slot::NULL))?;
        let fields = self.object(object).thread_fields().expect("it is a platform thread");
        fields.field("daemon").write(self.handle().is_daemon());
        set_alive(self.object(object), self.handle());
        Ok(())
    }

    /// `Thread.start`, with what the new thread is to do.
    pub fn start_thread(
        &mut self,
        object: Handle,
        body: fn(&mut Self, Handle) -> Result<()>,
    ) -> Result<()> {
        let fields = self.object(object).thread_fields().expect("it is a platform thread");
        let stack_size = match fields.get::<i64>("stackSize") {
            ..=0 => options().stack_size,
            size => (size as usize).max(64 << 10),
        };
        let is_daemon = fields.get("daemon");
        let name =
            self.field(object, "name").map(Handle::text).unwrap_or_default().replace('\0', "");
        let started = new_attachment(stack_size, is_daemon).and_then(|attachment| {
            let thread = attachment.handle().clone();
            thread.data().bind_mutator();
            set_alive(self.object(object), &thread);
            let builder = thread::Builder::new().name(name).stack_size(stack_size + STACK_RESERVE);
            builder.spawn(move || run(attachment, body)).inspect_err(|_| {
                set_dead(self.object(object), 0);
                thread.data().unbind_mutator();
                thread.data().stack.release();
            })
        });
        started.map(drop).map_err(|_| {
            let why = "possibly out of memory or process/resource limits reached";
            self.throw(
                "java/lang/OutOfMemoryError",
                format_args!("unable to create native thread: {why}"),
            )
        })
    }

    /// Hands a pending exception to the thread's handler, and tells those that join the thread.
    fn finish(&mut self) {
        let Some(object) = self.java_thread() else { return };
        if let Some(uncaught) = self.hold_slot(self.data().exception.take()) {
            let dispatch = "dispatchUncaughtException(Ljava/lang/Throwable;)V";
            if let Err(thrown) = self.call_in(THREAD, dispatch, &[object.into(), uncaught.into()]) {
                let (class, name) = (self.catch(thrown).class(), self.thread_name());
                warning!(
                    "\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\""
                );
            }
        }
        self.call_in(THREAD, "exit()V", &[Value::from(object)])
            .map_err(|thrown| self.catch(thrown))
            .ok();
        self.lock(&object);
        // Its status must not change again.
        self.data().object.set(Slot::NULL);
        set_dead(self.object(object), TERMINATED);
        let object = self.object(object);
        self.notify_all(object).and_then(|()| self.unlock(object)).expect("it has been locked");
    }

    /// Starts a daemon of the VM's own.
    pub fn start_service(
        &mut self,
        name: &str,
        body: fn(&mut Self, Handle) -> Result<()>,
    ) -> Result<()> {
        let (group, name) = (self.system_group(), self.new_string(name)?);
        let constructor = "<init>(Ljava/lang/ThreadGroup;Ljava/lang/String;)V";
        let object = self.construct(THREAD, constructor, &[group.into(), name.into()])?;
        self.call(object, "setDaemon(Z)V", &[true.into()])?;
        self.call(object, "setPriority(I)V", &[9.into()])?;
        self.join_group(group, object)?;
        self.start_thread(object, body)
    }

    /// Up to Java 18 a group lists its threads, and only `Thread.start` adds one itself.
    pub fn join_group(&mut self, group: Handle, thread: Handle) -> Result<()> {
        if !release().has_virtual_threads() {
            let add = "add(Ljava/lang/Thread;)V";
            self.call_in("java/lang/ThreadGroup", add, &[group.into(), thread.into()])?;
        }
        Ok(())
    }

    /// The group of the JDK's own threads.
    fn system_group(&self) -> Handle {
        let fields = self.java_thread().and_then(|it| self.object(it).thread_fields());
        let own = fields.and_then(|it| it.reference("group"));
        let root = std::iter::successors(own, |group| group.reference("parent")).last();
        self.hold(root.expect("the thread has a group"))
    }
}

fn run(attachment: Attachment, body: fn(&mut Thread, Handle) -> Result<()>) {
    let data = adopt(attachment);
    data.enter(|thread| {
        // An exception stays pending for `finish`.
        _ = thread.scope(|thread| {
            thread.take_stop()?;
            body(thread, thread.java_thread().expect("it has been set"))
        });
    });
    detach(data);
}
