//! Bytes, labels and frames of a random method.

use std::collections::BTreeMap;

use vm_classfile::instruction::Instructions;
use vm_classfile::instruction::Opcode::{self, *};

use super::super::code::with_index;
use super::super::mutator::Mutator;
use super::super::raw::{set_word, words};

pub const SUBROUTINES: usize = 3;
/// The labels that any statement may jump to. They follow those of the subroutines.
const SHARED_LABELS: std::ops::Range<usize> = SUBROUTINES..SUBROUTINES + 2;

#[derive(Clone, PartialEq)]
pub enum Type {
    Top,
    Int,
    Float,
    Long,
    Double,
    Null,
    /// A class's name, or an array's descriptor.
    Object(String),
    UninitializedThis,
    Uninitialized(u16),
    ReturnAddress,
}

impl Type {
    fn is_wide(&self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    /// The instructions that load and store it.
    fn access(&self) -> (Opcode, Opcode) {
        match self {
            Self::Int => (Iload, Istore),
            Self::Float => (Fload, Fstore),
            Self::Long => (Lload, Lstore),
            Self::Double => (Dload, Dstore),
            _ => (Aload, Astore),
        }
    }
}

pub struct Program<'m> {
    pub m: &'m mut Mutator,
    /// What the locals hold if no jump was taken.
    pub locals: Vec<Type>,
    /// The subroutine that is being written.
    pub subroutine: Option<usize>,
    bytecode: Vec<u8>,
    labels: Vec<Option<u16>>,
    /// The offset of each jump, and its label.
    jumps: Vec<(u16, usize)>,
    frames: BTreeMap<u16, Vec<u8>>,
    /// The locals from each offset on.
    history: BTreeMap<u16, Vec<Type>>,
}

impl<'m> Program<'m> {
    pub fn new(m: &'m mut Mutator, this: Type) -> Self {
        let mut locals = vec![Type::Top; 7];
        locals[0] = this;
        Self {
            m,
            history: BTreeMap::from([(0, locals.clone())]),
            locals,
            subroutine: None,
            bytecode: Vec::new(),
            labels: vec![None; SHARED_LABELS.end],
            jumps: Vec::new(),
            frames: BTreeMap::new(),
        }
    }

    pub fn offset(&self) -> u16 {
        self.bytecode.len() as u16
    }

    pub fn op(&mut self, opcode: Opcode) {
        self.history.insert(self.offset(), self.locals.clone());
        self.bytecode.push(opcode as u8);
    }

    pub fn ops(&mut self, opcodes: &[Opcode]) {
        opcodes.iter().for_each(|&opcode| self.op(opcode));
    }

    pub fn local(&mut self, opcode: Opcode, slot: usize) {
        self.op(opcode);
        self.bytecode.push(slot as u8);
    }

    pub fn indexed(&mut self, opcode: Opcode, index: u16) {
        self.bytecode.extend(with_index(opcode, index));
        if opcode == Invokeinterface {
            self.bytecode.extend([1, 0]);
        }
    }

    pub fn member(&mut self, opcode: Opcode, tag: u8, [class, name, descriptor]: [&str; 3]) {
        let index = self.m.class.reference(tag, class, name, descriptor);
        self.indexed(opcode, index);
    }

    pub fn load(&mut self, slot: usize) -> Type {
        let value = self.locals[slot].clone();
        self.local(value.access().0, slot);
        value
    }

    pub fn store(&mut self, slot: usize, value: Type) {
        self.local(value.access().1, slot);
        if value.is_wide() {
            self.locals[slot + 1] = Type::Top;
        }
        // Forgetting that half of a long is lost leads to a later use of it.
        if slot > 0 && self.locals[slot - 1].is_wide() && self.m.chance(80) {
            self.locals[slot - 1] = Type::Top;
        }
        self.locals[slot] = value;
    }

    /// An instruction's offset, with the locals there.
    pub fn some_instruction(&mut self) -> (u16, Vec<Type>) {
        let starts: Vec<_> = Instructions::new(&self.bytecode).flatten().collect();
        let offset = self.m.one_of(&starts).offset.0 as u16;
        let locals = self.history.range(..=offset).next_back().expect("history starts at 0").1;
        (offset, locals.clone())
    }

    pub fn new_label(&mut self) -> usize {
        self.labels.push(None);
        self.labels.len() - 1
    }

    pub fn jump(&mut self, opcode: Opcode, label: usize) {
        self.jumps.push((self.offset(), label));
        self.indexed(opcode, 0);
    }

    pub fn jump_to_some_label(&mut self, opcode: Opcode) {
        let label = self.m.rng.usize(SHARED_LABELS);
        self.jump(opcode, label);
    }

    pub fn place(&mut self, label: usize, stack: &[Type]) {
        self.labels[label] = Some(self.offset());
        self.frame(stack);
    }

    pub fn place_some_label(&mut self) {
        let label = self.m.rng.usize(SHARED_LABELS);
        self.place(label, &[]);
    }

    /// Starts a subroutine, if anything calls it.
    pub fn begin_subroutine(&mut self, subroutine: usize) -> bool {
        let is_called = self.jumps.iter().any(|jump| jump.1 == subroutine);
        if is_called {
            self.subroutine = Some(subroutine);
            self.place(subroutine, &[Type::Top]);
        }
        is_called
    }

    /// Declares a frame here, which forgets some of the locals.
    pub fn frame(&mut self, stack: &[Type]) {
        let (mut locals, mut slot) = (Vec::new(), 0);
        while slot < 6 {
            if self.m.chance(if slot == 0 { 8 } else { 30 }) && self.m.class.major >= 50 {
                self.locals[slot] = Type::Top;
            }
            locals.push(self.locals[slot].clone());
            slot += if self.locals[slot].is_wide() { 2 } else { 1 };
        }
        let encoded = [self.encode(&locals), self.encode(stack)].concat();
        self.frames.insert(self.offset(), encoded);
    }

    fn encode(&mut self, types: &[Type]) -> Vec<u8> {
        let mut out = words(&[types.len() as u16]);
        for value in types {
            let (tag, operand) = match value {
                Type::Top | Type::ReturnAddress => (0, None),
                Type::Int => (1, None),
                Type::Float => (2, None),
                Type::Double => (3, None),
                Type::Long => (4, None),
                Type::Null => (5, None),
                Type::UninitializedThis => (6, None),
                Type::Object(name) => (7, Some(self.m.class.class(name))),
                Type::Uninitialized(offset) => (8, Some(*offset)),
            };
            out.push(tag);
            out.extend(words(operand.as_slice()));
        }
        out
    }

    /// The bytecode and the contents of its `StackMapTable`.
    pub fn finish(mut self) -> (Vec<u8>, Vec<u8>) {
        for (from, label) in std::mem::take(&mut self.jumps) {
            if self.labels[label].is_none() {
                self.locals[1..].fill(Type::Top);
                self.place(label, &[]);
                self.ops(&[AconstNull, Athrow]);
            }
            let distance = self.labels[label].unwrap_or(0).wrapping_sub(from);
            set_word(&mut self.bytecode, usize::from(from) + 1, distance);
        }
        let (mut table, mut next) = (words(&[self.frames.len() as u16]), 0);
        for (offset, frame) in self.frames {
            table.extend([&[255][..], &words(&[offset - next]), &frame].concat());
            next = offset + 1;
        }
        (self.bytecode, table)
    }
}
