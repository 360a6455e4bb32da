//! Resolution (JVMS 5.4.3). `vm-classfile` has the rules; the VM remembers the answers.
//!
//! Each instruction keeps its own answer, since that depends on the opcode and the method as well
//! as on the constant. A failure is not kept: with one loader, asking again fails again.

use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::{Opcode, Operands};
use vm_classfile::link::{self, Call, Member, Type, WritableFinals};
use vm_classfile::{Failure, JavaStr, PoolIndex, pool};

use super::messages::why_unselected;
use super::{ClassRef, Field, MethodRef, Site};
use crate::memory::{Global, Slot};
use crate::vm::{Result, Unwind, Vm};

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
    pub call: Call<ClassRef>,
    /// The resolved method, which an override may stand in for.
    pub method: MethodRef,
    /// Its slot in a vtable or an itable.
    pub slot: Option<usize>,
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

/// Either kind of failure, until [`Vm::throw_linkage`] has thrown it.
type Linked<T> = Result<T, Failure<Unwind>>;

impl Vm {
    /// What an instruction refers to. This loads classes, but initialises none.
    #[inline]
    pub fn resolve(&mut self, site: &'static Site) -> Result<&'static Link> {
        if let Some(known) = site.link.get() {
            return Ok(known);
        }
        let link = self.link_site(site).map_err(|failure| {
            self.throw_worded(failure, |vm, refusal| vm.why_unresolved(site, refusal))
        })?;
        Ok(site.link.get_or_init(|| link))
    }

    #[cold]
    fn link_site(&mut self, site: &Site) -> Linked<Link> {
        use Opcode::*;
        let (from, opcode) = (site.method.class, site.instruction.opcode);
        if let Operands::ArrayType(code) = site.instruction.operands {
            let component =
                self.primitive(Primitive::from_array_type(code)).map_err(Failure::Vm)?;
            return self.array_of(component).map(Link::Class).map_err(Failure::Vm);
        }
        let pool = from.file.pool();
        let index = site.instruction.pool_index().expect("the instruction has a constant");
        Ok(match opcode {
            Ldc => Link::Constant(self.resolve_constant(from, index).map_err(Failure::Vm)?),
            New => Link::Class(link::link_new(self, &from, pool.class_name(index)?)?),
            Anewarray => {
                let component = self.resolve_class(from, pool.class_name(index)?);
                Link::Class(component.and_then(|class| self.array_of(class)).map_err(Failure::Vm)?)
            }
            Getfield | Putfield | Getstatic | Putstatic => {
                let writable = WritableFinals::of(site.method.file);
                let field = link::link_field(self, &from, opcode, pool.member(index)?, writable)?;
                Link::Field(field.class(), field.class().fields[field.position()])
            }
            Invokevirtual | Invokespecial | Invokestatic | Invokeinterface => {
                let call = link::link_call(self, &from, opcode, pool.member(index)?)?;
                let slot = self.tables(call.holder).slot(self, &call.method);
                Link::Call(CallSite { method: method_of(&call.method), call, slot })
            }
            Invokedynamic => Link::Dynamic(self.link_dynamic(from, pool.dynamic(index)?)?),
            _ => {
                Link::Class(self.resolve_class(from, pool.class_name(index)?).map_err(Failure::Vm)?)
            }
        })
    }

    /// The class or array class that a name means to `from`, if `from` may use it.
    pub fn resolve_class(&mut self, from: ClassRef, name: JavaStr<'_>) -> Result<ClassRef> {
        let resolved = link::resolve_class(self, &from, name);
        match resolved
            .map_err(|it| self.throw_worded(it, |vm, refusal| vm.why_inaccessible(from, refusal)))?
        {
            Type::Class(class) => Ok(class),
            _ => self.load_class(name),
        }
    }

    pub fn resolve_constant(&mut self, from: ClassRef, index: PoolIndex) -> Result<Constant> {
        let number = |value, slots| Ok(Constant::Number { value, slots });
        let pool = from.file.pool();
        let text = |index| pool.utf8(index).expect("parsing has checked the constants");
        match pool.get(index).map_err(|error| self.throw_linkage(error))? {
            pool::Constant::Integer(value) => number(value.into(), 1),
            pool::Constant::Float(value) => number(value.into(), 1),
            pool::Constant::Long(value) => number(value.into(), 2),
            pool::Constant::Double(value) => number(value.into(), 2),
            pool::Constant::String { text: index } => {
                self.intern(text(index).utf16()).map(Constant::Object)
            }
            pool::Constant::Class { name } => {
                let class = self.resolve_class(from, text(name))?;
                self.mirror_global(class).map(Constant::Object)
            }
            _ => Err(self.unsupported("method handles, method types and dynamic constants")),
        }
    }

    /// The method that a virtual or interface call runs on an instance of `receiver`.
    #[inline]
    pub fn select(&mut self, site: &CallSite, receiver: ClassRef) -> Result<MethodRef> {
        let selected = self.tables(receiver).select(self, &site.call, site.slot).map(method_of);
        selected.map_err(|error| {
            self.throw_worded(error, |_, refusal| why_unselected(site, receiver, refusal))
        })
    }
}

fn method_of(member: &Member<ClassRef>) -> MethodRef {
    &member.class().methods()[member.position()]
}
