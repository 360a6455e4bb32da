//! All reading and writing of the heap, with the collector's barriers.

use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, Type, Value};
use vm_classfile::descriptor::{Primitive, ValueKind};

use super::translator::Translator;
use crate::ir::{WORD, trusted, type_of};
use crate::{Helper, Symbol, WriteBarrier};

/// What a field or an element holds. `None` is a reference.
pub(super) type Stored = Option<Primitive>;

pub(super) fn kind_of(stored: Stored) -> ValueKind {
    stored.map_or(ValueKind::Reference, Primitive::kind)
}

pub(super) fn size_of(stored: Stored) -> usize {
    stored.map_or(WORD.bytes() as usize, Primitive::size)
}

/// The integer type of the same size.
fn bits_of(stored: Stored) -> Type {
    Type::int_with_byte_size(size_of(stored) as u16).unwrap_or(WORD)
}

/// How an access is ordered with the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ordering {
    Plain,
    /// A store that no earlier access passes.
    Release,
    Volatile,
}

/// A field, an element or a root.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// `None` outside the heap.
    pub(super) object: Option<Value>,
    pub(super) base: Value,
    pub(super) offset: i32,
    pub(super) ordering: Ordering,
    /// Whether the store is known not to make an old object lead to a young one.
    pub(super) is_harmless: bool,
}

impl Place {
    pub(super) fn at(address: Value) -> Self {
        Self {
            object: None,
            base: address,
            offset: 0,
            ordering: Ordering::Plain,
            is_harmless: false,
        }
    }

    pub(super) fn within(object: Value, base: Value, offset: i32) -> Self {
        Self { object: Some(object), offset, ..Self::at(base) }
    }
}

impl Translator<'_> {
    pub(super) fn read(&mut self, place: Place, stored: Stored) -> Value {
        let (Place { base, offset, .. }, to) = (place, type_of(kind_of(stored)));
        if stored.is_none() && self.whole.layout.load_barrier {
            // The helper only acquires, so its load could pass an earlier volatile store.
            if place.ordering == Ordering::Volatile {
                self.ir.ins().fence();
            }
            let address = self.address(place);
            return self.call_for(Helper::LoadReference, &[address], WORD, None);
        }
        if place.ordering == Ordering::Volatile {
            let address = self.address(place);
            let bits = self.ir.ins().atomic_load(bits_of(stored), trusted(), address);
            return match stored {
                Some(Primitive::Boolean | Primitive::Char) => self.ir.ins().uextend(I32, bits),
                Some(Primitive::Byte | Primitive::Short) => self.ir.ins().sextend(I32, bits),
                _ => self.ir.reinterpret(bits, to),
            };
        }
        let ins = self.ir.ins();
        match stored {
            Some(Primitive::Boolean) => ins.uload8(to, trusted(), base, offset),
            Some(Primitive::Byte) => ins.sload8(to, trusted(), base, offset),
            Some(Primitive::Char) => ins.uload16(to, trusted(), base, offset),
            Some(Primitive::Short) => ins.sload16(to, trusted(), base, offset),
            _ => ins.load(to, trusted(), base, offset),
        }
    }

    pub(super) fn write(&mut self, place: Place, stored: Stored, value: Value) {
        if stored.is_none() && self.whole.layout.write_barrier == WriteBarrier::Helper {
            let object = place.object.unwrap_or_else(|| self.ir.word(0));
            let address = self.address(place);
            self.call(Helper::StoreReference, &[address, value, object], None, None);
            if place.ordering == Ordering::Volatile {
                self.ir.ins().fence();
            }
            return;
        }
        self.store(place, stored, value);
        if stored.is_none() {
            self.tell_collector(place);
        }
    }

    /// The barrier that follows the store of a reference.
    pub(super) fn tell_collector(&mut self, place: Place) {
        let Some(object) = place.object else { return };
        match self.whole.layout.write_barrier {
            WriteBarrier::Cards { base, shift } => {
                let address = self.address(place);
                let number = self.ir.ins().ushr_imm_u(address, i64::from(shift));
                let card = self.ir.ins().iadd_imm_u(number, base.0 as i64);
                let dirty = self.ir.ins().iconst(I8, 0);
                self.ir.ins().store(trusted(), dirty, card, 0);
            }
            WriteBarrier::Remember { flags, mask } if !place.is_harmless => {
                let flags = self.ir.ins().load(I8, trusted(), object, i32::from(flags.0));
                let is_set = self.ir.ins().band_imm_u(flags, i64::from(mask));
                let done = self.ir.start_unlikely(is_set);
                self.call(Symbol::Aside(Helper::Remember), &[object], None, None);
                self.ir.jump_and_start(done);
            }
            _ => {}
        }
    }

    fn store(&mut self, place: Place, stored: Stored, value: Value) {
        let (Place { base, offset, ordering, .. }, keeps_order) =
            (place, self.whole.processor.keeps_order);
        if ordering == Ordering::Volatile || ordering == Ordering::Release && !keeps_order {
            let bits = match size_of(stored) {
                1 | 2 => self.ir.ins().ireduce(bits_of(stored), value),
                _ => self.ir.reinterpret(value, bits_of(stored)),
            };
            let address = self.address(place);
            if keeps_order {
                // A swap is quicker than a store and a fence.
                self.ir.ins().atomic_rmw(
                    bits_of(stored),
                    trusted(),
                    AtomicRmwOp::Xchg,
                    address,
                    bits,
                );
            } else {
                self.ir.ins().atomic_store(trusted(), bits, address);
            }
            return;
        }
        match size_of(stored) {
            1 => self.ir.ins().istore8(trusted(), value, base, offset),
            2 => self.ir.ins().istore16(trusted(), value, base, offset),
            _ => self.ir.ins().store(trusted(), value, base, offset),
        };
    }

    pub(super) fn address(&mut self, Place { base, offset, .. }: Place) -> Value {
        if offset == 0 { base } else { self.ir.ins().iadd_imm_s(base, i64::from(offset)) }
    }
}
