//! Branches, switches and handlers. Between blocks, the whole operand stack is written.

use vm_classfile::CodeOffset;
use vm_classfile::frames::BlockId;
use vm_classfile::instruction::{Opcode, Switch};

use super::operands::Translator;
use crate::model::{Code, Landing, Op, Program, Site};

impl Translator<'_> {
    fn goes_back(&self, to: BlockId) -> bool {
        to.index() <= self.block.index()
    }

    fn jump_with(&mut self, to: BlockId, operand: u64) {
        if self.goes_back(to) {
            return self.jump_back(to, operand);
        }
        self.jumps.push((self.ops.len(), to));
        self.emit(Code::Jump, [0; 3], operand);
    }

    fn jump_back(&mut self, to: BlockId, operand: u64) {
        let start = self.flow.frame(to);
        self.jumps.push((self.ops.len(), to));
        self.sites.push(Site { offset: start.offset().0 as u16, path: start.path(), unwritten: 0 });
        self.ops.push(Op::new(Code::JumpBack, [0; 3], operand));
    }

    /// Goes on at the block's last successor.
    pub fn go_on(&mut self) {
        self.write_below(0);
        let to = *self.flow.successors(self.block).last().expect("the block goes on");
        if to.index() != self.block.index() + 1 {
            self.jump_with(to, 0);
        }
    }

    pub fn branch(&mut self, opcode: Opcode) {
        use Code::*;
        const COMPARISONS: [[Code; 2]; 6] = [
            [IfEq, IfEqK],
            [IfNe, IfNeK],
            [IfLt, IfLtK],
            [IfGe, IfGeK],
            [IfGt, IfGtK],
            [IfLe, IfLeK],
        ];
        let comparison =
            |first: Opcode| COMPARISONS.get((opcode as usize).wrapping_sub(first as usize));
        let (code, slots, constant) =
            match (comparison(Opcode::Ifeq), comparison(Opcode::IfIcmpeq), opcode) {
                (Some(&[_, code]), _, _) => (code, 1, Some(0)),
                (_, Some(codes), _) => {
                    (codes[usize::from(self.top_constant().is_some())], 2, self.top_constant())
                }
                (_, _, Opcode::IfAcmpeq) => (IfSame, 2, None),
                (_, _, Opcode::IfAcmpne) => (IfNotSame, 2, None),
                (_, _, Opcode::Ifnull) => (IfNull, 1, Some(0)),
                _ => (IfNonNull, 1, Some(0)),
            };
        self.write_below(slots);
        let (b, c) = (self.read(slots), if constant.is_some() { 0 } else { self.read(1) });
        let to = self.flow.successors(self.block)[0];
        let pending = if self.goes_back(to) { &mut self.detours } else { &mut self.jumps };
        pending.push((self.ops.len(), to));
        self.emit(code, [0, b, c], Op::with_constant(constant.unwrap_or(0)));
        self.pop(slots);
    }

    pub fn switch(&mut self, switch: Switch<'_>) {
        let mut cases: Vec<_> = switch.cases().collect();
        cases.sort_by_key(|&(key, _)| key);
        let is_table = self.instruction().opcode == Opcode::Tableswitch;
        self.write_below(1);
        let (key, lowest) = (self.read(1), cases.first().map_or(0, |&(key, _)| key));
        let code = if is_table { Code::TableSwitch } else { Code::LookupSwitch };
        self.emit(code, [0, key, cases.len() as u16], Op::with_constant(lowest));
        self.pop(1);
        for (key, target) in cases.into_iter().chain([(0, switch.default_target())]) {
            self.jump_with(self.block_at(target), Op::with_constant(key));
        }
    }

    fn block_at(&self, offset: CodeOffset) -> BlockId {
        self.flow.block_at(self.flow.frame(self.block).path(), offset).expect("a jump leads there")
    }

    /// `starts` has the first op of each block.
    pub fn finish(mut self, starts: &[usize]) -> Program {
        for (branch, to) in std::mem::take(&mut self.detours) {
            let distance = self.ops.len() - branch;
            self.ops[branch].aim(distance as isize);
            self.jump_back(to, 0);
        }
        for &(jump, to) in &self.jumps {
            self.ops[jump].aim(starts[to.index()] as isize - jump as isize);
        }

        let (flow, mut landings) = (self.flow, Vec::new());
        let mut lists: Vec<_> =
            flow.blocks().map(|it| (flow.frame(it).path(), flow.block(it).handlers())).collect();
        lists.dedup();
        for (path, handlers) in lists {
            let landing = |&it: &BlockId| Landing {
                path,
                handler: flow.frame(it).offset(),
                op: starts[it.index()],
            };
            landings.extend(flow.handlers()[handlers].iter().map(landing));
        }
        landings.sort_unstable();
        landings.dedup();
        let (ops, sites) = (self.ops.into(), self.sites.into());
        Program {
            ops,
            sites,
            landings: landings.into(),
            counters: self.counters.unwrap_or_default().into(),
            locals: self.locals,
            maps: Default::default(),
        }
    }
}
