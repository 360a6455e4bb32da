//! The `StackMapTable` attribute (JVMS 4.7.4).

use super::List;
use crate::reader::{Decode, Reader};
use crate::{CodeOffset, PoolIndex};

/// A type in a [`StackMapFrame`]. `Long` and `Double` stand for two slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StackMapType {
    /// Nothing that may be used.
    Top,
    /// An `int`, or anything narrower.
    Int,
    /// A `float`.
    Float,
    /// A `double`.
    Double,
    /// A `long`.
    Long,
    /// `null`.
    Null,
    /// `this`, before a constructor has called another.
    UninitializedThis,
    /// An instance of this `Class` constant.
    Object(PoolIndex),
    /// What the `new` at this offset made, before its constructor ran.
    Uninitialized(CodeOffset),
}

impl Decode<'_> for StackMapType {
    #[inline]
    fn decode(reader: &mut Reader<'_>) -> Option<Self> {
        Some(match reader.u8()? {
            0 => Self::Top,
            1 => Self::Int,
            2 => Self::Float,
            3 => Self::Double,
            4 => Self::Long,
            5 => Self::Null,
            6 => Self::UninitializedThis,
            7 => Self::Object(reader.read()?),
            8 => Self::Uninitialized(reader.read()?),
            _ => return None,
        })
    }
}

/// A row of `StackMapTable`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StackMapFrame<'a> {
    /// The first byte, which tells the short and the extended form of a change apart.
    pub frame_type: u8,
    /// The offset of the first frame; for a later one, its distance from the one before, less 1.
    pub offset_delta: u16,
    /// How it differs from the frame before.
    pub change: FrameChange<'a>,
}

/// How a [`StackMapFrame`] differs from the one before.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum FrameChange<'a> {
    /// The same locals, and an empty stack.
    Same,
    /// The same locals, and this on the stack.
    SameLocals(StackMapType),
    /// This many locals fewer, and an empty stack.
    Chop(u8),
    /// These further locals, and an empty stack.
    Append(List<'a, StackMapType>),
    /// A frame that is spelled out.
    Full {
        /// The locals, from slot 0.
        locals: List<'a, StackMapType>,
        /// The stack, from its bottom.
        stack: List<'a, StackMapType>,
    },
}

impl<'a> Decode<'a> for StackMapFrame<'a> {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Option<Self> {
        let frame_type = reader.u8()?;
        let offset_delta =
            if frame_type < 128 { (frame_type % 64).into() } else { reader.u16()? };
        let change = match frame_type {
            0..=63 | 251 => FrameChange::Same,
            64..=127 | 247 => FrameChange::SameLocals(reader.read()?),
            128..=246 => return None,
            248..=250 => FrameChange::Chop(251 - frame_type),
            252..=254 => FrameChange::Append(reader.list((frame_type - 251).into())?),
            255 => FrameChange::Full { locals: reader.read()?, stack: reader.read()? },
        };
        Some(Self { frame_type, offset_delta, change })
    }
}
