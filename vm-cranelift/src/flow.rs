//! The basic blocks of a method, and which local variables are still needed where.

use std::ops::Range;

use vm_classfile::attribute::{Code, Handler};
use vm_classfile::frames::{CallPath, Frame, Frames, SlotKind};
use vm_classfile::instruction::{Instruction, Opcode, Operands};
use vm_classfile::{CodeOffset, LocalSlot};

use crate::{Error, Result};

/// The most entries in all the lists of handlers that cover a block.
const MAX_CATCHES: usize = 1 << 22;
/// Compilers' loops settle in a few passes. After this many, every local counts as live.
const MAX_PASSES: usize = 32;

/// A set of local variables, by their numbers. It knows of the first 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Locals(u64);

impl Locals {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(!0);

    pub(crate) fn only(local: usize) -> Self {
        Self(if Self::tracks(local) { 1 << local } else { 0 })
    }

    pub(crate) fn tracks(local: usize) -> bool {
        local < 64
    }

    pub(crate) fn contains(self, local: usize) -> bool {
        self.0 & Self::only(local).0 != 0
    }

    pub(crate) fn may_contain(self, local: usize) -> bool {
        !Self::tracks(local) || self.contains(local)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A reachable instruction. One in a subroutine is a step for each path that leads there.
pub(crate) struct Step<'a> {
    pub(crate) instruction: Instruction<'a>,
    pub(crate) frame: Frame<'a>,
    /// The locals that may be read from here on, before they are written.
    pub(crate) live: Locals,
    reads: Locals,
    writes: Locals,
    block: usize,
}

#[derive(Default)]
pub(crate) struct Block {
    pub(crate) steps: Range<usize>,
    successors: Range<usize>,
    /// Its handlers, in [`Flow::catches`].
    pub(crate) catches: Range<usize>,
    /// The locals that those handlers need.
    pub(crate) live_in_handlers: Locals,
    /// The method's entry counts as one, and so do all exceptions together.
    predecessors: usize,
    pub(crate) is_handler: bool,
    /// Whether a block that is not before it jumps to it. Each loop has such a block.
    pub(crate) is_loop_header: bool,
}

impl Block {
    /// Whether it cannot simply go on from the state of a block before it.
    pub(crate) fn is_merge(&self) -> bool {
        self.predecessors > 1 || self.is_loop_header
    }
}

pub(crate) struct Flow<'a> {
    frames: &'a Frames,
    pub(crate) steps: Vec<Step<'a>>,
    pub(crate) blocks: Vec<Block>,
    successors: Vec<usize>,
    /// Runs of handlers' blocks. Neighbours with the same handlers share a run.
    pub(crate) catches: Vec<usize>,
    /// The slot of each local that the code names. Its position here is the local's number.
    pub(crate) slots: Vec<LocalSlot>,
    numbers: Vec<Option<u16>>,
    /// The locals that any instruction writes.
    pub(crate) written: Locals,
}

impl<'a> Flow<'a> {
    pub(crate) fn new(code: &Code<'a>, frames: &'a Frames) -> Result<Self> {
        let mut flow = Self {
            frames,
            steps: Vec::with_capacity(frames.iter().len()),
            blocks: Vec::new(),
            successors: Vec::new(),
            catches: Vec::new(),
            slots: Vec::new(),
            numbers: vec![None; code.max_locals()],
            written: Locals::NONE,
        };
        for frame in frames.iter() {
            flow.add_step(Instruction::decode(code.bytecode(), frame.offset())?, frame);
        }
        flow.blocks[0].predecessors = 1;
        let handlers: Vec<_> = code.handlers().collect();
        for block in 0..flow.blocks.len() {
            flow.add_successors(block)?;
            flow.add_catches(block, &handlers)?;
        }
        flow.find_live_locals();
        Ok(flow)
    }

    /// The number of a local; `None` if no instruction names it.
    pub(crate) fn local(&self, slot: LocalSlot) -> Option<usize> {
        self.numbers[slot.index()].map(usize::from)
    }

    pub(crate) fn first_step(&self, block: usize) -> &Step<'a> {
        &self.steps[self.blocks[block].steps.start]
    }

    /// Where a block goes on. A branch lists its target and then the block after it; a switch
    /// lists each target once, ascending.
    pub(crate) fn successors(&self, block: usize) -> &[usize] {
        &self.successors[self.blocks[block].successors.clone()]
    }

    pub(crate) fn block_at(&self, path: CallPath, offset: CodeOffset) -> Result<usize> {
        let frame = self.frames.at(path, offset).ok_or_else(|| lost(offset))?;
        Ok(self.steps[frame.index()].block)
    }

    fn add_step(&mut self, instruction: Instruction<'a>, frame: Frame<'a>) {
        use Opcode::*;
        let index = self.steps.len();
        if frame.starts_block() {
            self.blocks.push(Block { steps: index..index, ..Block::default() });
        }
        let block = self.blocks.len() - 1;
        self.blocks[block].steps.end += 1;

        let (mut reads, mut writes) = (Locals::NONE, Locals::NONE);
        if let Operands::Local(slot) | Operands::Increment(slot, _) = instruction.operands {
            let local = Locals::only(self.number(slot));
            match instruction.opcode.general() {
                Istore | Lstore | Fstore | Dstore | Astore => writes = local,
                Iinc => (reads, writes) = (local, local),
                Ret => {}
                _ => reads = local,
            }
        }
        self.written = self.written.union(writes);
        self.steps.push(Step { instruction, frame, live: Locals::NONE, reads, writes, block });
    }

    fn number(&mut self, slot: LocalSlot) -> usize {
        let number = self.numbers[slot.index()].get_or_insert_with(|| {
            self.slots.push(slot);
            (self.slots.len() - 1) as u16
        });
        usize::from(*number)
    }

    fn add_successors(&mut self, block: usize) -> Result<()> {
        let Step { instruction: last, frame, .. } = self.steps[self.blocks[block].steps.end - 1];
        let (start, subroutines) = (self.successors.len(), self.frames.subroutines());
        let (path, next) = match (last.opcode.general(), last.operands) {
            (Opcode::Jsr, _) => subroutines.enter(frame.path(), last.offset).map(|it| (it, None)),
            (Opcode::Ret, Operands::Local(slot)) => match frame.local(slot) {
                SlotKind::ReturnAddress(address) => {
                    subroutines.leave(address).map(|(path, next)| (path, Some(next)))
                }
                _ => None,
            },
            _ => Some((frame.path(), last.opcode.falls_through().then_some(last.end))),
        }
        .ok_or_else(|| lost(last.offset))?;
        for target in last.targets().chain(next) {
            self.successors.push(self.block_at(path, target)?);
        }
        if let Operands::Switch(_) = last.operands {
            let mut targets = self.successors.split_off(start);
            targets.sort_unstable();
            targets.dedup();
            self.successors.extend(targets);
        }
        for &successor in &self.successors[start..] {
            self.blocks[successor].predecessors += 1;
            self.blocks[successor].is_loop_header |= successor <= block;
        }
        self.blocks[block].successors = start..self.successors.len();
        Ok(())
    }

    fn add_catches(&mut self, block: usize, handlers: &[Handler]) -> Result<()> {
        let (start, frame) = (self.catches.len(), self.first_step(block).frame);
        for handler in handlers.iter().filter(|handler| handler.covers(frame.offset())) {
            let target = self.block_at(frame.path(), handler.target)?;
            self.catches.push(target);
            let target = &mut self.blocks[target];
            target.predecessors += usize::from(!target.is_handler);
            target.is_handler = true;
        }
        let before = block.checked_sub(1).map_or(0..0, |it| self.blocks[it].catches.clone());
        self.blocks[block].catches = if self.catches[before.clone()] == self.catches[start..] {
            self.catches.truncate(start);
            before
        } else {
            start..self.catches.len()
        };
        if self.catches.len() > MAX_CATCHES {
            return Err(Error::too_large("too many handlers cover too many blocks"));
        }
        Ok(())
    }

    fn find_live_locals(&mut self) {
        let has_cycles = self.blocks.iter().any(|block| block.is_loop_header || block.is_handler);
        for _ in 0..MAX_PASSES {
            let mut changed = false;
            for block in (0..self.blocks.len()).rev() {
                changed |= self.update_live_locals(block);
            }
            if !changed || !has_cycles {
                return;
            }
        }
        self.steps.iter_mut().for_each(|step| step.live = Locals::ALL);
        self.blocks.iter_mut().for_each(|block| block.live_in_handlers = Locals::ALL);
    }

    /// Says whether that changed what is live at the block's start.
    fn update_live_locals(&mut self, block: usize) -> bool {
        let live_in = |blocks: &[usize]| {
            blocks.iter().fold(Locals::NONE, |all, &it| all.union(self.first_step(it).live))
        };
        let in_handlers = live_in(&self.catches[self.blocks[block].catches.clone()]);
        let (mut live, before) = (live_in(self.successors(block)), self.first_step(block).live);
        for step in self.steps[self.blocks[block].steps.clone()].iter_mut().rev() {
            live = live.without(step.writes).union(step.reads).union(in_handlers);
            step.live = live;
        }
        self.blocks[block].live_in_handlers = in_handlers;
        live != before
    }
}

#[cold]
fn lost(offset: CodeOffset) -> Error {
    Error::internal(format_args!("the frames do not lead on from offset {offset}"))
}
