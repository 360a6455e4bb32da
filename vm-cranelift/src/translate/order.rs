//! The order in which blocks are translated, and the loops among them.

use vm_classfile::frames::{BlockId, ControlFlow, Liveness, Locals};
use vm_classfile::instruction::{Opcode, Operands};

/// Bounds the search for dominators, in steps for each block. Past it, nothing is assumed of loops.
const STEPS_PER_BLOCK: usize = 256;

/// A block's position in an [`Order`].
pub(super) type Rank = usize;

/// The blocks that an entry leads to. Each comes after all that jump to it, except in a loop.
pub(super) struct Order {
    pub(super) blocks: Vec<BlockId>,
    /// By block.
    ranks: Vec<Rank>,
    /// By rank, for the header of a loop: the locals that it or any later block writes, which
    /// covers those that may change before it is reached again.
    loops: Vec<Option<Locals>>,
    /// Whether each loop is entered only at its header.
    pub(super) is_reducible: bool,
}

impl Order {
    pub(super) fn of(flow: &ControlFlow<'_>, liveness: &Liveness, entry: BlockId) -> Self {
        let blocks = reverse_postorder(flow, entry);
        let mut ranks = vec![Rank::MAX; flow.blocks().len()];
        blocks.iter().enumerate().for_each(|(rank, block)| ranks[block.index()] = rank);
        let mut loops = vec![None; blocks.len()];
        for (rank, &block) in blocks.iter().enumerate() {
            let targets = flow.successors(block).iter().map(|it| ranks[it.index()]);
            targets.filter(|&it| it <= rank).for_each(|it| loops[it] = Some(Locals::ALL));
        }
        let mut order = Self { blocks, ranks, loops, is_reducible: true };
        if order.loops.iter().any(Option::is_some) {
            order.is_reducible = order.check_headers(flow).is_some();
            if order.is_reducible {
                order.find_written(flow, liveness);
            }
        }
        order
    }

    pub(super) fn rank(&self, block: BlockId) -> Rank {
        self.ranks[block.index()]
    }

    /// `None` unless the block is the header of a loop.
    pub(super) fn written_in_loop(&self, block: BlockId) -> Option<Locals> {
        self.loops[self.rank(block)]
    }

    /// A loop's blocks all come after its header.
    fn find_written(&mut self, flow: &ControlFlow<'_>, liveness: &Liveness) {
        use Opcode::*;
        let mut written = Locals::NONE;
        for (&block, header) in self.blocks.iter().zip(&mut self.loops).rev() {
            for instruction in &flow.instructions()[flow.block(block).steps()] {
                if let Operands::Local(slot) | Operands::Increment(slot, _) = instruction.operands
                    && !matches!(
                        instruction.opcode.general(),
                        Iload | Lload | Fload | Dload | Aload
                    )
                {
                    written = written | liveness.number(slot).map_or(Locals::NONE, Locals::only);
                }
            }
            *header = header.map(|_| written);
        }
    }

    /// Succeeds if each edge that leads back leads to a dominator of its source.
    fn check_headers(&self, flow: &ControlFlow<'_>) -> Option<()> {
        let mut dominators: Vec<Option<Rank>> = vec![None; self.blocks.len()];
        let mut steps = STEPS_PER_BLOCK * self.blocks.len();
        for (from, &block) in self.blocks.iter().enumerate() {
            for to in edges(flow, block).map(|it| self.rank(it)) {
                let other = if to <= from { to } else { dominators[to].unwrap_or(from) };
                let mut pair = [from, other];
                steps = steps.checked_sub(1)?;
                while pair[0] != pair[1] {
                    let later = usize::from(pair[1] > pair[0]);
                    (pair[later], steps) = (dominators[pair[later]]?, steps.checked_sub(1)?);
                }
                match to <= from {
                    true if pair[0] != to => return None,
                    true => {}
                    false => dominators[to] = Some(pair[0]),
                }
            }
        }
        Some(())
    }
}

/// Handlers come first, so that they end up after what they cover.
fn edges<'a>(flow: &'a ControlFlow<'_>, block: BlockId) -> impl Iterator<Item = BlockId> + 'a {
    flow.handlers()[flow.block(block).handlers()].iter().chain(flow.successors(block)).copied()
}

fn reverse_postorder(flow: &ControlFlow<'_>, entry: BlockId) -> Vec<BlockId> {
    let (mut seen, mut blocks) = (vec![false; flow.blocks().len()], Vec::new());
    let mut open = vec![(entry, edges(flow, entry))];
    seen[entry.index()] = true;
    while let Some((block, rest)) = open.last_mut() {
        match rest.find(|it| !std::mem::replace(&mut seen[it.index()], true)) {
            Some(next) => open.push((next, edges(flow, next))),
            None => {
                blocks.push(*block);
                open.pop();
            }
        }
    }
    blocks.reverse();
    blocks
}
