//! One record, as it is read back.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use chrono::{DateTime, Timelike};

use super::walk::split_label;
use crate::Value;
use crate::catalog::Entry;
use crate::layout::{ENGINE_COMPONENT, RECORDS_LOST};
use crate::template::{Decoder, Pointers, Wire, expand};

/// One hit of a tracepoint, read back.
#[derive(Clone, Debug)]
pub struct Record<'a> {
    pub(super) entry: Option<&'a Entry>,
    pub(super) label: String,
    pub(super) id: u16,
    pub(super) args: Vec<u8>,
    pub(super) wire: Wire,
    pub(super) ticks: u64,
    pub(super) nanos: u64,
    /// The thread's place in the trace.
    pub(super) thread: usize,
    pub(super) thread_id: u64,
    pub(super) thread_name: Arc<str>,
    /// It is OpenJ9's marker of lost buffers.
    pub(super) is_marker: bool,
}

impl<'a> Record<'a> {
    /// The tracepoint's component. The engine's own records have `dg`.
    pub fn component(&self) -> &str {
        split_label(&self.label).0
    }

    /// The component that this one was registered with, if it is a submodule.
    pub fn parent(&self) -> Option<&str> {
        split_label(&self.label).1
    }

    /// The tracepoint's id within its component.
    pub fn id(&self) -> u16 {
        self.id
    }

    /// The tracepoint, if the catalogue has it.
    pub fn entry(&self) -> Option<&'a Entry> {
        self.entry
    }

    /// The id of the thread that hit it.
    pub fn thread_id(&self) -> u64 {
        self.thread_id
    }

    /// The name of that thread.
    pub fn thread_name(&self) -> &str {
        &self.thread_name
    }

    /// When it was hit, by the writer's clock.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// When it was hit.
    pub fn time(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(self.nanos)
    }

    /// The arguments. A `minimal` record has none, nor has one that the catalogue lacks.
    pub fn values(&self) -> impl Iterator<Item = Value<'_>> {
        self.args().values(self.entry.map_or("", Entry::template))
    }

    /// The template, expanded with the arguments as C's `printf` would.
    pub fn message(&self) -> String {
        let mut text = String::new();
        match self.entry {
            _ if self.is_marker => {
                expand(&mut text, "***** %u buffers lost *****", self.args(), Pointers::Prefixed);
            }
            Some(entry) => expand(&mut text, entry.template(), self.args(), Pointers::Prefixed),
            None => {
                text += "(not in the catalogue)";
                text.extend(self.args.iter().map(|byte| format!(" {byte:02x}")));
            }
        }
        text
    }

    /// If the record tells of a gap in the trace, the number of records that are missing.
    /// In a trace from OpenJ9 it is the number of buffers.
    pub fn lost_records(&self) -> Option<u64> {
        (self.id == RECORDS_LOST && self.label == ENGINE_COMPONENT)
            .then(|| self.args().unsigned(4))?
    }

    /// `vm.5`, or `submodule(parent).5`.
    pub(super) fn full_id(&self) -> String {
        format!("{}.{}", self.label, self.id)
    }

    pub(super) fn args(&self) -> Decoder<'_> {
        self.wire.decoder(&self.args)
    }
}

/// The time of day in UTC, of nanoseconds since 1970.
pub(super) fn clock_time(nanos: u64) -> String {
    let time = (DateTime::UNIX_EPOCH + Duration::from_nanos(nanos)).time();
    // `format` would parse its pattern again for each record.
    format!("{:02}:{:02}:{:02}.{:09}", time.hour(), time.minute(), time.second(), time.nanosecond())
}
