//! One hit of a tracepoint, as listeners and trigger actions see it.

use super::component::Definition;
use super::record::Record;
use super::{Component, ThreadTrace};
use crate::template::{Pointers, Wire, expand};
use crate::{Kind, Value};

/// A tracepoint that is being handled, with its arguments.
#[derive(Debug)]
pub struct Hit<'a> {
    thread: &'a ThreadTrace,
    component: &'static Component,
    id: u16,
    args: &'a [u8],
}

impl<'a> Hit<'a> {
    pub(super) fn new(
        thread: &'a ThreadTrace,
        component: &'static Component,
        id: u16,
        args: &'a [u8],
    ) -> Self {
        Self { thread, component, id, args }
    }

    /// The thread that hit the tracepoint. A callback may use it for tracepoints of its own.
    pub fn thread(&self) -> &'a ThreadTrace {
        self.thread
    }

    /// The tracepoint's component.
    pub fn component(&self) -> &'static Component {
        self.component
    }

    /// The tracepoint's id within its component.
    pub fn id(&self) -> u16 {
        self.id
    }

    /// The tracepoint's name.
    pub fn name(&self) -> &'static str {
        self.definition().name
    }

    /// What the tracepoint marks.
    pub fn kind(&self) -> Kind {
        self.definition().kind
    }

    /// The tracepoint's level.
    pub fn level(&self) -> u32 {
        self.definition().level
    }

    /// The arguments.
    pub fn values(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        Wire::NATIVE.decoder(self.args).values(self.definition().template)
    }

    /// The template, expanded with the arguments.
    pub fn message(&self) -> String {
        self.expand(Pointers::Prefixed)
    }

    pub(super) fn expand(&self, pointers: Pointers) -> String {
        let mut text = String::new();
        expand(&mut text, self.definition().template, Wire::NATIVE.decoder(self.args), pointers);
        text
    }

    pub(super) fn record(&self) -> Record<&'a [u8]> {
        Record::new(self.component.label, self.id, self.args)
    }

    fn definition(&self) -> &'static Definition {
        &self.component.definitions[usize::from(self.id)]
    }
}
