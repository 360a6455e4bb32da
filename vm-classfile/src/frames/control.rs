//! The basic blocks of a method, and the edges between them.

use alloc::vec::Vec;
use core::ops::Range;

use super::analysis::analyse;
use super::subroutines::{CallPath, Point};
use super::table::{Frame, Frames};
use super::trail::Trail;
use crate::instruction::{Instruction, Operands};
use crate::{CodeOffset, Method, Result};

/// A block, by its position in [`ControlFlow::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);

impl BlockId {
    /// Where the method starts.
    pub const ENTRY: Self = Self(0);

    /// Its position, for a table of the caller's.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Instructions that are entered only at the first, and that the same handlers cover.
#[derive(Clone, Debug)]
pub struct Block {
    start: Point,
    steps: Range<usize>,
    successors: Range<usize>,
    handlers: Range<usize>,
    /// The method's entry counts as one, and so do all exceptions together.
    predecessors: u32,
    is_handler: bool,
    is_loop_header: bool,
}

impl Block {
    /// Its instructions, as positions in [`ControlFlow::instructions`].
    #[inline]
    pub fn steps(&self) -> Range<usize> {
        self.steps.clone()
    }

    /// The handlers that cover it, in the order in which they are tried, as positions in
    /// [`ControlFlow::handlers`].
    #[inline]
    pub fn handlers(&self) -> Range<usize> {
        self.handlers.clone()
    }

    /// Whether an exception can arrive here.
    #[inline]
    pub fn is_handler(&self) -> bool {
        self.is_handler
    }

    /// Whether a block that is not before it jumps to it. Each loop of jumps has such a block.
    #[inline]
    pub fn is_loop_header(&self) -> bool {
        self.is_loop_header
    }

    /// Whether it has several ways in, or one from a later block. All exceptions count as one way.
    #[inline]
    pub fn is_merge(&self) -> bool {
        self.predecessors > 1 || self.is_loop_header
    }
}

/// The reachable blocks of a method with their edges, and the frame before each instruction.
///
/// Subroutines are inlined: one has its blocks once for each [`CallPath`], and `jsr` and `ret`
/// each have one successor.
#[derive(Clone, Debug)]
pub struct ControlFlow<'a> {
    frames: Frames,
    instructions: Vec<Instruction<'a>>,
    blocks: Vec<Block>,
    successors: Vec<BlockId>,
    handlers: Vec<BlockId>,
}

impl<'a> ControlFlow<'a> {
    /// Analyses a method. It fails where [`Frames::of`] does, and with a `LinkageError` if the
    /// list of [`handlers`](Self::handlers) would have over 4 million entries.
    ///
    /// ```
    /// # use vm_classfile::{AccessFlags, ClassFile};
    /// # use vm_classfile::{build::ClassBuilder, instruction::Opcode::*};
    /// use vm_classfile::frames::{BlockId, ControlFlow};
    ///
    /// let bytes = ClassBuilder::new("A")
    ///     .method(AccessFlags::STATIC, "countDown", "(I)V", |code| {
    ///         let again = code.here();
    ///         code.iinc(0, -1).op(Iload0).jump(Ifgt, again).op(Return);
    ///     })
    ///     .build()?;
    /// let class = ClassFile::parse(&bytes)?;
    /// let flow = ControlFlow::of(class.method(0).unwrap())?;
    ///
    /// let &[taken, other] = flow.successors(BlockId::ENTRY) else { panic!() };
    /// assert!(taken == BlockId::ENTRY && flow.block(taken).is_loop_header());
    /// assert_eq!(flow.instructions()[flow.block(other).steps()][0].opcode, Return);
    /// # Ok::<(), vm_classfile::Error>(())
    /// ```
    pub fn of(method: Method<'a>) -> Result<Self> {
        let mut trail = Trail::default();
        let frames = analyse(method, Some(&mut trail))?;
        trail.enter_block();
        let Trail { instructions, mut exits, successors, handlers, .. } = trail;
        exits.sort_unstable_by_key(|exits| exits.block);
        let id = |&point: &Point| BlockId(exits.partition_point(|it| it.block < point) as u32);
        let mut flow = Self {
            instructions,
            blocks: Vec::with_capacity(exits.len()),
            successors: Vec::with_capacity(successors.len()),
            handlers: handlers.iter().map(id).collect(),
            frames,
        };
        for (position, these) in exits.iter().enumerate() {
            let points = &flow.frames.subroutines.points;
            let first = flow.blocks.last().map_or(0, |before| before.steps.end);
            let end = exits.get(position + 1).map_or(points.len(), |next| {
                first + points[first..].iter().take_while(|&&point| point != next.block).count()
            });
            let start = flow.successors.len();
            flow.successors.extend(successors[these.successors.clone()].iter().map(id));
            if let Operands::Switch(_) = flow.instructions[end - 1].operands {
                let mut targets = flow.successors.split_off(start);
                targets.sort_unstable();
                targets.dedup();
                flow.successors.extend(targets);
            }
            flow.blocks.push(Block {
                start: these.block,
                steps: first..end,
                successors: start..flow.successors.len(),
                handlers: these.handlers.clone(),
                predecessors: (position == 0).into(),
                is_handler: false,
                is_loop_header: false,
            });
        }
        flow.count_predecessors();
        Ok(flow)
    }

    fn count_predecessors(&mut self) {
        for from in 0..self.blocks.len() {
            for to in &self.successors[self.blocks[from].successors.clone()] {
                let block = &mut self.blocks[to.index()];
                block.predecessors += 1;
                block.is_loop_header |= to.index() <= from;
            }
        }
        for handler in &self.handlers {
            let block = &mut self.blocks[handler.index()];
            block.predecessors += u32::from(!block.is_handler);
            block.is_handler = true;
        }
    }

    /// The frames, one for each of the [`instructions`](Self::instructions).
    #[inline]
    pub fn frames(&self) -> &Frames {
        &self.frames
    }

    /// The reachable instructions, block after block. A position here is a *step*.
    #[inline]
    pub fn instructions(&self) -> &[Instruction<'a>] {
        &self.instructions
    }

    /// All blocks, by path and then by offset.
    #[inline]
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// One of this method's blocks.
    #[inline]
    pub fn block(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }

    /// The block that a jump on this path to this offset leads to; `None` if none starts there.
    pub fn block_at(&self, path: CallPath, offset: CodeOffset) -> Option<BlockId> {
        let point = self.frames.subroutines.points[self.frames.subroutines.find(path, offset)?];
        let found = self.blocks.binary_search_by_key(&point, |block| block.start);
        found.ok().map(|position| BlockId(position as u32))
    }

    /// The frame at the start of a block.
    #[inline]
    pub fn frame(&self, block: BlockId) -> Frame<'_> {
        self.frames.frame(self.block(block).steps.start)
    }

    /// Where a block goes on unless it throws. A branch lists its target and then the block after
    /// it; a switch lists each target once, ascending.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        &self.successors[self.block(block).successors.clone()]
    }

    /// The [handlers of each block](Block::handlers), list after list. Neighbours with the same
    /// handlers mostly share a list, and so can the tables that a compiler makes of them.
    #[inline]
    pub fn handlers(&self) -> &[BlockId] {
        &self.handlers
    }
}
