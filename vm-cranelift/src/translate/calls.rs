//! The five invokes.

use cranelift_codegen::ir::{InstBuilder, Value};
use cranelift_codegen::isa::CallConv;
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::instruction::Opcode;

use super::narrow::result_type;
use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::runtime::Route;
use crate::{Error, ErrorKind, Helper, Result, Symbol};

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

    fn destination(&mut self, route: Route, receiver: Option<Value>) -> Result<Destination> {
        let address = match (route, receiver) {
            (Route::Direct(word), _) => return Ok(Destination::Symbol(Symbol::Method(word))),
            (Route::Cell(cell), _) => {
                let cell = self.ir.address(cell);
                self.ir.ins().load(WORD, trusted(), cell, 0)
            }
            (Route::Vtable(offset), Some(receiver)) => {
                let class = self.ir.class_of(receiver, self.layout.class);
                self.ir.ins().load(WORD, trusted(), class, offset.0)
            }
            (Route::Selected(word), Some(receiver)) => {
                let (word, site) = (self.ir.word(word.0), self.throwing_site());
                self.call_for(Helper::SelectMethod, &[receiver, word], WORD, site)
            }
            (_, None) => {
                return Err(Error::new(
                    ErrorKind::Answer,
                    "a static callee cannot depend on a receiver",
                ));
            }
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
}
