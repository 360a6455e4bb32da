//! Finds the state at the start of each block, then records it before each instruction.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;

use hashbrown::HashMap;

use super::budget::Budget;
use super::kind::SlotKind;
use super::shape::Shape;
use super::state::State;
use super::subroutines::{CallPath, Jsr, Point, Subroutines};
use super::table::{Frames, Row};
use super::trail::{Edge, Trail};
use crate::attribute::Code;
use crate::descriptor::ValueKind;
use crate::error::{ensure, error};
use crate::instruction::{Instruction, Opcode, Operands};
use crate::{CodeOffset, Method, Result};

/// The state at the start of a block: its locals and then its stack, from `start` in `entries`.
#[derive(Clone, Copy)]
struct Block {
    start: usize,
    depth: usize,
    is_pending: bool,
    is_visited: bool,
}

struct Analysis<'a, 't> {
    bytecode: &'a [u8],
    shape: Shape,
    budget: Budget,
    state: State<'a>,
    /// What the locals have in common before all instructions of the current block.
    throughout: Vec<SlotKind>,
    blocks: HashMap<Point, Block>,
    entries: Vec<SlotKind>,
    pending: BinaryHeap<Reverse<Point>>,
    subroutines: Subroutines,
    entered: HashMap<Point, CallPath>,
    trail: Option<&'t mut Trail<'a>>,
}

impl Frames {
    /// Analyses a method.
    ///
    /// Fails with a `VerifyError` if it has no code or its kinds do not fit, and with a
    /// `LinkageError` if it needs over 16 million slots or 65,535 call paths.
    pub fn of(method: Method<'_>) -> Result<Self> {
        analyse(method, None)
    }
}

/// Finds the frames, and leaves the way that it took in the trail.
pub(super) fn analyse<'a>(method: Method<'a>, trail: Option<&mut Trail<'a>>) -> Result<Frames> {
    let code = method.code().ok_or_else(|| error!(Verify, "the method has no code"));
    code.and_then(|code| run(method, &code, trail)).map_err(|error| method.blame(error))
}

fn run<'a>(method: Method<'a>, code: &Code<'a>, trail: Option<&mut Trail<'a>>) -> Result<Frames> {
    let mut budget = Budget::FULL;
    let mut analysis = Analysis {
        bytecode: code.bytecode(),
        shape: Shape::new(code, &mut budget)?,
        budget,
        state: State::new(method, code)?,
        throughout: Vec::new(),
        blocks: HashMap::new(),
        entries: Vec::new(),
        pending: BinaryHeap::new(),
        subroutines: Subroutines::default(),
        entered: HashMap::new(),
        trail,
    };
    analysis.flow(CallPath::MAIN, CodeOffset(0), Edge::Jump)?;
    while let Some(Reverse(block)) = analysis.pending.pop() {
        analysis.visit(block)?;
    }
    analysis.record()
}

impl<'a> Analysis<'a, '_> {
    /// Takes on the state at the start of a block, and says whether that is the first time.
    fn start(&mut self, point: Point) -> Result<bool> {
        let Some(block) = self.blocks.get_mut(&point) else { return Ok(false) };
        block.is_pending = false;
        let is_new = !core::mem::replace(&mut block.is_visited, true);
        let (locals, rest) = self.entries[block.start..].split_at(self.state.locals.len());
        self.state.locals.copy_from_slice(locals);
        self.state.stack.clear();
        self.state.stack.extend_from_slice(&rest[..block.depth]);
        self.state.check_depth().map(|()| is_new)
    }

    #[inline]
    fn execute(&mut self, offset: CodeOffset) -> Result<Instruction<'a>> {
        let instruction = Instruction::decode(self.bytecode, offset)?;
        let executed = self.state.execute(&instruction);
        executed.map_err(|error| error.at(offset, Some(instruction.opcode)))?;
        Ok(instruction)
    }

    fn visit(&mut self, block: Point) -> Result<()> {
        let is_new = self.start(block)?;
        if let Some(trail) = &mut self.trail {
            trail.enter_block();
        }
        self.throughout.clone_from(&self.state.locals);
        self.state.locals_changed = false;
        let mut last = self.execute(block.offset())?;
        while !self.shape.starts_block(last.end) {
            if core::mem::take(&mut self.state.locals_changed) && !self.shape.handlers.is_empty() {
                self.budget.work(self.throughout.len())?;
                meet(&mut self.throughout, &self.state.locals);
            }
            last = self.execute(last.end)?;
        }
        let length = last.end.index() - block.offset().index();
        self.budget.work(self.shape.handlers.len() + 8 * length)?;
        for index in 0..self.shape.handlers.len() {
            let handler = self.shape.handlers[index];
            if handler.covers(block.offset()) {
                self.flow(block.path, handler.target, Edge::Exception)?;
            }
        }
        self.go_on(block.path, &last).map_err(|error| error.at(last.offset, Some(last.opcode)))?;
        match &mut self.trail {
            Some(trail) if is_new => trail.keep_block(block),
            _ => Ok(()),
        }
    }

    /// Follows the last instruction of a block.
    fn go_on(&mut self, path: CallPath, last: &Instruction<'_>) -> Result<()> {
        match (last.opcode.general(), last.operands) {
            (Opcode::Jsr, Operands::Branch(target)) => {
                let at = Point::new(path, last.offset);
                let inner = self.enter(Jsr { at, target, next: last.end })?;
                self.state.stack.push(SlotKind::ReturnAddress(inner));
                self.flow(inner, target, Edge::Jump)
            }
            (Opcode::Ret, Operands::Local(slot)) => {
                let back = match self.state.local(slot) {
                    SlotKind::ReturnAddress(address) => self.subroutines.leave(address),
                    _ => None,
                };
                let (outer, next) =
                    back.ok_or_else(|| error!(Verify, "local {slot} is no return address"))?;
                self.flow(outer, next, Edge::Jump)
            }
            _ => {
                let mut targets =
                    last.targets().chain(last.opcode.falls_through().then_some(last.end));
                targets.try_for_each(|target| self.flow(path, target, Edge::Jump))
            }
        }
    }

    fn enter(&mut self, jsr: Jsr) -> Result<CallPath> {
        if let Some(&known) = self.entered.get(&jsr.at) {
            return Ok(known);
        }
        self.subroutines.calls.push(jsr);
        let number = u16::try_from(self.subroutines.calls.len());
        let path = CallPath(number.map_err(|_| error!(Linkage, "subroutines nest too deeply"))?);
        self.entered.insert(jsr.at, path);
        Ok(path)
    }

    /// A block belongs to the outermost subroutine that reaches it. So a jump or an exception out
    /// of a subroutine rejoins its caller, and the code after it is not analysed once more.
    fn owner(&mut self, path: CallPath, block: CodeOffset) -> Result<CallPath> {
        if self.subroutines.calls.is_empty() {
            return Ok(path);
        }
        let mut owner = None;
        for outer in self.subroutines.outwards(path) {
            self.budget.work(8)?;
            if self.shape.reaches(self.subroutines.call(outer).map(|jsr| jsr.target), block) {
                owner = Some(outer);
            }
        }
        owner.ok_or_else(|| error!(Verify, "a subroutine returns to the start of another"))
    }

    /// Merges the current state into a block, and queues the block if that changed it.
    fn flow(&mut self, path: CallPath, target: CodeOffset, edge: Edge) -> Result<()> {
        ensure!(self.shape.is_instruction(target), Verify, "no instruction starts at {target}");
        let point = Point::new(self.owner(path, target)?, target);
        if let Some(trail) = &mut self.trail {
            trail.follow(edge, point);
        }
        let (locals, stack) = match edge {
            Edge::Jump => (&self.state.locals, &self.state.stack[..]),
            Edge::Exception => (&self.throughout, &[SlotKind::Value(ValueKind::Reference)][..]),
        };
        self.budget.work(8 + locals.len() + stack.len())?;
        let Some(block) = self.blocks.get_mut(&point) else {
            self.budget.hold(8 + locals.len() + stack.len())?;
            let block = Block {
                start: self.entries.len(),
                depth: stack.len(),
                is_pending: true,
                is_visited: false,
            };
            self.entries.extend(locals.iter().chain(stack));
            self.blocks.insert(point, block);
            self.pending.push(Reverse(point));
            return Ok(());
        };
        ensure!(block.depth == stack.len(), Verify, "the stack has two depths at {target}");
        let (known_locals, known_stack) = self.entries[block.start..].split_at_mut(locals.len());
        if meet(known_locals, locals) | meet(known_stack, stack) && !block.is_pending {
            block.is_pending = true;
            self.pending.push(Reverse(point));
        }
        Ok(())
    }

    fn record(mut self) -> Result<Frames> {
        let mut blocks: Vec<_> = self.blocks.keys().copied().collect();
        blocks.sort_unstable();
        let (mut rows, mut locals, mut stacks) = (Vec::new(), Runs::default(), Runs::default());
        let expected = self.shape.instructions;
        rows.reserve(expected);
        self.subroutines.points.reserve(expected);
        if let Some(trail) = &mut self.trail {
            trail.instructions.reserve(expected);
        }
        for block in blocks {
            self.start(block)?;
            self.state.locals_changed = true;
            let mut offset = block.offset();
            loop {
                if core::mem::take(&mut self.state.locals_changed) {
                    locals.add(&self.state.locals, &mut self.budget)?;
                }
                stacks.add(&self.state.stack, &mut self.budget)?;
                self.budget.hold(4)?;
                self.subroutines.points.push(Point::new(block.path, offset));
                rows.push(Row {
                    locals: locals.last as u32,
                    stack: stacks.last as u32,
                    depth: self.state.stack.len() as u16,
                });
                let instruction = self.execute(offset)?;
                offset = instruction.end;
                if let Some(trail) = &mut self.trail {
                    trail.instructions.push(instruction);
                }
                if self.shape.starts_block(offset) {
                    break;
                }
            }
        }
        self.subroutines.entered.extend(self.entered);
        self.subroutines.entered.sort_unstable();
        let (subroutines, columns) = (self.subroutines, self.state.columns);
        Ok(Frames { subroutines, columns, rows, locals: locals.kinds, stacks: stacks.kinds })
    }
}

/// Makes each slot unusable on which the two disagree, and says whether that changed any.
#[inline]
fn meet(known: &mut [SlotKind], other: &[SlotKind]) -> bool {
    let mut changed = false;
    for (known, other) in known.iter_mut().zip(other) {
        if known != other && *known != SlotKind::Unusable {
            (*known, changed) = (SlotKind::Unusable, true);
        }
    }
    changed
}

/// Lists of kinds. One that only shortens or extends the list before it shares its place.
#[derive(Default)]
struct Runs {
    kinds: Vec<SlotKind>,
    /// Where the latest list starts.
    last: usize,
}

impl Runs {
    #[inline]
    fn add(&mut self, list: &[SlotKind], budget: &mut Budget) -> Result<()> {
        budget.work(list.len())?;
        let before = &self.kinds[self.last..];
        let mut shared = before.len().min(list.len());
        if before[..shared] != list[..shared] {
            (self.last, shared) = (self.kinds.len(), 0);
        }
        budget.hold(list.len() - shared)?;
        self.kinds.extend_from_slice(&list[shared..]);
        Ok(())
    }
}
