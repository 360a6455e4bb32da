//! What one instruction does to the kinds in a frame.

use alloc::vec::Vec;

use super::columns::Columns;
use super::kind::SlotKind::{self, ReturnAddress, Unusable, Value};
use crate::descriptor::{FieldType, MethodDescriptor, ValueKind};
use crate::error::{ensure, error};
use crate::instruction::{Instruction, Opcode, Operands};
use crate::pool::{Pool, Tag};
use crate::{LocalSlot, Method, PoolIndex, Result};

pub(super) struct State<'a> {
    pool: Pool<'a>,
    max_stack: usize,
    result: Option<ValueKind>,
    pub(super) columns: Columns,
    pub(super) locals: Vec<SlotKind>,
    pub(super) stack: Vec<SlotKind>,
    /// Set when a store changes a kind.
    pub(super) locals_changed: bool,
}

impl<'a> State<'a> {
    /// The state on entry.
    pub(super) fn new(method: Method<'a>, code: &crate::attribute::Code<'_>) -> Result<Self> {
        let descriptor = MethodDescriptor::parse(method.descriptor())?;
        let this = (!method.flags().is_static()).then_some(ValueKind::Reference);
        let slots = descriptor.parameter_slots() + usize::from(this.is_some());
        ensure!(slots <= code.max_locals(), Verify, "the parameters do not fit in the locals");
        let columns = Columns::new(code, slots);
        let mut locals = alloc::vec![Unusable; columns.len()];
        let mut column = 0;
        for kind in this.into_iter().chain(descriptor.parameters().map(FieldType::kind)) {
            locals[column] = Value(kind);
            column += kind.slots();
        }
        Ok(Self {
            pool: method.class().pool(),
            max_stack: code.max_stack(),
            result: descriptor.result().map(FieldType::kind),
            columns,
            locals,
            stack: Vec::new(),
            locals_changed: false,
        })
    }

    /// Applies an instruction, except for the address that `jsr` pushes.
    pub(super) fn execute(&mut self, instruction: &Instruction<'_>) -> Result<()> {
        use Opcode::*;
        let opcode = instruction.opcode.general();
        if matches!(opcode, Ireturn | Lreturn | Freturn | Dreturn | Areturn | Return) {
            let returned = opcode.stack_effect().and_then(|effect| effect.pops.first().copied());
            ensure!(returned == self.result, Verify, "the method returns something else");
        }
        match (opcode, instruction.operands, opcode.stack_effect()) {
            (Jsr | Ret, ..) => Ok(()),
            (Iinc, Operands::Increment(slot, _), _) => self.expect_local(slot, ValueKind::Int),
            (Astore, Operands::Local(slot), _) => match self.stack.pop() {
                Some(kind @ (Value(ValueKind::Reference) | ReturnAddress(_))) => {
                    self.store(slot, kind)
                }
                _ => Err(error!(Verify, "there is no reference on top of the stack")),
            },
            (_, operands, Some(effect)) => {
                effect.pops.iter().rev().try_for_each(|&kind| self.pop(kind))?;
                match (operands, effect.pops, effect.pushes) {
                    (Operands::Local(slot), &[kind], _) => self.store(slot, Value(kind))?,
                    (Operands::Local(slot), _, Some(kind)) => self.expect_local(slot, kind)?,
                    _ => {}
                }
                effect.pushes.map_or(Ok(()), |kind| self.push(kind))
            }
            (_, Operands::MultiArray(_, dimensions), _) => {
                (0..dimensions).try_for_each(|_| self.pop(ValueKind::Int))?;
                self.push(ValueKind::Reference)
            }
            _ => match instruction.pool_index() {
                Some(index) => self.use_constant(opcode, index),
                None => self.shuffle(opcode),
            },
        }
    }

    fn use_constant(&mut self, opcode: Opcode, index: PoolIndex) -> Result<()> {
        use Opcode::*;
        let descriptor = match opcode {
            Ldc => return self.push(self.constant_kind(index)?),
            Invokedynamic => self.pool.dynamic(index)?.descriptor,
            _ => self.pool.member(index)?.descriptor,
        };
        let mut result = None;
        match opcode {
            Getstatic | Getfield => result = Some(FieldType::parse(descriptor)?),
            Putstatic | Putfield => self.pop(FieldType::parse(descriptor)?.kind())?,
            _ => {
                let method = MethodDescriptor::parse(descriptor)?;
                self.pop_arguments(method)?;
                result = method.result();
            }
        }
        if !matches!(opcode, Getstatic | Putstatic | Invokestatic | Invokedynamic) {
            self.pop(ValueKind::Reference)?;
        }
        result.map_or(Ok(()), |result| self.push(result.kind()))
    }

    fn constant_kind(&self, index: PoolIndex) -> Result<ValueKind> {
        Ok(match self.pool.tag(index) {
            Some(Tag::Integer) => ValueKind::Int,
            Some(Tag::Float) => ValueKind::Float,
            Some(Tag::Long) => ValueKind::Long,
            Some(Tag::Double) => ValueKind::Double,
            Some(Tag::String | Tag::Class | Tag::MethodType | Tag::MethodHandle) => {
                ValueKind::Reference
            }
            Some(Tag::Dynamic) => FieldType::parse(self.pool.dynamic(index)?.descriptor)?.kind(),
            _ => return Err(error!(Verify, "constant {index} cannot be loaded")),
        })
    }

    /// `pop`, `dup` and their kin move slots without looking at them.
    fn shuffle(&mut self, opcode: Opcode) -> Result<()> {
        let (copied, skipped) = match opcode {
            Opcode::Pop => return self.below(1).map(|rest| self.stack.truncate(rest)),
            Opcode::Pop2 => return self.below(2).map(|rest| self.stack.truncate(rest)),
            Opcode::Swap => return self.below(2).map(|rest| self.stack.swap(rest, rest + 1)),
            Opcode::Dup => (1, 0),
            Opcode::DupX1 => (1, 1),
            Opcode::DupX2 => (1, 2),
            Opcode::Dup2 => (2, 0),
            Opcode::Dup2X1 => (2, 1),
            _ => (2, 2),
        };
        let rest = self.below(copied + skipped)?;
        self.stack.extend_from_within(rest + skipped..);
        self.stack[rest..].rotate_right(copied);
        self.check_depth()
    }

    /// The depth of the stack without its top `slots`.
    #[inline]
    fn below(&self, slots: usize) -> Result<usize> {
        self.stack.len().checked_sub(slots).ok_or_else(|| error!(Verify, "the stack underflows"))
    }

    #[inline]
    pub(super) fn check_depth(&self) -> Result<()> {
        ensure!(self.stack.len() <= self.max_stack, Verify, "the stack overflows");
        Ok(())
    }

    #[inline]
    fn push(&mut self, kind: ValueKind) -> Result<()> {
        self.stack.push(Value(kind));
        if kind.slots() == 2 {
            self.stack.push(Unusable);
        }
        self.check_depth()
    }

    #[inline]
    fn pop(&mut self, kind: ValueKind) -> Result<()> {
        let rest = self.below(kind.slots())?;
        expect(self.stack[rest], kind)?;
        self.stack.truncate(rest);
        Ok(())
    }

    fn pop_arguments(&mut self, method: MethodDescriptor<'_>) -> Result<()> {
        let rest = self.below(method.parameter_slots())?;
        let mut slot = rest;
        for kind in method.parameters().map(FieldType::kind) {
            expect(self.stack[slot], kind)?;
            slot += kind.slots();
        }
        self.stack.truncate(rest);
        Ok(())
    }

    #[inline]
    pub(super) fn local(&self, slot: LocalSlot) -> SlotKind {
        self.columns.of(slot).map_or(Unusable, |column| self.locals[column])
    }

    #[inline]
    fn expect_local(&self, slot: LocalSlot, kind: ValueKind) -> Result<()> {
        expect(self.local(slot), kind)
    }

    fn store(&mut self, slot: LocalSlot, kind: SlotKind) -> Result<()> {
        let width = if is_wide(kind) { 2 } else { 1 };
        let fitting = self.columns.of(slot).filter(|column| column + width <= self.locals.len());
        let column = fitting.ok_or_else(|| error!(Verify, "there is no local {slot}"))?;
        if self.locals[column] != kind {
            self.locals_changed = true;
            self.locals[column + width - 1] = Unusable;
            self.locals[column] = kind;
            if column > 0 && is_wide(self.locals[column - 1]) {
                self.locals[column - 1] = Unusable;
            }
        }
        Ok(())
    }
}

#[inline]
fn is_wide(kind: SlotKind) -> bool {
    matches!(kind, Value(ValueKind::Long | ValueKind::Double))
}

#[inline]
fn expect(found: SlotKind, expected: ValueKind) -> Result<()> {
    ensure!(found == Value(expected), Verify, "expected {expected:?}, found {found:?}");
    Ok(())
}
