//! Which callees are inlined, and how.

use vm_classfile::descriptor::{FieldType, MethodDescriptor, ValueKind};
use vm_classfile::frames::{BlockId, ControlFlow};
use vm_classfile::instruction::Opcode;
use vm_classfile::{LocalSlot, Method};

use super::routes::Call;
use super::state::{Operand, Path};
use super::translator::{Analysis, Translator};
use crate::{Body, Callee, MethodWord, Result};

/// The most bytes of bytecode that are inlined at a call that has at least this frequency. The
/// smallest are less than the call.
const SIZES: [(f32, usize); 3] = [(0.3, 200), (0.02, 35), (0.0, SMALLEST)];
const SMALLEST: usize = 10;
/// Past this many bytes in one compiled method, only the smallest are inlined.
const BUDGET: usize = 1200;
const MAX_DEPTH: usize = 9;
const MAX_DEPTH_OF_SMALLEST: usize = 18;
/// Past this many instructions of IR, nothing is inlined.
const MAX_INSTRUCTIONS: usize = 20_000;
/// Nor past this many bodies, as one may need no IR at all.
const MAX_BODIES: usize = 2_000;

/// A callee that is worth inlining.
pub(super) struct Candidate(MethodWord, Body);

impl Translator<'_> {
    pub(super) fn candidate(&mut self, callee: Callee) -> Option<Candidate> {
        let has_room =
            self.ir.func.dfg.num_insts() < MAX_INSTRUCTIONS && self.whole.bodies < MAX_BODIES;
        let word = callee.body.filter(|_| has_room)?;
        let body = self.runtime.body(word)?;
        let method = body.class.method(body.position)?;
        let code = method
            .code()
            .filter(|code| code.handlers().is_empty() && !method.flags().is_synchronized())?;
        let (size, callers) = (code.bytecode().len(), &self.whole.callers);
        let is_worth = if body.is_forced || size <= SMALLEST {
            callers.len() < if body.is_forced { Body::MAX_DEPTH } else { MAX_DEPTH_OF_SMALLEST }
        } else {
            SIZES.iter().any(|&(frequency, largest)| self.frequency >= frequency && size <= largest)
                && self.whole.inlined_size + size <= BUDGET
                && callers.len() < MAX_DEPTH
        };
        let mut inlined = callers.iter().map(|it| it.inlined).chain([self.inlined]);
        (is_worth && (body.is_forced || !inlined.any(|it| it == Some(word))))
            .then_some(Candidate(word, body))
    }

    /// Gives the paths that return, each with the result in place of the arguments. With `None` the
    /// call must be made after all.
    pub(super) fn inline(
        &mut self,
        Candidate(word, body): Candidate,
        call: Call<'_>,
    ) -> Result<Option<Vec<Path>>> {
        let method = body.class.method(body.position).expect("it has been looked at");
        self.whole.bodies += 1;
        let Ok(flow) = ControlFlow::of(method) else { return Ok(None) };
        let analysis = Analysis::of(method, &flow, BlockId::ENTRY)?;
        if !can_be_inlined(&analysis) || !self.fits(method, analysis.descriptor, call) {
            return Ok(None);
        }
        if !body.is_forced {
            self.whole.inlined_size += method.code().map_or(0, |code| code.bytecode().len());
        }
        let arguments = self.state.slots.split_off(call.first);
        self.forget_dead();
        let inlining = self.inlining();
        self.whole.callers.push(self.scope(inlining));

        let state = self.suspend().state;
        let mut callee = Translator::new(
            &analysis,
            Some(word),
            self.runtime,
            self.whole,
            self.ir.reborrow(),
            state,
        );
        callee.frequency = self.frequency;
        let slots =
            usize::from(!method.flags().is_static()) + analysis.descriptor.parameter_slots();
        callee.take_arguments(&arguments[..slots]);
        callee.translate_blocks()?;
        let (mut returns, locals) = (callee.returns, callee.locals);
        returns.iter_mut().for_each(|path| drop(path.state.slots.drain(locals.clone())));
        self.whole.callers.pop();
        Ok(Some(returns))
    }

    /// Whether the method takes and gives what the call has.
    fn fits(&self, method: Method<'_>, descriptor: MethodDescriptor<'_>, call: Call<'_>) -> bool {
        let mut arguments = self.state.slots[call.first..].iter().flatten();
        parameter_kinds(method, descriptor)
            .all(|kind| arguments.next().is_some_and(|it| it.kind == kind))
            && descriptor.result().map(FieldType::kind) == call.result.map(FieldType::kind)
    }

    /// Fills the first locals, from an operand or a gap for each slot.
    pub(super) fn take_arguments(&mut self, arguments: &[Option<Operand>]) {
        for (slot, argument) in (0..).zip(arguments) {
            if let Some(local) = self.local(LocalSlot(slot)) {
                self.state.slots[local] = *argument;
            }
        }
    }
}

/// With the receiver, if there is one.
pub(super) fn parameter_kinds<'a>(
    method: Method<'_>,
    descriptor: MethodDescriptor<'a>,
) -> impl Iterator<Item = ValueKind> + Clone + use<'a> {
    let this = (!method.flags().is_static()).then_some(ValueKind::Reference);
    this.into_iter().chain(descriptor.parameters().map(FieldType::kind))
}

fn can_be_inlined(analysis: &Analysis<'_>) -> bool {
    let mut opcodes = analysis.flow.instructions().iter().map(|it| it.opcode);
    analysis.order.is_reducible
        && !analysis.has_subroutines()
        && !opcodes.any(|it| matches!(it, Opcode::Monitorenter | Opcode::Monitorexit))
}
