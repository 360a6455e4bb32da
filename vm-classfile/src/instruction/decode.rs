//! Decodes instructions.

use super::switch::Switch;
use crate::flaw::CodeFlaw;
use crate::opcode::{Encoding, Opcode};
use crate::reader::Reader;
use crate::{CodeOffset, Error, LocalSlot, PoolIndex, Result};

/// A decoded instruction. Whether its operands make sense is for the verifier to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Instruction<'a> {
    /// Where it starts.
    pub offset: CodeOffset,
    /// Where the next one starts.
    pub end: CodeOffset,
    /// What it does. This is never `wide`, but the opcode after that prefix.
    pub opcode: Opcode,
    /// Whether it has the `wide` prefix.
    pub wide: bool,
    /// Its operands, also those that the opcode implies.
    pub operands: Operands<'a>,
}

/// The operands of an [`Instruction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operands<'a> {
    /// None.
    None,
    /// The number that `bipush`, `sipush` or a constant such as `iconst_1` or `fconst_2` pushes.
    Int(i32),
    /// The variable of a load, a store or `ret`.
    Local(LocalSlot),
    /// The variable of `iinc`, and what is added to it.
    Increment(LocalSlot, i16),
    /// A constant.
    Pool(PoolIndex),
    /// The operands of `invokeinterface`.
    InvokeInterface {
        /// The method.
        method: PoolIndex,
        /// The slots of the receiver and the arguments.
        count: u8,
        /// Zero in valid code.
        reserved: u8,
    },
    /// The operands of `invokedynamic`.
    InvokeDynamic {
        /// The call site.
        site: PoolIndex,
        /// Zero in valid code.
        reserved: u16,
    },
    /// The operand of `newarray`, for [`Primitive`](crate::descriptor::Primitive)`::from_array_type`.
    ArrayType(u8),
    /// The array class of `multianewarray`, and how many dimensions it is given.
    MultiArray(PoolIndex, u8),
    /// The target of a jump. One before the start wraps around, to beyond any method's end.
    Branch(CodeOffset),
    /// The cases of a switch.
    Switch(Switch<'a>),
}

impl<'a> Instruction<'a> {
    /// Decodes the instruction at an offset. `code` must start where the method does, because
    /// switches are aligned from there.
    #[inline]
    pub fn decode(code: &'a [u8], offset: CodeOffset) -> Result<Self> {
        Self::read(code, offset).ok_or_else(|| undecodable(code, offset))
    }

    /// The constant that it uses, if any.
    #[inline]
    pub fn pool_index(&self) -> Option<PoolIndex> {
        match self.operands {
            Operands::Pool(index)
            | Operands::InvokeInterface { method: index, .. }
            | Operands::InvokeDynamic { site: index, .. }
            | Operands::MultiArray(index, _) => Some(index),
            _ => None,
        }
    }

    /// Where it may jump, with a switch's default first. The next instruction is not included.
    pub fn targets(&self) -> impl Iterator<Item = CodeOffset> + use<'a> {
        let (first, switch) = match self.operands {
            Operands::Branch(target) => (Some(target), None),
            Operands::Switch(switch) => (Some(switch.default_target()), Some(switch)),
            _ => (None, None),
        };
        first.into_iter().chain(switch.into_iter().flat_map(Switch::cases).map(|case| case.1))
    }

    #[inline]
    fn read(code: &'a [u8], offset: CodeOffset) -> Option<Self> {
        let mut reader = Reader::new(code.get(offset.index()..)?);
        let mut opcode = Opcode::from_byte(reader.u8()?)?;
        let wide = opcode == Opcode::Wide;
        let operands = if wide {
            opcode = Opcode::from_byte(reader.u8()?)?;
            match opcode.encoding() {
                Encoding::Local => Operands::Local(reader.read()?),
                Encoding::Increment => Operands::Increment(reader.read()?, reader.u16()? as i16),
                _ => return None,
            }
        } else {
            read_operands(&mut reader, opcode.encoding(), offset)?
        };
        let end = CodeOffset((code.len() - reader.rest().len()).try_into().ok()?);
        Some(Self { offset, end, opcode, wide, operands })
    }
}

#[inline]
fn read_operands<'a>(
    r: &mut Reader<'a>,
    encoding: Encoding,
    at: CodeOffset,
) -> Option<Operands<'a>> {
    Some(match encoding {
        Encoding::None => Operands::None,
        Encoding::ImpliedInt(value) => Operands::Int(value.into()),
        Encoding::ImpliedLocal(slot) => Operands::Local(LocalSlot(slot.into())),
        Encoding::Byte => Operands::Int((r.u8()? as i8).into()),
        Encoding::Short => Operands::Int((r.u16()? as i16).into()),
        Encoding::Local => Operands::Local(LocalSlot(r.u8()?.into())),
        Encoding::Increment => {
            Operands::Increment(LocalSlot(r.u8()?.into()), (r.u8()? as i8).into())
        }
        Encoding::NarrowPool => Operands::Pool(PoolIndex(r.u8()?.into())),
        Encoding::Pool => Operands::Pool(r.read()?),
        Encoding::InvokeInterface => {
            Operands::InvokeInterface { method: r.read()?, count: r.u8()?, reserved: r.u8()? }
        }
        Encoding::InvokeDynamic => Operands::InvokeDynamic { site: r.read()?, reserved: r.u16()? },
        Encoding::ArrayType => Operands::ArrayType(r.u8()?),
        Encoding::MultiArray => Operands::MultiArray(r.read()?, r.u8()?),
        Encoding::Branch => Operands::Branch(at.jump((r.u16()? as i16).into())),
        Encoding::WideBranch => Operands::Branch(at.jump(r.i32()?)),
        Encoding::TableSwitch => Operands::Switch(Switch::read(r, at, true)?),
        Encoding::LookupSwitch => Operands::Switch(Switch::read(r, at, false)?),
        Encoding::Wide => return None,
    })
}

#[cold]
fn undecodable(code: &[u8], offset: CodeOffset) -> Error {
    let byte = code.get(offset.index()).copied();
    let opcode = byte.and_then(Opcode::from_byte);
    let flaw = match (byte, opcode) {
        (None, _) => CodeFlaw::PastEnd,
        (Some(byte), None) => CodeFlaw::NoOpcode(byte),
        (_, Some(Opcode::Wide)) => CodeFlaw::BadWide,
        (_, Some(Opcode::Tableswitch | Opcode::Lookupswitch)) => CodeFlaw::BadSwitch,
        _ => CodeFlaw::CutInstruction,
    };
    Error::from(flaw).at(offset, opcode)
}

/// Decodes instructions one after the other. It ends after the first error.
#[derive(Clone, Debug)]
pub struct Instructions<'a> {
    code: &'a [u8],
    next: CodeOffset,
}

impl<'a> Instructions<'a> {
    /// Starts at the first byte of `code`.
    #[inline]
    pub fn new(code: &'a [u8]) -> Self {
        Self { code, next: CodeOffset(0) }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Instruction<'a>>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.next.index() >= self.code.len() {
            return None;
        }
        let decoded = Instruction::decode(self.code, self.next);
        match &decoded {
            Ok(instruction) => self.next = instruction.end,
            Err(_) => self.code = &[],
        }
        Some(decoded)
    }
}
