//! The dispatch on an opcode, and the instructions that transfer control.

use super::{Driver, Fetch, Flow, Machine, Rules};
use crate::descriptor::ValueKind;
use crate::error::ensure;
use crate::flaw::CodeFlaw::*;
use crate::flaw::{Operand, Wanted};
use crate::instruction::{Instruction, Opcode, Operands, Switch};
use crate::reader::u16_at;
use crate::verify::ty::Type;
use crate::{CodeOffset, PoolIndex, Result};

impl<D: Driver> Machine<'_, D> {
    /// Runs an instruction, and reads it to its end.
    #[inline(always)]
    pub fn step(&mut self, fetch: &mut Fetch<'_>) -> Result<Flow> {
        use Opcode::*;
        use ValueKind::{Double, Float, Int, Long, Reference};
        let at = fetch.at;
        let Some(opcode) = Opcode::from_byte(fetch.opcode()) else {
            return fetch.decode(self.code).map(|()| Flow::Next);
        };
        let implied = |first: Opcode| usize::from(opcode as u8 - first as u8);

        match opcode {
            AconstNull => self.push(Type::NULL)?,
            IconstM1 | Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 => {
                self.push(Type::INT)?
            }
            Bipush => {
                fetch.operands(1);
                self.push(Type::INT)?;
            }
            Sipush => {
                fetch.operands(2);
                self.push(Type::INT)?;
            }
            Ldc => self.load_constant(PoolIndex(fetch.byte().into()), false)?,
            LdcW => self.load_constant(fetch.index(), false)?,
            Ldc2W => self.load_constant(fetch.index(), true)?,

            Aload => self.load(fetch.local(), Reference)?,
            Iload => self.load(fetch.local(), Int)?,
            Lload => self.load(fetch.local(), Long)?,
            Fload => self.load(fetch.local(), Float)?,
            Dload => self.load(fetch.local(), Double)?,
            Aload0 | Aload1 | Aload2 | Aload3 => self.load(implied(Aload0), Reference)?,
            Iload0 | Iload1 | Iload2 | Iload3 => self.load(implied(Iload0), Int)?,
            Lload0 | Lload1 | Lload2 | Lload3 => self.load(implied(Lload0), Long)?,
            Fload0 | Fload1 | Fload2 | Fload3 => self.load(implied(Fload0), Float)?,
            Dload0 | Dload1 | Dload2 | Dload3 => self.load(implied(Dload0), Double)?,
            Astore => return self.store(at, fetch.local(), Reference),
            Istore => return self.store(at, fetch.local(), Int),
            Lstore => return self.store(at, fetch.local(), Long),
            Fstore => return self.store(at, fetch.local(), Float),
            Dstore => return self.store(at, fetch.local(), Double),
            Astore0 | Astore1 | Astore2 | Astore3 => {
                return self.store(at, implied(Astore0), Reference);
            }
            Istore0 | Istore1 | Istore2 | Istore3 => return self.store(at, implied(Istore0), Int),
            Lstore0 | Lstore1 | Lstore2 | Lstore3 => return self.store(at, implied(Lstore0), Long),
            Fstore0 | Fstore1 | Fstore2 | Fstore3 => {
                return self.store(at, implied(Fstore0), Float);
            }
            Dstore0 | Dstore1 | Dstore2 | Dstore3 => {
                return self.store(at, implied(Dstore0), Double);
            }
            Iinc => _ = self.local(fetch.operands(2)[1].into(), Int)?,
            Wide => {
                fetch.decode(self.code)?;
                let flow = self.wide(at)?;
                return Ok(flow);
            }

            Iaload => self.array_load(Type::INT)?,
            Laload => self.array_load(Type::LONG)?,
            Faload => self.array_load(Type::FLOAT)?,
            Daload => self.array_load(Type::DOUBLE)?,
            Aaload => self.array_load(Type::OBJECT)?,
            Baload => self.array_load(Type::BYTE)?,
            Caload => self.array_load(Type::CHAR)?,
            Saload => self.array_load(Type::SHORT)?,
            Iastore => self.array_store(Type::INT)?,
            Lastore => self.array_store(Type::LONG)?,
            Fastore => self.array_store(Type::FLOAT)?,
            Dastore => self.array_store(Type::DOUBLE)?,
            Aastore => self.array_store(Type::OBJECT)?,
            Bastore => self.array_store(Type::BYTE)?,
            Castore => self.array_store(Type::CHAR)?,
            Sastore => self.array_store(Type::SHORT)?,
            Arraylength => self.array_length()?,
            Newarray => self.new_primitive_array(fetch.byte())?,
            Anewarray => return self.new_reference_array(fetch.index()).map(|()| Flow::Allocated),
            Multianewarray => {
                let bytes = fetch.operands(3);
                self.new_nested_array(PoolIndex(u16_at(bytes, 1)), bytes[3])?;
            }

            Pop => self.discard(1)?,
            Pop2 => self.discard(2)?,
            Dup => self.duplicate(1, 0)?,
            DupX1 => self.duplicate(1, 1)?,
            DupX2 => self.duplicate(1, 2)?,
            Dup2 => self.duplicate(2, 0)?,
            Dup2X1 => self.duplicate(2, 1)?,
            Dup2X2 => self.duplicate(2, 2)?,
            Swap => self.swap()?,

            Ifeq | Ifne | Iflt | Ifge | Ifgt | Ifle => {
                self.pop_exactly(Type::INT)?;
                return Ok(Flow::Branch(fetch.target()));
            }
            IfIcmpeq | IfIcmpne | IfIcmplt | IfIcmpge | IfIcmpgt | IfIcmple => {
                self.pop_exactly(Type::INT)?;
                self.pop_exactly(Type::INT)?;
                return Ok(Flow::Branch(fetch.target()));
            }
            IfAcmpeq | IfAcmpne => {
                self.pop_identity()?;
                self.pop_identity()?;
                return Ok(Flow::Branch(fetch.target()));
            }
            Ifnull | Ifnonnull => {
                self.pop_if(Wanted::Reference, Type::is_reference_or_uninitialized)?;
                return Ok(Flow::Branch(fetch.target()));
            }
            Goto => return Ok(Flow::Goto(fetch.target())),
            GotoW => return Ok(Flow::Goto(fetch.far_target())),
            Tableswitch | Lookupswitch => {
                fetch.decode(self.code)?;
                return self.pop_exactly(Type::INT).map(|()| Flow::Switch);
            }
            Jsr => return self.call_subroutine(fetch.target()),
            JsrW => return self.call_subroutine(fetch.far_target()),
            Ret => return self.leave_subroutine(fetch.local()),

            Ireturn => return self.return_value(Int),
            Lreturn => return self.return_value(Long),
            Freturn => return self.return_value(Float),
            Dreturn => return self.return_value(Double),
            Areturn => return self.return_value(Reference),
            Return => return self.return_nothing(),
            Athrow => return self.pop_assignable(Type::THROWABLE).map(|_| Flow::Exit),

            Getstatic => self.get_static(fetch.index())?,
            Putstatic => self.put_static(fetch.index())?,
            Getfield => self.get_field(fetch.index())?,
            Putfield => self.put_field(fetch.index())?,
            // An arm each, so that each gets a copy without the others' branches.
            Invokevirtual => _ = self.invoke(at, Invokevirtual, fetch.operands(2))?,
            Invokespecial => return self.invoke(at, Invokespecial, fetch.operands(2)),
            Invokestatic => _ = self.invoke(at, Invokestatic, fetch.operands(2))?,
            Invokeinterface => _ = self.invoke(at, Invokeinterface, fetch.operands(4))?,
            Invokedynamic => _ = self.invoke(at, Invokedynamic, fetch.operands(4))?,
            New => self.new_object(at, fetch.index())?,
            Checkcast | Instanceof => {
                let class = self.cx.class_type(fetch.index())?;
                self.pop_if(Wanted::Initialized, Type::is_reference)?;
                self.push(if opcode == Checkcast { class } else { Type::INT })?;
            }
            Monitorenter | Monitorexit => self.pop_identity()?,

            Iadd | Isub | Imul | Iand | Ior | Ixor | Ishl | Ishr | Iushr => {
                self.pop_exactly(Type::INT)?;
                self.pop_exactly(Type::INT)?;
                self.push(Type::INT)?;
            }
            _ => self.arithmetic(opcode)?,
        }
        Ok(Flow::Next)
    }

    /// An instruction whose whole effect is in the opcode table.
    fn arithmetic(&mut self, opcode: Opcode) -> Result<()> {
        let Some(effect) = opcode.stack_effect() else { return Ok(()) };
        effect.pops.iter().rev().try_for_each(|&kind| self.pop_primitive(Type::of_kind(kind)))?;
        effect.pushes.map_or(Ok(()), |kind| self.push_value(Type::of_kind(kind)))
    }

    #[cold]
    fn wide(&mut self, at: usize) -> Result<Flow> {
        let slot = u16_at(self.code, at + 2).into();
        let opcode = Opcode::from_byte(self.code[at + 1]).unwrap_or(Opcode::Nop);
        match (opcode, opcode.stack_effect().map(|effect| (effect.pops, effect.pushes))) {
            (Opcode::Ret, _) => self.leave_subroutine(slot),
            (_, Some((&[stored], _))) => self.store(at, slot, stored),
            (_, Some((_, Some(loaded)))) => self.load(slot, loaded).map(|()| Flow::Next),
            _ => self.local(slot, ValueKind::Int).map(|_| Flow::Next),
        }
    }

    #[inline(always)]
    fn call_subroutine(&mut self, target: usize) -> Result<Flow> {
        self.subroutines_allowed()?;
        self.push(Type::return_address(target))?;
        Ok(Flow::Call(target))
    }

    #[inline(always)]
    fn leave_subroutine(&mut self, slot: usize) -> Result<Flow> {
        self.subroutines_allowed()?;
        let position = self.driver.access(slot);
        let found = self.frame.locals[position];
        found
            .subroutine()
            .map(Flow::Return)
            .ok_or_else(|| self.wrong_local(slot, Wanted::ReturnAddress, found))
    }

    fn subroutines_allowed(&self) -> Result<()> {
        ensure!(self.driver.rules() != Rules::Checking, NoSubroutines);
        Ok(())
    }

    #[inline(always)]
    fn return_value(&mut self, kind: ValueKind) -> Result<Flow> {
        let value = match kind {
            ValueKind::Reference => {
                self.pop_if(Wanted::Reference, Type::is_reference_or_uninitialized)?
            }
            _ => self.pop_primitive(Type::of_kind(kind)).map(|()| Type::of_kind(kind))?,
        };
        self.require(Operand::Result, value, self.result)?;
        Ok(Flow::Exit)
    }

    #[inline(always)]
    fn return_nothing(&mut self) -> Result<Flow> {
        if self.result != Type::VOID {
            return Err(self.mismatch(Operand::Result, self.result, Type::VOID));
        }
        let early = self.frame.this_uninitialized
            && self.is_constructor
            && self.driver.rules() != Rules::Lenient;
        ensure!(!early, EarlyReturn);
        Ok(Flow::Exit)
    }
}

/// The switch at an offset, if it keeps the rules that do not depend on types.
pub(in crate::verify) fn checked_switch(
    code: &[u8],
    at: usize,
    release: u16,
) -> Result<Switch<'_>> {
    let Operands::Switch(switch) = Instruction::decode(code, CodeOffset(at as u32))?.operands
    else {
        return Err(BadSwitch.into());
    };
    let padded = release >= 7 || switch.padding().iter().all(|&byte| byte == 0);
    ensure!(padded, SwitchPadding);
    ensure!(switch.cases().is_sorted_by(|a, b| a.0 < b.0), SwitchOrder);
    Ok(switch)
}
