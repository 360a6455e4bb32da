//! Runs straight-line code, as far as resolving, selecting and initialising go.

use std::sync::{Barrier, Mutex};

use vm_classfile::Method;
use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::link::{Dispatch, Handle, Member};
use vm_loader::simple::{Constant, SimpleVm, Thread};
use vm_loader::{Error, Loadable, Request};

use crate::support::Class;

/// What the class `Hooks` leads to.
pub struct Hooks {
    pub notes: Mutex<Vec<String>>,
    pub meeting: Barrier,
}

#[derive(Clone)]
enum Value {
    Other,
    Text(String),
    Object(Class),
}

impl Hooks {
    pub fn new() -> Self {
        Self { notes: Mutex::default(), meeting: Barrier::new(2) }
    }

    pub fn call(&self, thread: &mut Thread, class: Class, name: &str) -> Result<(), Error> {
        class.find_method(name, "()V").map_or(Ok(()), |method| self.run(thread, class, method, &[]))
    }

    pub fn make(
        &self,
        thread: &mut Thread,
        request: Request<'_, Class, Constant>,
    ) -> Result<Constant, Error> {
        Ok(match request {
            Request::String(text) => Box::new(text.to_string()),
            Request::MethodHandle { target: Handle::Call(call), .. } => Box::new(call.method),
            Request::Dynamic(bootstrap) | Request::CallSite { bootstrap, .. } => {
                let method: &Member<Class> = bootstrap.method.downcast_ref().unwrap();
                thread.vm().clone().initialize(thread, *method.class())?;
                Box::new(self.invoke(thread, method, &[])?)
            }
            _ => Box::new(()),
        })
    }

    fn invoke(
        &self,
        thread: &mut Thread,
        method: &Member<Class>,
        arguments: &[Value],
    ) -> Result<(), Error> {
        let class = *method.class();
        self.run(thread, class, class.file().unwrap().method(method.position()).unwrap(), arguments)
    }

    fn run(
        &self,
        thread: &mut Thread,
        class: Class,
        method: Method<'_>,
        arguments: &[Value],
    ) -> Result<(), Error> {
        let Some(code) = method.code() else {
            match (method.name().as_bytes(), arguments) {
                (b"note", [Value::Text(text)]) => self.notes.lock().unwrap().push(text.clone()),
                (b"meet", _) => _ = self.meeting.wait(),
                _ => {}
            }
            return Ok(());
        };
        let (vm, mut stack, mut last_text): (SimpleVm, _, _) =
            (thread.vm().clone(), Vec::new(), None);
        for instruction in code.instructions().map(Result::unwrap) {
            let (opcode, index) =
                (instruction.opcode.general(), instruction.pool_index().unwrap_or_default());
            match opcode {
                Return | Areturn => break,
                Pop => _ = stack.pop(),
                Dup => stack.extend(stack.last().cloned()),
                Aload => stack.push(arguments[0].clone()),
                AconstNull | Iconst0 => stack.push(Value::Other),
                Ldc => {
                    let loaded = vm.resolve_constant(thread, class, index)?;
                    let text = if let Loadable::Made(made) = loaded {
                        made.downcast_ref::<String>()
                    } else {
                        None
                    };
                    last_text = text;
                    stack.push(text.cloned().map_or(Value::Other, Value::Text));
                }
                New => {
                    let made = vm.resolve_new(thread, class, index)?;
                    vm.initialize(thread, made)?;
                    stack.push(Value::Object(made));
                }
                Athrow => {
                    let Some(Value::Object(thrown)) = stack.pop() else { unreachable!() };
                    return Err(Error::new(thrown.error_kind(), thrown.name().to_string())
                        .with_message(last_text.unwrap()));
                }
                Getstatic | Putstatic | Getfield | Putfield => {
                    let field = vm.resolve_field(thread, class, index, opcode, method)?.field;
                    if field.flags().is_static() {
                        vm.initialize(thread, *field.class())?;
                    }
                    let operands = usize::from(!field.flags().is_static())
                        + usize::from(matches!(opcode, Putstatic | Putfield));
                    stack.truncate(stack.len() - operands);
                    stack.extend(matches!(opcode, Getstatic | Getfield).then_some(Value::Other));
                }
                Invokedynamic => {
                    _ = vm.resolve_call_site(
                        thread,
                        class.call_site(method.position(), instruction.offset).unwrap(),
                    )?
                }
                Invokestatic | Invokespecial | Invokevirtual | Invokeinterface => {
                    let link = vm.resolve_call(thread, class, index, opcode)?;
                    let descriptor = MethodDescriptor::parse(
                        method.class().pool().member(index).unwrap().descriptor,
                    )
                    .unwrap();
                    let count = descriptor.parameter_slots() + usize::from(opcode != Invokestatic);
                    let passed = stack.split_off(stack.len() - count);
                    let target = match (link.call.dispatch, passed.first()) {
                        (Dispatch::Static, _) => vm
                            .initialize(thread, *link.call.method.class())
                            .map(|()| &link.call.method)?,
                        (_, Some(&Value::Object(receiver))) => vm.select(thread, link, receiver)?,
                        _ => panic!("a call on null resolves"),
                    };
                    self.invoke(thread, target, &passed)?;
                    stack.extend(descriptor.result().map(|_| Value::Other));
                }
                _ => panic!("{opcode} is not interpreted"),
            }
        }
        Ok(())
    }
}
