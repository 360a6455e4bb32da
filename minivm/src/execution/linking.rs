//! What an instruction's constant means, for the interpreter and for compiled code.

use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::{Instruction, Opcode, Operands};
use vm_classfile::link::Dispatch;
use vm_classfile::{CodeOffset, PoolIndex};
use vm_loader::{Loadable, State};

use crate::model::{
    Class, ClassExt, Constant, Entry, Field, Linked, Method, MethodRef, Object, Place, Record,
    Slot, Spot, declared_spot, registry,
};
use crate::state::{Handle, Result, Thread};

pub type CallLink = vm_loader::CallLink<Class>;

/// The method of a `MemberName` or a `ResolvedMethodName`, or the offset of a field.
pub static TARGET: Field = Field::new("vmtarget");

/// An instruction of a method.
#[derive(Clone, Copy)]
pub struct Use {
    pub method: MethodRef,
    pub instruction: Instruction<'static>,
}

impl Use {
    pub fn at(method: MethodRef, offset: CodeOffset) -> Self {
        let code = method.file.code().expect("it runs").bytecode();
        Self { method, instruction: Instruction::decode(code, offset).expect("it runs") }
    }

    pub fn index(&self) -> PoolIndex {
        self.instruction.pool_index().expect("it has a constant")
    }

    /// Whether the instruction need never again see to it that a class is initialised.
    pub fn can_rely_on(&self, class: Class) -> bool {
        can_rely_on(self.method, class)
    }
}

/// No static method runs unless its class is initialised, or its thread is doing that.
pub fn can_rely_on(method: MethodRef, class: Class) -> bool {
    class.state() == State::Initialized || method.class == class && method.flags.is_static()
}

#[derive(Clone, Copy)]
pub enum Call {
    Static(MethodRef),
    /// It has a receiver.
    Linked(&'static CallLink),
    /// An `invokedynamic`, or a call of a method handle or a variable handle.
    Adapter(&'static Linked),
    /// `MethodHandle.invokeBasic`.
    Basic,
    /// `MethodHandle.linkToStatic` or its kin, whose last argument names the method.
    LinkTo(Dispatch),
}

#[derive(Clone, Copy)]
pub struct FieldUse {
    pub class: Class,
    pub spot: Spot,
    pub is_volatile: bool,
}

impl From<&vm_loader::FieldLink<Class>> for FieldUse {
    fn from(link: &vm_loader::FieldLink<Class>) -> Self {
        let (class, is_volatile) = (*link.field.class(), link.field.flags().is_volatile());
        Self { class, spot: declared_spot(class, link.field.position()), is_volatile }
    }
}

/// What `ldc` loads.
#[derive(Clone, Copy)]
pub enum Loaded {
    Number(Slot),
    Root(Place<'static>),
}

impl Loaded {
    pub fn of(constant: &Loadable<Class, Constant>) -> Self {
        match *constant {
            Loadable::Int(number) => Self::Number(number.into()),
            Loadable::Long(number) => Self::Number(number.into()),
            Loadable::Float(number) => Self::Number(number.into()),
            Loadable::Double(number) => Self::Number(number.into()),
            Loadable::Class(class) => Self::Root(Place::at(class.data().mirror.address())),
            Loadable::Made(&Constant::Number(_, number)) => Self::Number(number),
            Loadable::Made(&Constant::Object(root)) => Self::Root(root),
            Loadable::Made(Constant::Call(_)) => unreachable!("no constant is a call"),
        }
    }

    pub fn slot(self) -> Slot {
        match self {
            Self::Number(number) => number,
            Self::Root(root) => root.read(),
        }
    }
}

pub fn method_of(link: &CallLink) -> MethodRef {
    link.call.method.class().method(link.call.method.position())
}

pub fn is_object_constructor(link: &CallLink) -> bool {
    link.call.method.class().superclass().is_none() && method_of(link).file.is_constructor()
}

/// How `MethodHandle.linkToStatic` or one of its kin calls.
pub fn linked_as(name: impl AsRef<[u8]>) -> Option<Dispatch> {
    match name.as_ref() {
        b"linkToStatic" => Some(Dispatch::Static),
        b"linkToSpecial" => Some(Dispatch::Direct),
        b"linkToVirtual" | b"linkToInterface" => Some(Dispatch::Virtual),
        _ => None,
    }
}

/// The entry that a call selects by; `None` if it is direct, or the receiver lacks the interface.
#[inline]
fn entry_of(link: &CallLink, receiver: &Record) -> Option<&'static Entry> {
    let is_interface = link.call.dispatch == Dispatch::Interface;
    let start = if is_interface { receiver.itable(link.call.holder.record().id())? } else { 0 };
    Some(receiver.entry(start + link.slot?))
}

/// What a call runs, if that is known and allowed.
#[inline]
pub fn known_target(link: &CallLink, receiver: &Record) -> Option<MethodRef> {
    if link.call.interface.is_some_and(|interface| !receiver.is_subtype(interface.record())) {
        return None;
    }
    if link.slot.is_some() { entry_of(link, receiver)?.method() } else { Some(method_of(link)) }
}

#[inline(always)]
pub fn member_target(member: Object<'_>) -> Option<MethodRef> {
    Method::from_word(member.field(&TARGET).read())
}

/// The compiled form of a method handle.
#[inline(always)]
pub fn basic_target(handle: Object<'_>) -> Option<MethodRef> {
    static FORM: Field = Field::new("form");
    static ENTRY: Field = Field::new("vmentry");
    member_target(handle.reference(&FORM)?.reference(&ENTRY)?)
}

/// Only `invokeBasic` and the `linkTo`s are resolved to no method.
fn call_named_by(thread: &Thread, member: Handle) -> Option<Call> {
    let name = thread.field(member, "name")?.text();
    if name == "invokeBasic" { Some(Call::Basic) } else { linked_as(name).map(Call::LinkTo) }
}

impl Thread {
    pub fn link_field(&mut self, site: &Use) -> Result<FieldUse> {
        let (method, opcode) = (site.method, site.instruction.opcode);
        let link =
            registry().resolve_field(self, method.class, site.index(), opcode, method.file)?;
        if link.field.flags().is_static() {
            self.initialize(*link.field.class())?;
        }
        Ok(link.into())
    }

    /// The class that the instruction names.
    pub fn link_class(&mut self, site: &Use) -> Result<Class> {
        match site.instruction.opcode {
            Opcode::New => registry().resolve_new(self, site.method.class, site.index()),
            _ => registry().resolve_class(self, site.method.class, site.index()),
        }
    }

    /// The class of what a `newarray` or an `anewarray` makes.
    pub fn link_array(&mut self, site: &Use) -> Result<Class> {
        if let Operands::ArrayType(number) = site.instruction.operands {
            return self
                .primitive_array(Primitive::from_array_type(number).expect("it is verified"));
        }
        let component = self.link_class(site)?;
        self.array_of(component)
    }

    pub fn link_constant(&mut self, site: &Use) -> Result<Loaded> {
        registry().resolve_constant(self, site.method.class, site.index()).map(|it| Loaded::of(&it))
    }

    /// It also initialises the class of a static method.
    pub fn link_call(&mut self, site: &Use) -> Result<Call> {
        let (class, Instruction { opcode, offset, .. }) = (site.method.class, site.instruction);
        let adapter = |made: &'static Constant| match made {
            Constant::Call(linked) => Call::Adapter(linked),
            _ => unreachable!("a call site is linked to a call"),
        };
        if opcode == Opcode::Invokedynamic {
            let site = class.call_site(site.method.file.position(), offset).expect("it is one");
            return registry().resolve_call_site(self, site).map(adapter);
        }
        let link = registry().resolve_call(self, class, site.index(), opcode)?;
        Ok(match (link.call.dispatch, method_of(link)) {
            (Dispatch::Static, method) => {
                self.initialize(method.class).map(|()| Call::Static(method))?
            }
            (Dispatch::Polymorphic, method) if let Some(dispatch) = linked_as(method.name()) => {
                Call::LinkTo(dispatch)
            }
            (Dispatch::Polymorphic, method) => match method.name().as_bytes() {
                b"invokeBasic" => Call::Basic,
                b"linkToNative" => self.lack("foreign linker"),
                _ => adapter(registry().resolve_adapter(self, class, site.index(), opcode)?),
            },
            _ => Call::Linked(link),
        })
    }

    /// The method that a call runs. `object` gives an argument that the kind of call says is an
    /// object. For a `linkTo`, `last` is the position of the member.
    pub fn target(
        &mut self,
        call: Call,
        last: usize,
        object: impl Fn(&Self, usize) -> Option<Handle>,
    ) -> Result<MethodRef> {
        match call {
            Call::Static(method) | Call::Adapter(&Linked { method, .. }) => Ok(method),
            Call::Linked(link) => {
                let receiver = self.non_null(object(self, 0))?.class();
                let target = match known_target(link, receiver.record()) {
                    Some(known) => known,
                    None => registry()
                        .select(self, link, receiver)
                        .map(|it| it.class().method(it.position()))?,
                };
                entry_of(link, receiver.record()).inspect(|entry| entry.set(target));
                Ok(target)
            }
            Call::Basic => {
                let target = object(self, 0).and_then(|handle| basic_target(self.object(handle)));
                self.non_null(target)
            }
            Call::LinkTo(dispatch) => {
                let member = self.non_null(object(self, last))?;
                let Some(method) = member_target(self.object(member)) else {
                    let named = call_named_by(self, member).zip(last.checked_sub(1));
                    let (call, last) = self.non_null(named)?;
                    return self.target(call, last, object);
                };
                match dispatch {
                    Dispatch::Static => Ok(method),
                    Dispatch::Direct => self.non_null(object(self, 0)).map(|_| method),
                    _ => self
                        .non_null(object(self, 0))
                        .and_then(|receiver| self.select(method, receiver.class())),
                }
            }
        }
    }
}
