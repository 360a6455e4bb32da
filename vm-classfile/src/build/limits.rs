//! Computes `max_stack` and `max_locals`. Broken code gets some number, and never an error.

use alloc::vec;
use alloc::vec::Vec;

use super::body::Body;
use crate::CodeOffset;
use crate::attribute::{List, LocalVariable};
use crate::instruction::slots::stack_effect;
use crate::instruction::{Instruction, Instructions, Opcode, Operands};
use crate::pool::Pool;
use crate::reader::Reader;

/// One more than the highest slot that an instruction uses.
pub(super) fn locals_used(body: &Body) -> usize {
    use Opcode::*;
    let end = |instruction: Instruction<'_>| match instruction.operands {
        Operands::Local(slot) | Operands::Increment(slot, _) => {
            let is_pair = matches!(instruction.opcode.general(), Lload | Dload | Lstore | Dstore);
            slot.index() + 1 + usize::from(is_pair)
        }
        _ => 0,
    };
    Instructions::new(&body.bytecode).flatten().map(end).max().unwrap_or(0)
}

/// One more than the highest slot that the debug tables name. The code may never use it.
pub(super) fn locals_named(pool: Pool<'_>, body: &Body) -> usize {
    let end = |variable: LocalVariable| {
        let is_pair = matches!(pool.text(variable.descriptor).as_bytes(), b"J" | b"D");
        variable.slot.index() + 1 + usize::from(is_pair)
    };
    let tables = body.attributes.0.iter().filter(|it| pool.text(it.name) == "LocalVariableTable");
    let rows = tables.filter_map(|table| Reader::new(&table.contents).read::<List<'_, _>>());
    rows.flatten().map(end).max().unwrap_or(0)
}

/// The deepest stack on any path from the entry or from a handler.
pub(super) fn max_stack(pool: Pool<'_>, body: &Body) -> usize {
    let mut pending: Vec<(CodeOffset, usize)> =
        body.handlers.iter().map(|handler| (handler.target, 1)).collect();
    pending.push((CodeOffset(0), 0));
    let mut unseen = vec![true; body.bytecode.len()];
    let mut deepest = 0;
    while let Some((offset, before)) = pending.pop() {
        deepest = deepest.max(before);
        if !unseen.get_mut(offset.index()).is_some_and(core::mem::take) {
            continue;
        }
        let Ok(instruction) = Instruction::decode(&body.bytecode, offset) else { continue };
        let (pops, pushes) = stack_effect(pool, &instruction);
        let after = before.saturating_sub(pops) + pushes;
        pending.extend(instruction.targets().map(|target| (target, after)));
        if instruction.opcode.falls_through() {
            pending.push((instruction.end, after));
        } else if instruction.opcode.general() == Opcode::Jsr {
            pending.push((instruction.end, before));
        }
    }
    deepest
}
