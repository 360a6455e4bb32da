//! Numbers: constants, arithmetic, conversions and comparisons (JVMS 2.8, 6.5).

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use vm_classfile::descriptor::{Primitive, ValueKind};
use vm_classfile::instruction::{Opcode, StackEffect};

use super::control::relation;
use super::tables::Check;
use super::translator::Translator;
use crate::ir::type_of;
use crate::{Constant, Error, Result, Symbol};

impl Translator<'_> {
    /// `iconst_1`, `dconst_0`, `bipush` and their kin.
    pub(super) fn push_number(&mut self, opcode: Opcode, number: i32) {
        let kind = opcode.stack_effect().and_then(|effect| effect.pushes).unwrap_or(ValueKind::Int);
        self.push_constant(match kind {
            ValueKind::Long => Constant::Long(number.into()),
            ValueKind::Float => Constant::Float((number as f32).to_bits()),
            ValueKind::Double => Constant::Double(f64::from(number).to_bits()),
            _ => Constant::Int(number),
        });
    }

    /// An operation that cannot fail.
    pub(super) fn calculate(&mut self, opcode: Opcode) -> Result<()> {
        if self.calculate_now(opcode).is_some() {
            return Ok(());
        }
        let (kind, value) = match opcode.stack_effect() {
            Some(StackEffect { pops: &[from], pushes: Some(to), .. }) => {
                let operand = self.pop(from);
                (to, self.unary(opcode, operand, type_of(to)))
            }
            Some(StackEffect { pops: &[left, right], pushes: Some(to), .. }) => {
                let (right, left) = (self.pop(right), self.pop(left));
                (to, self.binary(opcode, left, right))
            }
            _ => (ValueKind::Int, None),
        };
        self.push(kind, value.ok_or_else(|| Error::internal(format_args!("{opcode} is unknown")))?);
        Ok(())
    }

    /// Cranelift would fold these too, but only after the branches that they decide are translated.
    fn calculate_now(&mut self, opcode: Opcode) -> Option<()> {
        use Opcode::*;
        let StackEffect { pops, pushes, .. } = opcode.stack_effect()?;
        let slots: usize = pops.iter().map(|kind| kind.slots()).sum();
        let y = self.state.top(*pops.last()?).integer()?;
        let x = self.state.operand(self.state.below(slots - 1)).integer()?;
        let number = match opcode {
            Iadd | Ladd => x.wrapping_add(y),
            Isub | Lsub => x.wrapping_sub(y),
            Imul | Lmul => x.wrapping_mul(y),
            Iand | Land => x & y,
            Ior | Lor => x | y,
            Ixor | Lxor => x ^ y,
            Ishl => x << (y & 31),
            Ishr => x >> (y & 31),
            Iushr => i64::from(x as u32 >> (y & 31)),
            Lshl => x << (y & 63),
            Lshr => x >> (y & 63),
            Ineg | Lneg => x.wrapping_neg(),
            I2l | L2i => x,
            Lcmp => x.cmp(&y) as i64,
            _ => return None,
        };
        self.state.discard(slots);
        self.push_constant(if pushes? == ValueKind::Long {
            Constant::Long(number)
        } else {
            Constant::Int(number as i32)
        });
        Some(())
    }

    fn unary(&mut self, opcode: Opcode, x: Value, to: Type) -> Option<Value> {
        use Opcode::*;
        let ins = self.ir.ins();
        Some(match opcode {
            Ineg | Lneg => ins.ineg(x),
            Fneg | Dneg => ins.fneg(x),
            I2l => ins.sextend(to, x),
            L2i => ins.ireduce(to, x),
            I2f | I2d | L2f | L2d => ins.fcvt_from_sint(to, x),
            F2i | F2l | D2i | D2l => ins.fcvt_to_sint_sat(to, x),
            F2d => ins.fpromote(to, x),
            D2f => ins.fdemote(to, x),
            I2b => self.narrow(x, Primitive::Byte),
            I2c => self.narrow(x, Primitive::Char),
            I2s => self.narrow(x, Primitive::Short),
            _ => return None,
        })
    }

    /// Cranelift masks the distance of a shift as Java does.
    fn binary(&mut self, opcode: Opcode, x: Value, y: Value) -> Option<Value> {
        use Opcode::*;
        let ins = self.ir.ins();
        Some(match opcode {
            Iadd | Ladd => ins.iadd(x, y),
            Isub | Lsub => ins.isub(x, y),
            Imul | Lmul => ins.imul(x, y),
            Iand | Land => ins.band(x, y),
            Ior | Lor => ins.bor(x, y),
            Ixor | Lxor => ins.bxor(x, y),
            Ishl | Lshl => ins.ishl(x, y),
            Ishr | Lshr => ins.sshr(x, y),
            Iushr | Lushr => ins.ushr(x, y),
            Fadd | Dadd => ins.fadd(x, y),
            Fsub | Dsub => ins.fsub(x, y),
            Fmul | Dmul => ins.fmul(x, y),
            Fdiv | Ddiv => ins.fdiv(x, y),
            Drem => self.call_for(Symbol::Remainder, &[x, y], F64, None),
            Frem => {
                // A remainder is exact, so the way through `double` loses nothing.
                let wide = [x, y].map(|it| self.ir.ins().fpromote(F64, it));
                let remainder = self.call_for(Symbol::Remainder, &wide, F64, None);
                self.ir.ins().fdemote(F32, remainder)
            }
            _ => return None,
        })
    }

    pub(super) fn divide(&mut self, kind: ValueKind, wants_remainder: bool) {
        let known = self.state.top(kind).integer();
        let (divisor, dividend) = (self.pop(kind), self.pop(kind));
        if matches!(known, None | Some(0)) {
            self.check(Check::Divisor, divisor);
        }
        let result = match known {
            _ if wants_remainder => self.ir.ins().srem(dividend, divisor),
            Some(known) if known != -1 => self.ir.ins().sdiv(dividend, divisor),
            // The least number over -1 would trap. In Java it wraps, as its negation over 1 does.
            _ => {
                let is_minus_one = self.ir.ins().icmp_imm_s(IntCC::Equal, divisor, -1);
                let [dividend, divisor] = [dividend, divisor].map(|it| {
                    let negated = self.ir.ins().ineg(it);
                    self.ir.ins().select(is_minus_one, negated, it)
                });
                self.ir.ins().sdiv(dividend, divisor)
            }
        };
        self.push(kind, result);
    }

    /// `lcmp` and its kin. Nearly always a branch follows, and the two become one.
    pub(super) fn compare(&mut self, opcode: Opcode) {
        use Opcode::*;
        if self.calculate_now(opcode).is_some() {
            return;
        }
        let kind = match opcode {
            Lcmp => ValueKind::Long,
            Fcmpl | Fcmpg => ValueKind::Float,
            _ => ValueKind::Double,
        };
        let (right, left) = (self.pop(kind), self.pop(kind));
        let next = self.next_opcode();
        let mut test = |relation| match opcode {
            Lcmp => self.ir.ins().icmp(relation, left, right),
            _ => self.ir.ins().fcmp(
                float_relation(relation, matches!(opcode, Fcmpg | Dcmpg)),
                left,
                right,
            ),
        };
        if let Some(branch @ (Ifeq | Ifne | Iflt | Ifge | Ifgt | Ifle)) = next {
            let condition = test(relation(branch));
            self.step += 1;
            return self.branch_if(condition);
        }
        let (above, below) = (test(IntCC::SignedGreaterThan), test(IntCC::SignedLessThan));
        let sign = self.ir.ins().isub(above, below);
        let sign = self.ir.ins().sextend(I32, sign);
        self.push(ValueKind::Int, sign);
    }
}

/// When the result of `fcmpl` or `fcmpg` has this relation to 0.
fn float_relation(relation: IntCC, nan_is_greater: bool) -> FloatCC {
    match (relation, nan_is_greater) {
        (IntCC::Equal, _) => FloatCC::Equal,
        (IntCC::SignedLessThan, true) => FloatCC::LessThan,
        (IntCC::SignedLessThan, false) => FloatCC::UnorderedOrLessThan,
        (IntCC::SignedLessThanOrEqual, true) => FloatCC::LessThanOrEqual,
        (IntCC::SignedLessThanOrEqual, false) => FloatCC::UnorderedOrLessThanOrEqual,
        (IntCC::SignedGreaterThan, true) => FloatCC::UnorderedOrGreaterThan,
        (IntCC::SignedGreaterThan, false) => FloatCC::GreaterThan,
        (IntCC::SignedGreaterThanOrEqual, true) => FloatCC::UnorderedOrGreaterThanOrEqual,
        (IntCC::SignedGreaterThanOrEqual, false) => FloatCC::GreaterThanOrEqual,
        _ => FloatCC::NotEqual,
    }
}
