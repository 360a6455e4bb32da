//! Making arrays, and their elements.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Value};
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{Primitive, ValueKind};
use vm_classfile::instruction::Opcode;

use super::fields::{Place, Stored, kind_of, size_of};
use super::state::Operand;
use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::{Error, ErrorKind, Helper, Result};

impl Translator<'_> {
    pub(super) fn new_primitive_array(&mut self, code: u8) -> Result<()> {
        if Primitive::from_array_type(code).is_none() {
            let message = format_args!("newarray has the unknown type {code}");
            return Err(Error::new(ErrorKind::Bytecode, message));
        }
        let code = self.ir.int(code.into());
        self.new_array(Helper::NewArray, code);
        Ok(())
    }

    pub(super) fn new_object_array(&mut self, index: PoolIndex) -> Result<()> {
        let class = self.class(index)?;
        self.new_array(Helper::NewObjectArray, class);
        Ok(())
    }

    fn new_array(&mut self, helper: Helper, element: Value) {
        let known = self.state.operand(self.state.below(0)).known;
        let length = self.pop(ValueKind::Int);
        let array = self.allocate(helper, &[element, length]);
        self.state.push(Operand { known, ..Operand::not_null(array) });
    }

    pub(super) fn new_multi_array(&mut self, index: PoolIndex, dimensions: u8) -> Result<()> {
        let mut arguments = vec![self.class(index)?];
        self.pop_all(dimensions.into(), &mut arguments);
        let array = self.allocate(Helper::NewMultiArray, &arguments);
        self.state.push(Operand::not_null(array));
        Ok(())
    }

    pub(super) fn array_length(&mut self) {
        let array = self.checked_reference(self.state.below(0));
        let length = self.length_of(array);
        self.state.discard(1);
        self.push(ValueKind::Int, length);
    }

    fn length_of(&mut self, array: Value) -> Value {
        self.ir.ins().load(I32, trusted(), array, i32::from(self.layout.array_length.0))
    }

    pub(super) fn load_element(&mut self, opcode: Opcode) {
        let stored = element_type(opcode);
        self.check_element(self.state.below(1));
        let place = self.element(self.state.below(1), stored);
        let value = self.read(place, stored);
        self.state.discard(2);
        self.push(kind_of(stored), value);
    }

    pub(super) fn store_element(&mut self, opcode: Opcode) {
        let stored = element_type(opcode);
        let slots = kind_of(stored).slots();
        let known = self.state.operand(self.state.below(slots - 1)).known;
        let slot = self.state.below(slots + 1);
        self.check_element(slot);
        if opcode == Opcode::Aastore {
            // The array may move meanwhile, so its element is found afterwards.
            let arguments = [self.value(slot + 2), self.value(slot)];
            let site = self.safepoint();
            self.call(Helper::CheckStore, &arguments, None, site);
        }
        let (place, array) = (self.element(slot, stored), self.value(slot));
        let mut value = self.pop(kind_of(stored));
        self.state.discard(2);
        if let (Opcode::Bastore, Some(booleans)) = (opcode, self.layout.boolean_array)
            && !matches!(known, Some(0 | 1))
        {
            let class = self.ir.class_of(array, self.layout.class);
            let is_boolean = self.ir.ins().icmp_imm_u(IntCC::Equal, class, booleans.0 as i64);
            let bit = self.ir.ins().band_imm_u(value, 1);
            value = self.ir.ins().select(is_boolean, bit, value);
        }
        self.write(place, stored, value);
    }

    /// Checks the array in a slot and the index in the next.
    fn check_element(&mut self, slot: usize) {
        let array = self.checked_reference(slot);
        let known_index = self.state.operand(slot + 1).known.filter(|&index| index >= 0);
        let known_length = self.state.operand(slot).known;
        // An array's initialiser needs no checks.
        if known_index.zip(known_length).is_none_or(|(index, length)| index >= length) {
            self.check_bounds(array, slot + 1);
        }
    }

    /// The element of the array in a slot, at the index in the next.
    fn element(&mut self, slot: usize, stored: Stored) -> Place {
        let array = self.value(slot);
        let (start, size) = (i32::from(self.layout.array_elements.0), size_of(stored) as i32);
        let known_index = self.state.operand(slot + 1).known.filter(|&index| index >= 0);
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
