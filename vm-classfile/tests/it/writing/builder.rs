//! Constants, instructions, limits and edits.

use vm_classfile::attribute::Code;
use vm_classfile::build::{Attr, ClassBuilder, Const, Label};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::{Constant, HandleKind};
use vm_classfile::{ClassFile, CodeOffset, JavaString, PoolIndex};

use super::{built, refusal, with_method};

fn code<'a>(class: &'a ClassFile<'a>) -> Code<'a> {
    class.method(0).unwrap().code().unwrap()
}

#[test]
fn each_instruction_takes_its_shortest_form() {
    let class = built(&with_method("()V", |code| {
        code.int(-1).int(6).int(-129).int(1 << 20).ldc(1_i64);
        code.local(Dload, 3).local(Astore, 2).local(Iload, 4).local(Lstore, 256).local(Ret, 1);
        code.iinc(1, -128).iinc(1, 128).no_frames();
    }));
    let opcodes: Vec<_> = code(&class).instructions().flatten().map(|it| it.opcode).collect();
    assert_eq!(opcodes[..5], [IconstM1, Bipush, Sipush, Ldc, Ldc2W]);
    let rest = b"\x29\x4d\x15\x04\xc4\x37\x01\x00\xa9\x01\x84\x01\x80\xc4\x84\x00\x01\x00\x80";
    assert_eq!(&code(&class).bytecode()[11..], rest);
    assert_eq!((code(&class).max_stack(), code(&class).max_locals()), (8, 258));
}

#[test]
fn limits_count_calls_handlers_and_subroutines() {
    let mut class = with_method("(JI)V", |code| {
        let [start, end, handler, subroutine] = code.labels();
        code.place(start).ops([AconstNull, Lload0]).invoke(Invokeinterface, "I", "g", "(J)D");
        code.op(Pop2).jump(Jsr, subroutine).place(end).op(Return);
        code.place(handler).ops([Dup, Dup2, Athrow]).catch_all(start, end, handler);
        code.place(subroutine).op(Astore3).local(Ret, 3);
    });
    let class = built(class.release(6));
    assert_eq!((code(&class).max_stack(), code(&class).max_locals()), (4, 4));
    assert_eq!(code(&class).bytecode()[5..7], [3, 0]);
    assert_eq!(code(&class).attributes().len(), 0);
}

#[test]
fn a_jump_that_grows_pushes_another_out_of_reach() {
    let class = built(&with_method("()V", |code| {
        let [near, far] = code.labels();
        code.jump(Goto, near).jump(Ifle, far).bytes([0; 32761]).place(near).bytes([0; 9]);
        code.place(far).op(Return).no_frames();
    }));
    let jumps = code(&class).instructions().flatten().take(3);
    let jumps: Vec<_> = jumps.map(|it| (it.opcode, it.targets().next().unwrap().0)).collect();
    assert_eq!(jumps, [(GotoW, 32774), (Ifgt, 13), (GotoW, 32783)]);
}

#[test]
fn switches_are_aligned_wherever_they_stand() {
    for nops in 0..4 {
        let class = built(&with_method("()V", |code| {
            let [first, second] = code.labels();
            code.bytes(vec![0; nops]).tableswitch(i32::MAX, [first], second).place(first);
            code.lookupswitch([(-1, first)], second).place(second).line(7).op(Return).no_frames();
        }));
        let switches = code(&class).instructions().flatten().skip(nops);
        let targets: Vec<_> = switches.flat_map(|it| it.targets()).map(|it| it.0).collect();
        assert_eq!(targets, [40, 20, 40, 20]);
        assert_eq!(code(&class).line_at(CodeOffset(40)), Some(7));
    }
}

#[test]
fn constants_are_shared_by_their_bits() {
    let mut class = ClassBuilder::new("A");
    assert_eq!(class.constant(f64::NAN), class.constant(f64::NAN));
    assert_ne!(class.constant(0.0_f32), class.constant(-0.0_f32));
    let half_pair = JavaString::from_utf16([0xd800]);
    let index = class.constant(Const::string(&half_pair));
    assert_eq!(built(&class).pool().string(index).unwrap(), half_pair.as_java_str());
}

#[test]
fn an_edit_keeps_indices_bootstrap_methods_and_unknown_attributes() {
    let dynamic = |argument: i32| {
        let bootstrap =
            Const::method_handle(HandleKind::InvokeStatic, Const::method("B", "b", "()V"));
        Const::dynamic(bootstrap, [argument.into()], "x", "J")
    };
    let mut class = with_method("()J", |code| _ = code.ldc(dynamic(1)).op(Lreturn));
    let before = built(class.attribute(Attr::new("ScalaSig").bytes([5, 0, 0])));

    let after = built(ClassBuilder::from(&*before).edit_method("f", "()J", |method| {
        method.code(|code| _ = code.ldc(dynamic(2)).ldc(dynamic(1)).ops([Ladd, Lreturn]));
    }));
    let old = before.pool().iter();
    assert!(after.pool().iter().take(before.pool().iter().count()).eq(old));
    assert_eq!(after.bootstrap_methods().len(), 2);
    assert_eq!(after.attributes().get("ScalaSig").unwrap().bytes(), [5, 0, 0]);
    assert_eq!(code(&after).bytecode()[3..6], code(&before).bytecode()[..3]);
    assert_eq!(code(&after).max_stack(), 4);
}

#[test]
fn references_follow_a_renamed_class() {
    let mut class = ClassBuilder::new("A");
    let field = class.constant(Const::field("A", "x", "I"));
    let old_name = class.rename("B").constant(Const::class("A"));
    let class = built(&class);
    assert_eq!(class.name(), "B");
    assert_eq!(class.pool().member(field).unwrap().class, "B");
    assert_eq!(class.pool().class_name(old_name).unwrap(), "A");
}

#[test]
fn broken_classes_are_written_as_given() {
    let parsed = |class: &ClassBuilder| ClassFile::parse(&class.build().unwrap()).is_ok();
    assert!(!parsed(ClassBuilder::new("A").superclass(PoolIndex(1))));
    assert!(!parsed(ClassBuilder::new("A").superclass(Const::raw(2, [0, 0]))));
    assert!(!parsed(ClassBuilder::new("A").interface(Constant::Class { name: PoolIndex(99) })));
    assert!(!parsed(ClassBuilder::new("A").attribute(Attr::new("X").length(1))));

    let class = built(&with_method("(", |code| {
        code.jump(Goto, Label::at(1)).bytes([0xff; 65533]).limits(1, 2).no_frames();
    }));
    assert_eq!(code(&class).bytecode()[..4], [0xa7, 0, 1, 0xff]);
    assert_eq!((code(&class).bytecode().len(), code(&class).max_locals()), (65536, 2));
}

#[test]
fn what_cannot_be_encoded_is_refused() {
    let unplaced = with_method("()V", |code| {
        let nowhere = code.label();
        code.jump(Goto, nowhere);
    });
    let error = unplaced.build().unwrap_err().to_string();
    assert_eq!(error, "ClassFormatError in A.f()V: a label is used but never placed");
    let long = with_method("()V", |code| _ = code.bytes([0; 65536]));
    assert_eq!(refusal(&long), "65536 bytes of code exceed the limit of 65535");
    let text = ClassBuilder::new("é".repeat(32768));
    assert_eq!(refusal(&text), "65536 bytes of text exceed the limit of 65535");
    assert_eq!(refusal(ClassBuilder::new("A").remove_field("x", "I")), "there is no member x:I");
    let huge = Attr::new("X").bytes(vec![0; ClassFile::MAX_SIZE]);
    let message = refusal(ClassBuilder::new("A").attribute(huge));
    assert_eq!(message, "the class exceeds the limit of 64 MiB");
}

#[test]
fn the_pool_holds_65534_indices() {
    let mut class = ClassBuilder::new("A");
    (0..65530 / 2).for_each(|number: i64| _ = class.constant(number));
    assert_eq!(ClassFile::parse(&class.build().unwrap()).unwrap().pool().count(), 65535);
    class.constant(0);
    assert_eq!(refusal(&class), "the constants need more than 65534 indices");
}

#[test]
fn interfaces_and_handlers_can_be_removed() {
    let mut class = with_method("()V", |code| {
        let [start, end] = [code.label(), code.label()];
        code.place(start).op(Return).place(end).op(Athrow).catch_all(start, end, end);
    });
    let bytes = class.interface("I").interface("J").build().unwrap();
    let mut class = ClassBuilder::from(&ClassFile::parse(&bytes).unwrap());
    class.remove_interface("I");
    class.edit_method("f", "()V", |method| _ = method.edit_code(|code| _ = code.remove_handlers()));
    let bytes = class.build().unwrap();
    let class = ClassFile::parse(&bytes).unwrap();
    assert!(class.interface_names().eq(["J"]));
    assert!(class.method(0).unwrap().code().unwrap().handlers().is_empty());
}
