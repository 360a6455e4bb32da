//! `instanceof`, `checkcast` and the check on storing into an array.

use crate::classes::ClassRef;
use crate::memory::Ref;
use crate::vm::{Result, Unwind, Vm};

impl Vm {
    /// Whether a value of one class may be used as one of the other.
    pub fn is_assignable(&self, class: ClassRef, to: ClassRef) -> bool {
        if class == to || class.known_supertype.get() == Some(to) {
            return true;
        }
        let is_assignable = self.classes.registry.is_assignable(class.handle(), to.handle());
        if is_assignable {
            class.known_supertype.set(Some(to));
        }
        is_assignable
    }

    pub fn is_instance(&self, object: Ref, of: ClassRef) -> bool {
        !object.is_null() && self.is_assignable(self.class_of(object), of)
    }

    pub fn check_cast(&mut self, object: Ref, to: ClassRef) -> Result<()> {
        if object.is_null() || self.is_instance(object, to) {
            return Ok(());
        }
        Err(self.throw_class_cast(self.class_of(object), to))
    }

    /// Whether an array of references may hold this object.
    pub fn fits_array(&self, array: Ref, object: Ref) -> bool {
        let component = self.class_of(array).component();
        object.is_null() || component.is_some_and(|component| self.is_instance(object, component))
    }

    pub fn check_array_store(&mut self, array: Ref, object: Ref) -> Result<()> {
        if self.fits_array(array, object) {
            return Ok(());
        }
        Err(self.throw("java/lang/ArrayStoreException", self.class_of(object)))
    }

    #[cold]
    fn throw_class_cast(&mut self, class: ClassRef, to: ClassRef) -> Unwind {
        let places = self.classes.registry.places(class.handle(), to.handle());
        let message = format_args!("class {class} cannot be cast to class {to} ({places})");
        self.throw("java/lang/ClassCastException", message)
    }
}
