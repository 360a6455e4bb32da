//! Instructions on fields and methods.

use vm_classfile::build::Const;
use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::pool::HandleKind;

use super::case::*;

pub fn bootstrap() -> Const {
    Const::method_handle(HandleKind::InvokeStatic, Const::method(BASE, "bootstrap", "()V"))
}

/// Uses a member on the first parameter.
fn on_parameter(class: &str, opcode: Opcode, member: Const) -> Case {
    code(&format!("(L{class};)V"), |c| c.op(Aload0).op_with(opcode, member).op(Return))
}

fn on_this(opcode: Opcode, member: Const) -> Case {
    instance("()V", |c| c.op(Aload0).op_with(opcode, member).op(Return))
}

#[test]
fn a_field_gives_and_takes_its_own_type() {
    let get = |store| code("()V", |c| c.field(Getstatic, BASE, "x", "J").op(store).op(Return));
    get(Lstore0).passes();
    get(Dstore0).fails();
    for opcode in [Putstatic, Putfield] {
        let put = |value| {
            code("()V", |c| c.ops([AconstNull, value]).field(opcode, BASE, "x", "I").op(Return))
        };
        put(Iconst0).passes();
        put(Fconst0).fails();
    }
}

#[test]
fn a_receiver_is_of_the_named_class() {
    for (opcode, member) in
        [(Getfield, Const::field(BASE, "x", "I")), (Invokevirtual, Const::method(BASE, "x", "()V"))]
    {
        on_parameter(LEFT, opcode, member.clone()).passes();
        on_parameter(STRING, opcode, member).fails();
    }
    let put = |owner| {
        code("(Lp/Left;)V", |c| {
            c.ops([Aload0, Iconst0]).field(Putfield, owner, "x", "I").op(Return)
        })
    };
    put(BASE).passes();
    put(RIGHT).fails();
}

#[test]
fn an_array_has_no_fields() {
    code("([I)V", |c| c.op(Aload0).field(Getfield, "[I", "length", "I").op(Return))
        .checked()
        .fails();
}

#[test]
fn arguments_match_the_descriptor_in_order() {
    let call = |arguments: &[Opcode]| {
        code("()V", |c| {
            c.ops(arguments.to_vec()).invoke(Invokestatic, BASE, "x", "(IJ[I)V").op(Return)
        })
    };
    call(&[Iconst0, Lconst0, AconstNull]).passes();
    call(&[Lconst0, Iconst0, AconstNull]).fails();
    call(&[Iconst0, Lconst0, Iconst0]).fails();
    call(&[Lconst0, AconstNull]).fails();
}

#[test]
fn a_call_pushes_its_result() {
    let give =
        |descriptor| code("()I", |c| c.invoke(Invokestatic, BASE, "x", descriptor).op(Ireturn));
    give("()Z").passes();
    give("()F").fails();
    give("()V").fails();
}

#[test]
fn each_instruction_needs_its_own_kind_of_reference() {
    let (field, method) = (Const::field(CASE, "x", "I"), Const::method(CASE, "x", "()V"));
    let of_interface = Const::interface_method(CASE, "x", "()V");
    for opcode in [Getfield, Getstatic, Invokeinterface] {
        on_this(opcode, method.clone()).fails();
    }
    for opcode in [Invokevirtual, Invokespecial, Invokestatic] {
        on_this(opcode, method.clone()).passes();
        on_this(opcode, field.clone()).fails();
    }
    on_this(Invokeinterface, of_interface.clone()).passes();
    on_this(Invokevirtual, of_interface).fails();
}

#[test]
fn interfaces_have_static_and_special_calls_from_java_8_on() {
    for opcode in [Invokestatic, Invokespecial] {
        let call = || on_this(opcode, Const::interface_method(FACE, "x", "()V")).implements(FACE);
        call().on(&[8]).passes();
        call().on(&[5, 7]).fails();
    }
}

#[test]
fn invokeinterface_counts_its_slots_and_ends_in_zero() {
    let call = |count, last| {
        code("()V", |c| {
            let method = c.constant(Const::interface_method(FACE, "x", "(J)V"));
            c.ops([AconstNull, Lconst0, Invokeinterface]).bytes(method.0.to_be_bytes());
            c.bytes([count, last]).op(Return)
        })
    };
    call(3, 0).passes();
    call(2, 0).fails();
    call(0, 0).fails();
    call(3, 1).fails();
}

#[test]
fn invokedynamic_takes_a_call_site_and_ends_in_zeros() {
    let call = |constant: Const, last: [u8; 2]| {
        let case = code("()I", |c| {
            let site = c.constant(constant);
            c.ops([Fconst0, Invokedynamic]).bytes(site.0.to_be_bytes()).bytes(last).op(Ireturn)
        });
        case.checked()
    };
    let site = |name, descriptor| Const::call_site(bootstrap(), [], name, descriptor);
    call(site("x", "(F)I"), [0, 0]).passes();
    call(site("x", "(F)I"), [0, 1]).fails();
    call(site("x", "(F)I"), [1, 0]).fails();
    call(site("x", "(I)I"), [0, 0]).fails();
    call(Const::method(BASE, "x", "(F)I"), [0, 0]).fails();
    call(Const::method(BASE, "x", "(F)I"), [0, 0]).inferred().fails();
}

#[test]
fn only_invokespecial_calls_a_constructor() {
    for opcode in [Invokevirtual, Invokestatic, Invokeinterface] {
        code("()V", |c| c.op_with(New, BASE).invoke(opcode, BASE, "<init>", "()V").op(Return))
            .fails();
    }
}

#[test]
fn nothing_calls_a_class_initializer() {
    on_this(Invokestatic, Const::method(BASE, "<clinit>", "()V")).fails_format();
    on_this(Invokeinterface, Const::interface_method(FACE, "<clinit>", "()V")).fails();
}

#[test]
fn invokespecial_names_this_class_or_a_superclass() {
    let call = |owner| on_this(Invokespecial, Const::method(owner, "x", "()V")).extends(LEFT);
    for owner in [CASE, LEFT, BASE, OBJECT] {
        call(owner).passes();
    }
    call(RIGHT).fails();
}

#[test]
fn invokespecial_names_only_a_direct_superinterface() {
    let call = |owner| {
        let case = on_this(Invokespecial, Const::interface_method(owner, "x", "()V")).checked();
        case.implements("p/Near").with("p/Near", |near| near.flags(INTERFACE).interface(FACE))
    };
    call("p/Near").passes();
    call(FACE).fails();
}

#[test]
fn invokespecial_goes_by_what_a_class_is_and_not_by_the_kind_of_reference() {
    let call = |method| on_this(Invokespecial, method).extends(LEFT).checked().despite_hotspot(17);
    call(Const::method(FACE, "x", "()V")).fails();
    call(Const::interface_method(BASE, "x", "()V")).passes();
}

#[test]
fn invokespecial_is_on_an_instance_of_this_class() {
    let call = |receiver| on_parameter(receiver, Invokespecial, Const::method(BASE, "x", "()V"));
    call(CASE).extends(BASE).passes();
    call(BASE).extends(BASE).fails();
}
