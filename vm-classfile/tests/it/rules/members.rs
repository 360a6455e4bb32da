//! The tables of fields and methods, and the `Code` attribute.

use vm_classfile::build::{Attr, Const};
use vm_classfile::instruction::Opcode::*;

use super::case::*;

#[test]
fn no_two_members_share_name_and_descriptor() {
    let fields = |second| class(|class| class.field(NONE, "x", "I").field(STATIC, "x", second));
    fields("J").passes();
    fields("I").fails_format();
    let methods = |second| {
        class(|class| class.declare_method(NATIVE, "x", "()I").declare_method(NATIVE, "x", second))
    };
    methods("()J").passes();
    methods("()I").fails_format();
}

#[test]
fn a_second_constant_with_the_same_text_is_the_same_name() {
    let case = class(|class| {
        let alias = class.constant("y");
        class.field(NONE, "x", "I").field(NONE, alias, "I").replace_constant(alias, "x")
    });
    case.fails_format();
}

#[test]
fn names_and_descriptors_are_utf8_constants() {
    class(|class| class.field(NONE, Const::string("x"), "I")).fails_format();
    class(|class| class.declare_method(NATIVE, "x", Const::method_type("()V"))).fails_format();
}

#[test]
fn a_method_has_one_body_unless_it_is_abstract_or_native() {
    class(|class| class.declare_method(STATIC, "x", "()V")).fails_format();
    method(NATIVE, "x", "()V", |c| c.op(Return)).fails_format();
    method(ABSTRACT, "x", "()V", |c| c.op(Return)).fails_format();
    let second = Attr::new("Code").u16(0).u16(0).u32(1).u8(Return as u8).u16(0).u16(0);
    let case = ops("()V", &[])
        .edit(|class| class.edit_method("run", "()V", |it| _ = it.attribute(second)));
    case.fails_format();
}

#[test]
fn code_has_1_to_65535_bytes() {
    code("()V", |c| c).fails_format();
    ops("()V", &[Nop; 65534]).passes();
    ops("()V", &[Nop; 65535]).fails_format();
}

#[test]
fn the_code_attribute_is_as_long_as_its_parts() {
    let body = |extra: &[u8]| {
        let body =
            Attr::new("Code").u16(0).u16(0).u32(1).u8(Return as u8).u16(0).u16(0).bytes(extra);
        class(|class| class.method_with(STATIC, "x", "()V", |method| _ = method.attribute(body)))
    };
    body(&[]).passes();
    body(&[0]).fails_format();
}

#[test]
fn the_parameters_fit_the_locals() {
    instance("(J)V", |c| c.max_locals(3).op(Return)).passes();
    instance("(J)V", |c| c.max_locals(2).op(Return)).fails_format();
}

#[test]
fn the_parameters_take_at_most_255_slots() {
    let declare = |flags, ints| {
        let descriptor = format!("({}{})V", "J".repeat(127), "I".repeat(ints));
        class(|class| class.declare_method(flags | NATIVE, "x", descriptor))
    };
    declare(STATIC, 1).passes();
    declare(STATIC, 2).fails_format();
    declare(NONE, 0).passes();
    declare(NONE, 1).fails_format();
}

#[test]
fn initializers_return_nothing() {
    constructor("()I", |c| c.ops([AconstNull, Athrow])).fails_format();
    method(STATIC, "<clinit>", "()I", |c| c.ops([AconstNull, Athrow])).fails_format();
}

#[test]
fn a_class_initializer_has_no_parameters_from_java_7_on() {
    let initializer = || method(STATIC, "<clinit>", "(I)V", |c| c.op(Return));
    initializer().on(&[6]).passes();
    initializer().on(&[7]).fails_format();
}

#[test]
fn a_handler_catches_a_class_constant() {
    let case = code("()V", |c| {
        let start = c.here();
        let end = c.op(Return).here();
        c.op(Return).catch(start, end, end, Const::string(THROWABLE))
    });
    case.fails_format();
}
