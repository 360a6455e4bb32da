//! What each instruction demands of the member that it resolves (JVMS 6.5), and method handles,
//! which behave as instructions do (JVMS 5.4.3.5).

use super::errors::on_behalf_of;
use super::lookup;
use super::members::Linked;
use super::resolve::{Callee, no_such_method, resolve_callee};
use super::{Call, Dispatch, Member, Members, Reason, Target, Type, access};
use super::{resolve_class, resolve_descriptor, resolve_field};
use crate::error::error;
use crate::instruction::Opcode;
use crate::pool::{HandleKind, MemberRef};
use crate::superclasses::is_subclass;
use crate::{AccessFlags, Error, ErrorKind, JavaStr, Method, Result};

/// Resolves the class of a `new` instruction.
pub fn link_new<V: Members>(vm: &mut V, from: &V::Class, name: JavaStr<'_>) -> Linked<V::Class, V> {
    let what = match resolve_class(vm, from, name)? {
        Type::Class(class) if vm.flags(&class).is_interface() => "an interface",
        Type::Class(class) if vm.flags(&class).is_abstract() => "abstract",
        Type::Class(class) => return Ok(class),
        _ => "an array",
    };
    Err(error!(Instantiation, "{name} is {what}")
        .in_class(vm.name(from))
        .refusing_class(Reason::NotInstantiable, name)
        .into())
}

/// Which of its own class's final fields a method may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WritableFinals {
    /// None.
    None,
    /// Instance fields, as a constructor may.
    Instance,
    /// Static fields, as a class initialiser may.
    Static,
    /// All, as any method may in a class from before Java 9.
    All,
}

impl WritableFinals {
    /// What this method may write.
    pub fn of(method: Method<'_>) -> Self {
        match method.name().as_bytes() {
            _ if method.class().version().release() < 9 => Self::All,
            b"<init>" => Self::Instance,
            b"<clinit>" => Self::Static,
            _ => Self::None,
        }
    }
}

/// Resolves the field of a `getfield`, `putfield`, `getstatic` or `putstatic`.
///
/// The answer depends on the opcode and, for a write to a final field, on `writable`: a cache by
/// pool index alone must allow for that.
pub fn link_field<V: Members>(
    vm: &mut V,
    from: &V::Class,
    opcode: Opcode,
    reference: MemberRef<'_>,
    writable: WritableFinals,
) -> Linked<Member<V::Class>, V> {
    let field = resolve_field(vm, from, reference)?;
    let Some((kind, (reason, why))) = objection(&field, from, opcode, || writable) else {
        return Ok(field);
    };
    let (class, MemberRef { name, descriptor, .. }) = (vm.name(field.class()), reference);
    let error = Error::new(kind, format_args!("the field {class}.{name}:{descriptor} is {why}"));
    Err(error.in_class(vm.name(from)).refusing_field(reason, vm, &field).into())
}

/// Whether [`link_field`] would give this field, which it has given for the same constant, to
/// another instruction too.
#[inline]
pub fn admits_field<C: Eq>(
    field: &Member<C>,
    from: &C,
    opcode: Opcode,
    writable: impl FnOnce() -> WritableFinals,
) -> bool {
    objection(field, from, opcode, writable).is_none()
}

#[inline]
fn objection<C: Eq>(
    field: &Member<C>,
    from: &C,
    opcode: Opcode,
    writable: impl FnOnce() -> WritableFinals,
) -> Option<(ErrorKind, (Reason, &'static str))> {
    let flags = field.flags();
    if flags.is_static() != matches!(opcode, Opcode::Getstatic | Opcode::Putstatic) {
        return Some((ErrorKind::IncompatibleClassChange, wrong_sort(flags)));
    }
    let needed = if flags.is_static() { WritableFinals::Static } else { WritableFinals::Instance };
    let reason = match flags.is_final() && matches!(opcode, Opcode::Putfield | Opcode::Putstatic) {
        true if field.class() != from => Reason::FinalOfOtherClass,
        true if ![needed, WritableFinals::All].contains(&writable()) => {
            Reason::FinalOutsideInitializer
        }
        _ => return None,
    };
    Some((ErrorKind::IllegalAccess, (reason, "final")))
}

/// Why an instruction for the other sort, static or not, refuses a member with these flags.
fn wrong_sort(flags: AccessFlags) -> (Reason, &'static str) {
    match flags.is_static() {
        true => (Reason::ExpectedInstance, "static"),
        false => (Reason::ExpectedStatic, "not static"),
    }
}

/// Resolves the method of an `invokevirtual`, `invokespecial`, `invokestatic` or
/// `invokeinterface`. The answer depends on the opcode as well as on the constant.
pub fn link_call<V: Members>(
    vm: &mut V,
    from: &V::Class,
    opcode: Opcode,
    reference: MemberRef<'_>,
) -> Linked<Call<V::Class>, V> {
    on_behalf_of(vm, from, |vm| call(vm, from, opcode, reference))
}

fn call<V: Members>(
    vm: &mut V,
    from: &V::Class,
    opcode: Opcode,
    reference: MemberRef<'_>,
) -> Linked<Call<V::Class>, V> {
    let Callee { named, mut method, is_polymorphic } = resolve_callee(vm, from, reference)?;
    let flags = method.flags();
    if opcode == Opcode::Invokespecial {
        check_special(vm, from, &named, &method, reference)?;
    }
    if flags.is_static() != (opcode == Opcode::Invokestatic) {
        let (reason, why) = wrong_sort(flags);
        let error = error!(IncompatibleClassChange, "the method {} is {why}", method.display(vm));
        return Err(error.refusing_method(reason, vm, &method).into());
    }
    let holder_flags = vm.flags(method.class());
    let dispatch = match opcode {
        _ if is_polymorphic => Dispatch::Polymorphic,
        Opcode::Invokestatic => Dispatch::Static,
        Opcode::Invokespecial => {
            if reference.name != "<init>" {
                method = select_special(vm, from, &named, method)?;
            }
            Dispatch::Direct
        }
        _ if flags.is_private() => Dispatch::Direct,
        Opcode::Invokeinterface if holder_flags.is_interface() => Dispatch::Interface,
        _ if (flags.is_final() || holder_flags.is_final()) && !flags.is_abstract() => {
            Dispatch::Direct
        }
        _ => Dispatch::Virtual,
    };
    // An interface's method has a vtable slot only in the classes that inherit it.
    let is_inherited = dispatch == Dispatch::Virtual && holder_flags.is_interface();
    let holder = if is_inherited { &named } else { method.class() }.clone();
    let is_special = opcode == Opcode::Invokespecial && reference.name != "<init>";
    let interface = match opcode {
        Opcode::Invokeinterface => Some(named),
        _ => (is_special && vm.flags(from).is_interface()).then(|| from.clone()),
    };
    Ok(Call { caller: from.clone(), method, dispatch, holder, interface, is_special })
}

fn check_special<V: Members>(
    vm: &V,
    from: &V::Class,
    named: &V::Class,
    method: &Member<V::Class>,
    reference: MemberRef<'_>,
) -> Result<()> {
    if method.class() != named && reference.name == "<init>" {
        return Err(no_such_method(reference));
    }
    if vm.flags(named).is_interface()
        && from != named
        && !vm.interfaces(from).any(|direct| direct == *named)
    {
        let class = reference.class;
        let error = error!(IncompatibleClassChange, "{class} is not a direct superinterface");
        return Err(error.refusing_class(Reason::NotDirectSuperinterface, class));
    }
    Ok(())
}

/// A call to a superclass starts its search at the direct one, whichever it names.
fn select_special<V: Members>(
    vm: &V,
    from: &V::Class,
    named: &V::Class,
    resolved: Member<V::Class>,
) -> Result<Member<V::Class>> {
    let superclass = vm.superclass(from).filter(|direct| is_subclass(vm, direct, named));
    let start = superclass.as_ref().unwrap_or(named);
    let signature = resolved.signature(vm);
    let declared = if start == named && resolved.class() == named {
        Some(resolved.clone())
    } else if vm.flags(start).is_interface() {
        Some(resolved.clone()).filter(|method| !vm.flags(method.class()).is_interface())
    } else {
        lookup::class_methods(vm, start, signature).find(|method| !method.flags().is_static())
    };
    let target = declared
        .map(Target::of)
        .or_else(|| Target::among_defaults(lookup::interface_methods(vm, start, signature)))
        .unwrap_or_else(|| Target::Abstract(resolved.clone()));
    target.called_by(vm, from, start).cloned()
}

/// What a method handle constant does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle<C> {
    /// It reads or writes this field.
    Field(Member<C>),
    /// It makes this call, after allocating an object if the method is a constructor.
    Call(Call<C>),
}

impl HandleKind {
    /// The instruction that a handle of this kind behaves as.
    pub const fn opcode(self) -> Opcode {
        match self {
            Self::GetField => Opcode::Getfield,
            Self::GetStatic => Opcode::Getstatic,
            Self::PutField => Opcode::Putfield,
            Self::PutStatic => Opcode::Putstatic,
            Self::InvokeVirtual => Opcode::Invokevirtual,
            Self::InvokeStatic => Opcode::Invokestatic,
            Self::InvokeSpecial | Self::NewInvokeSpecial => Opcode::Invokespecial,
            Self::InvokeInterface => Opcode::Invokeinterface,
        }
    }
}

/// Resolves a method handle constant: its member, and then the classes in its descriptor.
pub fn resolve_method_handle<V: Members>(
    vm: &mut V,
    from: &V::Class,
    kind: HandleKind,
    reference: MemberRef<'_>,
) -> Linked<Handle<V::Class>, V> {
    let handle = link_handle(vm, from, kind, reference)?;
    resolve_descriptor(vm, from, reference.descriptor).map(|()| handle)
}

fn link_handle<V: Members>(
    vm: &mut V,
    from: &V::Class,
    kind: HandleKind,
    reference: MemberRef<'_>,
) -> Linked<Handle<V::Class>, V> {
    let opcode = kind.opcode();
    let is_field = matches!(
        opcode,
        Opcode::Getfield | Opcode::Getstatic | Opcode::Putfield | Opcode::Putstatic
    );
    let named = resolve_class(vm, from, reference.class)?;
    let is_hidden = |vm: &V, member: &_| matches!(&named, Type::Class(named) if access::hides_from_handle(vm, from, named, member));
    if is_field {
        let field = link_field(vm, from, opcode, reference, WritableFinals::None)?;
        if is_hidden(vm, &field) {
            return Err(access::inaccessible_field(vm, &field).in_class(vm.name(from)).into());
        }
        return Ok(Handle::Field(field));
    }
    let call = link_call(vm, from, opcode, reference)?;
    // Unlike the instruction, a handle also needs access to the method that is selected.
    let is_special = kind == HandleKind::InvokeSpecial;
    if is_hidden(vm, &call.method) || is_special && !access::may_use(vm, from, from, &call.method)?
    {
        return Err(access::inaccessible_method(vm, &call.method).in_class(vm.name(from)).into());
    }
    Ok(Handle::Call(call))
}
