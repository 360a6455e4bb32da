//! The frames of a method, as they are stored and read.

use alloc::vec::Vec;

use super::columns::Columns;
use super::kind::SlotKind;
use super::subroutines::{CallPath, Point, Subroutines};
use crate::{CodeOffset, LocalSlot};

/// The frame before each reachable instruction of a method.
#[derive(Clone, Debug)]
pub struct Frames {
    pub(super) subroutines: Subroutines,
    pub(super) columns: Columns,
    /// One for each of `subroutines.points`.
    pub(super) rows: Vec<Row>,
    /// Runs of kinds, which rows share where they can.
    pub(super) locals: Vec<SlotKind>,
    pub(super) stacks: Vec<SlotKind>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub(super) locals: u32,
    pub(super) stack: u32,
    pub(super) depth: u16,
}

impl Frames {
    /// The frame before an instruction; `None` if none starts there, or it cannot be reached.
    ///
    /// If execution has left the subroutine of `path`, this is the frame of the path it is now on.
    #[inline]
    pub fn at(&self, path: CallPath, offset: CodeOffset) -> Option<Frame<'_>> {
        self.subroutines.find(path, offset).map(|row| self.frame(row))
    }

    /// All frames, by path and then by offset. The first is the method's entry.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Frame<'_>> + Clone {
        (0..self.rows.len()).map(|row| self.frame(row))
    }

    /// The most slots that the stack of any frame has. `Code::max_stack` may claim more.
    pub fn deepest_stack(&self) -> usize {
        self.rows.iter().map(|row| row.depth.into()).max().unwrap_or(0)
    }

    /// Where `jsr` and `ret` lead.
    pub fn subroutines(&self) -> &Subroutines {
        &self.subroutines
    }

    #[inline]
    pub(super) fn frame(&self, index: usize) -> Frame<'_> {
        let row = self.rows[index];
        Frame {
            point: self.subroutines.points[index],
            columns: &self.columns,
            locals: &self.locals[row.locals as usize..][..self.columns.len()],
            stack: &self.stacks[row.stack as usize..][..row.depth.into()],
        }
    }
}

/// The state before one instruction, on one path.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    point: Point,
    columns: &'a Columns,
    pub(super) locals: &'a [SlotKind],
    stack: &'a [SlotKind],
}

impl<'a> Frame<'a> {
    /// The path that it is on.
    #[inline]
    pub fn path(self) -> CallPath {
        self.point.path
    }

    /// The offset of the instruction.
    #[inline]
    pub fn offset(self) -> CodeOffset {
        self.point.offset()
    }

    /// What a local variable holds.
    #[inline]
    pub fn local(self, slot: LocalSlot) -> SlotKind {
        self.columns.of(slot).map_or(SlotKind::Unusable, |column| self.locals[column])
    }

    /// The local variables that are not [`Unusable`](SlotKind::Unusable), ascending.
    pub fn locals(self) -> impl Iterator<Item = (LocalSlot, SlotKind)> + use<'a> {
        let usable =
            self.locals.iter().enumerate().filter(|(_, kind)| **kind != SlotKind::Unusable);
        usable.map(move |(column, &kind)| (self.columns.slot(column), kind))
    }

    /// The operand stack, from its bottom. A `long` or `double` takes two slots.
    #[inline]
    pub fn stack(self) -> &'a [SlotKind] {
        self.stack
    }
}
