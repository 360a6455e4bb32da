//! What the local variables and the operand stack hold, and where that is.

use cranelift_codegen::ir::Value;
use vm_classfile::descriptor::ValueKind;

/// A Java value. It is in a register, in its slot's home, or a known `int`; or several of these.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) kind: ValueKind,
    pub(super) value: Option<Value>,
    pub(super) is_at_home: bool,
    pub(super) is_not_null: bool,
    /// The value of an `int`, or the length of an array.
    pub(super) known: Option<i32>,
}

impl Operand {
    pub(super) fn new(kind: ValueKind, value: Value) -> Self {
        Self { value: Some(value), is_at_home: false, ..Self::at_home(kind) }
    }

    pub(super) fn at_home(kind: ValueKind) -> Self {
        Self { kind, value: None, is_at_home: true, is_not_null: false, known: None }
    }

    pub(super) fn int(value: i32) -> Self {
        Self { known: Some(value), is_at_home: false, ..Self::at_home(ValueKind::Int) }
    }

    pub(super) fn not_null(value: Value) -> Self {
        Self { is_not_null: true, ..Self::new(ValueKind::Reference, value) }
    }

    pub(super) fn is_reference(self) -> bool {
        self.kind == ValueKind::Reference
    }

    pub(super) fn constant(self) -> Option<i32> {
        self.known.filter(|_| self.kind == ValueKind::Int)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// Nothing that the code needs: unset, dead, a return address, or the half of a wide value.
    Empty,
    Holds(Operand),
    /// On the stack: whatever this local holds. So what is learnt of one is known of both, and a
    /// load costs nothing until it is used.
    SameAs(usize),
}

#[derive(Clone)]
pub(super) struct State {
    /// The locals by their numbers, and then the stack.
    pub(super) slots: Vec<Slot>,
    pub(super) locals: usize,
    /// The address of the homes. Cranelift folds it into each access.
    pub(super) frame: Option<Value>,
}

impl State {
    pub(super) fn new(locals: usize, stack: usize) -> Self {
        let mut slots = Vec::with_capacity(locals + stack);
        slots.resize(locals, Slot::Empty);
        Self { slots, locals, frame: None }
    }

    pub(super) fn clear(&mut self) {
        self.slots.truncate(self.locals);
        self.slots.fill(Slot::Empty);
        self.frame = None;
    }

    /// The slot that has this many above it.
    pub(super) fn below(&self, slots: usize) -> usize {
        self.slots.len() - 1 - slots
    }

    pub(super) fn discard(&mut self, slots: usize) {
        self.slots.truncate(self.slots.len() - slots);
    }

    /// The slot in which this one's operand is kept.
    pub(super) fn owner(&self, slot: usize) -> usize {
        match self.slots[slot] {
            Slot::SameAs(local) => local,
            _ => slot,
        }
    }

    pub(super) fn operand(&mut self, slot: usize) -> &mut Operand {
        let owner = self.owner(slot);
        match &mut self.slots[owner] {
            Slot::Holds(operand) => operand,
            _ => unreachable!("the frames show a value in each slot that is read"),
        }
    }

    pub(super) fn push(&mut self, operand: Operand) {
        self.push_slot(Slot::Holds(operand), operand.kind);
    }

    pub(super) fn push_slot(&mut self, slot: Slot, kind: ValueKind) {
        self.slots.push(slot);
        if kind.slots() == 2 {
            self.slots.push(Slot::Empty);
        }
    }
}
