//! Where compiled code leaves for an interpreter, and what that finds there.

use std::ops::Range;

use vm_classfile::CodeOffset;

use crate::{FrameOffset, MethodWord};

/// A frame that the interpreter needs at an [exit](crate::CallSites::exit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExitFrame<'a> {
    /// Its method, unless that is the compiled one itself.
    pub inlined: Option<MethodWord>,
    /// The newest frame is to do this instruction next. Each other waits for this call, whose
    /// arguments it has no more.
    pub offset: CodeOffset,
    /// What its method has locked by being synchronized.
    pub monitor: Option<Source>,
    /// Each value that is still needed, with its slot: that of a local, or `max_locals` more than
    /// its place on the stack.
    pub values: &'a [(u32, Source)],
}

/// Where a value is at an exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// In the low bits of this 64-bit word of the compiled frame.
    Frame(FrameOffset),
    /// It is this number, or null for 0.
    Small(i32),
}

/// All exits of a method.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exits {
    /// Where each one's frames end.
    ends: Vec<u32>,
    frames: Vec<StoredFrame>,
    values: Vec<(u32, Source)>,
}

#[derive(Clone, Debug)]
struct StoredFrame {
    inlined: Option<MethodWord>,
    offset: CodeOffset,
    monitor: Option<Source>,
    values: Range<u32>,
}

impl Exits {
    pub(crate) fn add_frame(
        &mut self,
        inlined: Option<MethodWord>,
        offset: CodeOffset,
        monitor: Option<Source>,
        values: impl Iterator<Item = (u32, Source)>,
    ) {
        let start = self.values.len() as u32;
        self.values.extend(values);
        let values = start..self.values.len() as u32;
        self.frames.push(StoredFrame { inlined, offset, monitor, values });
    }

    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Makes an exit of the frames that were added since the last, and gives its number.
    pub(crate) fn close(&mut self) -> u32 {
        self.ends.push(self.frames.len() as u32);
        self.ends.len() as u32 - 1
    }

    /// A copy for a frame whose homes start here.
    pub(crate) fn with_homes_at(&self, FrameOffset(homes): FrameOffset) -> Self {
        let mut copy = self.clone();
        let monitors = copy.frames.iter_mut().filter_map(|frame| frame.monitor.as_mut());
        for source in copy.values.iter_mut().map(|(_, source)| source).chain(monitors) {
            if let Source::Frame(FrameOffset(home)) = source {
                *home += homes;
            }
        }
        copy
    }

    pub(crate) fn frames(&self, number: u32) -> Option<impl Iterator<Item = ExitFrame<'_>>> {
        let end = *self.ends.get(number as usize)?;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        Some(self.frames[start as usize..end as usize].iter().map(|frame| {
            let &StoredFrame { inlined, offset, monitor, ref values } = frame;
            let values = &self.values[values.start as usize..values.end as usize];
            ExitFrame { inlined, offset, monitor, values }
        }))
    }
}
