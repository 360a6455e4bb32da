//! The five invokes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use cranelift_codegen::isa::CallConv;
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{FieldType, MethodDescriptor, Primitive, ValueKind};
use vm_classfile::instruction::Opcode::{self, Ifeq, Ifne};

use super::Translator;
use super::fields::bits_of;
use super::state::{Operand, Slot};
use crate::ir::{WORD, trusted, type_of};
use crate::runtime::Route;
use crate::{Error, Helper, Result, Symbol};

/// Where a call goes.
enum Destination {
    Symbol(Symbol),
    Address(Value),
}

impl Translator<'_> {
    pub(super) fn invoke(&mut self, opcode: Opcode, index: PoolIndex) -> Result<()> {
        let reference = self.method.class().pool().member(index)?;
        let descriptor = MethodDescriptor::parse(reference.descriptor)?;
        let has_receiver = opcode != Opcode::Invokestatic;
        let destination = match self.runtime.callee(self.use_of(index), reference) {
            Some(callee) => {
                if callee.is_native {
                    self.narrow_arguments(descriptor);
                }
                self.initialize(callee.initialization);
                let slot = has_receiver.then(|| self.state.below(descriptor.parameter_slots()));
                let receiver = slot.map(|slot| self.checked_reference(slot));
                self.destination(callee.route, receiver)?
            }
            None => Destination::Symbol(Helper::Invoke.into()),
        };
        self.make_call(destination, descriptor, has_receiver);
        Ok(())
    }

    pub(super) fn invoke_dynamic(&mut self, index: PoolIndex) -> Result<()> {
        let descriptor =
            MethodDescriptor::parse(self.method.class().pool().dynamic(index)?.descriptor)?;
        self.make_call(Destination::Symbol(Helper::Invoke.into()), descriptor, false);
        Ok(())
    }

    fn narrow_arguments(&mut self, descriptor: MethodDescriptor<'_>) {
        let mut slot = self.state.slots.len() - descriptor.parameter_slots();
        for parameter in descriptor.parameters() {
            if let Some(small) = small_type(parameter) {
                let value = self.value(slot);
                let value = self.narrow(value, small);
                self.state.slots[slot] = Slot::Holds(Operand::new(ValueKind::Int, value));
            }
            slot += parameter.kind().slots();
        }
    }

    fn destination(&mut self, route: Route, receiver: Option<Value>) -> Result<Destination> {
        let address = match (route, receiver) {
            (Route::Direct(word), _) => return Ok(Destination::Symbol(Symbol::Method(word))),
            (Route::Cell(cell), _) => {
                let cell = self.ir.word(cell);
                self.ir.ins().load(WORD, trusted(), cell, 0)
            }
            (Route::Vtable(offset), Some(receiver)) => {
                let class = self.ir.class_of(receiver, self.layout.class);
                self.ir.ins().load(WORD, trusted(), class, offset)
            }
            (Route::Selected(word), Some(receiver)) => {
                let (word, site) = (self.ir.word(word), self.throwing_site());
                self.call_for(Helper::SelectMethod, &[receiver, word], WORD, site)
            }
            (_, None) => return Err(Error::internal("the VM's callee needs a receiver")),
        };
        Ok(Destination::Address(address))
    }

    fn make_call(&mut self, to: Destination, descriptor: MethodDescriptor<'_>, has_receiver: bool) {
        let mut arguments = Vec::new();
        self.pop_all(descriptor.parameter_slots() + usize::from(has_receiver), &mut arguments);
        let (result, site) = (descriptor.result().map(result_type), self.safepoint());
        let call = match to {
            Destination::Symbol(symbol) => self.call(symbol, &arguments, result, site),
            Destination::Address(address) => {
                let signature = self.ir.signature(CallConv::SystemV, &arguments, result.as_slice());
                let call = self.ir.ins().call_indirect(signature, address, &arguments);
                self.mark(call, site);
                call
            }
        };
        if let Some(result) = descriptor.result() {
            self.push_result(result, self.ir.func.dfg.first_result(call));
        }
    }

    /// Pushes what a call gave as its [`result_type`]. Any byte but 0 is `true`, as in JNI.
    pub(super) fn push_result(&mut self, result: FieldType<'_>, bits: Value) {
        let value = match small_type(result) {
            None => bits,
            // Nearly always a branch follows, which can test the byte as it is.
            Some(Primitive::Boolean) if matches!(self.next_opcode(), Some(Ifeq | Ifne)) => bits,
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
    small_type(result).map_or(type_of(result.kind()), |small| bits_of(Some(small)))
}
