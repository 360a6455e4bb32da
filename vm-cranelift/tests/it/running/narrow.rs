//! Values of under 64 bits, between compiled code and code that leaves garbage above them.

use vm_classfile::build::{CodeBuilder, Const};
use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::HandleKind;
use vm_cranelift::{Helper, Layout};

use super::int;
use super::toy::Toy;
use crate::class;

/// A type, a register that holds a result of that type, and the result.
const RESULTS: [(&str, u64, i32); 8] = [
    ("Z", 0x1234_5678_9abc_de00, 0),
    ("Z", 0x1234_5678_9abc_de01, 1),
    ("Z", 0x1234_5678_9abc_de02, 1),
    ("B", 0x1234_5678_9abc_de7f, 127),
    ("B", 0x1234_5678_0000_0080, -128),
    ("C", 0x1234_5678_ffff_8001, 0x8001),
    ("S", 0x1234_5678_0001_8001, -0x7fff),
    ("I", 0x1234_5678_0001_8001, 0x1_8001),
];

/// Checks the `int` that some code pushes, as a value and as the condition of either branch.
fn check(toy: &Toy, arguments: &[u64], expected: i32, push: impl Fn(&mut CodeBuilder<'_>)) {
    let value = class("(J)J", |code| {
        push(code);
        code.ops([I2l, Lreturn]);
    });
    assert_eq!(toy.run(&value, arguments), Ok(expected as u64), "{arguments:x?}");
    for (branch, is_taken) in [(Ifeq, expected == 0), (Ifne, expected != 0)] {
        let condition = class("(J)I", |code| {
            let taken = code.label();
            push(code);
            code.jump(branch, taken).ops([Iconst0, Ireturn]).place(taken).ops([Iconst1, Ireturn]);
        });
        assert_eq!(toy.run(&condition, arguments), Ok(is_taken.into()), "{arguments:x?}");
    }
}

extern "C" fn identity(register: u64) -> u64 {
    register
}

#[test]
fn the_result_of_a_stand_in_is_cut_to_its_type() {
    for toy in Toy::all(Layout::new()) {
        toy.set_stand_in(identity as *const ());
        for (result, register, expected) in RESULTS {
            check(&toy, &[register], expected, |code| {
                code.op(Lload0).invoke(Invokestatic, "T", "f", &*format!("(J){result}"));
            });
        }
    }
}

#[test]
fn the_result_of_a_helper_is_cut_to_its_type() {
    for mut toy in Toy::all(Layout::new()) {
        for (result, register, expected) in RESULTS {
            toy.answer = register;
            check(&toy, &[register], expected, |code| {
                code.invoke(Invokestatic, "T", "unresolved", &*format!("(){result}"));
            });
            check(&toy, &[register], expected, |code| _ = code.ldc(dynamic(result)));
            if result == "Z" {
                let mut object = [0u64];
                toy.set_stand_in(identity as *const ());
                check(&toy, &[super::address(&mut object)], expected, |code| {
                    code.op(Lload0).invoke(Invokestatic, "T", "f", "(J)LT;");
                    code.op_with(Instanceof, "T");
                });
            }
        }
    }
}

fn dynamic(descriptor: &str) -> Const {
    let bootstrap = Const::method_handle(HandleKind::InvokeStatic, Const::method("T", "f", "()V"));
    Const::dynamic(bootstrap, [], "constant", descriptor)
}

#[test]
fn a_native_gets_its_arguments_cut_to_their_types_and_a_java_method_gets_all() {
    extern "C" fn second(_: i64, value: i32) -> i32 {
        value
    }
    for toy in Toy::all(Layout::new()) {
        toy.set_stand_in(second as *const ());
        for (parameter, cut) in [("Z", 0), ("B", -126), ("C", 0x8382), ("S", -0x7c7e)] {
            for (name, expected) in [("native", cut), ("f", 0x1_8382)] {
                // The local keeps all its bits.
                let class = class("(I)I", |code| {
                    code.ops([Lconst0, Iload0]);
                    code.invoke(Invokestatic, "T", name, &*format!("(J{parameter})I"));
                    code.ops([Iload0, Iadd, Ireturn]);
                });
                assert_eq!(toy.run(&class, &[0x1_8382]), Ok(int(expected + 0x1_8382)));
            }
        }
    }
}

#[test]
fn a_helper_gets_an_int_with_nothing_above_it() {
    let class = class("(J[I)V", |code| {
        code.ops([Lload0, L2i]).newarray(Primitive::Int).op(Pop);
        code.ops([Lload0, L2i]).op_with(Anewarray, "T").op(Pop);
        code.ops([Lload0, L2i, Dup]).multianewarray("[[I", 2).op(Pop);
        code.ops([Iconst0]).invoke(Invokestatic, "T", "f", "(I)[I");
        code.ops([Lload0, L2i, Iaload, Pop, Return]);
    });
    extern "C" fn empty_array(_: i32) -> *const u64 {
        [0; 2].as_ptr()
    }
    for toy in Toy::all(Layout::new()) {
        toy.set_stand_in(empty_array as *const ());
        assert!(toy.run(&class, &[0x1234_5678_0000_0009, 0]).is_err());
        let calls = toy.calls.take();
        let [(_, [10, 9, _]), (_, [5, 9, _]), (_, [5, 9, 9]), (last, [9, 0, _])] = calls[..] else {
            panic!("{calls:x?}");
        };
        assert_eq!(last, Helper::ThrowIndexOutOfBounds);
    }
}
