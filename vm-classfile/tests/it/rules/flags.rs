//! The access flags of classes, fields and methods, in each version.

use vm_classfile::build::Attr;
use vm_classfile::instruction::Opcode::{AconstNull, Athrow};
use vm_classfile::{AccessFlags, ErrorKind};

use super::case::*;

const STRICT: AccessFlags = AccessFlags::STRICT;
const SYNCHRONIZED: AccessFlags = AccessFlags::SYNCHRONIZED;

fn with_flags(flags: AccessFlags) -> Case {
    class(|class| class.flags(flags))
}

fn field(owner: AccessFlags, flags: AccessFlags) -> Case {
    class(|class| class.flags(owner).field(flags, "x", "I"))
}

/// It has a body unless its flags forbid one.
fn named(owner: AccessFlags, flags: AccessFlags, name: &str) -> Case {
    with_flags(owner).edit(|class| match flags.intersects(ABSTRACT | NATIVE) {
        true => class.declare_method(flags, name, "()V"),
        false => class.method(flags, name, "()V", |c| _ = c.ops([AconstNull, Athrow])),
    })
}

#[test]
fn a_class_is_not_both_abstract_and_final() {
    with_flags(FINAL).passes();
    with_flags(ABSTRACT).passes();
    with_flags(FINAL | ABSTRACT).on(&[1, NEW]).fails_format();
}

#[test]
fn an_interface_says_that_it_is_abstract_from_java_6_on() {
    with_flags(AccessFlags::INTERFACE).on(&[5]).passes();
    with_flags(AccessFlags::INTERFACE).on(&[6]).fails_format();
    with_flags(AccessFlags::INTERFACE | FINAL).on(&[5]).fails_format();
}

#[test]
fn the_flags_of_java_5_are_checked_from_java_5_on() {
    with_flags(INTERFACE | AccessFlags::ANNOTATION).passes();
    for flags in
        [INTERFACE | AccessFlags::SUPER, INTERFACE | AccessFlags::ENUM, AccessFlags::ANNOTATION]
    {
        with_flags(flags).on(&[4]).passes();
        with_flags(flags).on(&[5]).fails_format();
    }
}

#[test]
fn a_module_is_no_class() {
    with_flags(AccessFlags::MODULE).on(&[8]).passes();
    with_flags(AccessFlags::MODULE).on(&[9]).throws(ErrorKind::NoClassDefFound);
}

#[test]
fn flags_that_mean_nothing_are_ignored() {
    with_flags(PRIVATE | PROTECTED | STATIC | NATIVE).passes();
    field(NONE, NATIVE | ABSTRACT | STRICT).passes();
    named(NONE, AccessFlags::INTERFACE | AccessFlags::ENUM, "x").passes();
}

#[test]
fn inner_classes_have_the_flags_of_a_class() {
    let inner = |flags: AccessFlags| {
        let rows = Attr::new("InnerClasses").u16(1).class("p/Case$A").class(CASE).utf8("A");
        class(|class| class.attribute(rows.u16(flags.0)))
    };
    inner(PRIVATE | STATIC | FINAL).passes();
    inner(FINAL | ABSTRACT).fails_format();
    inner(AccessFlags::INTERFACE).on(&[5]).passes();
    inner(AccessFlags::INTERFACE).on(&[6]).fails_format();
}

#[test]
fn a_member_has_one_visibility() {
    for flags in [PUBLIC | PRIVATE, PUBLIC | PROTECTED, PRIVATE | PROTECTED] {
        field(NONE, flags).fails_format();
        named(NONE, flags, "x").fails_format();
    }
}

#[test]
fn a_field_is_not_both_final_and_volatile() {
    field(NONE, AccessFlags::VOLATILE).passes();
    field(NONE, AccessFlags::VOLATILE | FINAL).fails_format();
}

#[test]
fn the_fields_of_an_interface_are_public_constants() {
    let constant = PUBLIC | STATIC | FINAL;
    field(INTERFACE, constant | AccessFlags::SYNTHETIC).passes();
    for missing in [PUBLIC, STATIC, FINAL] {
        field(INTERFACE, constant - missing).fails_format();
    }
    for extra in
        [PRIVATE, PROTECTED, AccessFlags::VOLATILE, AccessFlags::TRANSIENT, AccessFlags::ENUM]
    {
        field(INTERFACE, constant | extra).fails_format();
    }
    field(INTERFACE, constant | AccessFlags::ENUM).on(&[4]).passes();
}

#[test]
fn an_abstract_method_can_be_overridden() {
    named(NONE, ABSTRACT, "x").passes();
    for extra in [PRIVATE, STATIC, FINAL, NATIVE] {
        named(NONE, ABSTRACT | extra, "x").on(&[1, NEW]).fails_format();
    }
}

#[test]
fn an_abstract_method_is_not_synchronized_or_strict_where_that_means_something() {
    named(NONE, ABSTRACT | SYNCHRONIZED, "x").on(&[4]).passes();
    named(NONE, ABSTRACT | SYNCHRONIZED, "x").on(&[5, NEW]).fails_format();
    named(NONE, ABSTRACT | STRICT, "x").on(&[4, 17]).passes();
    named(NONE, ABSTRACT | STRICT, "x").on(&[5, 16]).fails_format();
}

#[test]
fn interface_methods_are_public_and_abstract_before_java_8() {
    let sound = PUBLIC | ABSTRACT;
    named(INTERFACE, sound, "x").on(&[1, 7]).passes();
    for flags in [PUBLIC, ABSTRACT, sound | STATIC, sound | FINAL, sound | NATIVE] {
        named(INTERFACE, flags, "x").on(&[1, 7]).fails_format();
    }
    for extra in [PRIVATE, PROTECTED, SYNCHRONIZED, STRICT] {
        named(INTERFACE, sound | extra, "x").on(&[4]).passes();
        named(INTERFACE, sound | extra, "x").on(&[5]).fails_format();
    }
}

#[test]
fn interface_methods_are_public_or_private_from_java_8_on() {
    for flags in [PUBLIC, PRIVATE, PUBLIC | STATIC, PUBLIC | ABSTRACT] {
        named(INTERFACE, flags, "x").on(&[8]).passes();
    }
    for extra in
        [PRIVATE, PROTECTED, FINAL, NATIVE, SYNCHRONIZED, ABSTRACT | STATIC, ABSTRACT | STRICT]
    {
        named(INTERFACE, PUBLIC | extra, "x").on(&[8]).fails_format();
    }
    named(INTERFACE, NONE, "x").fails_format();
    named(INTERFACE, PRIVATE | ABSTRACT, "x").fails_format();
}

#[test]
fn a_constructor_is_a_plain_method_of_a_class() {
    named(NONE, PRIVATE | STRICT | AccessFlags::VARARGS, "<init>").passes();
    for flags in [STATIC, FINAL, SYNCHRONIZED, NATIVE, ABSTRACT, AccessFlags::BRIDGE] {
        named(NONE, flags, "<init>").fails_format();
    }
    named(NONE, AccessFlags::BRIDGE, "<init>").on(&[4]).passes();
    named(INTERFACE, PUBLIC, "<init>").fails_format();
}

#[test]
fn a_class_initializer_is_static_from_java_7_on_and_its_other_flags_are_ignored() {
    named(NONE, NONE, "<clinit>").on(&[6]).passes();
    named(NONE, NONE, "<clinit>").on(&[7]).fails_format();
    named(INTERFACE, STATIC | PUBLIC | PRIVATE | FINAL, "<clinit>").passes();
    named(NONE, STATIC | NATIVE, "<clinit>").fails_format();
}
