//! `Class`, but for its members.

use vm_classfile::attribute::{Attributes, InnerClass};
use vm_classfile::descriptor::Primitive;
use vm_classfile::{JavaStr, PoolIndex, Version};
use vm_loader::ErrorKind;

use crate::classes;
use crate::model::{Class, ClassExt, registry};
use crate::process::{options, release};
use crate::state::{Handle, Result, Thread, Thrown, Value};

pub fn primitive(thread: &mut Thread, name: JavaStr<'_>) -> Result<Class> {
    match Primitive::ALL.into_iter().find(|it| name == it.name()) {
        None if name != "void" => Err(thread.throw("java/lang/ClassNotFoundException", name)),
        primitive => registry().primitive(thread, primitive),
    }
}

pub fn name(thread: &mut Thread, class: Class) -> Result<Handle> {
    thread.class_name(class)
}

pub fn superclass(_: &mut Thread, class: Class) -> Result<Option<Class>> {
    Ok(shown_superclass(class))
}

/// An interface shows none.
pub fn shown_superclass(class: Class) -> Option<Class> {
    class.superclass().filter(|_| !class.is_interface())
}

pub fn interfaces(thread: &mut Thread, class: Class) -> Result<Handle> {
    thread.new_classes(class.interfaces().iter().copied())
}

pub fn is_assignable_from(_: &mut Thread, class: Class, other: Class) -> Result<bool> {
    Ok(other.is_subtype(class))
}

pub fn is_interface(_: &mut Thread, class: Class) -> Result<bool> {
    Ok(class.is_interface())
}

pub fn is_array(_: &mut Thread, class: Class) -> Result<bool> {
    Ok(class.component().is_some())
}

pub fn is_primitive(_: &mut Thread, class: Class) -> Result<bool> {
    Ok(class.is_primitive())
}

pub fn is_hidden(_: &mut Thread, class: Class) -> Result<bool> {
    Ok(class.is_hidden())
}

pub fn is_record(_: &mut Thread, class: Class) -> Result<bool> {
    Ok(class.file().is_some_and(|file| file.record_components().is_some()))
}

pub fn modifiers(_: &mut Thread, class: Class) -> Result<i32> {
    Ok(classes::modifiers(class))
}

/// Those of the file, which differ from the modifiers of a nested class. An array class has none.
pub fn access_flags(_: &mut Thread, class: Class) -> Result<i32> {
    Ok(if class.component().is_some() { 0 } else { i32::from(class.flags().0) & 0x7fff })
}

pub fn file_version(_: &mut Thread, class: Class) -> Result<i32> {
    let version =
        class.element().file().map_or(Version::of_release(release().0), |file| file.version());
    Ok(i32::from(version.minor) << 16 | i32::from(version.major))
}

pub fn signers(thread: &mut Thread, mirror: Handle) -> Result<Option<Handle>> {
    thread.field(mirror, "signers").map(|signers| thread.new_copy(signers)).transpose()
}

pub fn set_signers(thread: &mut Thread, mirror: Handle, signers: Option<Handle>) -> Result<()> {
    if mirror.as_class().file().is_some() {
        thread.set_field(mirror, "signers", signers);
    }
    Ok(())
}

pub fn protection_domain(thread: &mut Thread, mirror: Handle) -> Result<Option<Handle>> {
    Ok(thread.field(mirror, "protectionDomain"))
}

pub fn signature(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    thread.optional_string(class.file().and_then(|file| file.signature()))
}

/// The bytes of an attribute, which the JDK parses itself.
pub(super) fn attribute(
    thread: &mut Thread,
    attributes: Option<Attributes<'_>>,
    name: &str,
) -> Result<Option<Handle>> {
    attributes.and_then(|all| all.get(name)).map(|it| thread.new_bytes(it.bytes())).transpose()
}

pub fn annotations(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    attribute(thread, class.file().map(|file| file.attributes()), "RuntimeVisibleAnnotations")
}

pub fn type_annotations(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    attribute(thread, class.file().map(|file| file.attributes()), "RuntimeVisibleTypeAnnotations")
}

fn inner_classes(class: Class) -> impl Iterator<Item = InnerClass> {
    class.file().into_iter().flat_map(|file| file.inner_classes())
}

fn is_named_by(from: Class, index: PoolIndex, class: Class) -> bool {
    from.file()
        .is_some_and(|file| file.pool().class_name(index).is_ok_and(|name| name == class.name()))
}

/// Both classes must say that one is nested in the other.
fn check_nesting(thread: &mut Thread, outer: Class, inner: Class, is_member: bool) -> Result<()> {
    let agrees = |row: InnerClass| {
        is_named_by(outer, row.class, inner)
            && row.outer_class.map_or(!is_member, |it| is_member && is_named_by(outer, it, outer))
    };
    if inner_classes(outer).any(agrees) {
        return Ok(());
    }
    let message = format_args!("{outer} and {inner} disagree on InnerClasses attribute");
    Err(thread.throw("java/lang/IncompatibleClassChangeError", message))
}

pub fn declared_classes(thread: &mut Thread, class: Class) -> Result<Handle> {
    let own = inner_classes(class)
        .filter(|row| row.outer_class.is_some_and(|it| is_named_by(class, it, class)));
    let members: Result<Vec<_>> =
        own.map(|row| registry().resolve_class(thread, class, row.class)).collect();
    thread.new_classes(members?)
}

pub fn declaring_class(thread: &mut Thread, class: Class) -> Result<Option<Class>> {
    let Some((file, row)) = class.file().and_then(|file| Some((file, file.as_inner_class()?)))
    else {
        return Ok(None);
    };
    let Some(outer) = row.outer_class.or(file.enclosing_method().map(|it| it.0)) else {
        return Ok(None);
    };
    let (outer, is_member) =
        (registry().resolve_class(thread, class, outer)?, row.outer_class.is_some());
    check_nesting(thread, outer, class, is_member)?;
    Ok(is_member.then_some(outer))
}

pub fn simple_name(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    let name =
        class.file().and_then(|file| file.pool().utf8(file.as_inner_class()?.simple_name?).ok());
    thread.optional_string(name)
}

/// A class, a name and a descriptor.
pub fn enclosing_method(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    let Some((file, (outer, method))) =
        class.file().and_then(|file| Some((file, file.enclosing_method()?)))
    else {
        return Ok(None);
    };
    let outer = registry().resolve_class(thread, class, outer)?;
    let (name, descriptor) = method.and_then(|it| file.pool().name_and_type(it).ok()).unzip();
    let parts: [Value; 3] = [
        outer.into(),
        thread.optional_string(name)?.into(),
        thread.optional_string(descriptor)?.into(),
    ];
    thread.new_objects(&parts).map(Some)
}

pub fn nest_host(thread: &mut Thread, class: Class) -> Result<Class> {
    registry().nest_host(thread, class)
}

pub fn are_nest_mates(thread: &mut Thread, one: Class, other: Class) -> Result<bool> {
    Ok(one == other || nest_host(thread, one)? == nest_host(thread, other)?)
}

/// The classes of these names that can be linked. Only a `VirtualMachineError` is thrown.
fn loadable(
    thread: &mut Thread,
    from: Class,
    names: impl Iterator<Item = JavaStr<'static>>,
) -> Result<Vec<Class>> {
    let mut classes = Vec::new();
    for name in names {
        match registry()
            .link_class(thread, from, name)
            .map_err(|thrown: Thrown| thread.catch(thrown))
        {
            Ok(class) => classes.extend(class.file().map(|_| class)),
            Err(error) if error.class().error_kind() == ErrorKind::VirtualMachine => {
                return Err(thread.rethrow(error));
            }
            Err(_) => {}
        }
    }
    Ok(classes)
}

pub fn nest_members(thread: &mut Thread, class: Class) -> Result<Handle> {
    let host = nest_host(thread, class)?;
    let mut members = vec![host];
    for listed in
        loadable(thread, host, host.file().into_iter().flat_map(|file| file.nest_members()))?
    {
        members.extend((nest_host(thread, listed)? == host).then_some(listed));
    }
    thread.new_classes(members)
}

pub fn permitted_subclasses(thread: &mut Thread, class: Class) -> Result<Option<Handle>> {
    let Some(names) = class.file().and_then(|file| file.permitted_subclasses()) else {
        return Ok(None);
    };
    let classes = loadable(thread, class, names)?;
    thread.new_classes(classes).map(Some)
}

pub fn wants_assertions(_: &mut Thread, class: Class) -> Result<bool> {
    let is_system = class.loader() == registry().boot();
    Ok(class.file().is_some() && options().assertions.are_enabled(&class.to_string(), is_system))
}

pub fn assertion_directives(thread: &mut Thread) -> Result<Handle> {
    let (directives, all) =
        (thread.new_blank("java/lang/AssertionStatusDirectives")?, &options().assertions);
    for (list, names, flags) in
        [(&all.classes, "classes", "classEnabled"), (&all.packages, "packages", "packageEnabled")]
    {
        let array = thread.new_strings(list.iter().map(|it| &it.0))?;
        thread.set_field(directives, names, array);
        let array = thread.new_array_of("[Z", list.iter().map(|it| it.1))?;
        thread.set_field(directives, flags, array);
    }
    thread.set_field(directives, "deflt", all.for_users);
    Ok(directives)
}
