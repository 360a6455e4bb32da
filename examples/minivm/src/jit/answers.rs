//! What the compiler is told about the classes and members that a method uses.

use vm_classfile::JavaStr;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::Dispatch;
use vm_classfile::pool::{MemberRef, Tag};
use vm_cranelift::{
    Address, Callee, ClassWord, Field, Initialization, Layout, MethodWord, Runtime, Use,
};
use vm_loader::State;

use super::Jit;
use super::records::{InterfaceCall, Records};
use super::words::fixed;
use crate::classes::{Bytecode, ClassRef, Constant, Link};
use crate::memory::Global;
use crate::vm::{Result, Unwind, Vm};

impl Vm {
    /// Resolves ahead of time, as JVMS 5.4 allows, since no method is compiled a second time.
    /// What fails is left unresolved, and fails again if the code gets there.
    pub(super) fn resolve_early(&mut self, bytecode: &'static Bytecode) -> Result<()> {
        for site in bytecode.sites_from(Default::default()) {
            let tag = site
                .instruction
                .pool_index()
                .and_then(|it| site.method.class.file().pool().tag(it));
            let is_plain = matches!(
                tag,
                Some(
                    Tag::Class
                        | Tag::String
                        | Tag::Fieldref
                        | Tag::Methodref
                        | Tag::InterfaceMethodref
                )
            );
            match is_plain.then(|| self.resolve(site)) {
                Some(Err(Unwind::Exception)) => drop(self.catch()),
                Some(Err(exit)) => return Err(exit),
                _ => {}
            }
        }
        Ok(())
    }
}

pub struct Answers<'a> {
    pub vm: &'a Vm,
    pub jit: &'a Jit,
    pub bytecode: &'static Bytecode,
    pub booleans: ClassRef,
}

impl Answers<'_> {
    fn link(&self, site: Use<'_>) -> Option<&'static Link> {
        self.bytecode.sites_from(site.offset)[0].link.get()
    }

    /// What must happen before the method uses a static member of this class.
    fn initialization(&self, site: Use<'_>, class: ClassRef) -> Option<Initialization> {
        let method = self.bytecode.sites_from(site.offset)[0].method;
        let is_ready = matches!(class.handle().state(), State::Initialized)
            || method.class == class && method.flags.is_static();
        (!is_ready).then(|| self.jit.records.initialization(&self.vm.heap, class))
    }
}

impl Runtime for Answers<'_> {
    fn layout(&self) -> Layout {
        self.jit.records.layout().boolean_array(self.jit.records.word(&self.vm.heap, self.booleans))
    }

    /// With one thread, no field need be volatile.
    fn field(&mut self, site: Use<'_>, _: MemberRef<'_>) -> Option<Field> {
        let &Link::Field(class, field) = self.link(site)? else { return None };
        Some(match site.opcode {
            Opcode::Getfield | Opcode::Putfield => Field::at_offset(field.offset as u32),
            _ => Field::at_address(fixed(class.statics + field.offset))
                .after(self.initialization(site, class)),
        })
    }

    fn callee(&mut self, site: Use<'_>, _: MemberRef<'_>) -> Option<Callee> {
        let Link::Call(call) = self.link(site)? else { return None };
        let exactly = Callee::through(fixed(self.jit.records.cell(&self.vm.heap, call.method)));
        let callee = match call.link.call.dispatch {
            Dispatch::Polymorphic => None,
            Dispatch::Static => Some(exactly.after(self.initialization(site, call.method.class))),
            _ if site.opcode == Opcode::Invokeinterface => {
                let mut calls = self.jit.interface_calls.borrow_mut();
                calls.push(InterfaceCall { site: call, last: None });
                Some(Callee::selected(MethodWord(calls.len() as u64 - 1)))
            }
            Dispatch::Direct => Some(exactly),
            _ => call.link.slot.map(Records::vtable_call),
        };
        Some(callee?.native(call.method.flags.is_native()))
    }

    /// For `anewarray` this is the class of the array, which is what the service needs.
    fn class(&mut self, site: Use<'_>, _: JavaStr<'_>) -> Option<ClassWord> {
        let &Link::Class(class) = self.link(site)? else { return None };
        Some(self.jit.records.word(&self.vm.heap, class))
    }

    fn constant(&mut self, site: Use<'_>) -> Option<Address> {
        let &Link::Constant(Constant::Object(Global(root))) = self.link(site)? else { return None };
        Some(fixed(root))
    }

    /// Any other instruction without an answer has failed to resolve, or is left to the VM.
    fn resolution(&mut self, site: Use<'_>) -> Option<Address> {
        matches!(site.opcode, Opcode::Invokedynamic | Opcode::Ldc | Opcode::LdcW).then(|| {
            let site = &self.bytecode.sites_from(site.offset)[0];
            Address::of(&raw const **self.jit.resolutions.borrow_mut().entry(site).or_default())
        })
    }
}
