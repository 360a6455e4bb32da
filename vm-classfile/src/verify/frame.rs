//! The types of a method's locals and operand stack at one point.

use alloc::vec::Vec;
use core::ops::Range;

use super::ty::Type;
use crate::Result;
use crate::error::ensure;

/// The most slots that the frames of one method may take together: 256 MiB.
const MAX_STORED_SLOTS: usize = 1 << 26;

/// Sees the frame before the instruction at an offset.
pub(super) type Observer<'a> = dyn FnMut(usize, &Frame<'_>) -> Result<()> + 'a;

pub(super) struct Frame<'a> {
    /// All are `TOP` from `used` on.
    pub locals: &'a mut [Type],
    pub used: usize,
    /// `max_stack` slots, of which `depth` are filled.
    pub stack: &'a mut [Type],
    pub depth: usize,
    /// Whether a constructor has yet to call another.
    pub this_uninitialized: bool,
    /// Changes whenever the locals or `this_uninitialized` change.
    pub version: u32,
}

impl<'a> Frame<'a> {
    pub fn new(slots: &'a mut Vec<Type>, max_locals: usize, max_stack: usize) -> Self {
        if slots.len() < max_locals + max_stack {
            slots.resize(max_locals + max_stack, Type::TOP);
        }
        let (locals, stack) = slots[..max_locals + max_stack].split_at_mut(max_locals);
        locals.fill(Type::TOP);
        Self { locals, used: 0, stack, depth: 0, this_uninitialized: false, version: 1 }
    }

    #[inline]
    pub fn used_locals(&self) -> &[Type] {
        &self.locals[..self.used]
    }

    #[inline]
    pub fn operands(&self) -> &[Type] {
        &self.stack[..self.depth]
    }

    /// Becomes another frame, which fits the method's limits.
    #[inline]
    pub fn adopt(&mut self, locals: &[Type], stack: &[Type], this_uninitialized: bool) {
        self.adopt_locals(locals, this_uninitialized);
        self.adopt_stack(stack);
    }

    #[inline]
    pub fn adopt_locals(&mut self, locals: &[Type], this_uninitialized: bool) {
        self.locals[..locals.len()].copy_from_slice(locals);
        if locals.len() < self.used {
            self.locals[locals.len()..self.used].fill(Type::TOP);
        }
        (self.used, self.this_uninitialized) = (locals.len(), this_uninitialized);
        self.version = self.version.wrapping_add(1);
    }

    #[inline]
    pub fn adopt_stack(&mut self, stack: &[Type]) {
        if !stack.is_empty() {
            self.stack[..stack.len()].copy_from_slice(stack);
        }
        self.depth = stack.len();
    }
}

/// The slots of many frames, one after the other. Frames share a stretch where they agree.
#[derive(Debug, Default)]
pub(super) struct Slots(pub Vec<Type>);

/// A stretch of [`Slots`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

impl Slots {
    #[inline]
    pub fn get(&self, span: Span) -> &[Type] {
        &self.0[span.range()]
    }

    /// An empty span at the end, which [`close`](Self::close) extends over what is pushed.
    #[inline]
    pub fn open(&self) -> Span {
        Span { start: self.0.len() as u32, end: self.0.len() as u32 }
    }

    #[inline]
    pub fn close(&self, span: Span) -> Result<Span> {
        let fits = self.0.len() <= MAX_STORED_SLOTS;
        ensure!(fits, Verify, "the method's frames exceed the verifier's limit of 2^26 slots");
        Ok(Span { start: span.start, end: self.0.len() as u32 })
    }

    pub fn store(&mut self, types: &[Type]) -> Result<Span> {
        let span = self.open();
        self.0.extend_from_slice(types);
        self.close(span)
    }

    /// The same slots at the end, where they can be changed or extended.
    pub fn copy(&mut self, span: Span) -> Result<Span> {
        let copy = self.open();
        self.0.extend_from_within(span.range());
        self.close(copy)
    }
}
