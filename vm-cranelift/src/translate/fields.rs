//! Fields, and all reading and writing of the heap.

use cranelift_codegen::ir::types::{I8, I32};
use cranelift_codegen::ir::{InstBuilder, Type, Value};
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{FieldType, Primitive, ValueKind};
use vm_classfile::instruction::Opcode;

use super::translator::Translator;
use crate::ir::{WORD, trusted, type_of};
use crate::runtime::Position;
use crate::{Error, ErrorKind, FieldOffset, Helper, Result, WriteBarrier};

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

/// A field, an element or a root.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// `None` outside the heap.
    pub(super) object: Option<Value>,
    pub(super) base: Value,
    pub(super) offset: i32,
    pub(super) is_volatile: bool,
}

impl Place {
    pub(super) fn at(address: Value) -> Self {
        Self { object: None, base: address, offset: 0, is_volatile: false }
    }

    pub(super) fn within(object: Value, base: Value, offset: i32) -> Self {
        Self { object: Some(object), base, offset, is_volatile: false }
    }
}

impl Translator<'_> {
    pub(super) fn access_field(&mut self, opcode: Opcode, index: PoolIndex) -> Result<()> {
        let reference = self.method.class().pool().member(index)?;
        let stored = match FieldType::parse(reference.descriptor)? {
            FieldType::Primitive(primitive) => Some(primitive),
            _ => None,
        };
        let writes = matches!(opcode, Opcode::Putfield | Opcode::Putstatic);
        let above_object = if writes { kind_of(stored).slots() } else { 0 };
        let has_object = matches!(opcode, Opcode::Getfield | Opcode::Putfield);
        let object = has_object.then(|| self.state.below(above_object));
        let field = self.runtime.field(self.use_of(index), reference);
        self.initialize(field.and_then(|field| field.initialization));

        let mut place = self.place_of(index, field.map(|field| field.position), object)?;
        // A field that is not resolved yet may turn out to be volatile.
        place.is_volatile = field.is_none_or(|field| field.is_volatile);

        if writes {
            let value = match stored {
                Some(Primitive::Boolean) => self.pop_narrowed(Primitive::Boolean),
                _ => self.pop(kind_of(stored)),
            };
            self.state.discard(has_object.into());
            self.write(place, stored, value);
        } else {
            let value = self.read(place, stored);
            self.state.discard(has_object.into());
            self.push(kind_of(stored), value);
        }
        Ok(())
    }

    /// Checks the object in this slot, if the field has one.
    fn place_of(
        &mut self,
        index: PoolIndex,
        position: Option<Position>,
        object: Option<usize>,
    ) -> Result<Place> {
        let position = match (position, object) {
            (Some(Position::Instance(FieldOffset(offset))), Some(slot)) => {
                if let Ok(near) = i32::try_from(offset) {
                    let object = self.checked_reference(slot);
                    return Ok(Place::within(object, object, near));
                }
                self.ir.word(offset.into())
            }
            (Some(Position::Static(address)), None) => self.ir.address(address),
            (None, _) => self.resolve(index, Helper::ResolveField, &[], |_, word| word),
            _ => {
                let message = "an instance field needs an offset, and a static one an address";
                return Err(Error::new(ErrorKind::Answer, message));
            }
        };
        Ok(match object.map(|slot| self.checked_reference(slot)) {
            Some(object) => Place::within(object, self.ir.ins().iadd(object, position), 0),
            None => Place::at(position),
        })
    }

    pub(super) fn read(&mut self, place: Place, stored: Stored) -> Value {
        let (Place { base, offset, .. }, to) = (place, type_of(kind_of(stored)));
        if stored.is_none() && self.layout.load_barrier {
            // The helper only acquires, so its load could pass an earlier volatile store.
            if place.is_volatile {
                self.ir.ins().fence();
            }
            let address = self.address(place);
            return self.call_for(Helper::LoadReference, &[address], WORD, None);
        }
        if place.is_volatile {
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
        let barrier = if stored.is_none() { self.layout.write_barrier } else { WriteBarrier::None };
        if barrier == WriteBarrier::Helper {
            let object = place.object.unwrap_or_else(|| self.ir.word(0));
            let address = self.address(place);
            self.call(Helper::StoreReference, &[address, value, object], None, None);
            if place.is_volatile {
                self.ir.ins().fence();
            }
            return;
        }
        self.store(place, stored, value);
        if let (WriteBarrier::Cards { base, shift }, Some(_)) = (barrier, place.object) {
            let address = self.address(place);
            let number = self.ir.ins().ushr_imm_u(address, i64::from(shift));
            let card = self.ir.ins().iadd_imm_u(number, base.0 as i64);
            let dirty = self.ir.ins().iconst(I8, 0);
            self.ir.ins().store(trusted(), dirty, card, 0);
        }
    }

    fn store(&mut self, place: Place, stored: Stored, value: Value) {
        let Place { base, offset, is_volatile, .. } = place;
        if is_volatile {
            let bits = match size_of(stored) {
                1 | 2 => self.ir.ins().ireduce(bits_of(stored), value),
                _ => self.ir.reinterpret(value, bits_of(stored)),
            };
            let address = self.address(place);
            self.ir.ins().atomic_store(trusted(), bits, address);
            return;
        }
        match size_of(stored) {
            1 => self.ir.ins().istore8(trusted(), value, base, offset),
            2 => self.ir.ins().istore16(trusted(), value, base, offset),
            _ => self.ir.ins().store(trusted(), value, base, offset),
        };
    }

    fn address(&mut self, Place { base, offset, .. }: Place) -> Value {
        if offset == 0 { base } else { self.ir.ins().iadd_imm_s(base, i64::from(offset)) }
    }
}
