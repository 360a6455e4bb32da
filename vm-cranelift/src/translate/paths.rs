//! Paths that part and meet, within an instruction or between blocks.

use std::mem;

use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};

use super::state::{Identity, Operand, Path, State};
use super::translator::Translator;
use crate::ir::{trusted, type_of};
use crate::{Helper, Initialization, Thread, ThreadOffset};

impl Translator<'_> {
    /// Leaves the current path for later.
    pub(super) fn suspend(&mut self) -> Path {
        self.is_open = false;
        Path { block: self.ir.block, state: mem::take(&mut self.state), is_cold: self.ir.is_cold }
    }

    pub(super) fn resume(&mut self, Path { block, state, is_cold }: Path) {
        (self.state, self.ir.is_cold, self.is_open) = (state, is_cold, true);
        self.ir.start(block);
    }

    /// Puts the current block, and those that follow from it, out of the way.
    pub(super) fn make_cold(&mut self) {
        self.ir.is_cold = true;
        if self.ir.func.layout.entry_block() != Some(self.ir.block) {
            self.ir.func.layout.set_cold(self.ir.block);
        }
    }

    /// A path that starts with the current state, in a block that nothing jumps to yet.
    pub(super) fn side_path(&mut self) -> Path {
        Path { block: self.ir.new_block(), state: self.state.clone(), is_cold: self.ir.is_cold }
    }

    /// Goes on if the condition fails, and else takes a [side path](Self::side_path). No safepoint may
    /// have come since that was made.
    pub(super) fn leave_if(&mut self, condition: Value, side: &Path) {
        let rest = self.ir.new_block();
        self.ir.ins().brif(condition, side.block, [], rest, []);
        self.ir.start(rest);
    }

    /// Goes on if the condition fails, and gives the path on which it holds.
    pub(super) fn split_off(&mut self, condition: Value) -> Path {
        let side = self.side_path();
        self.leave_if(condition, &side);
        side
    }

    /// Translates something on a side path, which then joins the current one unless it has ended.
    pub(super) fn detour(&mut self, side: Path, translate: impl FnOnce(&mut Self)) {
        let mut paths = vec![self.suspend()];
        self.resume(side.cold());
        translate(self);
        paths.extend(self.is_open.then(|| self.suspend()));
        self.merge(paths);
    }

    /// Goes on where the paths meet, unless there are none. Their stacks must be alike.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) {
        if paths.len() <= 1 {
            self.is_open = false;
            return paths.pop().into_iter().for_each(|only| self.resume(only));
        }
        let (block, is_cold) = (self.ir.new_block(), paths.iter().all(|it| it.is_cold));
        let (state, parameters) = self.common_state(&paths, block);
        self.whole.jump_values += paths.len() * parameters.len();
        for path in paths {
            self.resume(path);
            let arguments: Vec<BlockArg> =
                parameters.iter().map(|&slot| self.value(slot).into()).collect();
            self.ir.ins().jump(block, &arguments);
        }
        self.resume(Path { block, state, is_cold });
    }

    /// What holds on all paths, and the slots whose values must become parameters of the block.
    fn common_state(&mut self, paths: &[Path], block: Block) -> (State, Vec<usize>) {
        /// Looking no further for a copy keeps a method of many slots linear.
        const RECENT: usize = 32;
        let (mut state, others) = (paths[0].state.clone(), &paths[1..]);
        let (mut parameters, mut passed) = (Vec::new(), Vec::<(Identity, Value)>::new());
        for (slot, common) in state.slots.iter_mut().enumerate() {
            let mut is_same = true;
            for path in others {
                let (Some(one), Some(other)) = (&mut *common, &path.state.slots[slot]) else {
                    *common = None;
                    break;
                };
                is_same &= one.identity == other.identity;
                one.keep_what_holds_for(other);
            }
            let Some(common) = common else { continue };
            if !is_same {
                common.identity = self.new_identity();
            }
            if common.value.is_none() && common.home.is_none() && common.facts.constant.is_none() {
                let copy = passed.iter().rev().take(RECENT).find(|it| it.0 == common.identity);
                common.value = Some(copy.map(|it| it.1).unwrap_or_else(|| {
                    parameters.push(slot);
                    self.ir.func.dfg.append_block_param(block, type_of(common.kind))
                }));
                passed.extend(common.value.map(|value| (common.identity, value)));
            }
        }
        state.in_bounds.retain(|pair| others.iter().all(|it| it.state.in_bounds.contains(pair)));
        state.has_called |= others.iter().any(|it| it.state.has_called);
        (state, parameters)
    }

    pub(super) fn initialize(&mut self, initialization: Option<Initialization>) {
        let Some(Initialization { class, flag }) = initialization else { return };
        let flag = self.ir.address(flag);
        let is_done = self.ir.ins().atomic_load(I8, trusted(), flag);
        let is_due = self.ir.is_zero(is_done);
        let due = self.split_off(is_due);
        self.detour(due, |this| {
            let (site, class) = (this.safepoint(), this.ir.word(class.0));
            this.call(Helper::Initialize, &[class], None, site);
        });
    }

    pub(super) fn poll(&mut self) {
        if self.whole.layout.polls {
            let is_requested = self.ir.load_of_thread(I32, ThreadOffset(Thread::POLL));
            let requested = self.split_off(is_requested);
            self.detour(requested, |this| {
                let site = this.safepoint();
                this.call(Helper::Poll, &[], None, site);
            });
        }
    }
}

impl Operand {
    fn keep_what_holds_for(&mut self, other: &Self) {
        self.value = self.value.filter(|_| self.value == other.value);
        self.home = self.home.filter(|_| self.home == other.home);
        self.is_kept &= other.is_kept;
        self.is_fresh &= other.is_fresh;
        self.min_length = self.min_length.min(other.min_length);
        self.facts = self.facts.or(other.facts);
    }
}
