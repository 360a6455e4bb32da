//! Which local variables are still needed where.

use alloc::vec::Vec;
use core::ops::{BitAnd, BitOr, Sub};

use super::control::{BlockId, ControlFlow};
use crate::LocalSlot;
use crate::instruction::{Instruction, Opcode, Operands};

/// Compilers' loops settle in a few passes. After this many, every local counts as live.
const MAX_PASSES: usize = 32;

/// A set of local variables, by their [numbers](Liveness::number). It knows of the first 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Locals(u64);

impl Locals {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// All that a set can know of.
    pub const ALL: Self = Self(!0);

    /// Whether a set knows of this local.
    #[inline]
    pub const fn tracks(local: usize) -> bool {
        local < u64::BITS as usize
    }

    /// The set of this local, which is empty if it is not tracked.
    #[inline]
    pub const fn only(local: usize) -> Self {
        Self(if Self::tracks(local) { 1 << local } else { 0 })
    }

    /// Whether the local is known to be in the set.
    #[inline]
    pub const fn contains(self, local: usize) -> bool {
        self.0 & Self::only(local).0 != 0
    }

    /// Whether the local is in the set, or not tracked.
    #[inline]
    pub const fn may_contain(self, local: usize) -> bool {
        !Self::tracks(local) || self.contains(local)
    }
}

impl BitOr for Locals {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Locals {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Locals {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// For each instruction, the local variables that may be read from there on before they are
/// written, by the method or by a handler. A return address is never live.
///
/// It may call a dead local live, but never the reverse: it follows the first 64 locals that the
/// code names, and gives up on a tangle of loops that takes over 32 passes.
#[derive(Clone, Debug)]
pub struct Liveness {
    slots: Vec<LocalSlot>,
    /// By slot.
    numbers: Vec<Option<u16>>,
    written: Locals,
    steps: Vec<Step>,
    /// By block.
    in_handlers: Vec<Locals>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Step {
    reads: Locals,
    writes: Locals,
    live: Locals,
}

impl Liveness {
    /// Analyses a method's blocks.
    ///
    /// ```
    /// # use vm_classfile::{AccessFlags, ClassFile, LocalSlot};
    /// # use vm_classfile::{build::ClassBuilder, instruction::Opcode::*};
    /// use vm_classfile::frames::{ControlFlow, Liveness};
    ///
    /// let bytes = ClassBuilder::new("A")
    ///     .method(AccessFlags::STATIC, "length", "([I)I", |code| {
    ///         code.ops([Aload0, Arraylength, Ireturn]);
    ///     })
    ///     .build()?;
    /// let class = ClassFile::parse(&bytes)?;
    /// let liveness = Liveness::of(&ControlFlow::of(class.method(0).unwrap())?);
    ///
    /// let array = liveness.number(LocalSlot(0)).unwrap();
    /// assert!(liveness.before(0).may_contain(array) && !liveness.before(1).may_contain(array));
    /// # Ok::<(), vm_classfile::Error>(())
    /// ```
    pub fn of(flow: &ControlFlow<'_>) -> Self {
        let mut liveness = Self {
            slots: Vec::new(),
            numbers: Vec::new(),
            written: Locals::NONE,
            steps: Vec::with_capacity(flow.instructions().len()),
            in_handlers: alloc::vec![Locals::NONE; flow.blocks().len()],
        };
        flow.instructions().iter().for_each(|instruction| liveness.add_step(instruction));
        liveness.settle(flow);
        liveness
    }

    /// The slot of each local that reachable code names. Its position here is its number.
    #[inline]
    pub fn slots(&self) -> &[LocalSlot] {
        &self.slots
    }

    /// The number of a local; `None` if no reachable instruction names it, so that it is dead.
    #[inline]
    pub fn number(&self, slot: LocalSlot) -> Option<usize> {
        self.numbers.get(slot.index())?.map(usize::from)
    }

    /// What is live before a [step](ControlFlow::instructions).
    #[inline]
    pub fn before(&self, step: usize) -> Locals {
        self.steps[step].live
    }

    /// What the handlers that cover a block need.
    #[inline]
    pub fn in_handlers_of(&self, block: BlockId) -> Locals {
        self.in_handlers[block.index()]
    }

    /// The locals that any instruction writes.
    #[inline]
    pub fn written(&self) -> Locals {
        self.written
    }

    fn add_step(&mut self, instruction: &Instruction<'_>) {
        use Opcode::*;
        let mut step = Step::default();
        if let Operands::Local(slot) | Operands::Increment(slot, _) = instruction.operands {
            let local = Locals::only(self.add_local(slot));
            match instruction.opcode.general() {
                Istore | Lstore | Fstore | Dstore | Astore => step.writes = local,
                Iinc => (step.reads, step.writes) = (local, local),
                Ret => {}
                _ => step.reads = local,
            }
        }
        self.written = self.written | step.writes;
        self.steps.push(step);
    }

    fn add_local(&mut self, slot: LocalSlot) -> usize {
        if self.numbers.len() <= slot.index() {
            self.numbers.resize(slot.index() + 16, None);
        }
        let number = self.numbers[slot.index()].get_or_insert_with(|| {
            self.slots.push(slot);
            (self.slots.len() - 1) as u16
        });
        usize::from(*number)
    }

    fn settle(&mut self, flow: &ControlFlow<'_>) {
        let mut blocks = flow.blocks().map(|block| flow.block(block));
        let has_cycles = blocks.any(|block| block.is_loop_header() || block.is_handler());
        for _ in 0..MAX_PASSES {
            let mut changed = false;
            for block in flow.blocks().rev() {
                changed |= self.update(flow, block);
            }
            if !changed || !has_cycles {
                return;
            }
        }
        self.steps.iter_mut().for_each(|step| step.live = Locals::ALL);
        self.in_handlers.fill(Locals::ALL);
    }

    /// Says whether that changed what is live at the block's start.
    fn update(&mut self, flow: &ControlFlow<'_>, block: BlockId) -> bool {
        let at_start = |block| self.before(flow.block(block).steps().start);
        let live_in =
            |blocks: &[_]| blocks.iter().fold(Locals::NONE, |all, &it| all | at_start(it));
        let in_handlers = live_in(&flow.handlers()[flow.block(block).handlers()]);
        let (mut live, before) = (live_in(flow.successors(block)), at_start(block));
        for step in self.steps[flow.block(block).steps()].iter_mut().rev() {
            live = (live - step.writes) | step.reads | in_handlers;
            step.live = live;
        }
        self.in_handlers[block.index()] = in_handlers;
        live != before
    }
}
