//! The `Code` attribute (JVMS 4.7.3).

use core::fmt;

use super::list::records;
use super::{Attribute, Attributes, LineNumber, List, LocalVariable};
use crate::instruction::Instructions;
use crate::reader::{Decode, array_at, u16_at};
use crate::{CodeOffset, LocalSlot, PoolIndex};

records! {
    /// A row of a method's exception table.
    #[derive(Copy, PartialEq, Eq)]
    pub struct Handler {
        /// The first instruction that it covers.
        pub start: CodeOffset,
        /// The end of what it covers, exclusive.
        pub end: CodeOffset,
        /// Where execution goes on.
        pub target: CodeOffset,
        /// The `Class` constant of what it catches; none if it catches everything.
        pub catch_type: Option<PoolIndex>,
    }
}

impl Handler {
    /// Whether it covers the instruction at this offset.
    #[inline]
    pub fn covers(&self, offset: CodeOffset) -> bool {
        self.start <= offset && offset < self.end
    }
}

/// The limits and the length, which the bytecode follows.
const HEAD_SIZE: usize = 8;
const HANDLER_SIZE: usize = 8;

/// A method's body.
#[derive(Clone)]
pub struct Code<'a> {
    max_stack: u16,
    max_locals: u16,
    length: u32,
    /// From the first instruction on.
    onward: &'a [u8],
    handlers: List<'a, Handler>,
    attributes: Attributes<'a>,
}

impl<'a> Code<'a> {
    /// The most bytes of bytecode that a method may have.
    pub const MAX_LENGTH: usize = 65_535;

    /// Reads up to the nested attributes, and does not look at those.
    #[inline]
    pub(crate) fn read(attribute: Attribute<'a>) -> Option<Self> {
        let code = Self::read_by_counts(attribute)?;
        let needs = HEAD_SIZE + code.length as usize + 2 + HANDLER_SIZE * code.handlers.len();
        (needs <= attribute.bytes.len()).then_some(code)
    }

    /// Goes on to the end of the file, wherever the attribute ends.
    #[inline]
    pub(crate) fn read_by_counts(attribute: Attribute<'a>) -> Option<Self> {
        let mut reader = attribute.onward();
        let head: [u8; HEAD_SIZE] = reader.array()?;
        let (max_stack, max_locals) = (u16_at(&head, 0), u16_at(&head, 2));
        let length = u32::from_be_bytes(array_at(&head, 4));
        let onward = reader.rest();
        reader.take(length as usize)?;
        let handlers = reader.read()?;
        let attributes = Attributes::starting(attribute.pool, reader.rest());
        Some(Self { max_stack, max_locals, length, onward, handlers, attributes })
    }

    /// `None` unless the body fills the attribute exactly.
    #[inline]
    pub(crate) fn read_exactly(attribute: Attribute<'a>) -> Option<Self> {
        Self::read_by_counts(attribute)
            .filter(|code| code.attributes().checked_end() == Some(attribute.end()))
    }

    /// The most slots that the operand stack ever holds.
    #[inline]
    pub fn max_stack(&self) -> usize {
        self.max_stack.into()
    }

    /// The number of local variable slots, the parameters included.
    #[inline]
    pub fn max_locals(&self) -> usize {
        self.max_locals.into()
    }

    /// The instructions, as bytes.
    #[inline]
    pub fn bytecode(&self) -> &'a [u8] {
        &self.onward[..self.length as usize]
    }

    /// The instructions, and at least the four bytes of the two counts that follow them.
    #[cfg(feature = "verify")]
    #[inline]
    pub(crate) fn onward(&self) -> &'a [u8] {
        self.onward
    }

    /// The instructions, decoded.
    #[inline]
    pub fn instructions(&self) -> Instructions<'a> {
        Instructions::new(self.bytecode())
    }

    /// The exception table, in the order in which it is searched.
    #[inline]
    pub fn handlers(&self) -> List<'a, Handler> {
        self.handlers.clone()
    }

    /// The handlers that cover an instruction, in the order in which they are tried.
    pub fn handlers_at(&self, offset: CodeOffset) -> impl Iterator<Item = Handler> + use<'a> {
        self.handlers().filter(move |handler| handler.covers(offset))
    }

    /// The attributes of the body: line numbers, local variables, stack maps.
    #[inline]
    pub fn attributes(&self) -> Attributes<'a> {
        self.attributes.clone()
    }

    /// The rows of all line number tables, in no particular order.
    pub fn line_numbers(&self) -> impl Iterator<Item = LineNumber> + use<'a> {
        self.rows_of("LineNumberTable")
    }

    /// The rows of all `LocalVariableTable`s, in no particular order.
    pub fn variables(&self) -> impl Iterator<Item = LocalVariable> + use<'a> {
        self.rows_of("LocalVariableTable")
    }

    /// The variable that a slot holds at an instruction, if the compiler has kept its name.
    pub fn variable_at(&self, offset: CodeOffset, slot: LocalSlot) -> Option<LocalVariable> {
        self.variables().find(|row| {
            let live = row.start.0..row.start.0 + u32::from(row.length);
            row.slot == slot && live.contains(&offset.0)
        })
    }

    /// The source line of an instruction, chosen as HotSpot chooses it for a stack trace: the
    /// first row that starts exactly there, or else the last of the nearest rows before it.
    pub fn line_at(&self, offset: CodeOffset) -> Option<u16> {
        let mut nearest: Option<LineNumber> = None;
        for row in self.line_numbers().filter(|row| row.start <= offset) {
            if row.start == offset {
                return Some(row.line);
            }
            if nearest.is_none_or(|best| row.start >= best.start) {
                nearest = Some(row);
            }
        }
        nearest.map(|row| row.line)
    }

    /// A malformed table has no rows.
    fn rows_of<T: Decode<'a>>(&self, name: &'static str) -> impl Iterator<Item = T> + use<'a, T> {
        let tables = self.attributes().filter(move |attribute| attribute.name() == name);
        tables.flat_map(|table| table.read_exactly::<List<'a, T>>().unwrap_or_default())
    }
}

impl fmt::Debug for Code<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("Code");
        out.field("max_stack", &self.max_stack).field("max_locals", &self.max_locals);
        out.field("bytecode", &self.bytecode())
            .field("handlers", &self.handlers)
            .finish_non_exhaustive()
    }
}
