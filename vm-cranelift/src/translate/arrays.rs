//! The lengths and elements of arrays.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::descriptor::{Primitive, ValueKind};
use vm_classfile::instruction::Opcode;

use super::memory::{Place, Stored, kind_of, size_of};
use super::translator::Translator;
use crate::Helper;
use crate::ir::{WORD, trusted};

/// How many checks of an index are remembered.
const REMEMBERED_CHECKS: usize = 8;

impl Translator<'_> {
    pub(super) fn array_length(&mut self) {
        if self.fold(1, ValueKind::Int) {
            return;
        }
        let array = self.checked_reference(self.state.below(0));
        let length = self.length_of(array);
        self.state.discard(1);
        self.push(ValueKind::Int, length);
    }

    fn length_of(&mut self, array: Value) -> Value {
        self.ir.ins().load(I32, trusted(), array, i32::from(self.whole.layout.array_length.0))
    }

    pub(super) fn load_element(&mut self, opcode: Opcode) {
        let stored = element_type(opcode);
        if self.fold(2, kind_of(stored)) {
            return;
        }
        self.check_element(self.state.below(1));
        let place = self.element(self.state.below(1), stored);
        let value = self.read(place, stored);
        self.state.discard(2);
        self.push(kind_of(stored), value);
    }

    pub(super) fn store_element(&mut self, opcode: Opcode) {
        let stored = element_type(opcode);
        let slot = self.state.below(kind_of(stored).slots() + 1);
        self.check_element(slot);
        match opcode {
            // The array may move meanwhile, so its element is found afterwards.
            Opcode::Aastore => self.check_store(slot),
            Opcode::Bastore => self.cut_for_booleans(slot),
            _ => {}
        }
        let place = self.element(slot, stored);
        self.store_top(place, stored, Some(slot));
        self.state.discard(2);
    }

    /// Keeps one bit of the top of the stack, if the array in this slot is a `boolean[]`.
    fn cut_for_booleans(&mut self, array: usize) {
        if let Some(booleans) = self.whole.layout.boolean_array
            && !matches!(self.state.top(ValueKind::Int).int(), Some(0 | 1))
        {
            let (is_bytes, value) = (self.differs_from(array, booleans), self.pop(ValueKind::Int));
            let bit = self.ir.ins().band_imm_u(value, 1);
            let value = self.ir.ins().select(is_bytes, value, bit);
            self.push(ValueKind::Int, value);
        }
    }

    /// Checks the array in a slot and the index in the next, unless that has been done.
    fn check_element(&mut self, slot: usize) {
        let array = self.checked_reference(slot);
        let [of, index] = [slot, slot + 1].map(|slot| *self.state.operand(slot));
        let (known, pair) =
            (index.int().and_then(|it| u32::try_from(it).ok()), [of.identity, index.identity]);
        if known.is_some_and(|index| index < of.min_length) || self.state.in_bounds.contains(&pair)
        {
            return;
        }
        self.check_bounds(array, slot + 1);
        match known {
            Some(index) => self.state.learn(slot, |it| it.min_length = index + 1),
            None => {
                self.state.in_bounds.truncate(REMEMBERED_CHECKS - 1);
                self.state.in_bounds.insert(0, pair);
            }
        }
    }

    /// The element of the array in a slot, at the index in the next.
    pub(super) fn element(&mut self, slot: usize, stored: Stored) -> Place {
        let array = self.value(slot);
        let (start, size) = (i32::from(self.whole.layout.array_elements.0), size_of(stored) as i32);
        let known_index = self.state.operand(slot + 1).int().filter(|&index| index >= 0);
        if let Some(offset) = known_index.and_then(|it| it.checked_mul(size)?.checked_add(start)) {
            return Place::within(array, array, offset);
        }
        let index = self.value(slot + 1);
        let mut distance = self.ir.ins().uextend(WORD, index);
        if size > 1 {
            distance = self.ir.ins().ishl_imm_u(distance, i64::from(size.ilog2()));
        }
        Place::within(array, self.ir.ins().iadd(array, distance), start)
    }

    fn check_bounds(&mut self, array: Value, index: usize) {
        let (index, site) = (self.value(index), self.throwing_site());
        let length = self.length_of(array);
        let is_outside = self.ir.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        let inside = self.ir.start_unlikely(is_outside);
        self.call(Helper::ThrowIndexOutOfBounds, &[index, length], None, site);
        self.ir.unreachable();
        self.ir.start(inside);
    }
}

fn element_type(opcode: Opcode) -> Stored {
    use Opcode::*;
    match opcode {
        Iaload | Iastore => Some(Primitive::Int),
        Laload | Lastore => Some(Primitive::Long),
        Faload | Fastore => Some(Primitive::Float),
        Daload | Dastore => Some(Primitive::Double),
        Baload | Bastore => Some(Primitive::Byte),
        Caload | Castore => Some(Primitive::Char),
        Saload | Sastore => Some(Primitive::Short),
        _ => None,
    }
}
