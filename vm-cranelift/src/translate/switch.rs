//! `tableswitch` and `lookupswitch`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, BlockCall, InstBuilder, JumpTableData, Value};
use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::Switch;

use super::state::Path;
use super::translator::Translator;
use crate::{Error, Result};

/// Up to this many keys are compared one by one.
const FEW: usize = 3;
/// A jump table may have this many entries for each key.
const SPREAD: i64 = 3;

type Case = (i32, Block);

impl Translator<'_> {
    pub(super) fn switch(&mut self, switch: Switch<'_>) -> Result<()> {
        let (flow, known) = (self.flow, self.state.top(ValueKind::Int).int());
        let (path, targets) = (flow.frame(self.block).path(), flow.successors(self.block));
        let block_at = |offset| {
            flow.block_at(path, offset).ok_or_else(|| Error::internal("a case has no block"))
        };
        let (key, default) = (self.pop(ValueKind::Int), switch.default_target());
        if let Some(key) = known {
            self.go_to(block_at(
                switch.cases().find(|case| case.0 == key).map_or(default, |case| case.1),
            )?);
            return Ok(());
        }
        let starts: Vec<_> = targets.iter().map(|_| self.ir.new_block()).collect();
        let start_of = |offset| {
            block_at(offset).map(|block| starts[targets.partition_point(|&target| target < block)])
        };
        let mut cases = Vec::new();
        for (key, target) in switch.cases().filter(|case| case.1 != default) {
            cases.push((key, start_of(target)?));
        }
        cases.sort_by_key(|case| case.0);
        self.select(key, &cases, start_of(default)?);
        let Path { state, is_cold, .. } = self.suspend();
        for (&block, &target) in starts.iter().zip(targets) {
            self.send(Path { block, state: state.clone(), is_cold }, target);
            self.check_size()?;
        }
        Ok(())
    }

    fn select(&mut self, key: Value, cases: &[Case], default: Block) {
        let (Some(&(low, first)), Some(&(high, _))) = (cases.first(), cases.last()) else {
            self.ir.ins().jump(default, []);
            return;
        };
        let span = i64::from(high) - i64::from(low) + 1;
        if cases.len() == 1 {
            let matches = self.ir.ins().icmp_imm_s(IntCC::Equal, key, i64::from(low));
            self.ir.ins().brif(matches, first, [], default, []);
        } else if cases.len() <= FEW {
            let rest = self.ir.new_block();
            self.select(key, &cases[..1], rest);
            self.ir.start(rest);
            self.select(key, &cases[1..], default);
        } else if (cases.len() as i64..=SPREAD * cases.len() as i64).contains(&span) {
            self.jump_through_table(key, cases, span as usize, default);
        } else {
            let (below, above) = cases.split_at(cases.len() / 2);
            let halves = [self.ir.new_block(), self.ir.new_block()];
            let is_below =
                self.ir.ins().icmp_imm_s(IntCC::SignedLessThan, key, i64::from(above[0].0));
            self.ir.ins().brif(is_below, halves[0], [], halves[1], []);
            for (half, cases) in halves.into_iter().zip([below, above]) {
                self.ir.start(half);
                self.select(key, cases, default);
            }
        }
    }

    fn jump_through_table(&mut self, key: Value, cases: &[Case], span: usize, default: Block) {
        let low = cases[0].0;
        let mut rows = vec![default; span];
        for &(key, block) in cases {
            rows[key.abs_diff(low) as usize] = block;
        }
        let pool = &mut self.ir.func.dfg.value_lists;
        let mut call = |block: Block| BlockCall::new(block, [], pool);
        let rows: Vec<_> = rows.into_iter().map(&mut call).collect();
        let table = JumpTableData::new(call(default), &rows);
        let table = self.ir.func.create_jump_table(table);
        let row = if low == 0 { key } else { self.ir.ins().iadd_imm_s(key, -i64::from(low)) };
        self.ir.ins().br_table(row, table);
    }
}
