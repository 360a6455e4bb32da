//! How a `NoEnv` tracepoint finds its thread.

use std::cell::RefCell;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use super::component::Component;
use super::core::Numbering;
use super::thread::{Shared, ThreadState, ThreadTrace, UnmountedTrace};

#[derive(Default)]
struct Attachments {
    /// This thread's attachments to any engine, oldest first.
    all: Vec<Weak<ThreadState>>,
    /// Those that the VM did not ask for. They last until the thread ends.
    implicit: Vec<ThreadTrace>,
}

thread_local! {
    static ATTACHMENTS: RefCell<Attachments> = RefCell::default();
}

impl UnmountedTrace {
    /// Makes it the calling thread's buffer, under the same id and name.
    pub fn mount(self) -> ThreadTrace {
        mount(*self.0)
    }
}

/// Makes it the buffer that this thread finds first.
pub(super) fn mount(state: ThreadState) -> ThreadTrace {
    let thread = ThreadTrace(Rc::new(state));
    // While the thread is ending there may be no thread-local left to remember it in.
    let stale = ATTACHMENTS.try_with(|attachments| {
        let Attachments { all, implicit } = &mut *attachments.borrow_mut();
        all.retain(|state| state.strong_count() > 0);
        all.push(Rc::downgrade(&thread.0));
        implicit.extract_if(.., |thread| thread.0.engine.core.has_shut_down()).collect::<Vec<_>>()
    });
    // Dropping an engine drops the VM's callbacks, so the borrow must have ended.
    drop(stale);
    thread
}

/// The calling thread's newest attachment to the component's engine. It is made if there is none.
#[inline]
pub(super) fn thread_for(component: &Component) -> Option<ThreadTrace> {
    let engine = component.engine_address();
    let found = ATTACHMENTS.try_with(|attachments| {
        let attachments = attachments.borrow();
        let mut live = attachments.all.iter().rev().filter_map(Weak::upgrade);
        live.find(|state| Arc::as_ptr(&state.engine).addr() == engine)
    });
    found.ok().flatten().map(ThreadTrace).or_else(|| attach(component))
}

#[cold]
fn attach(component: &Component) -> Option<ThreadTrace> {
    let os_thread = std::thread::current();
    let name = os_thread.name().unwrap_or("unnamed");
    let engine = component.engine()?.downcast::<Shared>().ok()?;
    let thread = mount(ThreadState::new(engine, Numbering::Implicit, name));
    // Without a thread-local, the attachment serves this one record.
    let _ =
        ATTACHMENTS.try_with(|attachments| attachments.borrow_mut().implicit.push(thread.share()));
    Some(thread)
}
