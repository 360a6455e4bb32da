//! Instructions that are resolved after they are compiled.

use vm_classfile::instruction::Opcode::*;
use vm_cranelift::{
    Address, ClassWord, FieldOffset, Helper, Layout, MethodWord, Resolution, Resolved, VtableOffset,
};

use super::toy::{MOVE, Toy};
use super::{address, class};

fn toys() -> [Toy; 2] {
    let mut toys = Toy::all(Layout::new());
    toys.iter_mut().for_each(|toy| toy.resolution = Some(Resolution::new()));
    toys
}

fn set(toy: &Toy, resolved: Resolved) {
    toy.resolution.as_ref().unwrap().set(resolved);
}

#[test]
fn a_static_field_and_a_constant_stop_calling_their_helpers() {
    let field = class("()J", |code| _ = code.field(Getstatic, "T", "x", "J").op(Lreturn));
    let constant = class("()LT;", |code| _ = code.ldc("text").op(Areturn));
    let mut word = 42u64;
    let place = Address(address(&mut word));
    for (class, helper, answer, resolved) in [
        (&field, Helper::ResolveField, place.0, Resolved::Static(place)),
        (&constant, Helper::LoadConstant, 42, Resolved::Constant(place)),
    ] {
        for mut toy in toys() {
            toy.answer = answer;
            assert_eq!((toy.run(class, &[]), toy.helpers_called()), (Ok(42), vec![helper]));
            set(&toy, resolved);
            assert_eq!((toy.run(class, &[]), toy.helpers_called()), (Ok(42), vec![]));
        }
    }
}

#[test]
fn an_offset_and_a_class_word_may_be_0() {
    let field = class("(LT;)J", |code| {
        code.op(Aload0).field(Getfield, "T", "x", "J").op(Lreturn);
    });
    for toy in toys() {
        set(&toy, Resolved::Field(FieldOffset(0)));
        assert_eq!(toy.run(&field, &[address(&mut 42u64)]), Ok(42));
        assert_eq!(toy.helpers_called(), []);
    }
    let new = class("(LT;)LT;", |code| _ = code.op_with(New, "T").ops([Pop, Aload0, Areturn]));
    for toy in toys() {
        assert_eq!(toy.run(&new, &[8]), Ok(8 + 2 * MOVE));
        assert_eq!(toy.helpers_called(), [Helper::ResolveClass, Helper::New]);
        set(&toy, Resolved::Class(ClassWord(0)));
        assert_eq!(toy.run(&new, &[8]), Ok(8 + MOVE));
        assert_eq!(toy.calls.take().iter().map(|it| it.1[0]).collect::<Vec<_>>(), [0]);
    }
}

#[test]
fn a_call_takes_the_route_that_it_was_resolved_to() {
    extern "C" fn double(_: u64, number: i32) -> i32 {
        2 * number
    }
    let code = Address::of(double as *const ());
    let mut vtable = [code.0, 0];
    let cell = Address(address(&mut vtable));
    let mut object = cell.0 + 8;
    let object = address(&mut object);
    let caller = |opcode, descriptor| {
        class("(LT;I)I", |code| {
            code.ops([Aload0, Iload1]).invoke(opcode, "T", "late", descriptor).op(Ireturn);
        })
    };
    for (class, resolved, helpers) in [
        (caller(Invokestatic, "(LT;I)I"), Resolved::Cell(cell), &[][..]),
        (caller(Invokespecial, "(I)I"), Resolved::Cell(cell), &[]),
        (caller(Invokevirtual, "(I)I"), Resolved::Vtable(VtableOffset(-8)), &[]),
        (
            caller(Invokeinterface, "(I)I"),
            Resolved::Selected(MethodWord(3)),
            &[Helper::SelectMethod],
        ),
    ] {
        for mut toy in toys() {
            toy.answer = 7;
            assert_eq!(toy.run(&class, &[object, 21]), Ok(7));
            assert_eq!(toy.helpers_called(), [Helper::Invoke]);
            set(&toy, resolved);
            toy.answer = code.0;
            assert_eq!(toy.run(&class, &[object, 21]), Ok(42));
            assert_eq!(toy.helpers_called(), helpers);
        }
    }
    // The helper has the null check.
    for mut toy in toys() {
        set(&toy, Resolved::Cell(cell));
        toy.answer = 7;
        assert_eq!(toy.run(&caller(Invokespecial, "(I)I"), &[0, 21]), Ok(7));
    }
}
