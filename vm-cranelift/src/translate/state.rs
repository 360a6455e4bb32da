//! What the local variables and the operand stacks hold, and where that is.

use cranelift_codegen::ir::{Block, Value};
use vm_classfile::descriptor::ValueKind;

use super::tables::Home;
use crate::{Constant, Facts};

/// Operands with the same identity are copies of one value, so what is learnt of one holds for all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Identity(pub(super) u32);

/// A Java value. It is in a register, in a home, or a constant; or several of these.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) identity: Identity,
    pub(super) kind: ValueKind,
    pub(super) value: Option<Value>,
    pub(super) home: Option<Home>,
    /// For a local of the compiled method: whether it lies where the handlers expect it.
    pub(super) is_kept: bool,
    /// Whether no collection has run since the code allocated it.
    pub(super) is_fresh: bool,
    /// If it is an array, it has at least this many elements.
    pub(super) min_length: u32,
    pub(super) facts: Facts,
}

impl Operand {
    pub(super) fn is_reference(&self) -> bool {
        self.kind == ValueKind::Reference
    }

    /// Whether it is a reference that the collector must find in the frame.
    pub(super) fn needs_root(&self) -> bool {
        self.is_reference() && self.facts.constant.is_none()
    }

    pub(super) fn is_null(&self) -> bool {
        self.facts.constant == Some(Constant::Null)
    }

    pub(super) fn int(&self) -> Option<i32> {
        if let Some(Constant::Int(number)) = self.facts.constant { Some(number) } else { None }
    }

    /// The value of a constant `int` or `long`.
    pub(super) fn integer(&self) -> Option<i64> {
        match self.facts.constant? {
            Constant::Int(number) => Some(number.into()),
            Constant::Long(number) => Some(number),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// For the compiled method and then each inlined one: its locals by their numbers, and its stack.
    /// `None` is nothing that the code needs: unset, dead, a return address, or half of a wide value.
    pub(super) slots: Vec<Option<Operand>>,
    /// Some arrays, each with an index that is within its bounds.
    pub(super) in_bounds: Vec<[Identity; 2]>,
    /// Whether the code may have called a method, and so must poll before it returns.
    pub(super) has_called: bool,
}

impl State {
    /// The slot that has this many above it.
    pub(super) fn below(&self, slots: usize) -> usize {
        self.slots.len() - 1 - slots
    }

    pub(super) fn discard(&mut self, slots: usize) {
        self.slots.truncate(self.slots.len() - slots);
    }

    pub(super) fn operand(&self, slot: usize) -> &Operand {
        self.slots[slot].as_ref().expect("the frames show a value in each slot that is read")
    }

    /// The operand of this kind that is on top.
    pub(super) fn top(&self, kind: ValueKind) -> &Operand {
        self.operand(self.below(kind.slots() - 1))
    }

    pub(super) fn operands(&mut self) -> impl Iterator<Item = &mut Operand> {
        self.slots.iter_mut().flatten()
    }

    /// Changes a slot's operand, and each copy of it.
    pub(super) fn learn(&mut self, slot: usize, change: impl FnMut(&mut Operand)) {
        let identity = self.operand(slot).identity;
        self.operands().filter(|it| it.identity == identity).for_each(change);
    }

    pub(super) fn push(&mut self, operand: Operand) {
        self.slots.push(Some(operand));
        if operand.kind.slots() == 2 {
            self.slots.push(None);
        }
    }
}

/// A path whose translation waits: its block has no end yet.
#[must_use]
pub(super) struct Path {
    pub(super) block: Block,
    pub(super) state: State,
    pub(super) is_cold: bool,
}

impl Path {
    /// Puts a path that has no code yet out of the way.
    pub(super) fn cold(self) -> Self {
        Self { is_cold: true, ..self }
    }
}
