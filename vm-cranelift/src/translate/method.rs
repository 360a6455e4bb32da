//! The compiled method itself: its entry, its handlers and its return.

use cranelift_codegen::ir::{Block, Function, InstBuilder, StackSlotData, StackSlotKind, Value};
use cranelift_codegen::isa::CallConv;
use vm_classfile::LocalSlot;
use vm_classfile::descriptor::ValueKind;
use vm_classfile::frames::{BlockId, CallPath, ControlFlow, SlotKind};

use super::control::is_return;
use super::inlining::parameter_kinds;
use super::state::{Operand, Path, State};
use super::tables::{Home, Tables};
use super::translator::{Analysis, Cover, Translator, Whole};
use crate::ir::{Ir, WORD, trusted, type_of};
use crate::machine::Processor;
use crate::{Error, ErrorKind, Facts, Request, Result, Runtime};

/// Bounds the time for a method whose every instruction looks at every slot.
const MAX_STEPS_TIMES_SLOTS: usize = 1 << 28;

/// Fills an empty function.
pub(crate) fn translate(
    Request { method, loop_entry, has_exits, .. }: Request<'_>,
    flow: &ControlFlow<'_>,
    runtime: &mut dyn Runtime,
    processor: Processor,
    func: &mut Function,
) -> Result<Tables> {
    let no_entry = || Error::new(ErrorKind::Bytecode, "the code cannot be entered there");
    let entry =
        loop_entry.map_or(Some(BlockId::ENTRY), |offset| flow.block_at(CallPath::MAIN, offset));
    let analysis = Analysis::of(method, flow, entry.ok_or_else(no_entry)?)?;
    let locals = analysis.liveness.slots().len();
    if flow.instructions().len().saturating_mul(locals + flow.frames().deepest_stack())
        > MAX_STEPS_TIMES_SLOTS
    {
        return Err(Error::too_large("it has too many instructions for its slots"));
    }
    if loop_entry.is_some() && analysis.has_subroutines() {
        return Err(no_entry());
    }
    let frame = func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 3));
    let mut whole = Whole {
        layout: runtime.layout(),
        processor,
        tables: Tables::new(frame),
        callers: Vec::new(),
        cover: Cover::default(),
        is_locked: false,
        has_exits: has_exits && !analysis.has_subroutines(),
        exit: None,
        fixed_homes: match flow.handlers() {
            [] => method.flags().is_synchronized().into(),
            _ => Home::of_local(locals).0,
        },
        frame_address: None,
        identities: 0,
        jump_values: 0,
        inlined_size: 0,
        bodies: 0,
    };
    let kinds: Vec<_> = match loop_entry {
        Some(_) => vec![ValueKind::Long, ValueKind::Reference],
        None => parameter_kinds(method, analysis.descriptor).collect(),
    };
    let result = analysis.descriptor.result().map(|it| type_of(it.kind()));
    let ir = Ir::new(func, CallConv::SystemV, kinds.iter().copied().map(type_of), result);
    let parameters = ir.func.dfg.block_params(ir.block).to_vec();

    let mut translator =
        Translator::new(&analysis, None, runtime, &mut whole, ir, State::default());
    let landings = translator.declare_handlers();
    match loop_entry {
        Some(_) => translator.take_over(parameters[0], parameters[1]),
        None => translator.enter_method(&kinds, &parameters),
    }
    let start = translator.suspend();
    landings.into_iter().for_each(|(handler, landing)| translator.catch(handler, landing));
    translator.resume(start);
    translator.translate_blocks()?;
    translator.finish_returns();
    translator.finish_exits();
    Ok(whole.tables)
}

impl Translator<'_> {
    /// Gives the block in which an exception arrives, for each handler.
    fn declare_handlers(&mut self) -> Vec<(BlockId, Block)> {
        let handlers = self.order.blocks.iter().filter(|&&it| self.flow.block(it).is_handler());
        let landings: Vec<_> = handlers.map(|&handler| (handler, self.ir.new_block())).collect();
        if !landings.is_empty() {
            self.ir.declare_handlers(
                landings.iter().map(|(handler, landing)| (handler.index(), *landing)),
            );
        }
        landings
    }

    fn argument(&mut self, kind: ValueKind, value: Value, is_not_null: bool) -> Operand {
        let facts = Facts { is_argument: true, is_not_null, ..Facts::default() };
        Operand { facts, ..self.new_operand(kind, value) }
    }

    fn enter_method(&mut self, kinds: &[ValueKind], parameters: &[Value]) {
        let (has_receiver, mut arguments) = (!self.method.flags().is_static(), State::default());
        for (position, (&kind, &value)) in kinds.iter().zip(parameters).enumerate() {
            arguments.push(self.argument(kind, value, has_receiver && position == 0));
        }
        self.take_arguments(&arguments.slots);
        if self.method.flags().is_synchronized() {
            self.lock_method(has_receiver.then(|| parameters[0]));
        }
    }

    /// Starts with what an interpreter has at this address.
    fn take_over(&mut self, slots: Value, locked: Value) {
        let (frame, scope) = (self.flow.frame(self.block), self.scope(None));
        let (&stack, locals) = scope.slots.split_last().expect("it has a stack");
        let locals = locals.iter().map(|&slot| (slot, frame.local(LocalSlot(slot as u16))));
        let live = self.liveness.before(self.step);
        self.state.slots.clear();
        for (position, (slot, kind)) in
            locals.chain((stack..).zip(frame.stack().iter().copied())).enumerate()
        {
            let operand = match kind {
                SlotKind::Value(kind) if slot >= stack || live.may_contain(position) => {
                    let value =
                        self.ir.ins().load(type_of(kind), trusted(), slots, 8 * slot as i32);
                    Some(self.argument(kind, value, self.is_this(position)))
                }
                _ => None,
            };
            self.state.slots.push(operand);
        }
        if self.method.flags().is_synchronized() {
            self.hold_monitor(locked);
        }
    }

    /// Whether a local has the receiver throughout.
    fn is_this(&self, local: usize) -> bool {
        !self.method.flags().is_static()
            && self.local(LocalSlot(0)) == Some(local)
            && !self.liveness.written().may_contain(local)
    }

    /// Starts the path of an exception, with the locals from their fixed homes.
    fn catch(&mut self, handler: BlockId, landing: Block) {
        let state =
            State { slots: vec![None; self.locals.end], has_called: true, ..State::default() };
        self.resume(Path { block: landing, state, is_cold: true });
        let exception = self.ir.func.dfg.append_block_param(landing, WORD);
        let (frame, live) = (
            self.flow.frame(handler),
            self.liveness.before(self.flow.block(handler).steps().start),
        );
        for (local, &slot) in self.liveness.slots().iter().enumerate() {
            if let (SlotKind::Value(kind), true) = (frame.local(slot), live.may_contain(local)) {
                let value = self.load_from_frame(kind, Home::of_local(local));
                let facts = Facts { is_not_null: self.is_this(local), ..Facts::default() };
                self.state.slots[local] = Some(Operand { facts, ..self.new_operand(kind, value) });
            }
        }
        self.push_object(exception);
        self.go_to(handler);
    }

    /// Joins the paths that return. No handler covers what follows.
    fn finish_returns(&mut self) {
        let returns = std::mem::take(&mut self.returns);
        self.merge(returns);
        if self.is_open {
            (self.whole.cover, self.step) = (Cover::default(), self.last_return());
            self.unlock_method();
            // A method that calls none soon returns to one that polls, or polls in its loops.
            if self.state.has_called {
                self.poll();
            }
            let result = self.result.map(|it| self.pop(it.kind()));
            self.ir.ins().return_(result.as_slice());
        }
    }

    fn last_return(&self) -> usize {
        let found = self.flow.instructions().iter().rposition(|it| is_return(it.opcode));
        found.expect("a path has returned")
    }
}
