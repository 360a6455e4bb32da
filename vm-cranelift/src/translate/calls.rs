//! The five invokes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{BlockArg, InstBuilder, Type, Value};
use cranelift_codegen::isa::CallConv;
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::instruction::Opcode;

use super::narrow::result_type;
use super::sites::Ready;
use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::runtime::Route;
use crate::{Error, ErrorKind, Helper, Resolution, Result, Symbol, VtableOffset};

/// Where a call goes.
enum Destination {
    Symbol(Symbol),
    Address(Value),
    /// An address, or 0 for [`Helper::Invoke`].
    Late(Value),
}

impl Translator<'_> {
    pub(super) fn invoke(&mut self, opcode: Opcode, index: PoolIndex) -> Result<()> {
        let reference = self.method.class().pool().member(index)?;
        let descriptor = MethodDescriptor::parse(reference.descriptor)?;
        let has_receiver = opcode != Opcode::Invokestatic;
        let slot = has_receiver.then(|| self.state.below(descriptor.parameter_slots()));
        let destination = match self.runtime.callee(self.use_of(index), reference) {
            Some(callee) => {
                if callee.is_native {
                    self.narrow_arguments(descriptor);
                }
                self.initialize(callee.initialization);
                let receiver = slot.map(|slot| self.checked_reference(slot));
                if let Some(flag) = callee.condition {
                    return self.call_if(flag, callee.route, receiver, descriptor);
                }
                self.destination(callee.route, receiver)?
            }
            None => self.late_destination(index, slot),
        };
        self.make_call(destination, descriptor, has_receiver);
        Ok(())
    }

    pub(super) fn invoke_dynamic(&mut self, index: PoolIndex) -> Result<()> {
        let descriptor =
            MethodDescriptor::parse(self.method.class().pool().dynamic(index)?.descriptor)?;
        let destination = self.late_destination(index, None);
        self.make_call(destination, descriptor, false);
        Ok(())
    }

    fn call_if(
        &mut self,
        flag: VtableOffset,
        route: Route,
        receiver: Option<Value>,
        descriptor: MethodDescriptor<'_>,
    ) -> Result<()> {
        let (Some(receiver), None) = (receiver, descriptor.result()) else {
            let why = "only the call of a void instance method can be left out";
            return Err(Error::new(ErrorKind::Answer, why));
        };
        let class = self.ir.class_of(receiver, self.layout.class);
        let is_set = self.ir.ins().load(I8, trusted(), class, flag.0);
        let (to, mut arguments) = (self.destination(route, Some(receiver))?, Vec::new());
        self.pop_all(descriptor.parameter_slots() + 1, &mut arguments);
        let site = self.safepoint();
        let done = self.ir.start_unlikely(is_set);
        self.call_to(to, &arguments, None, site);
        self.ir.jump_and_start(done);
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
                let (word, site) = (self.ir.word(word.0), self.safepoint());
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

    /// Where a call goes that is not resolved yet, with the receiver in this slot.
    fn late_destination(&mut self, index: PoolIndex, receiver: Option<usize>) -> Destination {
        let Some(resolution) = self.resolution(index) else {
            return Destination::Symbol(Helper::Invoke.into());
        };
        let receiver = receiver.map(|slot| (self.value(slot), self.safepoint()));
        let (kind, word) = self.read_resolution(resolution);
        let (done, nowhere) = (self.ir.new_block(), self.ir.word(0));
        // `Invoke` also throws for a null receiver, after any error of linking.
        for needed in [Some(kind), receiver.as_ref().map(|it| it.0)].into_iter().flatten() {
            let next = self.ir.new_block();
            self.ir.ins().brif(needed, next, [], done, &[nowhere.into()]);
            self.ir.start(next);
        }
        let mut cell = word;
        if let Some((receiver, site)) = receiver {
            let is_selected =
                self.ir.ins().icmp_imm_u(IntCC::Equal, kind, i64::from(Resolution::SELECTED));
            let in_memory = self.ir.start_unlikely(is_selected);
            let code = self.call_for(Helper::SelectMethod, &[receiver, word], WORD, site);
            self.leave_with(done, code);

            self.ir.start(in_memory);
            let is_virtual =
                self.ir.ins().icmp_imm_u(IntCC::Equal, kind, i64::from(Resolution::VTABLE));
            let class = self.ir.class_of(receiver, self.layout.class);
            let entry = self.ir.ins().iadd(class, word);
            cell = self.ir.ins().select(is_virtual, entry, word);
        }
        let code = self.ir.ins().load(WORD, trusted(), cell, 0);
        self.leave_with(done, code);
        self.ir.start(done);
        Destination::Late(self.ir.func.dfg.append_block_param(done, WORD))
    }

    fn make_call(&mut self, to: Destination, descriptor: MethodDescriptor<'_>, has_receiver: bool) {
        let mut arguments = Vec::new();
        self.pop_all(descriptor.parameter_slots() + usize::from(has_receiver), &mut arguments);
        let (result, site) = (descriptor.result().map(result_type), self.safepoint());
        let value = self.call_to(to, &arguments, result, site);
        if let Some((result, value)) = descriptor.result().zip(value) {
            self.push_result(result, value);
        }
    }

    fn call_to(
        &mut self,
        to: Destination,
        arguments: &[Value],
        result: Option<Type>,
        site: Ready,
    ) -> Option<Value> {
        let call = match to {
            Destination::Symbol(symbol) => self.call(symbol, arguments, result, site),
            Destination::Address(address) => {
                let signature = self.ir.signature(CallConv::SystemV, arguments, result.as_slice());
                let call = self.ir.ins().call_indirect(signature, address, arguments);
                self.mark(call, site);
                call
            }
            Destination::Late(address) => {
                let (is_due, done) = (self.ir.is_zero(address), self.ir.new_block());
                let resolved = self.ir.start_unlikely(is_due);
                let helper = Destination::Symbol(Helper::Invoke.into());
                for (to, next) in [(helper, resolved), (Destination::Address(address), done)] {
                    let value = self.call_to(to, arguments, result, site.clone());
                    self.ir.ins().jump(done, value.map(BlockArg::from).as_slice());
                    self.ir.start(next);
                }
                return result.map(|it| self.ir.func.dfg.append_block_param(done, it));
            }
        };
        self.ir.func.dfg.inst_results(call).first().copied()
    }
}
