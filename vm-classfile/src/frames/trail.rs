//! The edges that the analysis follows, kept for a caller that wants the graph.

use alloc::vec::Vec;
use core::ops::Range;

use super::subroutines::Point;
use crate::Result;
use crate::error::ensure;
use crate::instruction::Instruction;

/// The most entries in all the lists of handlers that cover a block.
const MAX_HANDLERS: usize = 1 << 22;

/// How control gets to a block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edge {
    Jump,
    Exception,
}

/// The edges that leave one block, as runs in a [`Trail`].
#[derive(Clone)]
pub(super) struct Exits {
    pub(super) block: Point,
    pub(super) successors: Range<usize>,
    pub(super) handlers: Range<usize>,
}

#[derive(Default)]
pub(super) struct Trail<'a> {
    /// One for each frame.
    pub(super) instructions: Vec<Instruction<'a>>,
    /// One for each block, in the order of their first visits.
    pub(super) exits: Vec<Exits>,
    pub(super) successors: Vec<Point>,
    pub(super) handlers: Vec<Point>,
    /// The lengths of these two lists before the current visit.
    kept: (usize, usize),
}

impl Trail<'_> {
    /// Forgets the edges of the visit before, unless they were kept. Each visit finds the same.
    #[inline]
    pub(super) fn enter_block(&mut self) {
        self.successors.truncate(self.kept.0);
        self.handlers.truncate(self.kept.1);
    }

    #[inline]
    pub(super) fn follow(&mut self, edge: Edge, target: Point) {
        match edge {
            Edge::Jump => self.successors.push(target),
            Edge::Exception => self.handlers.push(target),
        }
    }

    pub(super) fn keep_block(&mut self, block: Point) -> Result<()> {
        let mut handlers = self.kept.1..self.handlers.len();
        let before = self.exits.last().map_or(0..0, |exits| exits.handlers.clone());
        if self.handlers[before.clone()] == self.handlers[handlers.clone()] {
            self.handlers.truncate(handlers.start);
            handlers = before;
        }
        ensure!(handlers.end <= MAX_HANDLERS, Linkage, "too many handlers cover too many blocks");
        self.exits.push(Exits { block, successors: self.kept.0..self.successors.len(), handlers });
        self.kept = (self.successors.len(), self.handlers.len());
        Ok(())
    }
}
