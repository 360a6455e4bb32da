//! Classes that other parsers and verifiers have been known to misjudge.

use vm_classfile::attribute::AttributeValue;
use vm_classfile::build::FrameType::{self, UninitializedThis};
use vm_classfile::build::{Attr, ClassBuilder, Const};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::{ClassFile, JavaString};

use super::attributes::{on_class, on_code, on_field, on_method};
use super::calls::bootstrap;
use super::case::*;

#[test]
fn half_a_surrogate_pair_keeps_its_bytes_and_its_unit() {
    let half = JavaString::from_utf16([0x41, 0xd83d]);
    code("()V", |c| c.ldc(&half).op(Return)).passes();

    let mut builder = ClassBuilder::new(CASE);
    let index = builder.constant(Const::string(&half));
    let bytes = builder.build().unwrap();
    let class = ClassFile::parse(&bytes).unwrap();
    let text = class.pool().string(index).unwrap();
    assert_eq!(text.as_bytes(), b"A\xed\xa0\xbd");
    assert!(text.utf16().eq([0x41, 0xd83d]));
}

#[test]
fn unknown_attributes_are_skipped_and_kept() {
    let unknown = [Attr::new("ScalaSig").bytes([5, 0, 0]), Attr::new("StackMap").bytes([0xff])];
    for place in [on_class, on_field, on_method, on_code] {
        place(&unknown).passes();
    }

    let bytes = ClassBuilder::new(CASE).attribute(unknown[0].clone()).build().unwrap();
    let edited = ClassBuilder::from(&ClassFile::parse(&bytes).unwrap()).release(8).build().unwrap();
    let class = ClassFile::parse(&edited).unwrap();
    assert_eq!(class.attributes().get("ScalaSig").unwrap().bytes(), [5, 0, 0]);
}

#[test]
fn a_parameter_may_have_no_name() {
    let unnamed = Attr::new("MethodParameters").u8(1).u16(0).u16(0x8000);
    on_method(std::slice::from_ref(&unnamed)).passes();

    let mut builder = ClassBuilder::new(CASE);
    builder.method_with(NATIVE, "x", "(I)V", |method| _ = method.attribute(unnamed));
    let bytes = builder.build().unwrap();
    let class = ClassFile::parse(&bytes).unwrap();
    let attribute = class.method(0).unwrap().attributes().next().unwrap();
    let Ok(AttributeValue::MethodParameters(parameters)) = attribute.decode() else { panic!() };
    assert_eq!(parameters.map(|it| it.name).collect::<Vec<_>>(), [None]);
}

#[test]
fn a_dynamic_constant_is_valid_from_java_11_on() {
    let load = |opcode, descriptor| {
        let probes = Const::dynamic(bootstrap(), [], "$jacocoData", descriptor);
        code("()V", |c| c.op_with(opcode, probes).op(Return)).on(&[11])
    };
    load(Ldc, "[Z").passes();
    load(Ldc, "[Z").on(&[10]).fails_format();
    load(Ldc2W, "J").passes();
    load(Ldc2W, "[Z").fails();
    load(Ldc, "J").fails();
}

#[test]
fn finally_through_a_subroutine_is_verified_by_inference() {
    let case = code("(I)I", |c| {
        let [handler, finally] = c.labels();
        let start = c.here();
        let end = c.ops([Iload0, Istore1]).jump(Jsr, finally).here();
        c.ops([Iload1, Ireturn]).catch_all(start, end, handler);
        c.place(handler).op(Astore1).jump(Jsr, finally).ops([Aload1, Athrow]);
        c.place(finally).op(Astore2).iinc(0, 1).local(Ret, 2)
    });
    case.on(&[1, 5, 6]).passes();
}

#[test]
fn an_array_is_cloned_despite_the_protected_rule() {
    let call = |receiver, name, descriptor| {
        code(&format!("({receiver})V"), |c| {
            c.op(Aload0).invoke(Invokevirtual, OBJECT, name, descriptor).op(Return)
        })
    };
    call("[I", "clone", "()Ljava/lang/Object;").passes();
    call("Lp/Base;", "clone", "()Ljava/lang/Object;").fails();
    call("[I", "finalize", "()V").fails();
}

#[test]
fn a_handler_in_the_arguments_of_this_sees_this_uninitialized() {
    let guarded = |this| {
        let case = constructor("()V", |c| {
            let start = c.op(Aload0).here();
            let end = c.invoke(Invokestatic, BASE, "argument", "()I").here();
            let handler = c.invoke(Invokespecial, CASE, "<init>", "(I)V").op(Return).here();
            c.frame([this], [FrameType::object(THROWABLE)])
                .op(Athrow)
                .catch_all(start, end, handler)
        });
        case.checked()
    };
    guarded(UninitializedThis).passes();
    guarded(FrameType::object(CASE)).fails();
}
