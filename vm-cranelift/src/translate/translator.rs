//! What is known while one method is translated.

use cranelift_codegen::ir::{Block, StackSlot};
use vm_classfile::descriptor::FieldType;
use vm_classfile::frames::{self, BlockId, ControlFlow, Liveness, Locals};
use vm_classfile::instruction::{Instruction, Opcode};
use vm_classfile::{Method, PoolIndex};

use super::state::State;
use super::tables::Tables;
use crate::ir::Ir;
use crate::{Error, Layout, Result, Runtime, Target, Use};

/// Cranelift numbers 2²¹ virtual registers, and needs a few for some instructions.
const MAX_INSTRUCTIONS: usize = 1 << 19;
/// Bounds the memory for the values that jumps pass, which are no instructions.
const MAX_JUMP_ARGUMENTS: usize = 1 << 21;

pub(super) struct Translator<'a> {
    pub(super) method: Method<'a>,
    pub(super) result: Option<FieldType<'a>>,
    pub(super) runtime: &'a mut dyn Runtime,
    pub(super) layout: Layout,
    pub(super) target: Target,
    pub(super) flow: &'a ControlFlow<'a>,
    pub(super) liveness: &'a Liveness,
    pub(super) ir: Ir<'a>,
    pub(super) state: State,
    /// How each block of the bytecode is entered.
    pub(super) entries: Vec<Entry>,
    /// The block and the step that are being translated.
    pub(super) block: BlockId,
    pub(super) step: usize,
    /// The area of the frame that has the homes.
    pub(super) frame: StackSlot,
    /// The offset of each slot's home, once it has one.
    pub(super) homes: Vec<Option<u32>>,
    /// `this`, unless the method overwrites it.
    pub(super) never_null: Locals,
    /// Whether the method holds its own monitor here.
    pub(super) is_locked: bool,
    pub(super) jump_arguments: usize,
    pub(super) tables: Tables,
}

/// How a block of the bytecode is entered.
#[derive(Default)]
pub(super) struct Entry {
    /// `None` if nothing has jumped to it, as when the block before it simply goes on.
    pub(super) block: Option<Block>,
    /// Where an exception arrives.
    pub(super) landing: Option<Block>,
    /// What its only predecessor left.
    pub(super) state: Option<State>,
    /// The locals that were not null on each edge so far.
    pub(super) not_null: Option<Locals>,
}

impl<'a> Translator<'a> {
    pub(super) fn current_block(&self) -> &'a frames::Block {
        self.flow.block(self.block)
    }

    pub(super) fn check_size(&self) -> Result<()> {
        if self.ir.func.dfg.num_insts() > MAX_INSTRUCTIONS {
            let why = format_args!("it needs over {MAX_INSTRUCTIONS} instructions of IR");
            return Err(Error::too_large(why));
        }
        if self.jump_arguments > MAX_JUMP_ARGUMENTS {
            let why = format_args!("its jumps pass over {MAX_JUMP_ARGUMENTS} values");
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

    /// The current instruction, as the VM is asked about it.
    pub(super) fn use_of(&self, index: PoolIndex) -> Use<'a> {
        let Instruction { offset, opcode, .. } = *self.instruction();
        Use { method: self.method, offset, opcode, index }
    }
}
