//! The basic blocks of a method, and which of them each subroutine reaches.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::budget::Budget;
use crate::attribute::{Code, Handler};
use crate::error::ensure;
use crate::instruction::{Instruction, Opcode};
use crate::{CodeOffset, Result};

/// What is at one offset of the code.
#[derive(Clone, Copy, Default)]
struct Mark {
    instruction: bool,
    block: bool,
    subroutine: bool,
}

pub(super) struct Shape {
    marks: Vec<Mark>,
    /// How many the code has, reachable or not.
    pub(super) instructions: usize,
    pub(super) handlers: Vec<Handler>,
    /// Pairs of a subroutine (`None` for the method's body) and a block that it reaches without
    /// `jsr` or `ret`. It is empty in a method without subroutines.
    reached: HashSet<(Option<CodeOffset>, CodeOffset)>,
}

impl Shape {
    pub(super) fn new(code: &Code<'_>, budget: &mut Budget) -> Result<Self> {
        let length = code.bytecode().len();
        ensure!((1..=0xffff).contains(&length), Verify, "the code is {length} bytes long");
        let marks = alloc::vec![Mark::default(); length + 1];
        let handlers = code.handlers().collect();
        let mut shape = Self { marks, instructions: 0, handlers, reached: HashSet::new() };
        let subroutines = shape.mark(code)?;
        if !subroutines.is_empty() {
            for entry in [None].into_iter().chain(subroutines.into_iter().map(Some)) {
                shape.explore(code, entry, budget)?;
            }
        }
        Ok(shape)
    }

    /// Fills `marks`, and gives the entries of the subroutines.
    fn mark(&mut self, code: &Code<'_>) -> Result<Vec<CodeOffset>> {
        let mut subroutines = Vec::new();
        for instruction in code.instructions() {
            let instruction = instruction?;
            self.marks[instruction.offset.index()].instruction = true;
            self.instructions += 1;
            let mut ends_block = !instruction.opcode.falls_through();
            for target in instruction.targets() {
                ends_block = true;
                let Some(mark) = self.marks.get_mut(target.index()) else { continue };
                mark.block = true;
                if instruction.opcode.general() == Opcode::Jsr && !mark.subroutine {
                    mark.subroutine = true;
                    subroutines.push(target);
                }
            }
            self.marks[instruction.end.index()].block |= ends_block;
        }
        self.marks[code.bytecode().len()].block = true;
        for &Handler { start, end, target, .. } in &self.handlers {
            let ends_well = end.index() == code.bytecode().len() || self.is_instruction(end);
            ensure!(
                self.is_instruction(start) && ends_well && self.is_instruction(target),
                Verify,
                "the handler for {start} to {end} does not lie on instructions"
            );
            for offset in [start, end, target] {
                self.marks[offset.index()].block = true;
            }
        }
        Ok(subroutines)
    }

    fn explore(
        &mut self,
        code: &Code<'_>,
        subroutine: Option<CodeOffset>,
        budget: &mut Budget,
    ) -> Result<()> {
        let mut pending = alloc::vec![subroutine.unwrap_or_default()];
        while let Some(block) = pending.pop() {
            // What the method's body reaches is the body's on every path.
            let is_new = self.is_instruction(block) && !self.reaches(None, block);
            if !is_new || !self.reached.insert((subroutine, block)) {
                continue;
            }
            let mut last = Instruction::decode(code.bytecode(), block)?;
            while !self.starts_block(last.end) {
                last = Instruction::decode(code.bytecode(), last.end)?;
            }
            budget.hold(4)?;
            budget.work(self.handlers.len() + last.end.index() - block.index())?;
            pending.extend(self.handlers.iter().filter(|it| it.covers(block)).map(|it| it.target));
            if last.opcode.general() != Opcode::Jsr {
                pending
                    .extend(last.targets().chain(last.opcode.falls_through().then_some(last.end)));
            } else if !self.marks[last.end.index()].subroutine {
                // Only a `jsr` that never returns is followed directly by a subroutine.
                pending.push(last.end);
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn is_instruction(&self, offset: CodeOffset) -> bool {
        self.marks.get(offset.index()).is_some_and(|mark| mark.instruction)
    }

    /// Whether a block starts, or the code ends, after an instruction that ends here.
    #[inline]
    pub(super) fn starts_block(&self, offset: CodeOffset) -> bool {
        self.marks[offset.index()].block
    }

    pub(super) fn reaches(&self, subroutine: Option<CodeOffset>, block: CodeOffset) -> bool {
        self.reached.contains(&(subroutine, block))
    }
}
