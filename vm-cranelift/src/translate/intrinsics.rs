//! Calls that become a few instructions.

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use vm_classfile::descriptor::{Primitive, ValueKind};

use super::memory::Place;
use super::state::Path;
use super::translator::Translator;
use crate::Intrinsic;
use crate::ir::{WORD, trusted, type_of};

impl Translator<'_> {
    /// Replaces the arguments from slot `first` on with the result, and gives the paths that have
    /// it. With `None` the call must be made after all.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        first: usize,
        result: Option<ValueKind>,
    ) -> Option<Vec<Path>> {
        match intrinsic {
            Intrinsic::IsInstance(class) => return self.test_instance(class, first),
            Intrinsic::Unsafe(access, stored) => {
                self.access_unsafely(access, stored, first).then_some(())?
            }
            Intrinsic::Nothing | Intrinsic::FullFence | Intrinsic::WeakFence => {
                self.state.slots.truncate(first);
                self.fence(intrinsic);
            }
            Intrinsic::Constant(constant) => {
                self.state.slots.truncate(first);
                self.push_constant(constant);
            }
            Intrinsic::Allocate(class) => {
                self.state.slots.truncate(first);
                self.new_instance(class);
            }
            Intrinsic::OfThread(offset) => {
                self.state.slots.truncate(first);
                let reference = self.ir.load_of_thread(WORD, offset);
                self.push(ValueKind::Reference, reference);
            }
            Intrinsic::GetClass(offset) => {
                let class = self.class_of(first);
                let root = self.ir.ins().load(WORD, trusted(), class, offset.0);
                let object = self.read(Place::at(root), None);
                self.state.slots.truncate(first);
                self.push_object(object);
            }
            Intrinsic::GetChar => {
                let place = self.element(first, Some(Primitive::Char));
                let char = self.read(place, Some(Primitive::Char));
                self.state.slots.truncate(first);
                self.push(ValueKind::Int, char);
            }
            Intrinsic::PutChar => {
                let place = self.element(first, Some(Primitive::Char));
                self.store_top(place, Some(Primitive::Char), None);
                self.state.slots.truncate(first);
            }
            _ => {
                let (kind, operands) = (result?, self.values_from(first));
                let value = self.compute(intrinsic, &operands, type_of(kind))?;
                self.state.slots.truncate(first);
                self.push(kind, value);
            }
        }
        Some(vec![self.suspend()])
    }

    fn fence(&mut self, intrinsic: Intrinsic) {
        match intrinsic {
            Intrinsic::Nothing => {}
            // Only the optimiser must be kept from reusing what it has loaded.
            Intrinsic::WeakFence if self.whole.processor.keeps_order => {
                _ = self.ir.ins().sequence_point()
            }
            _ => _ = self.ir.ins().fence(),
        }
    }

    /// Cranelift's minimum and maximum treat NaN and the zeros as Java's do.
    fn compute(&mut self, intrinsic: Intrinsic, operands: &[Value], to: Type) -> Option<Value> {
        use Intrinsic::*;
        let (processor, ins) = (self.whole.processor, self.ir.ins());
        let value = match (intrinsic, operands) {
            (SameBits, &[x]) => self.ir.reinterpret(x, to),
            (Sqrt, &[x]) => ins.sqrt(x),
            (Floor, &[x]) if processor.can_round => ins.floor(x),
            (Ceil, &[x]) if processor.can_round => ins.ceil(x),
            (Rint, &[x]) if processor.can_round => ins.nearest(x),
            (Fma, &[x, y, z]) if processor.has_fma => ins.fma(x, y, z),
            (Abs, &[x]) if to.is_float() => ins.fabs(x),
            (Abs, &[x]) => ins.iabs(x),
            (Min, &[x, y]) if to.is_float() => ins.fmin(x, y),
            (Min, &[x, y]) => ins.smin(x, y),
            (Max, &[x, y]) if to.is_float() => ins.fmax(x, y),
            (Max, &[x, y]) => ins.smax(x, y),
            (MultiplyHigh, &[x, y]) => ins.smulhi(x, y),
            (UnsignedMultiplyHigh, &[x, y]) => ins.umulhi(x, y),
            (BitCount, &[x]) => ins.popcnt(x),
            (LeadingZeros, &[x]) => ins.clz(x),
            (TrailingZeros, &[x]) => ins.ctz(x),
            (ReverseBytes, &[x]) => ins.bswap(x),
            _ => return None,
        };
        // The count of a `long`'s bits is an `int`.
        Some(if self.ir.type_of(value) == to { value } else { self.ir.ins().ireduce(I32, value) })
    }
}
