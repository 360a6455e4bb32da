//! What instructions refer to. `vm-loader` resolves it; each instruction keeps its own answer, in
//! the form that the interpreter and the compiler want.

use vm_classfile::PoolIndex;
use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::link::Member;
use vm_loader::{CallLink, Class, Loadable};

use super::callbacks::Made;
use super::{ClassRef, Field, MethodRef, Site};
use crate::memory::{Global, Slot};
use crate::vm::{Result, Vm};

/// What an instruction refers to.
pub enum Link {
    /// The class of a cast, or of the object or array to make.
    Class(ClassRef),
    /// A field, and the class that declares it.
    Field(ClassRef, Field),
    Call(CallSite),
    /// The static method that does the work of an `invokedynamic`.
    Dynamic(MethodRef),
    Constant(Constant),
}

pub struct CallSite {
    pub link: &'static CallLink<Class<Vm>>,
    /// The resolved method, which an override may stand in for.
    pub method: MethodRef,
}

#[derive(Clone, Copy)]
pub enum Constant {
    Number { value: Slot, slots: usize },
    Object(Global),
}

impl Constant {
    pub fn value(self, vm: &Vm) -> Slot {
        match self {
            Self::Number { value, .. } => value,
            Self::Object(Global(address)) => vm.heap.reference(address).into(),
        }
    }

    pub fn slots(self) -> usize {
        if let Self::Number { slots, .. } = self { slots } else { 1 }
    }
}

impl Vm {
    /// What an instruction refers to. This loads classes, but initialises none.
    #[inline]
    pub fn resolve(&mut self, site: &'static Site) -> Result<&'static Link> {
        if let Some(known) = site.link.get() {
            return Ok(known);
        }
        let link = self.link_site(site)?;
        Ok(site.link.get_or_init(|| link))
    }

    #[cold]
    fn link_site(&mut self, site: &Site) -> Result<Link> {
        use Opcode::*;
        if let Operands::ArrayType(code) = site.instruction.operands {
            let component = self.primitive(Primitive::from_array_type(code))?;
            return self.array_of(component).map(Link::Class);
        }
        let (registry, opcode) = (self.classes.registry, site.instruction.opcode);
        let (class, method) = (site.method.class, site.method.file);
        let (from, index) =
            (class.handle(), site.instruction.pool_index().expect("it has a constant"));
        Ok(match opcode {
            Ldc => Link::Constant(self.resolve_constant(class, index)?),
            New => Link::Class(registry.resolve_new(self, from, index)?.data()),
            Anewarray => {
                let component = self.resolve_class(class, index)?;
                Link::Class(self.array_of(component)?)
            }
            Getfield | Putfield | Getstatic | Putstatic => {
                let field = registry.resolve_field(self, from, index, opcode, method)?.field;
                Link::Field(field.class().data(), field.class().data().fields()[field.position()])
            }
            Invokevirtual | Invokespecial | Invokestatic | Invokeinterface => {
                let link = registry.resolve_call(self, from, index, opcode)?;
                Link::Call(CallSite { link, method: method_of(&link.call.method) })
            }
            Invokedynamic => {
                let site = from.call_site(method.position(), site.instruction.offset);
                match registry.resolve_call_site(self, site.expect("it is an invokedynamic"))? {
                    Made::CallSite(target) => Link::Dynamic(target),
                    _ => unreachable!("a call site is linked to a method"),
                }
            }
            _ => Link::Class(self.resolve_class(class, index)?),
        })
    }

    /// The class or array class of a constant.
    pub fn resolve_class(&mut self, from: ClassRef, index: PoolIndex) -> Result<ClassRef> {
        self.classes.registry.resolve_class(self, from.handle(), index).map(Class::data)
    }

    pub fn resolve_constant(&mut self, from: ClassRef, index: PoolIndex) -> Result<Constant> {
        let number = |value, slots| Ok(Constant::Number { value, slots });
        match self.classes.registry.resolve_constant(self, from.handle(), index)? {
            Loadable::Int(value) => number(value.into(), 1),
            Loadable::Float(value) => number(value.into(), 1),
            Loadable::Long(value) => number(value.into(), 2),
            Loadable::Double(value) => number(value.into(), 2),
            Loadable::Class(class) => self.mirror_global(class.data()).map(Constant::Object),
            Loadable::Made(&Made::String(text)) => Ok(Constant::Object(text)),
            Loadable::Made(_) => Err(self.unsupported("method handles and method types")),
        }
    }

    /// The method that a virtual or interface call runs on an instance of `receiver`.
    #[inline]
    pub fn select(&mut self, site: &CallSite, receiver: ClassRef) -> Result<MethodRef> {
        self.classes.registry.select(self, site.link, receiver.handle()).map(method_of)
    }
}

fn method_of(member: &Member<Class<Vm>>) -> MethodRef {
    &member.class().data().methods()[member.position()]
}
