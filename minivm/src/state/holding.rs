//! Holding objects across safepoints: in a thread's handles, or as its pending exception.

use super::handle::{Handle, Value};
use super::thread::{Thread, Thrown};
use crate::model::{Locate, Object, Slot, Storage};

impl Thread {
    /// Ends the handles that `code` makes. The result must not have one.
    #[inline(always)]
    pub fn scope<R>(&mut self, code: impl FnOnce(&mut Self) -> R) -> R {
        let locals = self.data().env.locals();
        let mark = locals.mark();
        let result = code(self);
        locals.release(mark);
        result
    }

    #[inline(always)]
    pub fn hold(&self, object: Object<'_>) -> Handle {
        Handle(self.data().env.locals().push(object.word()))
    }

    /// For a slot that has a reference.
    #[inline(always)]
    pub fn hold_slot(&self, reference: Slot) -> Option<Handle> {
        Object::from_slot(reference).map(|object| self.hold(object))
    }

    /// For a slot of this type, or for the result of a `void` method.
    #[inline(always)]
    pub fn value(&self, storage: Option<Storage>, slot: Slot) -> Value {
        if storage == Some(Storage::Reference) {
            self.hold_slot(slot).into()
        } else {
            Value::Plain(slot)
        }
    }

    #[inline(always)]
    pub fn object(&self, handle: Handle) -> Object<'_> {
        handle.now()
    }

    /// Reads a field that has a reference.
    #[inline]
    pub fn field(&self, object: Handle, field: impl Locate) -> Option<Handle> {
        self.object(object).reference(field).map(|it| self.hold(it))
    }

    /// Reads an array of references, within its bounds.
    pub fn element(&self, array: Handle, index: usize) -> Option<Handle> {
        self.hold_slot(self.object(array).elements()[index])
    }

    /// All of an array of references.
    pub fn elements(&self, array: Handle) -> Vec<Option<Handle>> {
        self.object(array).elements().iter().map(|&it| self.hold_slot(it)).collect()
    }

    /// Its `java.lang.Thread`.
    #[inline]
    pub fn java_thread(&self) -> Option<Handle> {
        self.hold_slot(self.data().object.get())
    }

    pub fn thread_name(&self) -> String {
        self.java_thread()
            .and_then(|it| self.field(it, "name"))
            .map(Handle::text)
            .unwrap_or_default()
    }

    /// Takes the pending exception.
    pub fn catch(&self, _: Thrown) -> Handle {
        self.hold_slot(self.data().exception.take()).expect("an exception is pending")
    }

    /// Makes an exception pending.
    pub fn rethrow(&self, exception: Handle) -> Thrown {
        self.data().exception.set(exception.slot());
        Thrown
    }
}
