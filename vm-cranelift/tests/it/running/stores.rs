//! A store stays, though each path to a `return` overwrites it, if another path can see it.

use vm_classfile::OwnedClass;
use vm_classfile::build::CodeBuilder;
use vm_classfile::instruction::Opcode::*;
use vm_cranelift::{Address, ClassWord, Compiler, Helper, Layout, Listing, Request, WriteBarrier};

use super::address;
use super::toy::{Toy, thrown_by};
use crate::class;

type Write<'a> = &'a dyn Fn(&mut CodeBuilder<'_>);

/// `level = 7; if (more) { stray } level = 8; return 0;` where `stray` never gets to its end.
fn overwritten_unless(stray: impl FnOnce(&mut CodeBuilder<'_>)) -> OwnedClass {
    class("(LT;I)I", |code| {
        let overwrite = code.label();
        code.op(Aload0).int(7).field(Putfield, "T", "level", "I");
        stray(code.op(Iload1).jump(Ifeq, overwrite));
        code.place(overwrite).op(Aload0).int(8).field(Putfield, "T", "level", "I");
        code.ops([Iconst0, Ireturn]);
    })
}

fn call(code: &mut CodeBuilder<'_>) {
    code.invoke(Invokestatic, "T", "f", "()V");
}

#[test]
fn an_exception_out_of_an_endless_loop_finds_the_store() {
    let thrower = class("()V", |code| _ = code.ops([AconstNull, Athrow]));
    let divide: Write<'_> = &|code| _ = code.ops([Iconst1, Iconst0, Idiv, Pop]);
    let dereference: Write<'_> = &|code| _ = code.ops([AconstNull, Arraylength, Pop]);
    let count: Write<'_> =
        &|code| _ = code.ops([Aload0, Iconst1]).field(Putfield, "T", "count", "I");
    let bodies: [&[Write<'_>]; 4] = [&[&call], &[&call, count], &[count, divide], &[dereference]];
    for toy in Toy::all(Layout::new().polls(false)) {
        toy.set_callee(&thrower);
        for (number, body) in bodies.iter().enumerate() {
            let class = overwritten_unless(|code| {
                count(code);
                let again = code.here();
                body.iter().for_each(|write| write(code));
                code.jump(Goto, again);
            });
            let mut object = [0u64; 3];
            assert!(toy.run(&class, &[address(&mut object), 1]).is_err());
            assert_eq!(object[1], 7, "loop {number}");
            assert_eq!((toy.run(&class, &[address(&mut object), 0]), object[1]), (Ok(0), 8));
        }
    }
}

#[test]
fn another_thread_finds_the_store_while_a_loop_spins() {
    let publish: Write<'_> =
        &|code| _ = code.ops([Aload0, Iconst0]).field(Putfield, "T", "count", "I");
    for mut toy in Toy::all(Layout::new()) {
        for before_the_loop in [&|_: &mut CodeBuilder<'_>| {}, publish] {
            let class = overwritten_unless(|code| {
                before_the_loop(code);
                let again = code.here();
                code.jump(Goto, again);
            });
            let mut object = [0u64; 3];
            let object = address(&mut object);
            toy.watched = Some(Address(object + 8));
            toy.thread.request_poll();
            assert_eq!(toy.run(&class, &[object, 1]), thrown_by(Helper::Poll));
            assert_eq!(toy.seen.take(), [7, 7]);
        }
    }
}

/// An access outside the region is one that the optimiser does not order with the others.
#[test]
fn every_access_lies_in_the_one_alias_region() {
    let class = class("(LT;[B)V", |code| {
        let again = code.here();
        for (name, descriptor) in [("plain", "LT;"), ("plain", "S"), ("volatile", "J")] {
            code.ops([Aload0, Aload0]).field(Getfield, "T", name, descriptor);
            code.field(Putfield, "T", name, descriptor);
        }
        call(code.ops([Aload1, Iconst0, Aload1, Iconst1, Baload, Bastore]));
        code.jump(Goto, again);
    });
    let cards = WriteBarrier::Cards { base: Address(0), shift: 9 };
    let [mut toy, _] = Toy::all(Layout::new().write_barrier(cards).boolean_array(ClassWord(5)));
    toy.flag = Some(Address(8));
    let request = Request::new(class.method(0).unwrap()).listing(Listing::Clif);
    let compiled = Compiler::default().compile(request, &mut &toy).unwrap();
    let lines = compiled.listing().unwrap().lines();
    let accesses: Vec<_> = lines.filter(|it| it.contains("load") || it.contains("store")).collect();
    assert!(
        accesses.len() > 15 && accesses.iter().all(|it| it.contains("region0")),
        "{accesses:#?}"
    );
}
