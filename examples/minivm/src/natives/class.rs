//! `java.lang.Class`: names, kinds and supertypes, but no members.

use vm_classfile::attribute::InnerClass;
use vm_classfile::descriptor::Primitive;
use vm_classfile::{AccessFlags, PoolIndex};
use vm_loader::Kind;

use super::{NOTHING, Native, done};
use crate::classes::ClassRef;
use crate::memory::{Ref, Slot};
use crate::vm::{Result, Vm};

pub fn find(name: &str) -> Option<Native> {
    Some(match name {
        "isInterface" => |vm| done(vm.first_class().handle().is_interface()),
        "isArray" => |vm| done(vm.first_class().component().is_some()),
        "isPrimitive" => |vm| done(matches!(vm.first_class().handle().kind(), Kind::Primitive(_))),
        "isHidden" => |vm| done(vm.first_class().handle().is_hidden()),
        "isRecord0" => |vm| {
            let file = vm.first_class().handle().file();
            done(file.is_some_and(|file| file.attributes().get("Record").is_some()))
        },
        "getModifiers" => |vm| done(i32::from(modifiers(vm.first_class()).0)),
        "isInstance" => |vm| {
            let (_, object): (Ref, Ref) = vm.arguments();
            done(vm.is_instance(object, vm.first_class()))
        },
        "isAssignableFrom" => |vm| {
            let (_, other): (Ref, Ref) = vm.arguments();
            vm.non_null(other)?;
            done(vm.is_assignable(vm.mirrored(other), vm.first_class()))
        },
        "getSuperclass" => |vm| {
            let class = vm.first_class().handle();
            let superclass = class.superclass().filter(|_| !class.is_interface());
            done(vm.mirror_or_null(superclass.map(|it| it.data()))?)
        },
        "getInterfaces0" => |vm| {
            let classes = vm.load_class("[Ljava/lang/Class;")?;
            let interfaces = vm.first_class().handle().interfaces();
            done(vm.new_array_from(classes, interfaces, |vm, it| vm.mirror(it.data()))?)
        },
        "getNestHost0" => |vm| {
            let class = vm.first_class().handle();
            let host = vm.classes.registry.nest_host(vm, class)?;
            done(vm.mirror(host.data())?)
        },
        "initClassName" => |vm| {
            let name = vm.interned_string(vm.first_class().to_string().encode_utf16())?;
            vm.set(vm.first(), "name", name);
            done(name)
        },
        "getSimpleBinaryName0" => |vm| {
            let class = vm.first_class();
            done(text_at(vm, class, as_inner_class(class).and_then(|row| row.simple_name))?)
        },
        "getDeclaringClass0" => |vm| {
            let class = vm.first_class();
            done(mirror_at(vm, class, as_inner_class(class).and_then(|row| row.outer_class))?)
        },
        "getGenericSignature0" => |vm| {
            let signature = vm.first_class().handle().file().and_then(|file| file.signature());
            done(signature.map_or(Ok(Ref::NULL), |text| vm.interned_string(text.utf16()))?)
        },
        "getEnclosingMethod0" => enclosing_method,
        "getPrimitiveClass" => |vm| {
            let name = vm.text(vm.first());
            let mut primitives = Primitive::ALL.into_iter();
            let class = vm.primitive(primitives.find(|primitive| primitive.name() == name))?;
            done(vm.mirror(class)?)
        },
        "forName0" => for_name,
        "desiredAssertionStatus0" => NOTHING,

        // Stand-ins, for want of reflection and of modules.
        "getEnumConstantsShared" => enum_constants,
        "getDeclaredField" => declared_field,
        "getClassLoader" => |vm| match vm.first_class().is_in_library() || is_called_by_library(vm)
        {
            true => done(Ref::NULL),
            false => Err(vm.unsupported("class loaders")),
        },
        "getModule" => |vm| Err(vm.unsupported("modules")),
        _ => return None,
    })
}

fn is_called_by_library(vm: &Vm) -> bool {
    vm.method_at_depth(1).is_some_and(|caller| caller.class.is_in_library())
}

fn as_inner_class(class: ClassRef) -> Option<InnerClass> {
    class.handle().file()?.as_inner_class()
}

fn modifiers(class: ClassRef) -> AccessFlags {
    if let Some(component) = class.component() {
        let access = AccessFlags::PUBLIC | AccessFlags::PROTECTED | AccessFlags::PRIVATE;
        return modifiers(component) & access | AccessFlags::FINAL | AccessFlags::ABSTRACT;
    }
    as_inner_class(class).map_or(class.handle().flags(), |row| row.flags) - AccessFlags::SUPER
}

/// The string for a `Utf8` constant of a class, or null.
fn text_at(vm: &mut Vm, class: ClassRef, index: Option<PoolIndex>) -> Result<Ref> {
    let text = index.and_then(|index| class.file().pool().utf8(index).ok());
    text.map_or(Ok(Ref::NULL), |text| vm.interned_string(text.utf16()))
}

/// The mirror for a `Class` constant of a class, or null.
fn mirror_at(vm: &mut Vm, class: ClassRef, index: Option<PoolIndex>) -> Result<Ref> {
    let name = index.and_then(|index| class.file().pool().class_name(index).ok());
    let (registry, loader) = (vm.classes.registry, class.handle().loader());
    let named = name.map(|name| registry.load(vm, loader, name)).transpose()?.map(|it| it.data());
    vm.mirror_or_null(named)
}

/// The class, the name and the descriptor of the method that a local class is in.
fn enclosing_method(vm: &mut Vm) -> Result<Slot> {
    let class = vm.first_class();
    let Some((outer, method)) = class.handle().file().and_then(|file| file.enclosing_method())
    else {
        return done(Ref::NULL);
    };
    let method = method.and_then(|index| class.file().pool().name_and_type(index).ok());
    let objects = vm.load_class("[Ljava/lang/Object;")?;
    done(vm.new_array_from(objects, 0..3, |vm, position| match (position, method) {
        (0, _) => mirror_at(vm, class, Some(outer)),
        (1, Some((name, _))) => vm.interned_string(name.utf16()),
        (_, Some((_, descriptor))) => vm.interned_string(descriptor.utf16()),
        (_, None) => Ok(Ref::NULL),
    })?)
}

fn for_name(vm: &mut Vm) -> Result<Slot> {
    let (name, initialize): (Ref, bool) = vm.arguments();
    vm.non_null(name)?;
    let class = vm.class_for_name(&vm.text(name))?;
    if initialize {
        vm.initialize(class)?;
    }
    done(vm.mirror(class)?)
}

fn enum_constants(vm: &mut Vm) -> Result<Slot> {
    let class = vm.first_class();
    let values = class.declared_method(&format!("values()[L{};", class.name()));
    let is_enum = class.handle().flags().contains(AccessFlags::ENUM);
    let Some(values) = values.filter(|values| is_enum && values.flags.is_static()) else {
        return done(Ref::NULL);
    };
    if vm.get::<Ref>(vm.first(), "enumConstants").is_null() {
        vm.initialize(class)?;
        let constants = vm.call_method(values, &[])?;
        vm.set(vm.first(), "enumConstants", constants);
    }
    done(vm.get::<Ref>(vm.first(), "enumConstants"))
}

/// Just enough of a `Field` for the library to ask `Unsafe` for its offset.
fn declared_field(vm: &mut Vm) -> Result<Slot> {
    if !is_called_by_library(vm) {
        return Err(vm.unsupported("reflection on fields"));
    }
    let class = vm.load_class("java/lang/reflect/Field")?;
    let field = vm.new_object(class)?;
    let (mirror, name): (Ref, Ref) = vm.arguments();
    vm.set(field, "clazz", mirror);
    vm.set(field, "name", name);
    done(field)
}
