//! The constant pool (JVMS 4.4).

use vm_classfile::PoolIndex;
use vm_classfile::build::{Attr, Const};
use vm_classfile::pool::HandleKind::{self, *};

use super::calls::bootstrap;
use super::case::*;

pub fn with_constant(constant: Const) -> Case {
    class(|class| {
        class.constant(constant);
        class
    })
}

fn handle(kind: HandleKind, member: Const) -> Case {
    with_constant(Const::method_handle(kind, member))
}

#[test]
fn a_tag_is_known() {
    for tag in [0, 2, 13, 14, 21] {
        with_constant(Const::raw(tag, [0, 0])).fails_format();
    }
}

#[test]
fn a_tag_is_no_newer_than_its_class() {
    let dynamic = Const::dynamic(bootstrap(), [], "x", "I");
    let site = Const::call_site(bootstrap(), [], "x", "()V");
    for (constant, first) in
        [(bootstrap(), 7), (Const::method_type("()V"), 7), (site, 7), (dynamic, 11)]
    {
        with_constant(constant.clone()).on(&[first]).passes();
        with_constant(constant).on(&[first - 1]).fails_format();
    }
}

#[test]
fn only_modules_name_modules_and_packages() {
    with_constant(Const::module("m")).on(&[8, 9]).fails_format();
    with_constant(Const::package("p")).on(&[8, 9]).fails_format();
}

#[test]
fn a_constant_links_to_constants_of_the_right_kinds() {
    for wrong in [Const::from(1), PoolIndex(0).into(), PoolIndex(999).into()] {
        with_constant(Const::class(wrong.clone())).fails_format();
        with_constant(Const::string(wrong.clone())).fails_format();
        with_constant(Const::method_type(wrong.clone())).fails_format();
        with_constant(Const::name_and_type("x", wrong.clone())).fails_format();
        with_constant(Const::field(wrong.clone(), "x", "I")).fails_format();
        handle(GetField, wrong).fails_format();
    }
}

#[test]
fn the_second_index_of_a_long_is_unusable() {
    let case = class(|class| {
        let long = class.constant(1_i64);
        class.superclass(PoolIndex(long.0 + 1))
    });
    case.fails_format();
}

#[test]
fn a_reference_has_the_descriptor_of_its_kind() {
    with_constant(Const::field(BASE, "x", "()V")).fails_format();
    with_constant(Const::method(BASE, "x", "I")).fails_format();
    with_constant(Const::interface_method(FACE, "x", "I")).fails_format();
    with_constant(Const::method_type("I")).fails_format();
    with_constant(Const::dynamic(bootstrap(), [], "x", "()V")).fails_format();
    with_constant(Const::call_site(bootstrap(), [], "x", "I")).fails_format();
}

#[test]
fn a_name_and_type_is_checked_even_if_nothing_uses_it() {
    with_constant(Const::name_and_type("<x>", "I")).passes();
    for (name, descriptor) in [("<x>", "()V"), ("a.b", "I"), ("x", "V")] {
        with_constant(Const::name_and_type(name, descriptor)).fails_format();
    }
}

#[test]
fn a_constructor_returns_nothing_in_a_methodref() {
    with_constant(Const::method(BASE, "<init>", "()I")).fails_format();
    with_constant(Const::name_and_type("<init>", "()I")).despite_hotspot(17).passes();
    with_constant(Const::interface_method(FACE, "<init>", "()I")).despite_hotspot(17).passes();
}

#[test]
fn a_class_initializer_is_named_with_its_own_descriptor_only() {
    with_constant(Const::name_and_type("<clinit>", "()V")).passes();
    with_constant(Const::name_and_type("<clinit>", "()I")).despite_hotspot(25).fails_format();
}

#[test]
fn a_handle_has_a_known_kind() {
    for kind in [0, 10] {
        let case = class(|class| {
            let [high, low] = class.constant(Const::method(BASE, "x", "()V")).0.to_be_bytes();
            class.constant(Const::raw(15, [kind, high, low]));
            class
        });
        case.fails_format();
    }
}

#[test]
fn a_handle_leads_to_a_member_of_its_kind() {
    let (field, method) = (Const::field(BASE, "x", "I"), Const::method(BASE, "x", "()V"));
    let of_interface = Const::interface_method(FACE, "x", "()V");
    for kind in [GetField, GetStatic, PutField, PutStatic] {
        handle(kind, field.clone()).passes();
        handle(kind, method.clone()).fails_format();
    }
    handle(InvokeVirtual, method.clone()).passes();
    handle(InvokeVirtual, of_interface.clone()).fails_format();
    handle(InvokeInterface, of_interface.clone()).passes();
    handle(InvokeInterface, method).fails_format();
    for kind in [InvokeStatic, InvokeSpecial] {
        handle(kind, field.clone()).fails_format();
        handle(kind, of_interface.clone()).on(&[8]).passes();
        handle(kind, of_interface.clone()).on(&[7]).fails_format();
    }
}

#[test]
fn only_a_handle_that_makes_an_object_names_a_constructor() {
    let constructor = Const::method(BASE, "<init>", "()V");
    handle(NewInvokeSpecial, constructor.clone()).passes();
    handle(NewInvokeSpecial, Const::method(BASE, "x", "()V")).fails_format();
    for kind in [InvokeVirtual, InvokeStatic, InvokeSpecial] {
        handle(kind, constructor.clone()).fails_format();
    }
}

#[test]
fn a_call_site_names_a_bootstrap_method_that_is_there() {
    let site = |row, table: Option<Attr>| {
        class(|class| {
            let [high, low] = class.constant(Const::name_and_type("x", "()V")).0.to_be_bytes();
            class.constant(Const::raw(18, [0, row, high, low]));
            table.into_iter().fold(class, |class, table| class.attribute(table))
        })
    };
    let table = Attr::new("BootstrapMethods").u16(1).value(bootstrap()).u16(0);
    site(0, Some(table.clone())).passes();
    site(1, Some(table)).fails_format();
    site(0, None).fails_format();
}

#[test]
fn a_bootstrap_method_is_a_handle_with_loadable_arguments() {
    let site = |method, argument| with_constant(Const::call_site(method, [argument], "x", "()V"));
    for loadable in [1_i64.into(), Const::class(BASE), Const::string("x"), bootstrap()] {
        site(bootstrap(), loadable).passes();
    }
    site(bootstrap(), Const::utf8("x")).fails_format();
    site(bootstrap(), Const::field(BASE, "x", "I")).fails_format();
    site(Const::method(BASE, "x", "()V"), 1.into()).fails_format();
}
