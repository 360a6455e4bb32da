//! Moves values between the locals, the stack, registers and homes.

use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::LocalSlot;
use vm_classfile::descriptor::ValueKind;

use super::state::{Operand, Slot};
use super::translator::Translator;
use crate::ir::{WORD, trusted, type_of};

impl Translator<'_> {
    /// A slot's value, in a register.
    pub(super) fn value(&mut self, slot: usize) -> Value {
        let operand = *self.state.operand(slot);
        match (operand.value, operand.constant()) {
            // Making a constant again is cheaper than keeping it.
            (_, Some(constant)) => self.ir.int(constant),
            (Some(value), _) => value,
            _ => {
                let home = self.home(self.state.owner(slot));
                let value = self.load_from_frame(operand.kind, home);
                self.state.operand(slot).value = Some(value);
                value
            }
        }
    }

    pub(super) fn push(&mut self, kind: ValueKind, value: Value) {
        self.state.push(Operand::new(kind, value));
    }

    pub(super) fn pop(&mut self, kind: ValueKind) -> Value {
        let value = self.value(self.state.below(kind.slots() - 1));
        self.state.discard(kind.slots());
        value
    }

    /// Takes the values of the top `slots` off the stack, deepest first.
    pub(super) fn pop_all(&mut self, slots: usize, values: &mut Vec<Value>) {
        for slot in self.state.slots.len() - slots..self.state.slots.len() {
            if !matches!(self.state.slots[slot], Slot::Empty) {
                values.push(self.value(slot));
            }
        }
        self.state.discard(slots);
    }

    /// What a slot holds, in a form that depends on no other slot and on no home.
    fn detached(&mut self, slot: usize) -> Slot {
        if let Slot::Empty = self.state.slots[slot] {
            return Slot::Empty;
        }
        let operand = *self.state.operand(slot);
        let value = operand.constant().is_none().then(|| self.value(slot));
        Slot::Holds(Operand { value, is_at_home: false, ..operand })
    }

    /// What a slot holds, in a form that may lie anywhere on the stack.
    fn movable(&mut self, slot: usize) -> Slot {
        match self.state.slots[slot] {
            Slot::Holds(_) => self.detached(slot),
            other => other,
        }
    }

    fn local(&self, slot: LocalSlot) -> usize {
        self.liveness.number(slot).expect("each local that an instruction names has a number")
    }

    pub(super) fn load_local(&mut self, slot: LocalSlot) {
        let local = self.local(slot);
        let kind = self.state.operand(local).kind;
        self.state.push_slot(Slot::SameAs(local), kind);
    }

    pub(super) fn store_local(&mut self, slot: LocalSlot, width: usize) {
        let stored = self.detached(self.state.below(width - 1));
        self.state.discard(width);
        self.assign(self.local(slot), stored);
    }

    pub(super) fn increment(&mut self, slot: LocalSlot, amount: i16) {
        let local = self.local(slot);
        let before = self.value(local);
        let after = self.ir.ins().iadd_imm_s(before, i64::from(amount));
        self.assign(local, Slot::Holds(Operand::new(ValueKind::Int, after)));
    }

    fn assign(&mut self, local: usize, new: Slot) {
        for slot in self.state.locals..self.state.slots.len() {
            if matches!(self.state.slots[slot], Slot::SameAs(it) if it == local) {
                self.state.slots[slot] = self.detached(slot);
            }
        }
        self.state.slots[local] = new;
    }

    /// Copies the top `copied` slots to below the `skipped` ones under them.
    pub(super) fn duplicate(&mut self, copied: usize, skipped: usize) {
        let (bottom, end) = (self.state.below(copied + skipped - 1), self.state.slots.len());
        if skipped > 0 {
            (bottom..end).for_each(|slot| self.state.slots[slot] = self.movable(slot));
        }
        for slot in end - copied..end {
            let copy = self.movable(slot);
            self.state.slots.push(copy);
        }
        if skipped > 0 {
            self.state.slots[bottom..end].rotate_right(copied);
        }
    }

    pub(super) fn swap(&mut self) {
        let (lower, upper) = (self.state.below(1), self.state.below(0));
        (self.state.slots[upper], self.state.slots[lower]) =
            (self.movable(lower), self.movable(upper));
    }

    /// Makes sure that a slot's value is in its home, and gives that.
    pub(super) fn send_home(&mut self, slot: usize) -> u32 {
        let home = self.home(slot);
        if !self.state.operand(slot).is_at_home {
            let value = self.value(slot);
            self.store_in_frame(value, home);
            self.state.operand(slot).is_at_home = true;
        }
        home
    }

    fn home(&mut self, slot: usize) -> u32 {
        let home = self.homes[slot].unwrap_or_else(|| self.new_home());
        *self.homes[slot].insert(home)
    }

    pub(super) fn new_home(&mut self) -> u32 {
        let size = &mut self.ir.func.sized_stack_slots[self.frame].size;
        *size += WORD.bytes();
        *size - WORD.bytes()
    }

    pub(super) fn load_from_frame(&mut self, kind: ValueKind, home: u32) -> Value {
        let frame = self.frame_address();
        self.ir.ins().load(type_of(kind), trusted(), frame, home as i32)
    }

    pub(super) fn store_in_frame(&mut self, value: Value, home: u32) {
        let frame = self.frame_address();
        self.ir.ins().store(trusted(), value, frame, home as i32);
    }

    fn frame_address(&mut self) -> Value {
        *self.state.frame.get_or_insert_with(|| self.ir.ins().stack_addr(WORD, self.frame, 0))
    }
}
