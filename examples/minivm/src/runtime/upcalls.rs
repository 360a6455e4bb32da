//! Calls from the VM into Java. A method is named with its descriptor: `length()I`.

use super::Stack;
use crate::classes::{ClassRef, MethodRef};
use crate::memory::{Handle, Slot};
use crate::vm::{Result, Vm};

/// What the VM may pass to Java. A bare `Ref` is left out on purpose: classes may be initialised
/// before the call starts, and it would be stale by then.
pub trait Argument {
    fn push_on(&self, stack: &mut Stack);
}

impl Argument for Handle {
    fn push_on(&self, stack: &mut Stack) {
        stack.push(self.get());
    }
}

impl Argument for i32 {
    fn push_on(&self, stack: &mut Stack) {
        stack.push(*self);
    }
}

impl Argument for i64 {
    fn push_on(&self, stack: &mut Stack) {
        stack.push(*self);
    }
}

type Arguments<'a> = &'a [&'a dyn Argument];

impl Vm {
    /// Calls exactly this method. If it is not static, `this` is the first argument.
    pub fn call_method(&mut self, method: MethodRef, arguments: Arguments<'_>) -> Result<Slot> {
        for argument in arguments {
            argument.push_on(&mut self.stack);
        }
        self.invoke(method)
    }

    pub fn call_static(&mut self, class: &str, name: &str, with: Arguments<'_>) -> Result<Slot> {
        let class = self.initialized_class(class)?;
        let method = self.known_method(class, name)?;
        self.call_method(method, with)
    }

    pub fn call(&mut self, this: &Handle, name: &str, with: Arguments<'_>) -> Result<Slot> {
        let method = self.known_method(self.class_of(this.get()), name)?;
        this.push_on(&mut self.stack);
        self.call_method(method, with)
    }

    /// Makes an object, and runs one of its constructors.
    pub fn construct(&mut self, class: &str, name: &str, with: Arguments<'_>) -> Result<Handle> {
        let class = self.initialized_class(class)?;
        let object = self.new_object(class)?;
        let object = self.hold(object);
        self.call(&object, name, with)?;
        Ok(object)
    }

    fn known_method(&mut self, class: ClassRef, name: &str) -> Result<MethodRef> {
        let method = class.find_method(name);
        method.ok_or_else(|| self.unsupported(format_args!("a {class} that has no {name}")))
    }
}
