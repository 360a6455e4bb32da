//! `boolean`, `byte`, `char` and `short`, which are an `int` on the stack and less elsewhere.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I32};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use vm_classfile::descriptor::{FieldType, MethodDescriptor, Primitive, ValueKind};

use super::translator::Translator;
use crate::ir::type_of;

impl Translator<'_> {
    pub(super) fn narrow(&mut self, value: Value, to: Primitive) -> Value {
        let signed = match to {
            Primitive::Boolean => return self.ir.ins().band_imm_u(value, 1),
            Primitive::Char => return self.ir.ins().band_imm_u(value, 0xffff),
            Primitive::Byte => self.ir.ins().ireduce(I8, value),
            Primitive::Short => self.ir.ins().ireduce(I16, value),
            _ => return value,
        };
        self.ir.ins().sextend(I32, signed)
    }

    /// Cuts the top of the stack to a type, as which it is returned or stored.
    pub(super) fn narrow_top(&mut self, to: Primitive) {
        if to.size() < 4 {
            self.narrow_slot(self.state.below(0), to);
        }
    }

    fn narrow_slot(&mut self, slot: usize, to: Primitive) {
        if !matches!(self.state.operand(slot).int(), Some(0 | 1)) {
            let value = self.value(slot);
            let value = self.narrow(value, to);
            self.state.slots[slot] = Some(self.new_operand(ValueKind::Int, value));
        }
    }

    pub(super) fn narrow_arguments(&mut self, descriptor: MethodDescriptor<'_>) {
        let mut slot = self.state.slots.len() - descriptor.parameter_slots();
        for parameter in descriptor.parameters() {
            small_type(parameter).inspect(|&small| self.narrow_slot(slot, small));
            slot += parameter.kind().slots();
        }
    }

    /// Pushes what a call gave as its [`result_type`]. Any byte but 0 is `true`, as in JNI.
    pub(super) fn push_result(&mut self, result: FieldType<'_>, bits: Value) {
        let value = match small_type(result) {
            None => bits,
            Some(Primitive::Boolean) => {
                let is_true = self.ir.ins().icmp_imm_s(IntCC::NotEqual, bits, 0);
                self.ir.ins().uextend(I32, is_true)
            }
            Some(Primitive::Char) => self.ir.ins().uextend(I32, bits),
            Some(_) => self.ir.ins().sextend(I32, bits),
        };
        self.push(result.kind(), value);
    }
}

/// `boolean`, `byte`, `char` or `short`.
fn small_type(of: FieldType<'_>) -> Option<Primitive> {
    match of {
        FieldType::Primitive(primitive) if primitive.size() < 4 => Some(primitive),
        _ => None,
    }
}

/// The part of its register that a result is in. C leaves anything in the rest.
pub(super) fn result_type(result: FieldType<'_>) -> Type {
    match small_type(result) {
        Some(Primitive::Boolean | Primitive::Byte) => I8,
        Some(_) => I16,
        None => type_of(result.kind()),
    }
}
