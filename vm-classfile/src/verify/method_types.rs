//! What the verifier knows about a method, for compilers and tools.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::frame::{Frame, Slots, Span};
use super::names::Names;
use super::ty::Type;
use crate::{CodeOffset, JavaStr, JavaString, Result};

/// The type of one local variable or stack slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SlotType<'a> {
    /// Nothing that may be used, or the second slot of a `long` or `double`.
    Top,
    /// An `int`, or anything narrower.
    Int,
    /// A `float`.
    Float,
    /// A `long`, which takes the next slot too.
    Long,
    /// A `double`, which takes the next slot too.
    Double,
    /// `null`.
    Null,
    /// `this`, before a constructor has called another.
    UninitializedThis,
    /// What the `new` at this offset made, before its constructor ran.
    Uninitialized(CodeOffset),
    /// What a `jsr` pushed.
    ReturnAddress,
    /// An object or an array, named as in a `Class` constant. The verifier does not prove that an
    /// object has an interface.
    Object(JavaStr<'a>),
}

/// The types of a method's locals and operands before each of its instructions.
#[derive(Debug, Default)]
pub struct MethodTypes {
    /// By offset.
    rows: Vec<Row>,
    slots: Slots,
    /// The local that each stored position stands for; `None` if that is its number.
    local_numbers: Option<Vec<u16>>,
    names: HashMap<u32, JavaString>,
    /// The version of the frame that the last row was made from.
    version: u32,
}

#[derive(Clone, Copy, Debug)]
struct Row {
    offset: CodeOffset,
    locals: Span,
    stack: Span,
}

impl MethodTypes {
    pub(super) fn record(&mut self, offset: usize, frame: &Frame<'_>) -> Result<()> {
        let locals = match self.rows.last() {
            Some(last)
                if self.version == frame.version
                    || self.slots.get(last.locals) == frame.used_locals() =>
            {
                last.locals
            }
            _ => self.slots.store(frame.used_locals())?,
        };
        self.version = frame.version;
        self.rows.push(Row {
            offset: CodeOffset(offset as u32),
            locals,
            stack: self.slots.store(frame.operands())?,
        });
        Ok(())
    }

    pub(super) fn finish(mut self, names: &Names, local_numbers: Option<&[u16]>) -> Self {
        for &ty in self.slots.0.iter().filter(|&&ty| ty.is_reference() && ty != Type::NULL) {
            self.names.entry(ty.0).or_insert_with(|| names.constant_name(ty));
        }
        Self { local_numbers: local_numbers.map(Vec::from), ..self }
    }

    /// The types before the instruction at an offset; `None` if none starts there, or if inference
    /// never reached it.
    pub fn at(&self, offset: CodeOffset) -> Option<FrameTypes<'_>> {
        let row = self.rows[self.rows.binary_search_by_key(&offset, |row| row.offset).ok()?];
        Some(FrameTypes {
            method: self,
            locals: self.slots.get(row.locals),
            stack: self.slots.get(row.stack),
        })
    }

    fn publish(&self, slots: &[Type], position: usize) -> SlotType<'_> {
        let Some(&ty) = slots.get(position) else { return SlotType::Top };
        if ty.is_wide() && slots.get(position + 1) != Some(&ty.high_half()) {
            return SlotType::Top;
        }
        match ty {
            Type::INT => SlotType::Int,
            Type::FLOAT => SlotType::Float,
            Type::LONG => SlotType::Long,
            Type::DOUBLE => SlotType::Double,
            Type::NULL => SlotType::Null,
            Type::UNINITIALIZED_THIS => SlotType::UninitializedThis,
            _ if ty.subroutine().is_some() => SlotType::ReturnAddress,
            _ => match (ty.allocation_site(), self.names.get(&ty.0)) {
                (Some(site), _) => SlotType::Uninitialized(CodeOffset(site as u32)),
                (_, Some(name)) => SlotType::Object(name.as_java_str()),
                _ => SlotType::Top,
            },
        }
    }
}

/// The types before one instruction.
#[derive(Clone, Copy, Debug)]
pub struct FrameTypes<'a> {
    method: &'a MethodTypes,
    locals: &'a [Type],
    stack: &'a [Type],
}

impl<'a> FrameTypes<'a> {
    /// One type for each local, from slot 0. Those after the last are `Top`.
    pub fn locals(self) -> impl ExactSizeIterator<Item = SlotType<'a>> + Clone + use<'a> {
        let numbers = self.method.local_numbers.as_ref().map(|all| &all[..self.locals.len()]);
        let count = numbers
            .and_then(<[u16]>::last)
            .map_or(self.locals.len(), |&last| usize::from(last) + 1);
        (0..count).map(move |slot| {
            let position =
                numbers.map_or(Ok(slot), |numbers| numbers.binary_search(&(slot as u16)));
            position.map_or(SlotType::Top, |position| self.method.publish(self.locals, position))
        })
    }

    /// Tells without a look at the slots that lie unused between the others.
    #[cfg(feature = "write")]
    pub(crate) fn has_locals_of(self, other: Self) -> bool {
        self.locals == other.locals
    }

    /// One type for each slot of the operand stack, from its bottom.
    pub fn stack(self) -> impl ExactSizeIterator<Item = SlotType<'a>> + Clone + use<'a> {
        (0..self.stack.len()).map(move |position| self.method.publish(self.stack, position))
    }
}
