//! Stack maps, stated and computed.

use vm_classfile::build::{ClassBuilder, FrameType, common_superclass};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::print::Disassembly;
use vm_classfile::verify::Verifier;
use vm_classfile::{AccessFlags, Failure, JavaStr, Loader, Options, Result};

use super::{built, refusal, with_method};

/// Builds the class `A` where `B` and `C` extend `Base`, verifies it and prints it.
fn verified(class: &ClassBuilder) -> Result<String> {
    let others = |name: JavaStr<'_>| {
        let mut class = ClassBuilder::new(name);
        if name == "B" || name == "C" {
            class.superclass("Base");
        }
        Some(class.build().ok()?.into())
    };
    let mut loader = Loader::new(others);
    let from = loader.load_class("Base")?;
    let bytes = class.build_with(|a, b| common_superclass(&mut loader, &from, a, b));
    let bytes = bytes.map_err(Failure::flatten)?;

    let mut loader =
        Loader::new(|name| if name == "A" { Some(bytes.clone().into()) } else { others(name) });
    let id = loader.load_class("A")?;
    let file = loader.file(id).clone();
    Verifier::new().verify(&file, &id, &mut loader, Options::new()).map_err(Failure::flatten)?;
    Ok(Disassembly::new(&bytes).to_string())
}

fn table(class: &ClassBuilder) -> Vec<u8> {
    let class = built(class);
    let code = class.method(0).unwrap().code().unwrap();
    code.attributes().get("StackMapTable").unwrap().bytes().into()
}

#[test]
fn paths_meet_in_the_common_superclass() {
    let class = with_method("(ZLB;LC;)LBase;", |code| {
        let [other, end] = code.labels();
        code.op(Iload0).jump(Ifeq, other).op(Aload1).jump(Goto, end);
        code.place(other).op(Aload2).place(end).op(Areturn);
    });
    assert!(verified(&class).unwrap().contains("stack = [ class Base ]"));
    assert_eq!(class.build_with(|_, _| Err("gone")), Err(Failure::Vm("gone")));
}

#[test]
fn a_loop_appends_its_variables_to_the_parameters() {
    let class = with_method("(D)V", |code| {
        let top = code.ops([Lconst0, Lstore2, Iconst0]).local(Istore, 4).here();
        code.iinc(4, 1).local(Iload, 4).jump(Ifne, top).op(Return);
    });
    assert_eq!(table(&class), [0, 1, 253, 0, 5, 4, 1]);
    verified(&class).unwrap();
}

#[test]
fn frames_hold_objects_that_are_not_constructed_yet() {
    let mut class = ClassBuilder::new("A");
    class.method(AccessFlags::NONE, "<init>", "(Z)V", |code| {
        let next = code.label();
        code.ops([Aload0]).op_with(New, "B").op(Iload1).jump(Ifeq, next).place(next).op(Pop);
        code.invoke(Invokespecial, "java/lang/Object", "<init>", "()V").op(Return);
    });
    assert!(verified(&class).unwrap().contains("stack = [ this, uninitialized 1 ]"));
}

#[test]
fn unreachable_code_is_blanked_and_leaves_its_handlers() {
    let class = with_method("()V", |code| {
        let [start, end, live] = code.labels();
        code.place(start).jump(Goto, live).ops([Iadd, Ladd, Pop]).place(live).op(Return);
        code.place(end).op(Athrow).catch_all(start, end, end);
    });
    verified(&class).unwrap();
    let class = built(&class);
    let code = class.method(0).unwrap().code().unwrap();
    assert_eq!(code.bytecode()[3..6], [Nop as u8, Nop as u8, Athrow as u8]);
    let ranges: Vec<_> = code.handlers().map(|it| it.start.0..it.end.0).collect();
    assert_eq!(ranges, [0..3, 6..7]);
}

#[test]
fn a_widened_condition_gets_its_extra_frame() {
    let class = with_method("(I)V", |code| {
        let end = code.label();
        code.op(Iload0).jump(Ifeq, end).bytes([0; 40_000]).place(end).op(Return);
    });
    assert!(verified(&class).unwrap().contains("number_of_entries = 2"));
}

#[test]
fn stated_frames_are_not_corrected() {
    let class = with_method("(I)V", |code| {
        let end = code.label();
        code.jump(Goto, end).place(end).frame([FrameType::Float], []).op(Return);
    });
    assert_eq!(table(&class), [0, 1, 255, 0, 3, 0, 1, 2, 0, 0]);
    assert!(verified(&class).is_err());
    assert!(verified(class.clone().recompute()).is_ok());
}

#[test]
fn subroutines_have_no_frames() {
    let mut class = with_method("()V", |code| {
        let subroutine = code.label();
        code.jump(Jsr, subroutine).op(Return).place(subroutine).op(Astore0).local(Ret, 0);
    });
    assert!(refusal(&class).contains("jsr"));
    verified(class.release(6)).unwrap();
}

#[test]
fn the_last_of_65535_locals_lives_across_thousands_of_branches() {
    let class = with_method("()I", |code| {
        code.op(Iconst0).local(Istore, 65534);
        for _ in 0..15_000 {
            let next = code.label();
            code.op(Iconst0).jump(Ifeq, next).place(next);
        }
        code.local(Iload, 65534).op(Ireturn);
    });
    let full_frame = [&[255, 0, 9, 255, 255][..], &[0; 65534], &[1, 0, 0]].concat();
    assert!(table(&class) == [&15_000_u16.to_be_bytes()[..], &full_frame, &[3; 14_999]].concat());
}
