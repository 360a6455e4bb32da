//! The steps of a definition. The rules that they apply are tested in `rules`, through `Loader`.

use vm_classfile::build::ClassBuilder;
use vm_classfile::define::Definition;
use vm_classfile::format::FormatChecker;
use vm_classfile::{AccessFlags, Bytes, ClassId, ErrorKind, Failure, JavaStr, Loader, Options};

const INTERFACE: AccessFlags = AccessFlags::INTERFACE.union(AccessFlags::ABSTRACT);

/// Makes a class of any name, or an interface if that starts with `I`.
fn anything(name: JavaStr<'_>) -> Option<Bytes> {
    let mut class = ClassBuilder::new(name);
    if name.as_bytes().starts_with(b"I") {
        class.flags(INTERFACE);
    }
    Some(class.build().unwrap().into())
}

fn start(class: &mut ClassBuilder) -> Definition<'static, ClassId> {
    let bytes = class.build().unwrap().into();
    Definition::start_owned(&mut FormatChecker::new(), bytes, None, Options::new())
}

/// Hands in all that is needed, and gives the names.
fn drive(definition: &mut Definition<'_, ClassId>) -> Vec<String> {
    let (mut loader, mut asked) = (Loader::new(anything), Vec::new());
    while let Some(name) = definition.needs() {
        asked.push(name.to_string());
        let supertype = loader.load_class(name).unwrap();
        definition.resume(&loader, supertype).unwrap();
    }
    asked
}

#[test]
fn the_interfaces_are_asked_for_in_order_and_then_the_superclass() {
    let mut definition =
        start(ClassBuilder::new("A").superclass("B").interface("I2").interface("I1"));
    assert_eq!(drive(&mut definition), ["I2", "I1", "B"]);
    let outline = definition.outline().unwrap();
    assert_eq!((outline.interfaces().len(), outline.superclass().is_some()), (2, true));
}

#[test]
fn a_malformed_class_asks_for_its_interfaces_alone_and_is_never_created() {
    let mut class = ClassBuilder::new("A");
    let mut definition =
        start(class.superclass("B").interface("I").field(AccessFlags::NONE, "x", "V"));
    assert!(definition.file().is_none());
    assert_eq!(drive(&mut definition), ["I"]);

    let finished = definition.finish(&mut Loader::new(anything), |_, _| panic!("it is created"));
    let Err(Failure::Java(error)) = finished else { panic!("{finished:?}") };
    assert_eq!(
        (error.kind(), error.class().unwrap().as_bytes()),
        (ErrorKind::ClassFormat, &b"A"[..])
    );
}

#[test]
fn a_skipped_interface_does_not_turn_the_superclass_into_one() {
    let mut definition =
        start(ClassBuilder::new("A").superclass("B").interface("Missing").interface("I"));
    definition.skip();
    assert_eq!(drive(&mut definition), ["I", "B"]);
    let outline = definition.outline().unwrap();
    assert_eq!((outline.interfaces().len(), outline.superclass().is_some()), (1, true));
}

#[test]
fn the_vms_own_error_comes_back_untouched() {
    let mut definition = start(&mut ClassBuilder::new("A"));
    drive(&mut definition);
    let thrown = vm_classfile::Error::new(ErrorKind::Linkage, "no room");
    let finished = definition.finish(&mut Loader::new(anything), |_, _| Err(thrown.clone()));
    assert_eq!(finished, Err(Failure::Vm(thrown)));
}

#[test]
fn a_class_that_cannot_be_read_is_told_from_a_missing_one() {
    let read = |name: JavaStr<'_>| if name == "Cut" { Err("a cut jar") } else { Ok(None::<Bytes>) };
    let mut loader = Loader::reading(read);
    let messages =
        ["Cut", "Gone"].map(|it| loader.load_class(it).unwrap_err().message().to_owned());
    assert_eq!(messages, ["Cut: a cut jar", "Gone"]);
}
