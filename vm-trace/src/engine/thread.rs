//! A thread's attachment to an engine.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::core::{Core, Numbering};
use super::event::Event;
use super::record::Record;
use super::recorder::Recorder;
use crate::layout::THREAD_END;

pub(super) type Callback = Box<dyn Fn(&ThreadTrace, Event<'_>) + Send + Sync>;

/// What an engine shares with its threads.
pub(super) struct Shared {
    pub core: Core,
    pub listeners: Vec<Callback>,
    /// The actions that the VM has supplied.
    pub actions: Vec<Callback>,
}

/// One thread's buffer: the value that tracepoints take first.
///
/// It comes from [`Engine::attach_thread`](crate::Engine::attach_thread). When it is dropped, the
/// thread's end is recorded and its remaining records are passed on.
///
/// It is not `Send`, because the `NoEnv` tracepoints of its OS thread write to it too, without a
/// lock. To move it, [`unmount`](Self::unmount) it.
///
/// ```
/// let engine = vm_trace::Engine::builder().build()?;
/// let thread = engine.attach_thread("virtual-1");
///
/// let unmounted = thread.unmount().expect("no listener is running");
/// let carrier = std::thread::spawn(|| unmounted.mount().name().to_owned());
/// assert_eq!(carrier.join().unwrap(), "virtual-1");
/// # Ok::<(), vm_trace::Error>(())
/// ```
pub struct ThreadTrace(pub(super) Rc<ThreadState>);

/// A [`ThreadTrace`] on its way to another OS thread: that of a new Java thread, or the next
/// carrier of a virtual one. It is `Send`, and its records stay in snaps and flushes.
pub struct UnmountedTrace(pub(super) Box<ThreadState>);

/// Aligned so that two threads' states never share a cache line.
#[repr(align(128))]
pub(super) struct ThreadState {
    pub engine: Arc<Shared>,
    pub recorder: RefCell<Recorder>,
    /// The thread traces while this is not negative.
    pub resumptions: Cell<i64>,
    /// The destinations of the hit whose listeners or actions are running, or 0.
    pub handling: Cell<u8>,
    /// The number of entries that `iprint` has shown without their exits.
    pub depth: Cell<usize>,
    pub scratch: Cell<Vec<u8>>,
    key: u64,
    id: u64,
    name: String,
}

impl ThreadState {
    pub fn new(engine: Arc<Shared>, numbering: Numbering, name: &str) -> Self {
        let (key, recorder) = engine.core.add_thread(numbering, name);
        Self {
            id: recorder.log().thread_id(),
            recorder: RefCell::new(recorder),
            resumptions: Cell::new(engine.core.initial_resumptions.load(Relaxed)),
            handling: Cell::new(0),
            depth: Cell::new(0),
            scratch: Cell::default(),
            key,
            name: name.to_owned(),
            engine,
        }
    }
}

impl ThreadTrace {
    /// Another handle on the same buffer.
    pub(super) fn share(&self) -> Self {
        Self(Rc::clone(&self.0))
    }

    /// Takes the buffer off this OS thread, whose `NoEnv` tracepoints then no longer find it.
    ///
    /// # Errors
    /// It comes back as it was if a listener or an action of one of its own hits is running.
    pub fn unmount(self) -> Result<UnmountedTrace, Self> {
        Rc::try_unwrap(self.0).map(|state| UnmountedTrace(Box::new(state))).map_err(Self)
    }

    /// The number that stands for the thread in a trace.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The name under which the thread was attached.
    pub fn name(&self) -> &str {
        &self.0.name
    }
}

impl Drop for ThreadState {
    fn drop(&mut self) {
        let recorder = self.recorder.get_mut();
        let has_records = recorder.has_written();
        if has_records {
            recorder.write(Record::of_engine(THREAD_END, &[]));
        }
        self.engine.core.remove_thread(self.key, recorder.log(), has_records);
    }
}

impl fmt::Debug for ThreadTrace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("ThreadTrace").field("id", &self.id()).field("name", &self.name()).finish()
    }
}

impl fmt::Debug for UnmountedTrace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ThreadState { id, name, .. } = &*self.0;
        out.debug_struct("UnmountedTrace").field("id", id).field("name", name).finish()
    }
}
