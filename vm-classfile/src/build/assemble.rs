//! Gives labels their offsets and jumps their widths.

use alloc::vec::Vec;

use crate::encode::Put;
use crate::error::{ensure, error};
use crate::instruction::{Encoding, Opcode};
use crate::{CodeOffset, Result};

/// A position in the code of one method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(Position);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Position {
    Numbered(usize),
    Fixed(CodeOffset),
}

impl Label {
    /// A fixed offset, whatever lies there. It needs no placing.
    pub const fn at(offset: u32) -> Self {
        Self(Position::Fixed(CodeOffset(offset)))
    }
}

#[derive(Debug)]
enum Item {
    Bytes(Vec<u8>),
    Label(usize),
    Jump { opcode: Opcode, target: Label, far: bool },
    Switch { opcode: Opcode, default: Label, cases: Vec<(i32, Label)> },
}

impl Item {
    fn size(&self, offset: usize) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Label(_) => 0,
            Self::Jump { far: false, .. } => 3,
            Self::Jump { opcode, .. } if opposite(*opcode).is_some() => 8,
            Self::Jump { .. } => 5,
            Self::Switch { opcode: Opcode::Tableswitch, cases, .. } => {
                1 + padding(offset) + 12 + 4 * cases.len()
            }
            Self::Switch { cases, .. } => 1 + padding(offset) + 8 + 8 * cases.len(),
        }
    }
}

#[derive(Debug)]
pub(super) struct Assembler {
    /// The code that comes before all items.
    pub start: Vec<u8>,
    items: Vec<Item>,
    /// The offset of each label that has been placed. It is final once the code is assembled.
    labels: Vec<Option<CodeOffset>>,
}

impl Assembler {
    pub fn new(start: Vec<u8>) -> Self {
        Self { start, items: Vec::new(), labels: Vec::new() }
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(Position::Numbered(self.labels.len() - 1))
    }

    pub fn place(&mut self, label: Label) -> Result<()> {
        match label.0 {
            Position::Numbered(number) if self.labels.get(number) == Some(&None) => {
                self.labels[number] = Some(CodeOffset(0));
                self.items.push(Item::Label(number));
                Ok(())
            }
            _ => Err(error!(ClassFormat, "a label is placed twice, or in another method")),
        }
    }

    /// Where to append instructions that depend on no offset.
    pub fn bytes(&mut self) -> &mut Vec<u8> {
        if !matches!(self.items.last(), Some(Item::Bytes(_))) {
            self.items.push(Item::Bytes(Vec::new()));
        }
        match self.items.last_mut() {
            Some(Item::Bytes(bytes)) => bytes,
            _ => unreachable!("it was pushed just now"),
        }
    }

    pub fn jump(&mut self, opcode: Opcode, target: Label) -> Result<()> {
        let far = opcode.encoding() == Encoding::WideBranch;
        ensure!(far || opcode.encoding() == Encoding::Branch, ClassFormat, "{opcode} is no jump");
        self.items.push(Item::Jump { opcode, target, far });
        Ok(())
    }

    pub fn switch(&mut self, opcode: Opcode, cases: Vec<(i32, Label)>, default: Label) {
        self.items.push(Item::Switch { opcode, default, cases });
    }

    pub fn offset(&self, label: Label) -> Result<CodeOffset> {
        match label.0 {
            Position::Fixed(offset) => Some(offset),
            Position::Numbered(number) => self.labels.get(number).copied().flatten(),
        }
        .ok_or_else(|| error!(ClassFormat, "a label is used but never placed"))
    }

    pub fn assemble(&mut self) -> Result<Vec<u8>> {
        // A jump that grows may push others out of reach. None ever shrinks, so this ends.
        self.lay_out();
        while self.widen()? {
            self.lay_out();
        }
        let mut code = self.start.clone();
        for item in &self.items {
            self.emit(item, &mut code)?;
        }
        Ok(code)
    }

    fn lay_out(&mut self) {
        let mut offset = self.start.len();
        for item in &self.items {
            if let Item::Label(number) = *item {
                self.labels[number] = Some(CodeOffset(offset as u32));
            }
            offset += item.size(offset);
        }
    }

    /// Widens the jumps that do not reach, and says whether there were any.
    fn widen(&mut self) -> Result<bool> {
        let (mut offset, mut widened) = (self.start.len(), false);
        for position in 0..self.items.len() {
            let size = self.items[position].size(offset);
            if let Item::Jump { opcode, target, far: false } = self.items[position]
                && i16::try_from(self.distance(offset, target)?).is_err()
            {
                self.items[position] = Item::Jump { opcode, target, far: true };
                widened = true;
            }
            offset += size;
        }
        Ok(widened)
    }

    fn distance(&self, from: usize, to: Label) -> Result<i32> {
        Ok(self.offset(to)?.0.wrapping_sub(from as u32) as i32)
    }

    fn emit(&self, item: &Item, code: &mut Vec<u8>) -> Result<()> {
        let offset = code.len();
        match *item {
            Item::Label(_) => {}
            Item::Bytes(ref bytes) => code.extend(bytes),
            Item::Jump { opcode, target, far: false } => {
                code.put((opcode, self.distance(offset, target)? as i16));
            }
            Item::Jump { opcode, target, far: true } => {
                if let Some(opposite) = opposite(opcode) {
                    code.put((opposite, item.size(offset) as i16));
                }
                let far =
                    if opcode.general() == Opcode::Jsr { Opcode::JsrW } else { Opcode::GotoW };
                code.put((far, self.distance(code.len(), target)?));
            }
            Item::Switch { opcode, default, ref cases } => {
                code.put((opcode, &[0_u8; 3][..padding(offset)], self.distance(offset, default)?));
                let is_table = opcode == Opcode::Tableswitch;
                if is_table {
                    let (first, last) = (cases.first(), cases.last());
                    code.put((first.map_or(0, |case| case.0), last.map_or(-1, |case| case.0)));
                } else {
                    code.put(cases.len() as i32);
                }
                for &(key, target) in cases {
                    code.put_all((!is_table).then_some(key)).put(self.distance(offset, target)?);
                }
            }
        }
        Ok(())
    }
}

fn padding(switch: usize) -> usize {
    3 - switch % 4
}

/// The jump that is taken just when this conditional one is not.
fn opposite(opcode: Opcode) -> Option<Opcode> {
    let byte = opcode as u8;
    match opcode {
        Opcode::Ifnull | Opcode::Ifnonnull => Opcode::from_byte(byte ^ 1),
        _ if (Opcode::Ifeq..=Opcode::IfAcmpne).contains(&opcode) => {
            Opcode::from_byte(((byte + 1) ^ 1) - 1)
        }
        _ => None,
    }
}
