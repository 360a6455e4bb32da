//! The instruction set (JVMS 6.5), an instruction a line.

use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Rem, Sub};

use vm_classfile::descriptor::Primitive::{Byte, Char, Double, Float, Int, Long, Short};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::instruction::Operands::{self, Branch, Increment, Local, Switch};

use super::{Flow, Interpreter};
use crate::classes::Site;
use crate::memory::Storage::{Primitive, Reference};
use crate::memory::{Ref, Slot};
use crate::vm::Result;

impl Interpreter<'_> {
    #[inline]
    pub(super) fn execute(&mut self, site: &'static Site) -> Result<Flow> {
        match (site.instruction.opcode, &site.instruction.operands) {
            (Nop, _) => {}
            (AconstNull, _) => self.push(Ref::NULL),
            (
                IconstM1 | Iconst0 | Iconst1 | Iconst2 | Iconst3 | Iconst4 | Iconst5 | Bipush
                | Sipush,
                &Operands::Int(value),
            ) => self.push(value),
            (Lconst0 | Lconst1, &Operands::Int(value)) => self.push(i64::from(value)),
            (Fconst0 | Fconst1 | Fconst2, &Operands::Int(value)) => self.push(value as f32),
            (Dconst0 | Dconst1, &Operands::Int(value)) => self.push(f64::from(value)),

            (Iload | Fload | Aload, &Local(local)) => self.load(local, 1),
            (Lload | Dload, &Local(local)) => self.load(local, 2),
            (Istore | Fstore | Astore, &Local(local)) => self.store(local, 1),
            (Lstore | Dstore, &Local(local)) => self.store(local, 2),
            (Iinc, &Increment(local, amount)) => {
                let local = self.local(local);
                *local = local.get::<i32>().wrapping_add(amount.into()).into();
            }

            (Iaload, _) => self.load_element(Primitive(Int))?,
            (Laload, _) => self.load_element(Primitive(Long))?,
            (Faload, _) => self.load_element(Primitive(Float))?,
            (Daload, _) => self.load_element(Primitive(Double))?,
            (Aaload, _) => self.load_element(Reference)?,
            (Baload, _) => self.load_element(Primitive(Byte))?,
            (Caload, _) => self.load_element(Primitive(Char))?,
            (Saload, _) => self.load_element(Primitive(Short))?,
            (Iastore, _) => self.store_element(Primitive(Int))?,
            (Lastore, _) => self.store_element(Primitive(Long))?,
            (Fastore, _) => self.store_element(Primitive(Float))?,
            (Dastore, _) => self.store_element(Primitive(Double))?,
            (Aastore, _) => self.store_element(Reference)?,
            (Bastore, _) => self.store_element(Primitive(Byte))?,
            (Castore, _) => self.store_element(Primitive(Char))?,
            (Sastore, _) => self.store_element(Primitive(Short))?,
            (Arraylength, _) => {
                let array = self.pop_non_null()?;
                self.push(self.vm.heap.length(array) as i32);
            }

            (Pop, _) => _ = self.vm.stack.pop_slots(1),
            (Pop2, _) => _ = self.vm.stack.pop_slots(2),
            (Dup, _) => self.duplicate(1, 0),
            (DupX1, _) => self.duplicate(1, 1),
            (DupX2, _) => self.duplicate(1, 2),
            (Dup2, _) => self.duplicate(2, 0),
            (Dup2X1, _) => self.duplicate(2, 1),
            (Dup2X2, _) => self.duplicate(2, 2),
            (Swap, _) => self.swap(),

            (Iadd, _) => self.binary(i32::wrapping_add),
            (Isub, _) => self.binary(i32::wrapping_sub),
            (Imul, _) => self.binary(i32::wrapping_mul),
            (Idiv, _) => self.divide(i32::wrapping_div)?,
            (Irem, _) => self.divide(i32::wrapping_rem)?,
            (Ineg, _) => self.unary(i32::wrapping_neg),
            (Ishl, _) => self.shift(i32::wrapping_shl),
            (Ishr, _) => self.shift(i32::wrapping_shr),
            (Iushr, _) => self.shift(|value: i32, by| (value as u32).wrapping_shr(by) as i32),
            (Iand, _) => self.binary(<i32 as BitAnd>::bitand),
            (Ior, _) => self.binary(<i32 as BitOr>::bitor),
            (Ixor, _) => self.binary(<i32 as BitXor>::bitxor),

            (Ladd, _) => self.binary(i64::wrapping_add),
            (Lsub, _) => self.binary(i64::wrapping_sub),
            (Lmul, _) => self.binary(i64::wrapping_mul),
            (Ldiv, _) => self.divide(i64::wrapping_div)?,
            (Lrem, _) => self.divide(i64::wrapping_rem)?,
            (Lneg, _) => self.unary(i64::wrapping_neg),
            (Lshl, _) => self.shift(i64::wrapping_shl),
            (Lshr, _) => self.shift(i64::wrapping_shr),
            (Lushr, _) => self.shift(|value: i64, by| (value as u64).wrapping_shr(by) as i64),
            (Land, _) => self.binary(<i64 as BitAnd>::bitand),
            (Lor, _) => self.binary(<i64 as BitOr>::bitor),
            (Lxor, _) => self.binary(<i64 as BitXor>::bitxor),

            (Fadd, _) => self.binary(<f32 as Add>::add),
            (Fsub, _) => self.binary(<f32 as Sub>::sub),
            (Fmul, _) => self.binary(<f32 as Mul>::mul),
            (Fdiv, _) => self.binary(<f32 as Div>::div),
            (Frem, _) => self.binary(<f32 as Rem>::rem),
            (Fneg, _) => self.unary(f32::neg),

            (Dadd, _) => self.binary(<f64 as Add>::add),
            (Dsub, _) => self.binary(<f64 as Sub>::sub),
            (Dmul, _) => self.binary(<f64 as Mul>::mul),
            (Ddiv, _) => self.binary(<f64 as Div>::div),
            (Drem, _) => self.binary(<f64 as Rem>::rem),
            (Dneg, _) => self.unary(f64::neg),

            // Rust's casts saturate, and turn NaN into 0, just as Java's do.
            (I2l, _) => self.unary(|value: i32| value as i64),
            (I2f, _) => self.unary(|value: i32| value as f32),
            (I2d, _) => self.unary(|value: i32| value as f64),
            (I2b, _) => self.unary(|value: i32| value as i8 as i32),
            (I2c, _) => self.unary(|value: i32| value as u16 as i32),
            (I2s, _) => self.unary(|value: i32| value as i16 as i32),
            (L2i, _) => self.unary(|value: i64| value as i32),
            (L2f, _) => self.unary(|value: i64| value as f32),
            (L2d, _) => self.unary(|value: i64| value as f64),
            (F2i, _) => self.unary(|value: f32| value as i32),
            (F2l, _) => self.unary(|value: f32| value as i64),
            (F2d, _) => self.unary(|value: f32| value as f64),
            (D2i, _) => self.unary(|value: f64| value as i32),
            (D2l, _) => self.unary(|value: f64| value as i64),
            (D2f, _) => self.unary(|value: f64| value as f32),

            (Lcmp, _) => self.compare::<i64>(Ordering::Equal),
            (Fcmpl, _) => self.compare::<f32>(Ordering::Less),
            (Fcmpg, _) => self.compare::<f32>(Ordering::Greater),
            (Dcmpl, _) => self.compare::<f64>(Ordering::Less),
            (Dcmpg, _) => self.compare::<f64>(Ordering::Greater),

            (Ifeq, &Branch(to)) => return Ok(self.test(to, |value: i32| value == 0)),
            (Ifne, &Branch(to)) => return Ok(self.test(to, |value: i32| value != 0)),
            (Iflt, &Branch(to)) => return Ok(self.test(to, |value: i32| value < 0)),
            (Ifge, &Branch(to)) => return Ok(self.test(to, |value: i32| value >= 0)),
            (Ifgt, &Branch(to)) => return Ok(self.test(to, |value: i32| value > 0)),
            (Ifle, &Branch(to)) => return Ok(self.test(to, |value: i32| value <= 0)),
            (IfIcmpeq, &Branch(to)) => return Ok(self.test_pair(to, i32::eq)),
            (IfIcmpne, &Branch(to)) => return Ok(self.test_pair(to, i32::ne)),
            (IfIcmplt, &Branch(to)) => return Ok(self.test_pair(to, i32::lt)),
            (IfIcmpge, &Branch(to)) => return Ok(self.test_pair(to, i32::ge)),
            (IfIcmpgt, &Branch(to)) => return Ok(self.test_pair(to, i32::gt)),
            (IfIcmple, &Branch(to)) => return Ok(self.test_pair(to, i32::le)),
            (IfAcmpeq, &Branch(to)) => return Ok(self.test_pair(to, Ref::eq)),
            (IfAcmpne, &Branch(to)) => return Ok(self.test_pair(to, Ref::ne)),
            (Ifnull, &Branch(to)) => return Ok(self.test(to, Ref::is_null)),
            (Ifnonnull, &Branch(to)) => return Ok(self.test(to, |object: Ref| !object.is_null())),
            (Goto, &Branch(to)) => return Ok(Flow::Jump(to)),
            (Jsr, &Branch(to)) => return Ok(self.call_subroutine(site.instruction.offset, to)),
            (Ret, &Local(local)) => return Ok(self.leave_subroutine(local)),
            (Tableswitch | Lookupswitch, Switch(switch)) => {
                return Ok(Flow::Jump(switch.target(self.pop())));
            }

            (Ireturn | Freturn | Areturn, _) => return Ok(Flow::Return(self.vm.stack.peek(1))),
            (Lreturn | Dreturn, _) => return Ok(Flow::Return(self.vm.stack.peek(2))),
            (Return, _) => return Ok(Flow::Return(Slot::VOID)),
            (Athrow, _) => return Err(self.vm.throw_object(self.vm.stack.peek(1).get())),
            (Monitorenter, _) => self.pop_non_null().and_then(|it| self.vm.enter_monitor(it))?,
            (Monitorexit, _) => self.pop_non_null().and_then(|it| self.vm.exit_monitor(it))?,

            // Null is of no class, so the class is not even resolved.
            (Checkcast, _) if self.vm.stack.peek(1).get::<Ref>().is_null() => {}
            (Instanceof, _) if self.vm.stack.peek(1).get::<Ref>().is_null() => {
                self.unary(|_: Ref| false);
            }
            (
                Ldc | Getstatic | Putstatic | Getfield | Putfield | Invokevirtual | Invokespecial
                | Invokestatic | Invokeinterface | Invokedynamic | New | Newarray | Anewarray
                | Multianewarray | Checkcast | Instanceof,
                _,
            ) => self.execute_linked(site)?,

            (opcode, _) => unreachable!("{opcode} was decoded into its general form"),
        }
        Ok(Flow::Next)
    }
}
