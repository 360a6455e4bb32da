//! Fields.

use cranelift_codegen::ir::InstBuilder;
use vm_classfile::PoolIndex;
use vm_classfile::descriptor::{FieldType, Primitive};
use vm_classfile::instruction::Opcode;

use super::memory::{Ordering, Place, Stored, kind_of};
use super::translator::Translator;
use crate::runtime::Position;
use crate::{Error, ErrorKind, FieldOffset, Helper, Result};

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
        let field = self.look_up(|vm, site| vm.field(site, reference));
        if field.is_none() && self.exit_if_unreached() {
            return Ok(());
        }
        self.initialize(field.and_then(|field| field.initialization));
        if !writes && field.is_some() && self.fold(has_object.into(), kind_of(stored)) {
            return Ok(());
        }

        let mut place = self.place_of(field.map(|field| field.position), object)?;
        // A field that is not resolved yet may turn out to be volatile.
        if field.is_none_or(|field| field.is_volatile) {
            place.ordering = Ordering::Volatile;
        }
        if writes {
            self.store_top(place, stored, object);
            self.state.discard(has_object.into());
        } else {
            let value = self.read(place, stored);
            self.state.discard(has_object.into());
            self.push(kind_of(stored), value);
        }
        Ok(())
    }

    /// Pops a value into a place, of the object in this slot if there is one.
    pub(super) fn store_top(&mut self, mut place: Place, stored: Stored, object: Option<usize>) {
        if stored == Some(Primitive::Boolean) {
            self.narrow_top(Primitive::Boolean);
        }
        place.is_harmless = self.state.top(kind_of(stored)).is_null()
            || object.is_some_and(|slot| self.state.operand(slot).is_fresh);
        let value = self.pop(kind_of(stored));
        self.write(place, stored, value);
    }

    /// Checks the object in this slot, if the field has one.
    fn place_of(&mut self, position: Option<Position>, object: Option<usize>) -> Result<Place> {
        let position = match (position, object) {
            (Some(Position::Instance(FieldOffset(offset))), Some(slot)) => {
                if let Ok(near) = i32::try_from(offset) {
                    let object = self.checked_reference(slot);
                    return Ok(Place::within(object, object, near));
                }
                self.ir.word(offset.into())
            }
            (Some(Position::Static(address)), None) => self.ir.address(address),
            (None, _) => self.resolve(Helper::ResolveField, &[], |_, word| word),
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
}
