//! What the VM keeps of a method.

use std::cell::OnceCell;
use std::fmt;

use vm_classfile::attribute::Code;
use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::frames::ReferenceMaps;
use vm_classfile::instruction::Instruction;
use vm_classfile::{AccessFlags, CodeOffset};

use super::{ClassRef, Link};
use crate::jit::Jit;
use crate::memory::{Address, Storage};
use crate::natives::Native;

pub type MethodRef = &'static Method;

pub struct Method {
    pub class: ClassRef,
    pub file: vm_classfile::Method<'static>,
    pub flags: AccessFlags,
    pub descriptor: MethodDescriptor<'static>,
    /// The slots of its arguments, `this` included.
    pub argument_slots: usize,
    /// `None` for `void`.
    pub result: Option<Storage>,
    /// Set when it is first called.
    pub body: OnceCell<Body>,
}

/// How a method runs.
pub enum Body {
    Interpreted(&'static Bytecode),
    /// As the machine code at this address.
    Compiled(&'static Jit, Address),
    Native(Native),
}

impl Method {
    pub fn new(class: ClassRef, file: vm_classfile::Method<'static>) -> Self {
        let descriptor = MethodDescriptor::parse(file.descriptor()).expect("its format is checked");
        Self {
            class,
            file,
            flags: file.flags(),
            descriptor,
            argument_slots: descriptor.parameter_slots() + usize::from(!file.flags().is_static()),
            result: descriptor.result().map(Storage::from),
            body: OnceCell::new(),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}{}", self.class, self.file.name(), self.file.descriptor())
    }
}

/// A method's code, decoded once.
pub struct Bytecode {
    pub code: Code<'static>,
    pub maps: ReferenceMaps,
    sites: Vec<Site>,
    /// For each offset at which an instruction starts, its position in `sites`.
    positions: Vec<u16>,
}

/// An instruction, with what it has been resolved to.
pub struct Site {
    pub method: MethodRef,
    /// Its opcode is the general one: `iload` for `iload_1`.
    pub instruction: Instruction<'static>,
    pub link: OnceCell<Link>,
}

impl Bytecode {
    pub fn new(method: MethodRef, code: Code<'static>) -> vm_classfile::Result<Self> {
        let (mut sites, mut positions) = (Vec::new(), vec![0; code.bytecode().len()]);
        for instruction in code.instructions() {
            let mut instruction = instruction?;
            instruction.opcode = instruction.opcode.general();
            positions[instruction.offset.index()] = sites.len() as u16;
            sites.push(Site { method, instruction, link: OnceCell::new() });
        }
        Ok(Self { code, maps: ReferenceMaps::of(method.file)?, sites, positions })
    }

    /// The instructions from this offset on.
    pub fn sites_from(&self, offset: CodeOffset) -> &[Site] {
        &self.sites[self.positions[offset.index()].into()..]
    }
}
