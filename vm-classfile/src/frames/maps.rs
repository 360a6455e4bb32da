//! Reference maps: one bit for each slot.

use alloc::boxed::Box;
use core::ops::Range;

use super::columns::Columns;
use super::subroutines::{CallPath, Subroutines};
use super::table::Frames;
use crate::error::error;
use crate::{CodeOffset, LocalSlot, Method, Result};

/// The most bytes that the bits of one method may take.
const MAX_SIZE: usize = 64 << 20;

/// Which slots hold references before each reachable instruction of a method.
///
/// An instruction takes six bytes, and a bit for each slot. Reading allocates nothing.
#[derive(Clone, Debug)]
pub struct ReferenceMaps {
    subroutines: Subroutines,
    columns: Columns,
    depths: Box<[u16]>,
    /// `stride` bytes for each instruction: the bits of the locals, then those of the stack.
    bits: Box<[u8]>,
    stride: usize,
}

impl ReferenceMaps {
    /// Analyses a method. It fails where [`Frames::of`] does.
    ///
    /// ```
    /// # use vm_classfile::{AccessFlags, ClassFile, CodeOffset, LocalSlot};
    /// # use vm_classfile::{build::ClassBuilder, instruction::Opcode::*};
    /// use vm_classfile::frames::{CallPath, ReferenceMaps};
    ///
    /// let bytes = ClassBuilder::new("A")
    ///     .method(AccessFlags::STATIC, "get", "(I[I)I", |code| {
    ///         code.ops([Aload1, Iload0, Iaload, Ireturn]);
    ///     })
    ///     .build()?;
    /// let maps = ReferenceMaps::of(ClassFile::parse(&bytes)?.method(0).unwrap())?;
    ///
    /// let before_iaload = maps.at(CallPath::MAIN, CodeOffset(2)).unwrap();
    /// assert!(before_iaload.locals().eq([LocalSlot(1)]) && before_iaload.stack().eq([0]));
    /// # Ok::<(), vm_classfile::Error>(())
    /// ```
    pub fn of(method: Method<'_>) -> Result<Self> {
        Self::try_from(Frames::of(method)?).map_err(|error| method.blame(error))
    }

    /// The map before an instruction; `None` if none starts there, or it cannot be reached.
    #[inline]
    pub fn at(&self, path: CallPath, offset: CodeOffset) -> Option<ReferenceMap<'_>> {
        let row = self.subroutines.find(path, offset)?;
        let bits = &self.bits[row * self.stride..][..self.stride];
        Some(ReferenceMap { columns: &self.columns, bits, depth: self.depths[row].into() })
    }

    /// Where `jsr` and `ret` lead.
    pub fn subroutines(&self) -> &Subroutines {
        &self.subroutines
    }
}

/// Fails with a `LinkageError` if the maps would take over 64 MiB.
impl TryFrom<Frames> for ReferenceMaps {
    type Error = crate::Error;

    fn try_from(frames: Frames) -> Result<Self> {
        let depths: Box<[u16]> = frames.rows.iter().map(|row| row.depth).collect();
        let stride = (frames.columns.len() + frames.deepest_stack()).div_ceil(8);
        let size = stride.checked_mul(depths.len()).filter(|&size| size <= MAX_SIZE);
        let size = size.ok_or_else(|| error!(Linkage, "the reference maps are too large"))?;
        let mut bits = alloc::vec![0; size];
        for (frame, row) in frames.iter().zip(bits.chunks_exact_mut(stride.max(1))) {
            for (bit, kind) in frame.locals.iter().chain(frame.stack()).enumerate() {
                row[bit / 8] |= u8::from(kind.is_reference()) << (bit % 8);
            }
        }
        let Frames { mut subroutines, columns, .. } = frames;
        subroutines.points.shrink_to_fit();
        Ok(Self { subroutines, columns, depths, bits: bits.into(), stride })
    }
}

/// The slots that hold references before one instruction.
///
/// A slot that is not listed may hold a stale pointer, which the code never reads again.
#[derive(Clone, Copy, Debug)]
pub struct ReferenceMap<'a> {
    columns: &'a Columns,
    bits: &'a [u8],
    depth: usize,
}

impl<'a> ReferenceMap<'a> {
    /// The local variables that hold references, ascending.
    #[inline]
    pub fn locals(self) -> impl Iterator<Item = LocalSlot> + use<'a> {
        self.set_in(0..self.columns.len()).map(move |column| self.columns.slot(column))
    }

    /// The stack slots that hold references, counted from the bottom. The instruction's own
    /// operands are among them: a VM that has popped those, or passed them on, leaves them out.
    #[inline]
    pub fn stack(self) -> impl Iterator<Item = usize> + use<'a> {
        let start = self.columns.len();
        self.set_in(start..start + self.depth).map(move |bit| bit - start)
    }

    #[inline]
    fn set_in(self, bits: Range<usize>) -> impl Iterator<Item = usize> + use<'a> {
        bits.filter(move |bit| self.bits[bit / 8] >> (bit % 8) & 1 != 0)
    }
}
