//! What each local variable and stack slot holds before each instruction.
//!
//! [`Frames`] is for compilers and [`ReferenceMaps`] for collectors. Both come from the bytecode
//! of one method alone: they need no other class, no `StackMapTable` and no verification. Code
//! whose kinds do not fit gives a `VerifyError`.
//!
//! # Subroutines
//!
//! Inside a `jsr` subroutine a slot can be a reference for one caller and an `int` for another.
//! So a subroutine is analysed once for each [`CallPath`] that leads to it, as if it were inlined.
//! In a method without `jsr` there is only [`CallPath::MAIN`].
//!
//! - An interpreter keeps one path in each frame, at first `MAIN`. At `jsr` it sets the path to
//!   what [`Subroutines::enter`] gives, and pushes that path's number as the return address. At
//!   `ret` it gives the address to [`Subroutines::leave`], for its next path and offset. A jump or
//!   an exception that leaves a subroutine needs no care.
//! - A compiler translates each frame of [`Frames::iter`], and finds the target of a jump or a
//!   handler with [`Frames::at`]. Both `jsr` and `ret` become plain jumps.

mod analysis;
mod locals;
mod maps;
mod shape;
mod state;
mod subroutines;

use alloc::vec::Vec;

use self::locals::Columns;
pub use self::maps::{ReferenceMap, ReferenceMaps};
use self::subroutines::Point;
pub use self::subroutines::{CallPath, Subroutines};
use crate::descriptor::ValueKind;
use crate::error::error;
use crate::{CodeOffset, LocalSlot, Method, Result};

/// What a local variable or a stack slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotKind {
    /// Nothing that may be read: it was never set, it differs from one way here to another, or it
    /// is the second slot of a `long` or `double`.
    Unusable,
    /// A value. An object whose constructor has not run is a reference too.
    Value(ValueKind),
    /// What the `jsr` that entered this path pushed.
    ReturnAddress(CallPath),
}

impl SlotKind {
    /// Whether a collector must follow it.
    #[inline]
    pub const fn is_reference(self) -> bool {
        matches!(self, Self::Value(ValueKind::Reference))
    }
}

/// The frame before each reachable instruction of a method.
#[derive(Clone, Debug)]
pub struct Frames {
    subroutines: Subroutines,
    columns: Columns,
    /// One for each of `subroutines.points`.
    rows: Vec<Row>,
    /// Runs of kinds, which rows share where they can.
    locals: Vec<SlotKind>,
    stacks: Vec<SlotKind>,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    locals: u32,
    stack: u32,
    depth: u16,
    starts_block: bool,
}

impl Frames {
    /// Analyses a method.
    ///
    /// Fails with a `VerifyError` if it has no code or its kinds do not fit, and with a
    /// `LinkageError` if it needs over 16 million slots or 65,535 call paths.
    pub fn of(method: Method<'_>) -> Result<Self> {
        let code = method.code().ok_or_else(|| error!(Verify, "the method has no code"));
        code.and_then(|code| analysis::run(method, &code)).map_err(|error| method.blame(error))
    }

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

    /// Where `jsr` and `ret` lead.
    pub fn subroutines(&self) -> &Subroutines {
        &self.subroutines
    }

    #[inline]
    fn frame(&self, index: usize) -> Frame<'_> {
        let row = self.rows[index];
        Frame {
            index,
            point: self.subroutines.points[index],
            starts_block: row.starts_block,
            columns: &self.columns,
            locals: &self.locals[row.locals as usize..][..self.columns.len()],
            stack: &self.stacks[row.stack as usize..][..row.depth.into()],
        }
    }
}

/// The state before one instruction, on one path.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    index: usize,
    point: Point,
    starts_block: bool,
    columns: &'a Columns,
    locals: &'a [SlotKind],
    stack: &'a [SlotKind],
}

impl<'a> Frame<'a> {
    /// Its position in [`Frames::iter`], for a table of the caller's.
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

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

    /// Whether a basic block starts here: at the entry, at the target of a jump or a handler,
    /// after a jump, and where a handler's range starts or ends. If not, the only way here is from
    /// the frame before.
    #[inline]
    pub fn starts_block(self) -> bool {
        self.starts_block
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
