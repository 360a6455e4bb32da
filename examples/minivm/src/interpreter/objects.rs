//! The instructions on arrays, and those that refer to a class, a member or a constant.
//!
//! Whatever may collect comes first, while the operands are still on the stack and so are roots.

use vm_classfile::instruction::{Opcode, Operands};

use super::Interpreter;
use crate::classes::{ClassRef, Field, Link, MethodRef, Site};
use crate::memory::{Ref, Storage};
use crate::vm::Result;

impl Interpreter<'_> {
    #[inline]
    pub(super) fn load_element(&mut self, storage: Storage) -> Result<()> {
        let (index, array) = (self.pop(), self.pop());
        let address = self.vm.element_address(array, index, storage)?;
        self.vm.stack.push_slots(self.vm.heap.load(address, storage), storage.slots());
        Ok(())
    }

    #[inline]
    pub(super) fn store_element(&mut self, storage: Storage) -> Result<()> {
        let value = self.vm.stack.pop_slots(storage.slots());
        let (index, array) = (self.pop(), self.pop());
        let address = self.vm.element_address(array, index, storage)?;
        if storage == Storage::Reference {
            self.vm.check_array_store(array, value.get())?;
        }
        // `bastore` serves both `byte[]` and `boolean[]`, so ask the array.
        let storage = self.vm.class_of(array).elements().unwrap_or(storage);
        self.vm.heap.store(address, storage, value);
        Ok(())
    }

    pub(super) fn pop_non_null(&mut self) -> Result<Ref> {
        let object = self.pop();
        self.vm.non_null(object)
    }

    /// Executes an instruction that must be resolved first.
    #[inline]
    pub(super) fn execute_linked(&mut self, site: &'static Site) -> Result<()> {
        match self.vm.resolve(site)? {
            Link::Field(class, field) => self.access_field(site.instruction.opcode, class, field),
            Link::Call(call) => self.vm.dispatch(call).and_then(|method| self.call(method)),
            Link::Dynamic(method) => self.call(method),
            Link::Class(class) => self.use_class(site, class),
            Link::Constant(constant) => {
                self.vm.stack.push_slots(constant.value(self.vm), constant.slots());
                Ok(())
            }
        }
    }

    #[inline]
    fn call(&mut self, method: MethodRef) -> Result<()> {
        let result = self.vm.invoke(method)?;
        self.vm.stack.push_slots(result, method.result.map_or(0, Storage::slots));
        Ok(())
    }

    #[inline]
    fn access_field(&mut self, opcode: Opcode, class: ClassRef, field: &Field) -> Result<()> {
        let Field { offset, storage, .. } = *field;
        let is_static = matches!(opcode, Opcode::Getstatic | Opcode::Putstatic);
        if is_static {
            self.vm.initialize(class)?;
        }
        let is_put = matches!(opcode, Opcode::Putfield | Opcode::Putstatic);
        let value = is_put.then(|| self.vm.stack.pop_slots(storage.slots()));
        let address = offset + if is_static { class.statics } else { self.pop_non_null()?.0 };
        match value {
            Some(value) => self.vm.heap.store(address, storage, value),
            None => self.vm.stack.push_slots(self.vm.heap.load(address, storage), storage.slots()),
        }
        Ok(())
    }

    fn use_class(&mut self, site: &Site, class: ClassRef) -> Result<()> {
        let object = match (site.instruction.opcode, site.instruction.operands) {
            (Opcode::Instanceof, _) => {
                let object = self.pop();
                self.push(self.vm.is_instance(object, class));
                return Ok(());
            }
            (Opcode::Checkcast, _) => {
                return self.vm.check_cast(self.vm.stack.peek(1).get(), class);
            }
            (Opcode::New, _) => {
                self.vm.initialize(class)?;
                self.vm.new_object(class)?
            }
            (_, Operands::MultiArray(_, dimensions)) => {
                let mut lengths: Vec<i32> = (0..dimensions).map(|_| self.pop()).collect();
                lengths.reverse();
                self.vm.new_multi_array(class, &lengths)?
            }
            _ => {
                let length = self.pop();
                self.vm.new_array(class, length)?
            }
        };
        self.push(object);
        Ok(())
    }
}
