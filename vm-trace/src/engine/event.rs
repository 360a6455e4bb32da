//! A hit of a tracepoint, apart from its thread.

use super::component::{Component, Definition};
use super::record::Record;
use crate::template::{Pointers, Wire, expand};

#[derive(Clone, Copy, Debug)]
pub(super) struct Event<'a> {
    pub component: &'static Component,
    pub id: u16,
    /// Packed, as in a record.
    pub args: &'a [u8],
}

impl<'a> Event<'a> {
    pub fn definition(self) -> &'static Definition {
        &self.component.definitions[usize::from(self.id)]
    }

    pub fn expand(self, pointers: Pointers) -> String {
        let mut text = String::new();
        expand(&mut text, self.definition().template, Wire::NATIVE.decoder(self.args), pointers);
        text
    }

    pub fn record(self) -> Record<&'a [u8]> {
        Record::new(self.component.label, self.id, self.args)
    }
}
