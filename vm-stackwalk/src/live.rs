//! The contents of frames: locals, operands and monitors.

use core::ops::Range;

use crate::sink::store;
use crate::{Error, Frame, FrameSink, FrameView, Frames};

/// One of the three lists of values in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LivePart {
    /// The local variables by slot. The second slot of a `long` or `double` holds all its bits.
    Locals,
    /// The operand stack from the bottom, without the arguments of the call in progress.
    Operands,
    /// The locked objects, outermost first.
    Monitors,
}

/// A cursor that can also look inside its current frame, for `LiveStackFrame`.
///
/// Values are read one at a time, so that a sink can allocate between two of them without
/// holding a reference that the collector does not know.
///
/// A sink calls it from its `put`, on the thread that drives the walk, while the cursor rests on the
/// frame. It may block, allocate, collect and fail, as when it rebuilds an object that the compiler
/// did away with. It must not move the cursor. If it collects, the values that it gave before must be
/// handles that survive.
pub trait LiveFrames: Frames {
    /// A reference, null or a primitive slot.
    type Value;

    /// How many values one part has. `inline_depth` is as in [`Frames::frame`].
    fn value_count(&mut self, inline_depth: u16, part: LivePart) -> Result<usize, Self::Error>;

    /// One value, with `index` below the part's count.
    fn value(
        &mut self,
        inline_depth: u16,
        part: LivePart,
        index: usize,
    ) -> Result<Self::Value, Self::Error>;

    /// Whether the current frame runs compiled code.
    fn is_compiled(&self) -> bool {
        false
    }
}

impl<F: LiveFrames> FrameView<'_, F> {
    /// How many values one part of this frame has.
    pub fn value_count(&mut self, part: LivePart) -> Result<usize, F::Error> {
        self.cursor.value_count(self.inline_depth, part)
    }

    /// One value of this frame, with `index` below the part's count.
    pub fn value(&mut self, part: LivePart, index: usize) -> Result<F::Value, F::Error> {
        self.cursor.value(self.inline_depth, part, index)
    }

    /// Whether this frame runs compiled code.
    pub fn is_compiled(&self) -> bool {
        self.cursor.is_compiled()
    }
}

/// A frame in a [`LiveBuffer`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiveFrame<M> {
    frame: Frame<M>,
    compiled: bool,
    locals: Range<usize>,
    operands: Range<usize>,
    monitors: Range<usize>,
}

impl<M> LiveFrame<M> {
    /// The method and offset.
    pub fn frame(&self) -> &Frame<M> {
        &self.frame
    }

    /// Whether the frame runs compiled code.
    pub fn is_compiled(&self) -> bool {
        self.compiled
    }

    /// Where one part lies in the buffer's slice of values.
    pub fn range(&self, part: LivePart) -> Range<usize> {
        match part {
            LivePart::Locals => self.locals.clone(),
            LivePart::Operands => self.operands.clone(),
            LivePart::Monitors => self.monitors.clone(),
        }
    }
}

/// A sink for live frames over two slices: one for the frames, one for all their values.
#[derive(Debug)]
pub struct LiveBuffer<'a, M, V> {
    frames: &'a mut [Option<LiveFrame<M>>],
    values: &'a mut [V],
    values_used: usize,
}

impl<'a, M, V> LiveBuffer<'a, M, V> {
    /// A sink that fills `values` from its start.
    pub fn new(frames: &'a mut [Option<LiveFrame<M>>], values: &'a mut [V]) -> Self {
        Self { frames, values, values_used: 0 }
    }
}

impl<F: LiveFrames> FrameSink<F> for LiveBuffer<'_, F::Method, F::Value> {
    fn capacity(&self) -> usize {
        self.frames.len()
    }

    fn put(&mut self, index: usize, mut view: FrameView<'_, F>) -> Result<(), Error<F::Error>> {
        let mut copy = |part, start: usize| -> Result<Range<usize>, Error<F::Error>> {
            let slots = start..start.saturating_add(view.value_count(part)?);
            for (index, slot) in slots.clone().enumerate() {
                store(self.values, slot, view.value(part, index)?)?;
            }
            Ok(slots)
        };
        let locals = copy(LivePart::Locals, self.values_used)?;
        let operands = copy(LivePart::Operands, locals.end)?;
        let monitors = copy(LivePart::Monitors, operands.end)?;
        self.values_used = monitors.end;
        let compiled = view.is_compiled();
        let frame = LiveFrame { frame: view.frame, compiled, locals, operands, monitors };
        store(self.frames, index, Some(frame))
    }
}
