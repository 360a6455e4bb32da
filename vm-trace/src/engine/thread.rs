//! A thread's attachment to an engine, and the way of a hit to its destinations.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::args::Packed;
use super::component::to;
use super::core::{Core, Numbering};
use super::generated::Site;
use super::record::Record;
use super::recorder::Recorder;
use super::trigger::Phase;
use super::{Hit, current};
use crate::layout::THREAD_END;

/// One thread's buffer: the value that tracepoints take first.
///
/// It comes from [`Engine::attach_thread`](crate::Engine::attach_thread). When it is dropped, the
/// thread's end is recorded and its remaining records are passed on.
///
/// It is not `Send`, because the `NoEnv` tracepoints of its OS thread write to it too, without a
/// lock. To move it, [`unmount`](Self::unmount) it.
pub struct ThreadTrace(pub(super) Rc<ThreadState>);

/// A [`ThreadTrace`] on its way to another OS thread: that of a new Java thread, or the next
/// carrier of a virtual one. It is `Send`, and its records stay in snaps and flushes.
pub struct UnmountedTrace(Box<ThreadState>);

/// Aligned so that two threads' states never share a cache line.
#[repr(align(128))]
pub(super) struct ThreadState {
    pub core: Arc<Core>,
    recorder: RefCell<Recorder>,
    /// The thread traces while this is not negative.
    pub resumptions: Cell<i64>,
    /// The destinations of the hit whose listeners or actions are running, or 0.
    handling: Cell<u8>,
    /// The number of entries that `iprint` has shown without their exits.
    pub depth: Cell<usize>,
    scratch: Cell<Vec<u8>>,
    key: u64,
    id: u64,
    name: String,
}

impl ThreadTrace {
    pub(super) fn attach(core: Arc<Core>, numbering: Numbering, name: &str) -> Self {
        let (key, recorder) = core.add_thread(numbering, name);
        let id = recorder.log().thread_id();
        Self::mount(ThreadState {
            recorder: RefCell::new(recorder),
            resumptions: Cell::new(core.initial_resumptions.load(Relaxed)),
            handling: Cell::new(0),
            depth: Cell::new(0),
            scratch: Cell::default(),
            key,
            id,
            name: name.to_owned(),
            core,
        })
    }

    fn mount(state: ThreadState) -> Self {
        let thread = Self(Rc::new(state));
        current::remember(&thread);
        thread
    }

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

    #[inline(always)]
    fn is_tracing(&self) -> bool {
        self.0.resumptions.get() >= 0 && !self.0.core.suspended.load(Relaxed)
    }

    #[inline(always)]
    pub(super) fn fire(&self, site: Site, args: impl Packed) {
        let destinations = site.component.switches[usize::from(site.id)].get();
        let recorder = || self.0.recorder.borrow_mut();
        let is_done = self.is_tracing()
            && match destinations {
                to::MAXIMAL => recorder().try_write(Record::new(site.label, site.id, args)),
                to::MINIMAL => recorder().try_write(Record::new(site.label, site.id, ())),
                _ => false,
            };
        if !is_done {
            self.fire_slowly(site.component, site.id, destinations, args);
        }
    }

    #[inline(never)]
    fn fire_slowly(
        &self,
        component: &'static super::Component,
        id: u16,
        destinations: u8,
        args: impl Packed,
    ) {
        let mut bytes = self.0.scratch.take();
        bytes.resize(args.size(), 0);
        args.pack(&mut bytes);
        self.dispatch(&Hit::new(self, component, id, &bytes), destinations);
        self.0.scratch.set(bytes);
    }

    fn dispatch(&self, hit: &Hit<'_>, mut destinations: u8) {
        let core = &self.0.core;
        let outer = self.0.handling.get();
        if hit.component().auxiliary {
            destinations = outer & !to::COUNT;
        }
        if outer != 0 {
            // A callback's own tracepoints must not call it again.
            destinations &= !(to::EXTERNAL | to::TRIGGER);
        }
        if destinations & (to::EXTERNAL | to::TRIGGER) == 0 {
            return self.deliver(hit, destinations);
        }

        let _handling = Handling::begin(&self.0.handling, destinations);
        let actions =
            if destinations & to::TRIGGER != 0 { core.actions_for(hit) } else { Vec::new() };
        actions.iter().for_each(|action| action.run(Phase::BeforeRecord, hit));
        self.deliver(hit, destinations);
        actions.iter().for_each(|action| action.run(Phase::AfterRecord, hit));
    }

    fn deliver(&self, hit: &Hit<'_>, destinations: u8) {
        if !self.is_tracing() {
            return;
        }
        let core = &self.0.core;
        let goes = |destination: u8| destinations & destination != 0;
        let record = hit.record();
        if goes(to::MAXIMAL) {
            self.0.recorder.borrow_mut().write(record);
        } else if goes(to::MINIMAL) {
            self.0.recorder.borrow_mut().write(record.cut_to(0));
        }
        if goes(to::COUNT) {
            hit.component().count(hit.id());
        }
        if goes(to::EXCEPTION) {
            core.write_exception(self.id(), record);
        }
        if goes(to::PRINT) {
            core.printer.print(hit);
        }
        if goes(to::EXTERNAL) {
            core.listeners.iter().for_each(|listener| listener(hit));
        }
    }

    /// Records a failed assertion with its arguments, whatever is selected or suspended.
    #[track_caller]
    pub(super) fn fail(&self, site: Site, args: &[u8]) {
        let hit = Hit::new(self, site.component, site.id, args);
        self.0.recorder.borrow_mut().write(hit.record());
        let destinations = site.component.switches[usize::from(site.id)].get();
        self.dispatch(&hit, destinations & !(to::MINIMAL | to::MAXIMAL));
        self.0.core.fail(&hit);
    }
}

impl UnmountedTrace {
    /// Makes it the calling thread's buffer, under the same id and name.
    pub fn mount(self) -> ThreadTrace {
        ThreadTrace::mount(*self.0)
    }
}

/// Marks a thread as running callbacks, until they return or unwind.
struct Handling<'a>(&'a Cell<u8>);

impl<'a> Handling<'a> {
    fn begin(cell: &'a Cell<u8>, destinations: u8) -> Self {
        cell.set(destinations);
        Self(cell)
    }
}

impl Drop for Handling<'_> {
    fn drop(&mut self) {
        self.0.set(0);
    }
}

impl Drop for ThreadState {
    fn drop(&mut self) {
        let recorder = self.recorder.get_mut();
        let has_records = recorder.has_written();
        if has_records {
            recorder.write(Record::of_engine(THREAD_END, &[]));
        }
        self.core.remove_thread(self.key, recorder.log(), has_records);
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
