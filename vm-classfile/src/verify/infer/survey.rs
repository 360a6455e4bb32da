//! The first pass of inference: the static constraints (JVMS 4.9.1), which hold for unreachable
//! code too, and the places where paths meet.

use alloc::vec::Vec;

use crate::attribute::Code;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::instruction::{Instruction, Opcode, Operands};
use crate::reader::padded_at;
use crate::verify::boundaries::Boundaries;
use crate::verify::context::Context;
use crate::verify::execute::{
    FIELD, Rules, callee, checked_switch, constant_type, instance_type, nested_array_type,
    primitive_array_type, reference_array_type,
};
use crate::{PoolIndex, Result};

#[derive(Debug, Default)]
pub(super) struct Survey {
    pub boundaries: Boundaries,
    /// The offsets at which a state is kept, ascending.
    pub joins: Vec<u16>,
    pub joins_everywhere: bool,
    /// The locals that the method uses, ascending. A frame holds only these, so that a high
    /// `max_locals` costs nothing.
    pub locals: Vec<u16>,
    /// Each `jsr`, in the order of the code.
    pub calls: Vec<Call>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    pub at: usize,
    pub subroutine: usize,
    pub continuation: usize,
    /// The `ret` that returns here, once it is known.
    pub returned_by: Option<usize>,
}

impl Survey {
    pub fn take(
        &mut self,
        cx: &mut Context<'_>,
        code: &Code<'_>,
        parameter_slots: usize,
        rules: Rules,
    ) -> Result<()> {
        self.boundaries.presume(code.bytecode())?;
        self.boundaries.scan(code.bytecode())?;
        self.joins.clear();
        self.joins.push(0);
        self.joins_everywhere = false;
        self.joins.extend(code.handlers().map(|handler| handler.target.0 as u16));
        self.locals.clear();
        self.locals.extend(0..parameter_slots.min(code.max_locals()) as u16);
        self.calls.clear();
        for instruction in code.instructions() {
            let instruction = instruction?;
            let checked = self
                .note(code, &instruction)
                .and_then(|()| check_operands(cx, code, &instruction, rules));
            checked.map_err(|error| error.at(instruction.offset, Some(instruction.opcode)))?;
        }
        for list in [&mut self.joins, &mut self.locals] {
            list.sort_unstable();
            list.dedup();
        }
        Ok(())
    }

    /// Makes every instruction a join.
    pub fn join_everywhere(&mut self, code: &Code<'_>) {
        let offsets = 0..code.bytecode().len() as u16;
        self.joins.clear();
        self.joins.extend(offsets.filter(|&offset| self.boundaries.is_start(offset.into())));
        self.joins_everywhere = true;
        self.calls.iter_mut().for_each(|call| call.returned_by = None);
    }

    #[inline]
    fn note(&mut self, code: &Code<'_>, instruction: &Instruction<'_>) -> Result<()> {
        let (at, end) = (instruction.offset.index(), instruction.end.index());
        match instruction.operands {
            Operands::Local(slot) | Operands::Increment(slot, _) => {
                use Opcode::{Dload, Dstore, Lload, Lstore};
                let is_wide =
                    matches!(instruction.opcode.general(), Lload | Dload | Lstore | Dstore);
                let last = slot.index() + usize::from(is_wide);
                ensure!(last < code.max_locals(), NoLocal(slot.index(), last));
                for slot in slot.0..=last as u16 {
                    if self.locals.get(usize::from(slot)) != Some(&slot) {
                        self.locals.push(slot);
                    }
                }
            }
            Operands::Branch(_) | Operands::Switch(_) => {
                for (position, target) in instruction.targets().enumerate() {
                    let offset = target.0 as i32;
                    ensure!(
                        self.boundaries.is_start(target.index()),
                        NoTarget(offset, position == 0)
                    );
                    self.joins.push(target.0 as u16);
                }
            }
            _ => {}
        }
        // A return needs the state at both ends of the call, and may be taken again.
        match (instruction.opcode.general(), instruction.operands) {
            (Opcode::Jsr, Operands::Branch(target)) => {
                self.calls.push(Call {
                    at,
                    subroutine: target.index(),
                    continuation: end,
                    returned_by: None,
                });
                self.joins.extend([at as u16, end as u16]);
            }
            (Opcode::Ret, _) => self.joins.push(at as u16),
            _ => {}
        }
        Ok(())
    }
}

#[inline]
fn check_operands(
    cx: &mut Context<'_>,
    code: &Code<'_>,
    instruction: &Instruction<'_>,
    rules: Rules,
) -> Result<()> {
    use Opcode::*;
    if rules == Rules::Lenient {
        return Ok(());
    }
    let (at, opcode) = (instruction.offset.index(), instruction.opcode);
    let index = instruction.pool_index().unwrap_or_default();
    match (opcode, instruction.operands) {
        (Ldc | LdcW | Ldc2W, _) => constant_type(cx, index, opcode == Ldc2W).map(drop),
        (Getstatic | Putstatic | Getfield | Putfield, _) => cx.member(index, FIELD).map(drop),
        (Invokevirtual | Invokespecial | Invokestatic | Invokeinterface | Invokedynamic, _) => {
            let callee = callee(cx, opcode, &padded_at(code.bytecode(), at))?;
            let is_special = opcode == Invokespecial && !callee.is_constructor;
            if is_special { check_special_class(cx, callee.member.class) } else { Ok(()) }
        }
        (New, _) => instance_type(cx, index).map(drop),
        (Checkcast | Instanceof, _) => cx.class_type(index).map(drop),
        (Anewarray, _) => reference_array_type(cx, index).map(drop),
        (_, Operands::MultiArray(class, lengths)) => {
            nested_array_type(cx, class, lengths).map(drop)
        }
        (_, Operands::ArrayType(operand)) => primitive_array_type(operand).map(drop),
        (_, Operands::Switch(_)) => checked_switch(code.bytecode(), at, cx.release).map(drop),
        _ => Ok(()),
    }
}

fn check_special_class(cx: &mut Context<'_>, class: PoolIndex) -> Result<()> {
    let name = cx.pool.class_name(class)?;
    let inherited = name == cx.class.name() || cx.oracle.has_superclass_named(name);
    ensure!(inherited, NoSuperclass(name.into()));
    Ok(())
}

/// The position of an offset among the joins.
pub(super) fn join_at(joins: &[u16], offset: usize) -> usize {
    joins.partition_point(|&join| usize::from(join) < offset)
}
