//! The five invokes: from the VM's answer to the cheapest way that it allows.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I8;
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_classfile::instruction::Opcode;

use super::inlining::Candidate;
use super::narrow::result_type;
use super::routes::Call;
use super::state::Path;
use super::translator::Translator;
use crate::ir::{WORD, trusted};
use crate::runtime::Route;
use crate::{Address, Callee, Constant, Error, ErrorKind, Guard, Guess, Result, VtableOffset};

impl Translator<'_> {
    pub(super) fn invoke(&mut self, opcode: Opcode, index: PoolIndex) -> Result<()> {
        let pool = self.method.class().pool();
        let reference =
            (opcode != Opcode::Invokedynamic).then(|| pool.member(index)).transpose()?;
        let descriptor = reference
            .map_or_else(|| pool.dynamic(index).map(|it| it.descriptor), |it| Ok(it.descriptor));
        let descriptor = MethodDescriptor::parse(descriptor?)?;
        let has_receiver = !matches!(opcode, Opcode::Invokestatic | Opcode::Invokedynamic);
        let first =
            self.state.slots.len() - descriptor.parameter_slots() - usize::from(has_receiver);
        let mut call = Call { first, has_receiver, result: descriptor.result() };

        let callee = self.ask(first..self.state.slots.len(), |vm, site| match reference {
            Some(reference) => vm.callee(site, reference),
            None => vm.dynamic_callee(site),
        });
        let Some(callee) = callee else {
            if !self.exit_if_unreached() {
                let destination = self.late_destination(call);
                self.make_call(destination, call);
            }
            return Ok(());
        };
        if callee.is_native {
            self.narrow_arguments(descriptor);
        }
        self.initialize(callee.initialization);
        call.has_receiver |= callee.has_receiver;
        if call.has_receiver {
            self.check_not_null(first);
        }
        let mut paths = self.call_guesses(callee, call)?;
        if self.is_open {
            callee.appendix.inspect(|&root| self.push_constant(Constant::Object(root)));
            let candidate = self.candidate(callee);
            paths.extend(self.call_known(callee, candidate, call)?);
        }
        self.join(paths);
        Ok(())
    }

    /// Gives the paths on which a guess was right. The current one goes on for the other receivers,
    /// unless it has left for the interpreter.
    fn call_guesses(&mut self, general: Callee, call: Call<'_>) -> Result<Vec<Path>> {
        let mut paths = Vec::new();
        if !call.has_receiver
            || !matches!(general.route, Route::Vtable(_) | Route::Selected(_) | Route::Found(..))
        {
            return Ok(paths);
        }
        let guesses = self.ask(call.first..self.state.slots.len(), |vm, site| vm.guesses(site));
        let mut covers_all = general.is_unlikely && !guesses.is_empty();
        for Guess { guard, callee } in guesses {
            let candidate = self.candidate(callee);
            if candidate.is_none() && callee.intrinsic.is_none() && callee.shortcut.is_none() {
                covers_all = false;
                continue;
            }
            let others = self.guard(guard, call.first);
            paths.extend(self.call_known(callee, candidate, call)?);
            self.resume(others);
        }
        if covers_all {
            self.make_cold();
            if self.whole.has_exits {
                self.exit();
            }
        }
        Ok(paths)
    }

    /// Goes on for the receivers that pass, and gives the path for the others.
    fn guard(&mut self, guard: Guard, receiver: usize) -> Path {
        let fails = match guard {
            Guard::Class(class) => self.differs_from(receiver, class),
            Guard::Probe(probe) => {
                let class = self.class_of(receiver);
                self.misses(class, probe).0
            }
        };
        let others = self.split_off(fails);
        if let Guard::Class(class) = guard {
            self.learn_class(receiver, class, true);
        }
        others
    }

    /// Ends the path, and gives those on which the callee has returned.
    fn call_known(
        &mut self,
        callee: Callee,
        candidate: Option<Candidate>,
        call: Call<'_>,
    ) -> Result<Vec<Path>> {
        let result = call.result.map(FieldType::kind);
        if let Some(paths) = callee.intrinsic.and_then(|it| self.intrinsic(it, call.first, result))
        {
            return Ok(paths);
        }
        let spared = match (callee.condition, callee.shortcut, candidate) {
            (Some(flag), _, _) => Some(self.skip_unless(flag, call)?),
            (_, Some(shortcut), _) => Some(self.try_shortcut(shortcut, call)),
            (_, _, Some(candidate)) => match self.inline(candidate, call)? {
                Some(paths) => return Ok(paths),
                None => None,
            },
            _ => None,
        };
        let destination = self.destination(callee, call)?;
        self.make_call(destination, call);
        Ok(spared.into_iter().chain([self.suspend()]).collect())
    }

    /// Goes on where the call is needed, and gives the path that leaves it out.
    fn skip_unless(&mut self, flag: VtableOffset, call: Call<'_>) -> Result<Path> {
        if !call.has_receiver || call.result.is_some() {
            let why = "only the call of a void instance method can be left out";
            return Err(Error::new(ErrorKind::Answer, why));
        }
        let class = self.class_of(call.first);
        let is_set = self.ir.ins().load(I8, trusted(), class, flag.0);
        let (needed, mut skipped) = self.fork(is_set);
        skipped.state.slots.truncate(call.first);
        self.resume(needed.cold());
        Ok(skipped)
    }

    /// Goes on where the shortcut has declined, and gives the path that has its result.
    fn try_shortcut(&mut self, shortcut: Address, call: Call<'_>) -> Path {
        let mut arguments = self.values_from(call.first);
        arguments.push(self.ir.ins().get_pinned_reg(WORD));
        let function = self.ir.address(shortcut);
        let attempt = self.ir.call_address(function, &arguments, &[WORD]);
        let bits = self.ir.func.dfg.first_result(attempt);
        let has_declined = self.ir.ins().icmp_imm_s(IntCC::Equal, bits, Callee::DECLINED as i64);
        let declined = self.split_off(has_declined);
        self.state.slots.truncate(call.first);
        if let Some(result) = call.result {
            let value = self.ir.low_bits(bits, result_type(result));
            self.push_result(result, value);
        }
        let done = self.suspend();
        self.resume(declined.cold());
        done
    }
}
