//! Jumps, branches, returns and handlers.
//!
//! A block with one predecessor takes over its state. Where paths merge, live numbers and the
//! stack travel as block parameters, and the other locals in their homes.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};
use vm_classfile::descriptor::{FieldType, ValueKind};
use vm_classfile::frames::{BlockId, Locals, SlotKind};
use vm_classfile::instruction::Opcode;

use super::state::{Operand, Slot};
use super::translator::Translator;
use crate::ir::{WORD, type_of};
use crate::{Error, Helper, Result, Target};

/// A jump's target with its arguments.
pub(super) struct Edge {
    pub(super) block: Block,
    pub(super) arguments: Vec<BlockArg>,
}

impl<'a> Translator<'a> {
    /// The slots that a block starts with, by their positions in the state.
    fn live_slots(&self, block: BlockId) -> impl Iterator<Item = (usize, ValueKind)> + use<'a> {
        let (frame, slots) = (self.flow.frame(block), self.liveness.slots());
        let live = self.liveness.before(self.flow.block(block).steps().start);
        let locals = slots.iter().enumerate().filter(move |(local, _)| live.may_contain(*local));
        let locals = locals.map(move |(local, &slot)| (local, frame.local(slot)));
        let stack = (slots.len()..).zip(frame.stack().iter().copied());
        locals.chain(stack).filter_map(|(slot, kind)| match kind {
            SlotKind::Value(kind) => Some((slot, kind)),
            _ => None,
        })
    }

    fn is_parameter(&self, slot: usize, kind: ValueKind) -> bool {
        slot >= self.state.locals || kind != ValueKind::Reference && Locals::tracks(slot)
    }

    pub(super) fn declare_handlers(&mut self) {
        let mut landings = Vec::new();
        for handler in self.flow.blocks().filter(|&it| self.flow.block(it).is_handler()) {
            let handler = handler.index();
            landings.push((handler, *self.entries[handler].landing.insert(self.ir.new_block())));
        }
        if !landings.is_empty() {
            self.ir.declare_handlers(landings);
        }
    }

    pub(super) fn enter_block(&mut self) -> Result<()> {
        let block = self.current_block();
        if let Some(landing) = self.entries[self.block.index()].landing {
            self.catch(landing);
        }
        let entry = &mut self.entries[self.block.index()];
        match (entry.block, entry.state.take()) {
            (_, _) if block.is_merge() => self.merge(),
            (Some(start), Some(state)) => {
                self.ir.start(start);
                self.state = state;
            }
            (None, _) => {}
            (Some(_), None) => return Err(Error::internal("a block has no state")),
        }
        if block.is_loop_header() && self.layout.polls {
            self.poll();
        }
        Ok(())
    }

    fn catch(&mut self, landing: Block) {
        self.ir.start(landing);
        self.state.clear();
        for (local, kind) in self.live_slots(self.block) {
            if local < self.state.locals {
                let is_not_null = self.never_null.contains(local);
                self.state.slots[local] =
                    Slot::Holds(Operand { is_not_null, ..Operand::at_home(kind) });
            }
        }
        let exception = self.ir.func.dfg.append_block_param(landing, WORD);
        self.state.push(Operand::not_null(exception));
        self.go_to(self.block, self.block.index());
    }

    fn merge(&mut self) {
        let start = self.start_of(self.block);
        self.ir.start(start);
        self.state.clear();
        let depth = self.flow.frame(self.block).stack().len();
        self.state.slots.resize(self.state.locals + depth, Slot::Empty);
        // The edges that close a loop are not translated yet.
        let is_complete = !self.current_block().is_loop_header();
        let not_null = self.entries[self.block.index()].not_null.filter(|_| is_complete);
        let not_null = not_null.unwrap_or(self.never_null);
        for (slot, kind) in self.live_slots(self.block) {
            let mut operand = match self.is_parameter(slot, kind) {
                true => {
                    Operand::new(kind, self.ir.func.dfg.append_block_param(start, type_of(kind)))
                }
                false => Operand::at_home(kind),
            };
            operand.is_not_null = slot < self.state.locals && not_null.contains(slot);
            self.state.slots[slot] = Slot::Holds(operand);
        }
    }

    fn start_of(&mut self, block: BlockId) -> Block {
        *self.entries[block.index()].block.get_or_insert_with(|| self.ir.new_block())
    }

    /// Readies the state for a jump to a block. The jump must follow with no call between.
    pub(super) fn edge(&mut self, target: BlockId) -> Edge {
        let mut edge = Edge { block: self.start_of(target), arguments: Vec::new() };
        if !self.flow.block(target).is_merge() {
            self.entries[target.index()].state = Some(self.state.clone());
            return edge;
        }
        let mut not_null = Locals::NONE;
        for (slot, kind) in self.live_slots(target) {
            if self.is_parameter(slot, kind) {
                edge.arguments.push(self.value(slot).into());
            } else {
                self.send_home(slot);
                if self.state.operand(slot).is_not_null {
                    not_null = not_null | Locals::only(slot);
                }
            }
        }
        self.jump_arguments += edge.arguments.len();
        let so_far = self.entries[target.index()].not_null.unwrap_or(Locals::ALL);
        self.entries[target.index()].not_null = Some(so_far & not_null);
        edge
    }

    /// Goes to a block. If its position is the `next` to be translated, and it is no merge, it takes no jump.
    pub(super) fn go_to(&mut self, target: BlockId, next: usize) {
        if target.index() != next || self.flow.block(target).is_merge() {
            let edge = self.edge(target);
            self.ir.ins().jump(edge.block, &edge.arguments);
        }
    }

    /// Goes to the only successor: at `goto`, `jsr` or `ret`, or where a block simply ends.
    pub(super) fn jump(&mut self) {
        self.go_to(self.flow.successors(self.block)[0], self.block.index() + 1);
    }

    pub(super) fn branch(&mut self, opcode: Opcode) {
        use Opcode::*;
        let condition = match opcode {
            Goto => return self.jump(),
            Jsr => {
                self.state.slots.push(Slot::Empty);
                return self.jump();
            }
            Ifnull | Ifnonnull => return self.branch_on_null(opcode == Ifnull),
            Ifne => self.pop(ValueKind::Int),
            Ifeq => {
                let (value, successors) =
                    (self.pop(ValueKind::Int), self.flow.successors(self.block));
                let (taken, other) = (self.edge(successors[0]), self.edge(successors[1]));
                return self.choose(value, &other, &taken);
            }
            Iflt | Ifge | Ifgt | Ifle => {
                let value = self.pop(ValueKind::Int);
                self.ir.ins().icmp_imm_s(relation(opcode), value, 0)
            }
            _ => {
                let (left, right) =
                    (self.value(self.state.below(1)), self.value(self.state.below(0)));
                self.state.discard(2);
                self.ir.ins().icmp(relation(opcode), left, right)
            }
        };
        self.branch_if(condition);
    }

    /// Ends the block with the branch that is its last instruction.
    pub(super) fn branch_if(&mut self, condition: Value) {
        let successors = self.flow.successors(self.block);
        let (taken, other) = (self.edge(successors[0]), self.edge(successors[1]));
        self.choose(condition, &taken, &other);
    }

    fn branch_on_null(&mut self, jumps_if_null: bool) {
        let tested = self.state.slots[self.state.below(0)];
        let reference = self.pop(ValueKind::Reference);
        let successors = self.flow.successors(self.block);
        let if_null = self.edge(successors[usize::from(!jumps_if_null)]);
        if let Slot::SameAs(local) = tested {
            self.state.operand(local).is_not_null = true;
        }
        let if_not_null = self.edge(successors[usize::from(jumps_if_null)]);
        self.choose(reference, &if_not_null, &if_null);
    }

    pub(super) fn choose(&mut self, condition: Value, then: &Edge, other: &Edge) {
        self.ir.ins().brif(condition, then.block, &then.arguments, other.block, &other.arguments);
    }

    pub(super) fn leave_method(&mut self) {
        if self.is_locked {
            let object = self.load_from_frame(ValueKind::Reference, self.tables.monitor);
            self.is_locked = false;
            let site = self.safepoint_outside_handlers();
            self.call(Helper::MonitorExit, &[object], None, site);
            self.is_locked = true;
        }
        // Final fields must be visible before the object is. x86-64 keeps stores in order.
        if self.target != Target::X86_64 && self.method.is_constructor() && self.has_final_fields()
        {
            self.ir.ins().fence();
        }
        let result = self.result.map(|result| match result {
            FieldType::Primitive(primitive) => self.pop_narrowed(primitive),
            _ => self.pop(ValueKind::Reference),
        });
        self.ir.ins().return_(result.as_slice());
    }

    fn has_final_fields(&self) -> bool {
        self.method.class().fields().any(|it| it.flags().is_final() && !it.flags().is_static())
    }

    pub(super) fn throw(&mut self) {
        let exception = self.pop(ValueKind::Reference);
        let site = self.throwing_site();
        self.call(Helper::Throw, &[exception], None, site);
        self.ir.unreachable();
    }
}

/// What a branch tests.
pub(super) fn relation(branch: Opcode) -> IntCC {
    use Opcode::*;
    match branch {
        Ifeq | IfIcmpeq | IfAcmpeq => IntCC::Equal,
        Iflt | IfIcmplt => IntCC::SignedLessThan,
        Ifge | IfIcmpge => IntCC::SignedGreaterThanOrEqual,
        Ifgt | IfIcmpgt => IntCC::SignedGreaterThan,
        Ifle | IfIcmple => IntCC::SignedLessThanOrEqual,
        _ => IntCC::NotEqual,
    }
}
