//! The operand stack, whose values are written to their registers only when they have to be.

use vm_classfile::CodeOffset;
use vm_classfile::descriptor::ValueKind;
use vm_classfile::frames::{BlockId, ControlFlow};
use vm_classfile::instruction::{Instruction, Opcode, Operands};

use crate::model::{Code, MethodRef, Op, Register, Site, Slot};

/// A [`Site`] can say of this many places that they are unwritten.
const LAZY_PLACES: usize = u32::BITS as usize;

/// Where the value at a place of the operand stack is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    /// In the place's own register. The second half of a `long` or a `double` counts as that.
    Written,
    /// In a local, or further down the stack.
    Copy(Register),
    Constant(Slot),
}

pub struct Translator<'a> {
    pub method: MethodRef,
    pub flow: &'a ControlFlow<'static>,
    pub locals: usize,
    /// Whether each return needs a `Leave`.
    pub must_leave: bool,
    pub block: BlockId,
    /// The position of the current instruction in the flow.
    pub step: usize,
    pub stack: Vec<Operand>,
    pub ops: Vec<Op>,
    pub sites: Vec<Site>,
    /// The ops that are still to be aimed.
    pub jumps: Vec<(usize, BlockId)>,
    /// The conditional ones among those that go back. They go by way of a `JumpBack` at the end.
    pub detours: Vec<(usize, BlockId)>,
    /// `None` if the program gathers no profile.
    pub counters: Option<Vec<u32>>,
    pub watched_offset: Option<CodeOffset>,
    pub watched: Option<Watched>,
}

/// The ops of one instruction, and the stack before it.
pub struct Watched {
    pub ops: std::ops::Range<usize>,
    pub stack: Vec<Operand>,
}

impl Translator<'_> {
    pub fn instruction(&self) -> Instruction<'static> {
        self.flow.instructions()[self.step]
    }

    pub fn emit(&mut self, code: Code, registers: [Register; 3], operand: u64) {
        let lazy = self.stack.iter().take(LAZY_PLACES).enumerate();
        let unwritten = lazy.map(|(place, &it)| u32::from(it != Operand::Written) << place).sum();
        let (offset, path) =
            (self.instruction().offset.0 as u16, self.flow.frame(self.block).path());
        self.sites.push(Site { offset, path, unwritten });
        self.ops.push(Op::new(code, registers, operand));
    }

    pub fn register_of(&self, place: usize) -> Register {
        (self.locals + place) as Register
    }

    /// The place of the value that starts this many slots from the top.
    pub fn place(&self, slots: usize) -> usize {
        self.stack.len() - slots
    }

    /// A register that has the value which starts this many slots from the top.
    pub fn read(&mut self, slots: usize) -> Register {
        let place = self.place(slots);
        if let Operand::Copy(register) = self.stack[place] {
            return register;
        }
        self.write(place..place + 1);
        self.register_of(place)
    }

    /// The `int` on top, if it is a constant.
    pub fn top_constant(&self) -> Option<i32> {
        if let Some(Operand::Constant(slot)) = self.stack.last() { Some(slot.get()) } else { None }
    }

    /// Writes the values at these places to their registers.
    pub fn write(&mut self, places: std::ops::Range<usize>) {
        for place in places.clone() {
            let (to, next) = (self.register_of(place), self.stack[..places.end].get(place + 1));
            match (self.stack[place], next) {
                (Operand::Written, _) => {}
                (Operand::Constant(value), _) => self.emit(Code::Constant, [to, 0, 0], value.0),
                (Operand::Copy(from), Some(&Operand::Copy(second))) => {
                    self.emit(Code::MoveTwo, [to, from, to + 1], second.into());
                    self.stack[place + 1] = Operand::Written;
                }
                (Operand::Copy(from), _) => self.emit(Code::Move, [to, from, 0], 0),
            }
            self.stack[place] = Operand::Written;
        }
    }

    /// Writes all but this many slots on top.
    pub fn write_below(&mut self, slots: usize) {
        self.write(0..self.place(slots));
    }

    pub fn push(&mut self, operand: Operand, slots: usize) {
        let place = self.stack.len();
        self.stack.push(operand);
        self.stack.resize(place + slots, Operand::Written);
        if place >= LAZY_PLACES {
            self.write(place..place + 1);
        }
    }

    pub fn pop(&mut self, slots: usize) {
        self.stack.truncate(self.place(slots));
    }

    /// The places below the top slots that would lose their value by a store to a local.
    fn copies_of(
        &self,
        local: Register,
        width: usize,
        slots: usize,
    ) -> impl Iterator<Item = usize> {
        let is_lost = move |it| matches!(it, Operand::Copy(from) if usize::from(from.wrapping_sub(local)) < width);
        (0..self.place(slots).min(LAZY_PLACES)).filter(move |&place| is_lost(self.stack[place]))
    }

    /// Prepares for a store to a local.
    pub fn protect_copies(&mut self, local: Register, width: usize, slots: usize) {
        loop {
            let Some(place) = self.copies_of(local, width, slots).next() else { return };
            self.write(place..place + 1);
        }
    }

    pub fn store(&mut self, local: Register, width: usize) {
        self.protect_copies(local, width, width);
        match self.stack[self.place(width)] {
            Operand::Constant(value) => self.emit(Code::Constant, [local, 0, 0], value.0),
            _ => {
                let from = self.read(width);
                self.emit(Code::Move, [local, from, 0], 0);
            }
        }
        self.pop(width);
    }

    /// Emits an op that takes the top slots and may leave a result. If the next instruction stores
    /// that, the op does so itself.
    pub fn compute(
        &mut self,
        code: Code,
        [b, c]: [Register; 2],
        operand: u64,
        slots: usize,
        result: Option<ValueKind>,
    ) {
        let width = result.map_or(0, ValueKind::slots);
        let stored = self
            .next_store()
            .filter(|&it| width > 0 && self.copies_of(it, width, slots).next().is_none());
        self.emit(code, [stored.unwrap_or(self.register_of(self.place(slots))), b, c], operand);
        self.pop(slots);
        match stored {
            Some(_) => self.step += 1,
            None => self.stack.resize(self.stack.len() + width, Operand::Written),
        }
    }

    fn next_store(&self) -> Option<Register> {
        use Opcode::*;
        let next = self.flow.instructions()[..self.flow.block(self.block).steps().end]
            .get(self.step + 1)?;
        match (next.opcode.general(), next.operands) {
            (Istore | Lstore | Fstore | Dstore | Astore, Operands::Local(local)) => Some(local.0),
            _ => None,
        }
    }

    /// Copies the top slots to a place that is `skipped` slots below them.
    pub fn duplicate(&mut self, slots: usize, skipped: usize) {
        let first = self.place(slots);
        if skipped == 0 {
            for place in first..first + slots {
                let own = Operand::Copy(self.register_of(place));
                self.push(
                    Some(self.stack[place]).filter(|&it| it != Operand::Written).unwrap_or(own),
                    1,
                );
            }
            return;
        }
        self.write_below(0);
        let (lowest, end) = (first - skipped, self.stack.len());
        let up = (lowest..end).rev().map(|from| (from + slots, from));
        self.shuffle(up.chain((0..slots).map(|it| (lowest + it, end + it))));
        self.stack.resize(end + slots, Operand::Written);
    }

    pub fn swap(&mut self) {
        self.write_below(0);
        let (below, top) = (self.place(2), self.place(1));
        self.shuffle([(top + 1, top), (top, below), (below, top + 1)]);
    }

    /// No safepoint comes between the moves, so their sites need not be right.
    fn shuffle(&mut self, moves: impl IntoIterator<Item = (usize, usize)>) {
        for (to, from) in moves {
            self.emit(Code::Move, [self.register_of(to), self.register_of(from), 0], 0);
        }
    }
}
