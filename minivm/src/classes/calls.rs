//! The VM's own calls of the JDK's methods. A signature is a name and a descriptor: `run()V`.

use vm_classfile::JavaStr;

use crate::model::{Class, ClassExt, Jvm, MethodRef};
use crate::state::{Handle, Result, Thread, Upcalls, Value};

/// # Panics
/// If the JDK has no such method.
fn find(class: Class, signature: &str) -> MethodRef {
    let (name, descriptor) = signature.as_bytes().split_at(signature.find('(').unwrap_or(0));
    let declared = |it: Class| it.declared_method(JavaStr::new(name), JavaStr::new(descriptor));
    let found = class.ancestry().filter(|it| it.loader().parent().is_none()).find_map(declared);
    found.unwrap_or_else(|| panic!("this JDK's {class} has no method {signature}"))
}

impl Thread {
    /// Runs the very method, with a value for its receiver and for each parameter.
    #[inline]
    pub fn run(&mut self, method: MethodRef, arguments: &[Value]) -> Result<Value> {
        Jvm::run(self, method, arguments)
    }

    /// Calls a method of a class of the boot loader, whatever overrides it.
    pub fn call_in(&mut self, class: &str, signature: &str, arguments: &[Value]) -> Result<Value> {
        let class = self.initialized_class(class)?;
        self.run(find(class, signature), arguments)
    }

    /// Makes a virtual call.
    pub fn call(
        &mut self,
        receiver: Handle,
        signature: &str,
        arguments: &[Value],
    ) -> Result<Value> {
        let method = self.select(find(receiver.class(), signature), receiver.class())?;
        self.run(method, &[&[receiver.into()], arguments].concat())
    }

    /// An instance of a class of the boot loader, on which no constructor has run.
    pub fn new_blank(&mut self, class: &str) -> Result<Handle> {
        let class = self.initialized_class(class)?;
        self.new_object(class)
    }

    pub fn construct(
        &mut self,
        class: &str,
        signature: &str,
        arguments: &[Value],
    ) -> Result<Handle> {
        let object = self.new_blank(class)?;
        self.run(find(object.class(), signature), &[&[object.into()], arguments].concat())?;
        Ok(object)
    }

    /// Has `Finalizer` watch a new object, if it has a finalizer.
    pub fn register_finalizer(&mut self, object: Handle) -> Result<()> {
        if object.class().record().has_finalizer {
            self.call_in(
                "java/lang/ref/Finalizer",
                "register(Ljava/lang/Object;)V",
                &[object.into()],
            )?;
        }
        Ok(())
    }
}
