//! Which instruction has pushed each slot of the operand stack.
//!
//! HotSpot's words depend on how far its search has come, so this is no fixed point. It reads the
//! code from the top, again if need be, and stops on first arriving at the instruction that failed.

use alloc::vec::Vec;

use crate::attribute::Code;
use crate::instruction::{Instruction, Opcode, Operands, slots};
use crate::pool::Pool;
use crate::{CodeOffset, LocalSlot};

/// The instructions, stack slots and descriptor bytes that one search may go through.
const MAX_STEPS: usize = 4 << 20;

/// What is known before one instruction.
#[derive(Clone, Default)]
pub(super) struct State {
    /// The offset of what has pushed each slot. `None` where paths disagree.
    stack: Vec<Option<u16>>,
    /// A bit for each of the first 64 variables that has been stored to.
    stored: u64,
}

impl State {
    /// The instruction that has pushed the slot with `depth` others above it.
    pub(super) fn origin(&self, depth: usize) -> Option<CodeOffset> {
        Some(CodeOffset((*self.stack.iter().nth_back(depth)?)?.into()))
    }

    /// Whether a variable is known to hold what the method was called with.
    pub(super) fn is_untouched(&self, slot: LocalSlot) -> bool {
        bit(slot) & !self.stored != 0
    }

    /// `None` if the stack is too short, which it never is in verified code.
    fn execute(&mut self, pool: Pool<'_>, instruction: &Instruction<'_>) -> Option<()> {
        use Opcode::*;
        let opcode = instruction.opcode.general();
        if let (Istore | Lstore | Fstore | Dstore | Astore, Operands::Local(slot)) =
            (opcode, instruction.operands)
        {
            self.stored |= bit(slot);
        }
        let height = self.stack.len();
        match opcode {
            Checkcast => {}
            Swap => self.stack[height.checked_sub(2)?..].reverse(),
            Dup => self.duplicate(1, 0)?,
            DupX1 => self.duplicate(1, 1)?,
            DupX2 => self.duplicate(1, 2)?,
            Dup2 => self.duplicate(2, 0)?,
            Dup2X1 => self.duplicate(2, 1)?,
            Dup2X2 => self.duplicate(2, 2)?,
            _ => {
                let (pops, pushes) = slots::stack_effect(pool, instruction);
                self.stack.truncate(height.checked_sub(pops)?);
                self.stack
                    .extend(core::iter::repeat_n(instruction.offset.0.try_into().ok(), pushes));
            }
        }
        Some(())
    }

    /// Copies the top `count` slots to below the next `skipped`.
    fn duplicate(&mut self, count: usize, skipped: usize) -> Option<()> {
        let start = self.stack.len().checked_sub(count + skipped)?;
        self.stack.extend_from_within(start + skipped..);
        self.stack[start..][..count + skipped].rotate_right(count);
        Some(())
    }

    fn merge(&mut self, other: &Self) {
        self.stored |= other.stored;
        for (own, other) in self.stack.iter_mut().zip(&other.stack) {
            own.take_if(|own| Some(*own) != *other);
        }
    }
}

fn bit(slot: LocalSlot) -> u64 {
    1_u64.checked_shl(slot.0.into()).unwrap_or(0)
}

pub(super) struct Origins {
    /// By offset.
    states: Vec<Option<State>>,
    steps_left: usize,
    /// Whether this pass has come to an instruction for the first time.
    has_advanced: bool,
}

impl Origins {
    /// `None` if the code is broken on the way to `goal`, or is past the limit.
    pub(super) fn up_to(pool: Pool<'_>, code: &Code<'_>, goal: CodeOffset) -> Option<Self> {
        let length = Some(code.bytecode().len()).filter(|&it| it <= Code::MAX_LENGTH)?;
        let states = alloc::vec![None; length + 1];
        let mut origins = Self { states, steps_left: MAX_STEPS, has_advanced: true };
        origins.states[0] = Some(State::default());
        for target in code.handlers().map(|handler| handler.target) {
            let caught = || State { stack: alloc::vec![target.0.try_into().ok()], stored: 0 };
            origins.states.get_mut(target.index())?.get_or_insert_with(caught);
        }
        while core::mem::take(&mut origins.has_advanced) {
            for instruction in code.instructions() {
                let instruction = instruction.ok()?;
                origins.follow(pool, &instruction)?;
                if instruction.end == goal && origins.before(goal).is_some() {
                    return Some(origins);
                }
            }
        }
        Some(origins)
    }

    /// `None` if the search has not come to this instruction.
    pub(super) fn before(&self, offset: CodeOffset) -> Option<&State> {
        self.states.get(offset.index())?.as_ref()
    }

    fn follow(&mut self, pool: Pool<'_>, instruction: &Instruction<'_>) -> Option<()> {
        self.spend(1)?;
        let Some(mut state) = self.before(instruction.offset).cloned() else { return Some(()) };
        let descriptor = instruction.pool_index().map(|index| slots::descriptor(pool, index));
        self.spend(state.stack.len() + descriptor.unwrap_or_default().len())?;
        state.execute(pool, instruction)?;

        // As in HotSpot, the case behind a switch comes first, and what one target has learnt
        // from other paths is passed on to the targets after it.
        let next = instruction.end;
        let has_next = instruction.opcode.falls_through()
            || matches!(instruction.operands, Operands::Switch(_))
                && instruction.targets().any(|target| target == next);
        for target in has_next.then_some(next).into_iter().chain(instruction.targets()) {
            self.spend(1 + state.stack.len())?;
            let known = self.states.get_mut(target.index())?;
            match known {
                Some(known) if known.stack.len() != state.stack.len() => return None,
                Some(known) => state.merge(known),
                None => self.has_advanced = true,
            }
            *known = Some(state.clone());
        }
        Some(())
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }
}
