//! Constants, classes, instances and monitors.

use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{FieldType, Primitive, ValueKind};
use vm_classfile::instruction::Opcode;
use vm_classfile::pool::Constant;

use super::fields::Place;
use super::narrow::result_type;
use super::state::Operand;
use super::translator::Translator;
use crate::ir::WORD;
use crate::{Helper, Result, Target};

impl Translator<'_> {
    pub(super) fn load_constant(&mut self, index: PoolIndex) -> Result<()> {
        let pool = self.method.class().pool();
        let operand = match pool.get(index)? {
            Constant::Integer(value) => Operand::int(value),
            Constant::Long(value) => {
                Operand::new(ValueKind::Long, self.ir.ins().iconst(I64, value))
            }
            Constant::Float(value) => Operand::new(ValueKind::Float, self.ir.ins().f32const(value)),
            Constant::Double(value) => {
                Operand::new(ValueKind::Double, self.ir.ins().f64const(value))
            }
            Constant::Dynamic { .. } => {
                let of = FieldType::parse(pool.dynamic(index)?.descriptor)?;
                let bits = self.constant_of_vm(index, of.kind(), result_type(of));
                self.push_result(of, bits);
                return Ok(());
            }
            _ => Operand::not_null(self.constant_of_vm(index, ValueKind::Reference, WORD)),
        };
        self.state.push(operand);
        Ok(())
    }

    fn constant_of_vm(&mut self, index: PoolIndex, kind: ValueKind, to: Type) -> Value {
        if kind == ValueKind::Reference
            && let Some(root) = self.runtime.constant(self.use_of(index))
        {
            let root = self.ir.address(root);
            return self.read(Place::at(root), None);
        }
        let mut bits = self.resolve(index, Helper::LoadConstant, &[], |this, address| {
            let stored = (kind != ValueKind::Reference).then_some(Primitive::Long);
            this.read(Place::at(address), stored)
        });
        if to.bits() < WORD.bits() {
            bits = self.ir.ins().ireduce(to.as_int(), bits);
        }
        self.ir.reinterpret(bits, to)
    }

    /// The word of the class that the instruction names. Its operands must still be on the stack.
    pub(super) fn class(&mut self, index: PoolIndex) -> Result<Value> {
        let (site, name) = (self.use_of(index), self.method.class().pool().class_name(index)?);
        Ok(match (self.runtime.class(site, name), site.opcode) {
            (Some(word), _) => self.ir.word(word.0),
            (None, Opcode::Checkcast | Opcode::Instanceof) => {
                let object = self.value(self.state.below(0));
                self.resolve(index, Helper::ResolveTestedClass, &[object], |_, word| word)
            }
            (None, _) => self.resolve(index, Helper::ResolveClass, &[], |_, word| word),
        })
    }

    /// A thread that gets the object through a race must see its header and its zeros. x86-64
    /// keeps stores in order.
    pub(super) fn allocate(&mut self, helper: Helper, arguments: &[Value]) -> Value {
        let object = self.ask(helper, arguments);
        if self.target != Target::X86_64 {
            self.ir.ins().fence();
        }
        object
    }

    pub(super) fn new_object(&mut self, index: PoolIndex) -> Result<()> {
        let class = self.class(index)?;
        let object = self.allocate(Helper::New, &[class]);
        self.state.push(Operand::not_null(object));
        Ok(())
    }

    pub(super) fn check_cast(&mut self, index: PoolIndex) -> Result<()> {
        let class = self.class(index)?;
        let (object, site) = (self.value(self.state.below(0)), self.safepoint());
        self.call(Helper::CheckCast, &[object, class], None, site);
        Ok(())
    }

    pub(super) fn instance_of(&mut self, index: PoolIndex) -> Result<()> {
        let class = self.class(index)?;
        let object = self.pop(ValueKind::Reference);
        let answer = self.call_for(Helper::InstanceOf, &[object, class], I8, None);
        self.push_result(FieldType::Primitive(Primitive::Boolean), answer);
        Ok(())
    }

    pub(super) fn use_monitor(&mut self, helper: Helper) {
        let object = self.checked_reference(self.state.below(0));
        self.state.discard(1);
        let site = self.safepoint();
        self.call(helper, &[object], None, site);
    }
}
