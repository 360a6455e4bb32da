//! Computes `max_stack` and `max_locals`. Broken code gets some number, and never an error.

use alloc::vec;
use alloc::vec::Vec;

use super::body::Body;
use crate::attribute::{List, LocalVariable};
use crate::descriptor::{FieldType, MethodDescriptor, ValueKind};
use crate::instruction::{Instruction, Instructions, Opcode, Operands};
use crate::pool::{Pool, Tag};
use crate::reader::Reader;
use crate::{CodeOffset, JavaStr, PoolIndex};

/// The slots that a method's parameters take, without `this`, and those of its result.
pub(super) fn method_slots(descriptor: JavaStr<'_>) -> (usize, usize) {
    MethodDescriptor::parse(descriptor).map_or((0, 0), |method| {
        (method.parameter_slots(), method.result().map_or(0, |result| result.kind().slots()))
    })
}

/// The slots that loading this constant, or the field that it names, pushes.
pub(super) fn value_slots(pool: Pool<'_>, index: PoolIndex) -> usize {
    match pool.tag(index) {
        Some(Tag::Long | Tag::Double) => 2,
        Some(Tag::Dynamic | Tag::Fieldref) => {
            FieldType::parse(descriptor(pool, index)).map_or(1, |field| field.kind().slots())
        }
        _ => 1,
    }
}

/// The descriptor of a member reference, a dynamic constant or a call site.
pub(super) fn descriptor(pool: Pool<'_>, index: PoolIndex) -> JavaStr<'_> {
    let of_member = pool.member(index).map(|member| member.descriptor);
    of_member.or_else(|_| pool.dynamic(index).map(|site| site.descriptor)).unwrap_or_default()
}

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

/// The slots that an instruction pops and pushes.
fn stack_effect(pool: Pool<'_>, instruction: &Instruction<'_>) -> (usize, usize) {
    use Opcode::*;
    if let Some(effect) = instruction.opcode.stack_effect() {
        let pops = effect.pops.iter().map(|kind| kind.slots()).sum();
        return (pops, effect.pushes.map_or(0, ValueKind::slots));
    }
    let index = instruction.pool_index().unwrap_or_default();
    match (instruction.opcode, instruction.operands) {
        (Ldc | LdcW | Ldc2W | Getstatic, _) => (0, value_slots(pool, index)),
        (Putstatic, _) => (value_slots(pool, index), 0),
        (Getfield, _) => (1, value_slots(pool, index)),
        (Putfield, _) => (1 + value_slots(pool, index), 0),
        (Invokestatic | Invokedynamic, _) => method_slots(descriptor(pool, index)),
        (Invokevirtual | Invokespecial | Invokeinterface, _) => {
            let (parameters, result) = method_slots(descriptor(pool, index));
            (1 + parameters, result)
        }
        (_, Operands::MultiArray(_, dimensions)) => (dimensions.into(), 1),
        (Pop, _) => (1, 0),
        (Pop2, _) => (2, 0),
        (Dup | DupX1 | DupX2 | Jsr | JsrW, _) => (0, 1),
        (Dup2 | Dup2X1 | Dup2X2, _) => (0, 2),
        _ => (0, 0),
    }
}
