//! Resolution of classes, fields and methods (JVMS 5.4.3.1 to 5.4.3.4).

use super::errors::on_behalf_of;
use super::lookup;
use super::members::{Linked, methods};
use super::{Declaration, Member, Members, Reason, access};
use crate::descriptor::{FieldType, MethodDescriptor, Primitive};
use crate::error::error;
use crate::pool::{MemberRef, Tag};
use crate::{AccessFlags, Error, Failure, JavaStr, PoolIndex, superclasses};

/// What a class constant denotes. The classes of arrays are the VM's to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type<C> {
    /// A class or an interface.
    Class(C),
    /// An array of this many dimensions, with elements of a class or an interface.
    ObjectArray(C, u8),
    /// An array of this many dimensions, with elements of a primitive type.
    PrimitiveArray(Primitive, u8),
}

impl<'a> MemberRef<'a> {
    /// A reference that comes from no constant pool, as reflection and native code make them.
    pub const fn new(
        tag: Tag,
        class: JavaStr<'a>,
        name: JavaStr<'a>,
        descriptor: JavaStr<'a>,
    ) -> Self {
        Self { tag, class_index: PoolIndex(0), class, name, descriptor }
    }
}

/// Resolves the name of a class, an interface or an array, and checks that `from` may use it.
pub fn resolve_class<V: Members>(
    vm: &mut V,
    from: &V::Class,
    name: JavaStr<'_>,
) -> Linked<Type<V::Class>, V> {
    on_behalf_of(vm, from, |vm| accessible_type(vm, from, name))
}

fn accessible_type<V: Members>(
    vm: &mut V,
    from: &V::Class,
    name: JavaStr<'_>,
) -> Linked<Type<V::Class>, V> {
    if !name.as_bytes().starts_with(b"[") {
        return accessible_class(vm, from, name).map(Type::Class);
    }
    let array = FieldType::parse(name)?;
    match (array.element(), u8::try_from(array.dimensions())) {
        (FieldType::Primitive(element), Ok(depth)) => Ok(Type::PrimitiveArray(element, depth)),
        (FieldType::Object(element), Ok(depth)) => {
            Ok(Type::ObjectArray(accessible_class(vm, from, element)?, depth))
        }
        _ => Err(error!(ClassFormat, "an array type has more than 255 dimensions").into()),
    }
}

fn accessible_class<V: Members>(
    vm: &mut V,
    from: &V::Class,
    name: JavaStr<'_>,
) -> Linked<V::Class, V> {
    if name == vm.name(from) {
        return Ok(from.clone());
    }
    let class = vm.load(from, name).map_err(Failure::Vm)?;
    access::check_class(vm, from, &class)?;
    Ok(class)
}

/// Resolves each class in a field or method descriptor, as a method type, a method handle, a
/// dynamic constant and a call site demand.
pub fn resolve_descriptor<V: Members>(
    vm: &mut V,
    from: &V::Class,
    descriptor: JavaStr<'_>,
) -> Linked<(), V> {
    let mut resolve = |part: FieldType<'_>| match part.class_name() {
        Some(name) => resolve_class(vm, from, name).map(drop),
        None => Ok(()),
    };
    if descriptor.as_bytes().starts_with(b"(") {
        let method = MethodDescriptor::parse(descriptor)?;
        method.parameters().chain(method.result()).try_for_each(resolve)
    } else {
        resolve(FieldType::parse(descriptor)?)
    }
}

/// Resolves a field reference. [`link_field`](super::link_field) adds an instruction's rules.
pub fn resolve_field<V: Members>(
    vm: &mut V,
    from: &V::Class,
    reference: MemberRef<'_>,
) -> Linked<Member<V::Class>, V> {
    let MemberRef { class, name, descriptor, .. } = reference;
    let found = match resolve_class(vm, from, class)? {
        Type::Class(named) => lookup::field(vm, &named, (name, descriptor)).zip(Some(named)),
        _ => None,
    };
    let Some((field, named)) = found else {
        let error = error!(NoSuchField, "there is no field {class}.{name}:{descriptor}");
        return Err(absent(error.in_class(vm.name(from)), reference).into());
    };
    if !access::may_use(vm, from, &named, &field)? {
        return Err(access::inaccessible_field(vm, &field).in_class(vm.name(from)).into());
    }
    Ok(field)
}

/// Resolves a method or interface method reference. [`link_call`](super::link_call) adds an
/// instruction's rules.
pub fn resolve_method<V: Members>(
    vm: &mut V,
    from: &V::Class,
    reference: MemberRef<'_>,
) -> Linked<Member<V::Class>, V> {
    on_behalf_of(vm, from, |vm| Ok(resolve_callee(vm, from, reference)?.method))
}

pub(super) struct Callee<C> {
    /// The class in which the search started: `Object` for an array.
    pub(super) named: C,
    pub(super) method: Member<C>,
    pub(super) is_polymorphic: bool,
}

pub(super) fn resolve_callee<V: Members>(
    vm: &mut V,
    from: &V::Class,
    reference: MemberRef<'_>,
) -> Linked<Callee<V::Class>, V> {
    let MemberRef { tag, class, name, descriptor, .. } = reference;
    let (named, is_array) = match resolve_class(vm, from, class)? {
        Type::Class(named) => (named, false),
        _ => {
            let object = superclasses::named(vm, from, JavaStr::new(b"java/lang/Object"));
            (object.unwrap_or_else(|| from.clone()), true)
        }
    };
    let is_interface = vm.flags(&named).is_interface();
    if is_interface != (tag == Tag::InterfaceMethodref) {
        let (reason, what) = match is_interface {
            true => (Reason::ExpectedClass, "an interface, not a class"),
            false => (Reason::ExpectedInterface, "a class, not an interface"),
        };
        let error = error!(IncompatibleClassChange, "{class} is {what}");
        return Err(error.refusing_class(reason, class).into());
    }
    let polymorphic = signature_polymorphic(vm, &named, name);
    let is_polymorphic = polymorphic.is_some();
    let Some(method) = polymorphic.or_else(|| find_method(vm, &named, reference)) else {
        return Err(no_such_method(reference).into());
    };
    let is_allowed = is_array && name == "clone" || access::may_use(vm, from, &named, &method)?;
    if !is_allowed {
        return Err(access::inaccessible_method(vm, &method).into());
    }
    if is_polymorphic {
        resolve_descriptor(vm, from, descriptor)?;
    }
    Ok(Callee { named, method, is_polymorphic })
}

#[cold]
pub(super) fn no_such_method(reference: MemberRef<'_>) -> Error {
    let MemberRef { class, name, descriptor, .. } = reference;
    absent(error!(NoSuchMethod, "there is no method {class}.{name}{descriptor}"), reference)
}

fn absent(error: Error, MemberRef { class, name, descriptor, .. }: MemberRef<'_>) -> Error {
    let member = Declaration::new(name, descriptor, AccessFlags::NONE);
    error.refusing_member(Reason::NoSuchMember, class, member)
}

fn find_method<V: Members>(
    vm: &V,
    named: &V::Class,
    reference: MemberRef<'_>,
) -> Option<Member<V::Class>> {
    let signature = (reference.name, reference.descriptor);
    // An interface sees only the public instance methods of `Object`.
    let is_visible = |method: &Member<V::Class>| {
        reference.tag != Tag::InterfaceMethodref
            || method.class() == named
            || method.flags().is_public() && !method.flags().is_static()
    };
    lookup::class_methods(vm, named, signature).find(is_visible).or_else(|| {
        let methods = lookup::interface_methods(vm, named, signature);
        methods.into_iter().min_by_key(|method| method.flags().is_abstract())
    })
}

/// The method of this name that accepts any descriptor (JVMS 2.9.3).
fn signature_polymorphic<V: Members>(
    vm: &V,
    class: &V::Class,
    name: JavaStr<'_>,
) -> Option<Member<V::Class>> {
    let (b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle") =
        vm.name(class).as_bytes()
    else {
        return None;
    };
    let mut namesakes = methods(vm, class).enumerate().filter(|(_, method)| method.name == name);
    let (position, method) = namesakes.next()?;
    let is_polymorphic = method.flags.contains(AccessFlags::NATIVE | AccessFlags::VARARGS)
        && method.descriptor.as_bytes().starts_with(b"([Ljava/lang/Object;)")
        && namesakes.next().is_none();
    is_polymorphic.then(|| Member::new(class.clone(), position, method.flags))
}
