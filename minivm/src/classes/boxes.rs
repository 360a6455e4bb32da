//! Numbers as objects, for reflection and bootstrap methods.

use vm_classfile::descriptor::Primitive;

use crate::model::{Slot, Storage};
use crate::state::{Handle, Result, Thread, Value};

impl Thread {
    /// A value of this type as an object. `void` gives null.
    pub fn boxed(&mut self, storage: Option<Storage>, value: Value) -> Result<Option<Handle>> {
        let Some(primitive) = storage.and_then(Storage::primitive) else {
            return Ok(value.object());
        };
        let object = self.new_blank(primitive.box_class())?;
        self.set_field(object, "value", value);
        Ok(Some(object))
    }

    /// What a box holds, widened to a primitive type; `None` if it is no box, or too wide.
    pub fn unboxed(&self, object: Handle, wanted: Storage) -> Option<Slot> {
        let storage = self.box_storage(object)?;
        storage.widen(self.object(object).field("value").load(storage), wanted)
    }

    /// `None` if it is no box.
    pub fn box_storage(&self, object: Handle) -> Option<Storage> {
        Primitive::from_box_class(object.class().name()).map(Storage::from)
    }
}

impl Storage {
    /// A widening primitive conversion (JLS 5.1.2), or none at all.
    pub fn widen(self, value: Slot, to: Self) -> Option<Slot> {
        use Storage::*;
        Some(match (self, to) {
            _ if self == to => value,
            (Byte, Short) | (Byte | Char | Short, Int) => value,
            (Byte | Char | Short | Int, Long) => i64::from(value.get::<i32>()).into(),
            (Byte | Char | Short | Int, Float) => (value.get::<i32>() as f32).into(),
            (Byte | Char | Short | Int, Double) => f64::from(value.get::<i32>()).into(),
            (Long, Float) => (value.get::<i64>() as f32).into(),
            (Long, Double) => (value.get::<i64>() as f64).into(),
            (Float, Double) => f64::from(value.get::<f32>()).into(),
            _ => return None,
        })
    }
}
