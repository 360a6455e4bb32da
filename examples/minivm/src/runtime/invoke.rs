//! Calls. Every method runs through [`Vm::invoke`].

use vm_classfile::CodeOffset;
use vm_classfile::link::Dispatch;

use super::{Activity, Frame};
use crate::classes::{Body, Bytecode, CallSite, MethodRef};
use crate::memory::{Ref, Slot};
use crate::vm::{Result, Vm};
use crate::{interpreter, jit, natives, trace};

impl Vm {
    /// The method that a call instruction arrives at. Its arguments are on the stack.
    #[inline]
    pub fn dispatch(&mut self, site: &CallSite) -> Result<MethodRef> {
        match site.link.call.dispatch {
            Dispatch::Static => self.initialize(site.method.class).map(|()| site.method),
            Dispatch::Polymorphic => Err(self.unsupported("method handles and variable handles")),
            _ => {
                let receiver = self.non_null(self.stack.peek(site.method.argument_slots).get())?;
                self.select(site, self.class_of(receiver))
            }
        }
    }

    /// Runs a method on the arguments at the top of the stack. However it ends, they are gone.
    pub fn invoke(&mut self, method: MethodRef) -> Result<Slot> {
        let base = self.stack.slots.len() - method.argument_slots;
        if self.stack.frames.len() >= self.reserves.max_frames() {
            self.stack.slots.truncate(base);
            return Err(self.throw_stack_overflow());
        }
        let frame = Frame { method, base, offset: CodeOffset(0), activity: Activity::Native };
        self.stack.frames.push(frame);
        let (thread, file) = (&self.telemetry.trace, method.file);
        let names = || [method.class.name(), file.name(), file.descriptor()].map(|n| n.as_bytes());
        trace::Trc_VM_method_Entry!(thread, names()[0], names()[1], names()[2]);

        let result = if method.flags.is_synchronized() {
            self.run_synchronized(method, base)
        } else {
            self.run_body(method)
        };

        trace::Trc_VM_method_Exit!(self.telemetry.trace, names()[0], names()[1], names()[2]);
        self.stack.frames.pop();
        self.stack.slots.truncate(base);
        result
    }

    /// Runs the method of the top frame, whose slots are so far only its arguments.
    #[inline]
    fn run_body(&mut self, method: MethodRef) -> Result<Slot> {
        let body = match method.body.get() {
            Some(body) => body,
            None => self.prepare_body(method)?,
        };
        match body {
            Body::Interpreted(bytecode) => interpreter::run(self, bytecode),
            Body::Compiled(jit, code) => jit::run(self, jit, *code),
            Body::Native(native) => native(self),
        }
    }

    fn run_synchronized(&mut self, method: MethodRef, base: usize) -> Result<Slot> {
        let is_static = method.flags.is_static();
        let lock: Ref =
            if is_static { self.mirror(method.class)? } else { self.stack.slots[base].get() };
        self.enter_monitor(lock)?;
        let lock = self.hold(lock);
        let result = self.run_body(method);
        self.exit_monitor(lock.get())?;
        result
    }

    #[cold]
    fn prepare_body(&mut self, method: MethodRef) -> Result<&'static Body> {
        let body = match (natives::find(method), method.file.code()) {
            (Some(native), _) => Body::Native(native),
            (None, Some(code)) => {
                let bytecode = Bytecode::new(method, code).map_err(|e| self.throw_linkage(e))?;
                let bytecode = Box::leak(Box::new(bytecode));
                match self.jit {
                    Some(jit) => self.compile(jit, method, bytecode)?,
                    None => Body::Interpreted(bytecode),
                }
            }
            (None, None) => return Err(self.missing_native(method)),
        };
        Ok(method.body.get_or_init(|| body))
    }
}
