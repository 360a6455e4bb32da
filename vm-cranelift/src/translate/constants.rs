//! `ldc`, and the reads that always give the same.

use cranelift_codegen::ir::Value;
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{FieldType, Primitive, ValueKind};
use vm_classfile::pool;

use super::memory::Place;
use super::narrow::result_type;
use super::translator::Translator;
use crate::{Constant, Helper, Result};

impl Translator<'_> {
    pub(super) fn load_constant(&mut self, index: PoolIndex) -> Result<()> {
        let pool = self.method.class().pool();
        let constant = match pool.get(index)? {
            pool::Constant::Integer(value) => Constant::Int(value),
            pool::Constant::Long(value) => Constant::Long(value),
            pool::Constant::Float(value) => Constant::Float(value.to_bits()),
            pool::Constant::Double(value) => Constant::Double(value.to_bits()),
            pool::Constant::Dynamic { .. } => {
                self.load_dynamic(FieldType::parse(pool.dynamic(index)?.descriptor)?);
                return Ok(());
            }
            _ => match self.look_up(|vm, site| vm.constant(site)) {
                Some(root) => Constant::Object(root),
                None => {
                    if !self.exit_if_unreached() {
                        let object = self.resolve_constant(ValueKind::Reference);
                        self.push_object(object);
                    }
                    return Ok(());
                }
            },
        };
        self.push_constant(constant);
        Ok(())
    }

    /// Such a constant may be a number, or null.
    fn load_dynamic(&mut self, of: FieldType<'_>) {
        if self.fold(0, of.kind()) {
            return;
        }
        let root =
            (of.kind() == ValueKind::Reference).then(|| self.look_up(|vm, site| vm.constant(site)));
        let bits = match root.flatten() {
            Some(root) => {
                let root = self.ir.address(root);
                self.read(Place::at(root), None)
            }
            None if self.exit_if_unreached() => return,
            None => self.resolve_constant(of.kind()),
        };
        let bits = self.ir.low_bits(bits, result_type(of));
        self.push_result(of, bits);
    }

    fn resolve_constant(&mut self, kind: ValueKind) -> Value {
        self.resolve(Helper::LoadConstant, &[], |this, address| {
            let stored = (kind != ValueKind::Reference).then_some(Primitive::Long);
            this.read(Place::at(address), stored)
        })
    }

    /// Replaces the operands in the top slots with the instruction's result, if the VM knows that.
    pub(super) fn fold(&mut self, slots: usize, result: ValueKind) -> bool {
        let operands = self.state.slots.len() - slots..self.state.slots.len();
        let are_known = self.state.slots[operands.clone()]
            .iter()
            .flatten()
            .all(|it| it.facts.constant.is_some() && !it.is_null());
        let folded = are_known.then(|| self.ask(operands, |vm, site| vm.fold(site))).flatten();
        let Some(constant) = folded.filter(|it| it.kind() == result) else { return false };
        self.state.discard(slots);
        self.push_constant(constant);
        true
    }
}
