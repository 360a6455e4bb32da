//! The accesses of `Unsafe`.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, Value};
use vm_classfile::descriptor::{Primitive, ValueKind};

use super::memory::{Ordering, Place, Stored, kind_of};
use super::translator::Translator;
use crate::ir::{trusted, type_of};
use crate::{Access, WriteBarrier};

impl Translator<'_> {
    /// The `Unsafe` is in slot `first`. It says whether the layout allows the access.
    pub(super) fn access_unsafely(&mut self, access: Access, stored: Stored, first: usize) -> bool {
        let layout = self.whole.layout;
        if stored.is_none() && (layout.load_barrier || layout.write_barrier == WriteBarrier::Helper)
        {
            return false;
        }
        let (mut place, holder) = self.unsafe_place(first + 1);
        place.ordering = match access {
            Access::Get | Access::Put => Ordering::Plain,
            Access::PutRelease => Ordering::Release,
            _ => Ordering::Volatile,
        };
        let is_read = matches!(access, Access::Get | Access::GetVolatile);
        let needs_barrier = stored.is_none() && !is_read;
        let result = match access {
            _ if is_read => Some((kind_of(stored), self.read_unsafely(place, stored))),
            Access::Put | Access::PutRelease | Access::PutVolatile => {
                self.store_top(place, stored, None);
                None
            }
            _ => Some(self.update(access, place, kind_of(stored), first + 4)),
        };
        if let Some(holder) = holder.filter(|_| needs_barrier) {
            self.tell_collector_if_held(place, holder, first + 1);
        }
        self.state.slots.truncate(first);
        result.inspect(|&(kind, value)| self.push(kind, value));
        true
    }

    /// The place that an object in this slot and an offset in the next mean, and the object that it
    /// lies in, which may be null. The place has no object, so that a store has no barrier.
    fn unsafe_place(&mut self, slot: usize) -> (Place, Option<Value>) {
        let bit = self.whole.layout.absolute_bit.map(i64::from);
        let tag = bit.map_or(0, |bit| 1 << bit);
        let known = self.state.operand(slot + 1).integer();
        if let Some(address) = known.filter(|it| it & tag != 0) {
            return (Place::at(self.ir.word((address & !tag) as u64)), None);
        }
        let (mut object, mut offset) = (self.value(slot), self.value(slot + 1));
        if let (Some(bit), None) = (bit, known) {
            let raised = self.ir.ins().ishl_imm_u(offset, 63 - bit);
            let is_absolute = self.ir.ins().sshr_imm_u(raised, 63);
            let is_relative = self.ir.ins().bnot(is_absolute);
            object = self.ir.ins().band(object, is_relative);
            offset = self.ir.ins().band_imm_s(offset, !tag);
        }
        (Place::at(self.ir.ins().iadd(object, offset)), Some(object))
    }

    /// Memory may have any byte for `true`.
    fn read_unsafely(&mut self, place: Place, stored: Stored) -> Value {
        let value = self.read(place, stored);
        if stored != Some(Primitive::Boolean) {
            return value;
        }
        let is_true = self.ir.ins().icmp_imm_s(IntCC::NotEqual, value, 0);
        self.ir.ins().uextend(I32, is_true)
    }

    /// An atomic change, with the operands from this slot on.
    fn update(
        &mut self,
        access: Access,
        place: Place,
        kind: ValueKind,
        operands: usize,
    ) -> (ValueKind, Value) {
        let (address, operands) = (self.address(place), self.values_from(operands));
        let operation = match access {
            Access::GetAndAdd => AtomicRmwOp::Add,
            Access::GetAndSet => AtomicRmwOp::Xchg,
            _ => {
                let found = self.ir.ins().atomic_cas(trusted(), address, operands[0], operands[1]);
                if access == Access::CompareAndExchange {
                    return (kind, found);
                }
                let is_set = self.ir.ins().icmp(IntCC::Equal, found, operands[0]);
                return (ValueKind::Int, self.ir.ins().uextend(I32, is_set));
            }
        };
        (kind, self.ir.ins().atomic_rmw(type_of(kind), trusted(), operation, address, operands[0]))
    }

    /// The barrier, unless the holder is null. That is the object in this slot, or 0 in its place.
    fn tell_collector_if_held(&mut self, place: Place, holder: Value, slot: usize) {
        let (place, given) = (Place { object: Some(holder), ..place }, self.state.operand(slot));
        if given.facts.is_not_null && given.value == Some(holder) {
            return self.tell_collector(place);
        }
        let (held, done) = (self.ir.new_block(), self.ir.new_block());
        self.ir.ins().brif(holder, held, [], done, []);
        self.ir.start(held);
        self.tell_collector(place);
        self.ir.jump_and_start(done);
    }
}
