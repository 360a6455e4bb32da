//! The way of a hit to its destinations.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::args::Packed;
use super::component::{Component, to};
use super::event::Event;
use super::record::Record;
use super::thread::ThreadTrace;
use super::trigger::Action;
use crate::template::Pointers;

/// A tracepoint. The label repeats the component's, so that it is a constant where it is copied.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// Its component.
    pub component: &'static Component,
    /// Its id.
    pub id: u16,
    /// The component's name in records.
    pub label: &'static str,
}

impl ThreadTrace {
    #[inline(always)]
    fn is_tracing(&self) -> bool {
        self.0.resumptions.get() >= 0 && !self.0.engine.core.suspended.load(Relaxed)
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
        component: &'static Component,
        id: u16,
        destinations: u8,
        args: impl Packed,
    ) {
        let mut bytes = self.0.scratch.take();
        bytes.resize(args.size(), 0);
        args.pack(&mut bytes);
        self.dispatch(Event { component, id, args: &bytes }, destinations);
        self.0.scratch.set(bytes);
    }

    fn dispatch(&self, event: Event<'_>, mut destinations: u8) {
        let core = &self.0.engine.core;
        let outer = self.0.handling.get();
        if event.component.auxiliary {
            destinations = outer & !to::COUNT;
        }
        if outer != 0 {
            // A callback's own tracepoints must not call it again.
            destinations &= !(to::EXTERNAL | to::TRIGGER);
        }
        if destinations & (to::EXTERNAL | to::TRIGGER) == 0 {
            return self.deliver(event, destinations);
        }

        let _handling = Handling::begin(&self.0.handling, destinations);
        let actions =
            if destinations & to::TRIGGER != 0 { core.actions_for(event) } else { Vec::new() };
        let early = actions.iter().filter(|action| action.precedes_the_record());
        early.for_each(|&action| self.run(action, event));
        self.deliver(event, destinations);
        let late = actions.iter().filter(|action| !action.precedes_the_record());
        late.for_each(|&action| self.run(action, event));
    }

    fn deliver(&self, event: Event<'_>, destinations: u8) {
        if !self.is_tracing() {
            return;
        }
        let core = &self.0.engine.core;
        let goes = |destination: u8| destinations & destination != 0;
        let record = event.record();
        if goes(to::MAXIMAL) {
            self.0.recorder.borrow_mut().write(record);
        } else if goes(to::MINIMAL) {
            self.0.recorder.borrow_mut().write(record.cut_to(0));
        }
        if goes(to::COUNT) {
            event.component.count(event.id);
        }
        if goes(to::EXCEPTION) {
            core.write_exception(self.id(), record);
        }
        if goes(to::PRINT) {
            core.printer.print(event, self.id(), &self.0.depth);
        }
        if goes(to::EXTERNAL) {
            self.0.engine.listeners.iter().for_each(|listener| listener(self, event));
        }
    }

    fn run(&self, action: Action, event: Event<'_>) {
        let (thread, core) = (&self.0, &self.0.engine.core);
        match action {
            Action::Resume => core.suspended.store(false, Relaxed),
            Action::Suspend => core.suspended.store(true, Relaxed),
            Action::ResumeThis => thread.resumptions.update(|count| count + 1),
            Action::SuspendThis => thread.resumptions.update(|count| count - 1),
            Action::Sleep => {
                std::thread::sleep(Duration::from_millis(core.sleep_millis.load(Relaxed)));
            }
            Action::Snap => _ = core.rescue(),
            Action::Abort => {
                core.rescue();
                std::process::abort();
            }
            Action::Supplied(number) => thread.engine.actions[number](self, event),
        }
    }

    /// Records a failed assertion with its arguments, whatever is selected or suspended.
    #[track_caller]
    pub(super) fn fail(&self, site: Site, args: &[u8]) {
        let event = Event { component: site.component, id: site.id, args };
        self.0.recorder.borrow_mut().write(event.record());
        let destinations = site.component.switches[usize::from(site.id)].get();
        self.dispatch(event, destinations & !(to::MINIMAL | to::MAXIMAL));
        self.0.engine.core.fail(&event.expand(Pointers::Prefixed));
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
