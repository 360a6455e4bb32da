//! The linker, and the frames of methods.

mod dispatch;
mod control_flow;
mod frames;
mod indexes;
mod layout;
mod reasons;
mod resolution;
mod two_loaders;
mod vm;

use std::collections::HashMap;

use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode;
use vm_classfile::link::Members;
use vm_classfile::pool::{MemberRef, Tag};
use vm_classfile::{
    AccessFlags, Bytes, ClassFile, ClassFiles, ClassId, Error, JavaStr, Loader, OwnedClass,
};

const PUBLIC: AccessFlags = AccessFlags::PUBLIC;
const PROTECTED: AccessFlags = AccessFlags::PROTECTED;
const PACKAGE: AccessFlags = AccessFlags::NONE;
const PRIVATE: AccessFlags = AccessFlags::PRIVATE;
const STATIC: AccessFlags = AccessFlags::STATIC;
const FINAL: AccessFlags = AccessFlags::FINAL;
const ABSTRACT: AccessFlags = AccessFlags::ABSTRACT;

fn text(text: &str) -> JavaStr<'_> {
    JavaStr::new(text.as_bytes())
}

/// `Object`, with the flags that the methods have in the JDK.
fn object() -> ClassBuilder {
    let mut object = ClassBuilder::new("java/lang/Object");
    let native = AccessFlags::NATIVE;
    object
        .default_constructor()
        .declare_method(PUBLIC | FINAL | native, "notify", "()V")
        .declare_method(PUBLIC | native, "hashCode", "()I")
        .declare_method(PROTECTED | native, "clone", "()Ljava/lang/Object;");
    object
}

/// `declare("p/B extends p/A implements p/I p/J")` or `declare("interface p/I implements p/J")`,
/// with a method `m()V` if it has flags.
fn declare(header: &str, m: impl Into<Option<AccessFlags>>) -> ClassBuilder {
    let (header, interfaces) = header.split_once(" implements ").unwrap_or((header, ""));
    let (name, superclass) = header.split_once(" extends ").unwrap_or((header, "java/lang/Object"));
    let mut class = match name.strip_prefix("interface ") {
        Some(name) => ClassBuilder::new_interface(name),
        None => ClassBuilder::new(name),
    };
    interfaces.split_whitespace().fold(class.superclass(superclass), ClassBuilder::interface);
    match m.into() {
        Some(flags) if flags.is_abstract() => class.declare_method(flags, "m", "()V"),
        Some(flags) => class.method(flags, "m", "()V", |code| _ = code.op(Opcode::Return)),
        None => &mut class,
    };
    class
}

fn with(
    mut class: ClassBuilder,
    edit: impl FnOnce(&mut ClassBuilder) -> &mut ClassBuilder,
) -> ClassBuilder {
    edit(&mut class);
    class
}

fn files(classes: impl IntoIterator<Item = ClassBuilder>) -> HashMap<String, Bytes> {
    let named = |class: ClassBuilder| {
        let bytes = class.build().unwrap();
        (ClassFile::parse(&bytes).unwrap().name().to_string(), Bytes::from(bytes))
    };
    classes.into_iter().map(named).collect()
}

type TestLoader = Loader<ClassFiles>;

/// A loader for these classes and `Object`.
fn loader(classes: impl IntoIterator<Item = ClassBuilder>) -> TestLoader {
    let parse = |class: ClassBuilder| OwnedClass::parse(class.build().unwrap()).unwrap();
    Loader::over(classes.into_iter().chain([object()]).map(parse))
}

fn reference<'a>(tag: Tag, class: &'a str, name: &'a str, descriptor: &'a str) -> MemberRef<'a> {
    MemberRef::new(tag, text(class), text(name), text(descriptor))
}

/// The name of a class, or of the error.
fn outcome(vm: &impl Members<Class = ClassId>, result: Result<ClassId, Error>) -> String {
    result.map_or_else(|error| error.kind().to_string(), |class| vm.name(&class).to_string())
}
