//! `tableswitch` and `lookupswitch`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{BlockCall, InstBuilder, JumpTableData, Value};
use vm_classfile::descriptor::ValueKind;
use vm_classfile::instruction::Switch;

use super::control::Edge;
use super::translator::Translator;
use crate::{Error, Result};

/// Up to this many keys are compared one by one.
const FEW: usize = 3;
/// A jump table may have this many entries for each key.
const SPREAD: i64 = 3;

type Case<'a> = (i32, &'a Edge);

impl Translator<'_> {
    pub(super) fn switch(&mut self, switch: Switch<'_>) -> Result<()> {
        let (flow, key) = (self.flow, self.pop(ValueKind::Int));
        let (path, targets) = (flow.frame(self.block).path(), flow.successors(self.block));
        let edges: Vec<_> = targets.iter().map(|&target| self.edge(target)).collect();
        let edge_to = |offset| -> Result<&Edge> {
            let block = flow
                .block_at(path, offset)
                .ok_or_else(|| Error::internal("a case has no block"))?;
            Ok(&edges[targets.partition_point(|&target| target < block)])
        };
        let mut cases = Vec::new();
        for (key, target) in switch.cases().filter(|case| case.1 != switch.default_target()) {
            cases.push((key, edge_to(target)?));
        }
        let widest = edges.iter().map(|edge| edge.arguments.len()).max().unwrap_or(0);
        self.jump_arguments += switch.cases().len() * widest;
        self.check_size()?;
        cases.sort_by_key(|case| case.0);
        self.select(key, &cases, edge_to(switch.default_target())?);
        Ok(())
    }

    fn select(&mut self, key: Value, cases: &[Case<'_>], default: &Edge) {
        let (Some(&(low, first)), Some(&(high, _))) = (cases.first(), cases.last()) else {
            self.ir.ins().jump(default.block, &default.arguments);
            return;
        };
        let span = i64::from(high) - i64::from(low) + 1;
        if cases.len() == 1 {
            let matches = self.ir.ins().icmp_imm_s(IntCC::Equal, key, i64::from(low));
            self.choose(matches, first, default);
        } else if cases.len() <= FEW {
            let rest = self.edge_to_new_block();
            self.select(key, &cases[..1], &rest);
            self.ir.start(rest.block);
            self.select(key, &cases[1..], default);
        } else if (cases.len() as i64..=SPREAD * cases.len() as i64).contains(&span) {
            self.jump_through_table(key, cases, span as usize, default);
        } else {
            let (below, above) = cases.split_at(cases.len() / 2);
            let halves = [self.edge_to_new_block(), self.edge_to_new_block()];
            let is_below =
                self.ir.ins().icmp_imm_s(IntCC::SignedLessThan, key, i64::from(above[0].0));
            self.choose(is_below, &halves[0], &halves[1]);
            for (half, cases) in halves.iter().zip([below, above]) {
                self.ir.start(half.block);
                self.select(key, cases, default);
            }
        }
    }

    fn jump_through_table(&mut self, key: Value, cases: &[Case<'_>], span: usize, default: &Edge) {
        let low = cases[0].0;
        let mut rows = vec![default; span];
        for &(key, edge) in cases {
            rows[key.abs_diff(low) as usize] = edge;
        }
        let pool = &mut self.ir.func.dfg.value_lists;
        let mut call =
            |edge: &Edge| BlockCall::new(edge.block, edge.arguments.iter().copied(), pool);
        let rows: Vec<_> = rows.into_iter().map(&mut call).collect();
        let table = JumpTableData::new(call(default), &rows);
        let table = self.ir.func.create_jump_table(table);
        let row = if low == 0 { key } else { self.ir.ins().iadd_imm_s(key, -i64::from(low)) };
        self.ir.ins().br_table(row, table);
    }

    fn edge_to_new_block(&mut self) -> Edge {
        Edge { block: self.ir.new_block(), arguments: Vec::new() }
    }
}
