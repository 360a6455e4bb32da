//! What a class may extend, implement and override (JVMS 5.3.5).

use vm_classfile::ErrorKind::{ClassCircularity, IllegalAccess, IncompatibleClassChange, Verify};
use vm_classfile::build::Attr;
use vm_classfile::{AccessFlags, Options};

use super::case::*;

fn empty() -> Case {
    class(|class| class)
}

/// Derives the class from a new class, and from a new interface.
fn derived(name: &str, flags: AccessFlags, attribute: Attr) -> [Case; 2] {
    [(empty().extends(name), flags), (empty().implements(name), flags | INTERFACE)]
        .map(|(case, flags)| case.with(name, |it| it.flags(flags).attribute(attribute.clone())))
}

fn sealed(name: &str, permitted: &str) -> [Case; 2] {
    derived(name, PUBLIC, Attr::new("PermittedSubclasses").classes([permitted]))
}

fn overriding(superclass: &str, inherited: AccessFlags, own: AccessFlags) -> Case {
    class(|class| class.superclass(superclass).declare_method(own | NATIVE, "x", "()V"))
        .with(superclass, |it| it.declare_method(inherited | NATIVE, "x", "()V"))
}

#[test]
fn supertypes_exist() {
    empty().extends(MISSING).needs_the_missing_class();
    empty().implements(MISSING).needs_the_missing_class();
}

#[test]
fn a_class_is_extended_and_an_interface_implemented() {
    empty().extends(BASE).implements(FACE).passes();
    empty().extends(FACE).throws(IncompatibleClassChange);
    empty().implements(BASE).throws(IncompatibleClassChange);
}

#[test]
fn each_interface_is_judged_before_the_next_is_loaded() {
    empty().implements(BASE).implements(MISSING).throws(IncompatibleClassChange);
    empty().implements(MISSING).implements(BASE).needs_the_missing_class();
}

#[test]
fn interfaces_are_loaded_after_the_header_is_checked_and_before_the_members() {
    let bad_field = || class(|class| class.field(NONE, "x", "V"));
    bad_field().implements(FACE).fails_format();
    bad_field().extends(MISSING).fails_format();
    bad_field().implements(MISSING).needs_the_missing_class();
    bad_field().implements(BASE).throws(IncompatibleClassChange);
    empty().implements(MISSING).patch(|file| _ = file.pop()).needs_the_missing_class();
    empty().implements(MISSING).extends("[I").fails_format();
    class(|class| class.flags(FINAL | ABSTRACT)).implements(MISSING).fails_format();
}

#[test]
fn no_class_is_its_own_supertype() {
    empty().extends(CASE).throws(ClassCircularity);
    empty().extends("p/Loop").with("p/Loop", |it| it.superclass(CASE)).throws(ClassCircularity);
    class(|class| class.flags(INTERFACE).interface(CASE)).throws(ClassCircularity);
}

#[test]
fn a_final_class_has_no_subclass() {
    let case = empty().extends("p/Last").with("p/Last", |last| last.flags(FINAL));
    case.throws(IncompatibleClassChange);
}

#[test]
fn a_supertype_is_public_or_in_the_same_package() {
    derived("p/Hidden", NONE, Attr::new("Anything")).into_iter().for_each(Case::passes);
    for case in derived("q/Hidden", NONE, Attr::new("Anything")) {
        case.throws(IllegalAccess);
    }
}

#[test]
fn a_sealed_supertype_lists_its_subclasses() {
    sealed("p/Sealed", CASE).into_iter().for_each(Case::passes);
    for case in sealed("p/Sealed", LEFT) {
        case.throws(IncompatibleClassChange);
    }
}

#[test]
fn a_permitted_subclass_in_another_package_is_public() {
    sealed("q/Sealed", CASE).into_iter().for_each(Case::passes);
    for case in sealed("q/Sealed", CASE) {
        case.edit(|class| class.flags(NONE)).throws(IncompatibleClassChange);
    }
}

#[test]
fn nothing_is_sealed_before_java_17() {
    let case = empty().extends("p/Old").with("p/Old", |old| {
        old.release(16).attribute(Attr::new("PermittedSubclasses").classes([LEFT]))
    });
    case.passes();
}

#[test]
fn a_final_method_is_not_overridden() {
    overriding("p/Parent", PUBLIC, PUBLIC).passes();
    for access in [PUBLIC, PROTECTED, NONE] {
        overriding("p/Parent", access | FINAL, PUBLIC).throws(IncompatibleClassChange);
    }
    let grandchild = class(|class| class.superclass(LEFT).declare_method(NATIVE, "notify", "()V"));
    grandchild.throws(IncompatibleClassChange);
}

#[test]
fn private_static_and_unseen_methods_override_nothing() {
    overriding("p/Parent", PRIVATE | FINAL, PUBLIC).passes();
    overriding("p/Parent", PUBLIC | STATIC | FINAL, PUBLIC).passes();
    overriding("q/Parent", FINAL, PUBLIC).passes();
    overriding("p/Parent", PUBLIC | FINAL, PRIVATE).passes();
    overriding("p/Parent", PUBLIC | FINAL, STATIC).passes();
}

#[test]
fn overriding_a_final_method_was_a_verify_error_in_java_8() {
    let case = overriding("p/Parent", PUBLIC | FINAL, PUBLIC).on(&[8]);
    let case = case.with("p/Parent", |it| it.release(8).declare_method(FINAL | NATIVE, "x", "()V"));
    let case = case.with(OBJECT, |object| object.release(8));
    assert_eq!(case.verdict(Options::new().release(8)).unwrap_err().kind(), Verify);
}
