//! What is known while a method is translated.

use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::ir::{Block, Value};
use vm_classfile::descriptor::{FieldType, MethodDescriptor};
use vm_classfile::frames::{self, BlockId, CallPath, ControlFlow, Liveness, Locals};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::{CodeOffset, Method, PoolIndex};

use super::order::{Order, Rank};
use super::state::{Operand, Path, State};
use super::tables::Tables;
use crate::code::{Inlining, InliningId};
use crate::ir::Ir;
use crate::machine::Processor;
use crate::{Error, Facts, Layout, MethodWord, Result, Runtime, Use};

/// Cranelift numbers 2²¹ virtual registers, and needs a few for some instructions.
const MAX_INSTRUCTIONS: usize = 1 << 19;
/// Bounds the memory for the values that jumps pass, which are no instructions.
const MAX_JUMP_VALUES: usize = 1 << 21;

/// Enough to inline small methods.
const FREQUENCY_WITHOUT_PROFILE: f32 = 0.05;

/// What the compiled method shares with those that it inlines.
pub(super) struct Whole {
    pub(super) layout: Layout,
    pub(super) processor: Processor,
    pub(super) tables: Tables,
    /// The methods that wait for the one that is being translated, oldest first.
    pub(super) callers: Vec<Scope>,
    pub(super) cover: Cover,
    /// Whether the compiled method holds its own monitor here.
    pub(super) is_locked: bool,
    pub(super) has_exits: bool,
    /// Where all exits meet, once there is one.
    pub(super) exit: Option<Block>,
    /// The homes before this number have fixed uses.
    pub(super) fixed_homes: u32,
    /// The address of the homes, and the block that has it. Cranelift folds it into each access.
    pub(super) frame_address: Option<(Block, Value)>,
    pub(super) identities: u32,
    /// The slots of the paths that wait, and the arguments of the jumps so far.
    pub(super) jump_values: usize,
    /// The bytes of bytecode that have been inlined by choice.
    pub(super) inlined_size: usize,
    /// How many have been looked at for inlining.
    pub(super) bodies: usize,
}

/// The handlers that apply. Only the compiled method has any.
#[derive(Clone, Default)]
pub(super) struct Cover {
    pub(super) handlers: Range<usize>,
    pub(super) needed: Locals,
    /// How many locals that method has.
    pub(super) locals: usize,
}

/// A method at one of its instructions.
pub(super) struct Scope {
    pub(super) inlined: Option<MethodWord>,
    pub(super) offset: CodeOffset,
    pub(super) inlining: Option<InliningId>,
    /// Its first slot in the state.
    pub(super) base: usize,
    /// The bytecode's slot for each of its locals, and then that of its stack's bottom.
    pub(super) slots: Vec<u32>,
}

/// A method, and what is known of it before it is translated.
pub(super) struct Analysis<'a> {
    pub(super) method: Method<'a>,
    pub(super) descriptor: MethodDescriptor<'a>,
    pub(super) flow: &'a ControlFlow<'a>,
    pub(super) liveness: Liveness,
    pub(super) order: Order,
}

impl<'a> Analysis<'a> {
    pub(super) fn of(
        method: Method<'a>,
        flow: &'a ControlFlow<'a>,
        entry: BlockId,
    ) -> Result<Self> {
        let (descriptor, liveness) =
            (MethodDescriptor::parse(method.descriptor())?, Liveness::of(flow));
        Ok(Self { method, descriptor, flow, order: Order::of(flow, &liveness, entry), liveness })
    }

    pub(super) fn has_subroutines(&self) -> bool {
        self.flow
            .blocks()
            .next_back()
            .is_some_and(|last| self.flow.frame(last).path() != CallPath::MAIN)
    }
}

/// Translates the compiled method, or one copy of an inlined one.
pub(super) struct Translator<'a> {
    pub(super) method: Method<'a>,
    /// `None` for the compiled method.
    pub(super) inlined: Option<MethodWord>,
    pub(super) result: Option<FieldType<'a>>,
    pub(super) flow: &'a ControlFlow<'a>,
    pub(super) liveness: &'a Liveness,
    pub(super) order: &'a Order,
    pub(super) runtime: &'a mut dyn Runtime,
    pub(super) whole: &'a mut Whole,
    pub(super) ir: Ir<'a>,

    pub(super) state: State,
    /// Whether there is a path to add to. If not, the state means nothing.
    pub(super) is_open: bool,
    /// Where the method's locals lie in the state. Its stack follows them.
    pub(super) locals: Range<usize>,
    /// The block and the step that are being translated.
    pub(super) block: BlockId,
    pub(super) step: usize,
    /// How often that block runs, if the compiled method's hottest has 1.
    pub(super) frequency: f32,

    /// By rank.
    pub(super) entries: Vec<Entry>,
    /// No block before this one has a path that waits.
    pub(super) next: Rank,
    /// The paths that have left the method, each with its result on the stack.
    pub(super) returns: Vec<Path>,
}

/// How a block of the bytecode is entered.
#[derive(Default)]
pub(super) struct Entry {
    /// Those that have jumped to it.
    pub(super) paths: Vec<Path>,
    /// Once it has been translated, if it starts a loop.
    pub(super) header: Option<Rc<Header>>,
}

/// What a jump back to the start of a loop must supply.
pub(super) struct Header {
    pub(super) block: Block,
    /// The slots whose values are the block's parameters.
    pub(super) parameters: Vec<usize>,
    /// The slots that the loop expects in their homes.
    pub(super) at_home: Vec<(usize, Operand)>,
}

impl<'a> Translator<'a> {
    /// Its locals follow the slots that the state has.
    pub(super) fn new(
        analysis: &'a Analysis<'a>,
        inlined: Option<MethodWord>,
        runtime: &'a mut dyn Runtime,
        whole: &'a mut Whole,
        ir: Ir<'a>,
        mut state: State,
    ) -> Self {
        let Analysis { method, descriptor, flow, liveness, order } = analysis;
        let locals = state.slots.len()..state.slots.len() + liveness.slots().len();
        state.slots.resize(locals.end, None);
        Self {
            method: *method,
            inlined,
            result: descriptor.result(),
            flow,
            liveness,
            order,
            runtime,
            whole,
            ir,
            state,
            is_open: true,
            locals,
            block: order.blocks[0],
            step: flow.block(order.blocks[0]).steps().start,
            frequency: FREQUENCY_WITHOUT_PROFILE,
            entries: std::iter::repeat_with(Entry::default).take(order.blocks.len()).collect(),
            next: 0,
            returns: Vec::new(),
        }
    }

    pub(super) fn current_block(&self) -> &'a frames::Block {
        self.flow.block(self.block)
    }

    /// Goes to the first instruction of a block.
    pub(super) fn move_to(&mut self, block: BlockId) {
        (self.block, self.step) = (block, self.flow.block(block).steps().start);
        if self.inlined.is_none() {
            let (handlers, needed) =
                (self.current_block().handlers(), self.liveness.in_handlers_of(block));
            self.whole.cover = Cover { handlers, needed, locals: self.locals.end };
        }
    }

    pub(super) fn check_size(&self) -> Result<()> {
        if self.ir.func.dfg.num_insts() > MAX_INSTRUCTIONS {
            let why = format_args!("it needs over {MAX_INSTRUCTIONS} instructions of IR");
            return Err(Error::too_large(why));
        }
        if self.whole.jump_values > MAX_JUMP_VALUES {
            let why = format_args!("its jumps pass over {MAX_JUMP_VALUES} values");
            return Err(Error::too_large(why));
        }
        Ok(())
    }

    pub(super) fn instruction(&self) -> &'a Instruction<'a> {
        &self.flow.instructions()[self.step]
    }

    /// What follows in the same block.
    pub(super) fn next_opcode(&self) -> Option<Opcode> {
        let is_last = self.step + 1 == self.current_block().steps().end;
        (!is_last).then(|| self.flow.instructions()[self.step + 1].opcode)
    }

    /// Asks the VM about the current instruction, and shows it the operands in these slots.
    pub(super) fn ask<R>(
        &mut self,
        slots: Range<usize>,
        question: impl FnOnce(&mut dyn Runtime, Use<'_>) -> R,
    ) -> R {
        let operands: Vec<Facts> =
            self.state.slots[slots].iter().flatten().map(|it| it.facts).collect();
        let instruction @ &Instruction { offset, opcode, .. } = self.instruction();
        let index = instruction.pool_index().unwrap_or(PoolIndex(0));
        let (method, inlined) = (self.method, self.inlined);
        question(self.runtime, Use { method, inlined, offset, opcode, index, operands: &operands })
    }

    /// Asks a question that only resolves.
    pub(super) fn look_up<R>(
        &mut self,
        question: impl FnOnce(&mut dyn Runtime, Use<'_>) -> R,
    ) -> R {
        self.ask(0..0, question)
    }

    /// The current instruction as stack traces find it, if it is inlined.
    pub(super) fn inlining(&mut self) -> Option<InliningId> {
        let caller = self.whole.callers.last()?.inlining;
        let inlining =
            Inlining { method: self.inlined?, offset: self.instruction().offset, caller };
        let all = &mut self.whole.tables.inlinings;
        if all.last() != Some(&inlining) {
            all.push(inlining);
        }
        Some(InliningId(all.len() as u32 - 1))
    }

    /// `inlining` is only for those that inline from there.
    pub(super) fn scope(&self, inlining: Option<InliningId>) -> Scope {
        let stack = self.method.code().map_or(0, |code| code.max_locals() as u32);
        let slots = self.liveness.slots().iter().map(|slot| slot.0.into()).chain([stack]).collect();
        Scope {
            inlined: self.inlined,
            offset: self.instruction().offset,
            inlining,
            base: self.locals.start,
            slots,
        }
    }
}
