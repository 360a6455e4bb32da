//! One hit of a tracepoint, as listeners and trigger actions see it.

use super::component::Component;
use super::event::Event;
use super::thread::{Callback, ThreadTrace};
use crate::template::{Pointers, Wire};
use crate::{Kind, Value};

/// A tracepoint that is being handled, with its arguments.
#[derive(Debug)]
pub struct Hit<'a> {
    thread: &'a ThreadTrace,
    event: Event<'a>,
}

/// A VM's listener or action, as the engine keeps it.
pub(super) fn callback(function: impl Fn(&Hit<'_>) + Send + Sync + 'static) -> Callback {
    Box::new(move |thread, event| function(&Hit { thread, event }))
}

impl<'a> Hit<'a> {
    /// The thread that hit the tracepoint. A callback may use it for tracepoints of its own.
    pub fn thread(&self) -> &'a ThreadTrace {
        self.thread
    }

    /// The tracepoint's component.
    pub fn component(&self) -> &'static Component {
        self.event.component
    }

    /// The tracepoint's id within its component.
    pub fn id(&self) -> u16 {
        self.event.id
    }

    /// The tracepoint's name.
    pub fn name(&self) -> &'static str {
        self.event.definition().name
    }

    /// What the tracepoint marks.
    pub fn kind(&self) -> Kind {
        self.event.definition().kind
    }

    /// The tracepoint's level.
    pub fn level(&self) -> u32 {
        self.event.definition().level
    }

    /// The arguments.
    pub fn values(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        Wire::NATIVE.decoder(self.event.args).values(self.event.definition().template)
    }

    /// The template, expanded with the arguments.
    pub fn message(&self) -> String {
        self.event.expand(Pointers::Prefixed)
    }
}
