//! What `vm-threads` asks of the VM.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;

use vm_threads::{Header, Heap, Status};

use super::thread::ThreadData;
use crate::model::{Field, Jvm, Object, Storage};
use crate::process::release;

impl<'h> Object<'h> {
    /// The object that has the group, priority, status and daemon flag of a `java.lang.Thread`.
    #[inline]
    pub fn thread_fields(self) -> Option<Self> {
        static HOLDER: Field = Field::new("holder");
        if release().has_virtual_threads() { self.reference(&HOLDER) } else { Some(self) }
    }

    /// Sets what `Thread.getState` reads.
    pub fn set_thread_status(self, status: i32) {
        static STATUS: Field = Field::new("threadStatus");
        if let Some(fields) = self.thread_fields() {
            fields.field(&STATUS).store_volatile(Storage::Int, status.into());
        }
    }
}

/// The address of an object that has an inflated monitor.
#[derive(Clone)]
pub struct Monitored(pub NonZeroUsize);

impl vm_threads::Root<Jvm> for Monitored {
    fn get<'h>(&'h self, _: Heap<'h>) -> Object<'h> {
        Object::from_word(self.0)
    }
}

impl vm_threads::Vm for Jvm {
    type Object<'h> = Object<'h>;
    type Weak = Monitored;
    type ThreadData = ThreadData;

    #[inline(always)]
    fn header<'h>(object: Self::Object<'h>) -> &'h Header {
        object.header()
    }

    fn downgrade(object: Object<'_>) -> Monitored {
        Monitored(object.word())
    }

    fn poll_requested(thread: &ThreadData) {
        thread.compiled.request_poll();
    }

    fn interrupt_status<'h>(heap: Heap<'h>, thread: &'h ThreadData) -> Option<&'h AtomicBool> {
        static INTERRUPTED: Field = Field::new("interrupted");
        Some(thread.java_thread(heap)?.field(&INTERRUPTED).flag())
    }

    fn status_changed(heap: Heap<'_>, thread: &ThreadData, status: Status) {
        thread.waits.lock().change_to(status);
        if let Some(object) = thread.java_thread(heap) {
            object.set_thread_status(status.thread_status());
        }
    }
}
