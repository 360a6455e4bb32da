//! Leaving for an interpreter, and taking over from one.

use vm_classfile::AccessFlags;
use vm_classfile::instruction::Opcode::*;
use vm_cranelift::{Helper, Layout};

use super::hinted::{Hinted, Hints};
use super::toy::MOVE;
use super::{address, collect, int};
use crate::{class, class_with};

#[test]
fn a_block_that_has_never_run_gives_each_frame_its_live_values() {
    // Offset 5 is the addition.
    let callee = || {
        class("(IJ)I", |code| {
            let usual = code.label();
            code.ops([Iconst5, Iload0])
                .jump(Ifeq, usual)
                .ops([Lload1, L2i, Iadd])
                .place(usual)
                .op(Ireturn);
        })
    };
    let caller = class("(LT;II)D", |code| {
        collect(code);
        code.ops([Iload2, Iload1, Lconst1]).invoke(Invokestatic, "T", "m0", "(IJ)I");
        code.ops([Iadd, Aload0, Pop, I2d, Dreturn]);
    });
    let answer = 2.5f64.to_bits();
    let hints = || Hints {
        bodies: vec![callee()],
        unreached: vec![(Some(0), 5)],
        answer,
        ..Hints::default()
    };
    for vm in Hinted::all(Layout::new(), hints) {
        assert_eq!(
            (vm.run(&caller, &[8, 0, 30]), vm.resumed.take()),
            (Ok(35f64.to_bits()), vec![])
        );
        assert_eq!(vm.run(&caller, &[8, 1, 30]), Ok(answer));
        let frames =
            [(None, 7, vec![(0, 8 + MOVE as u32), (3, 30)]), (Some(0), 5, vec![(1, 1), (3, 5)])];
        assert_eq!(vm.resumed.take(), frames);
    }
}

#[test]
fn an_unresolved_instruction_keeps_its_operands_and_the_method_its_lock() {
    let method = class_with(AccessFlags::SYNCHRONIZED, "(I)V", |code| {
        code.ops([Aload0, Iload1]).field(Putfield, "T", "unresolved", "I").op(Return);
    });
    for vm in Hinted::all(Layout::new(), || Hints { answer: 16, ..Hints::default() }) {
        vm.run(&method, &[8, int(-3)]).unwrap();
        assert_eq!(vm.helpers_called(), [Helper::LockMethod, Helper::Resume]);
        assert_eq!(vm.resumed.take(), [(None, 2, vec![(2, 8 + MOVE as u32), (3, -3i32 as u32)])]);
        assert_eq!(vm.monitor.get(), Some(16));
    }
}

#[test]
fn once_the_exits_have_too_many_values_cold_blocks_are_compiled() {
    const LOCALS: u16 = 200;
    const BRANCHES: i32 = 100;
    // Each branch has 12 bytes, and returns its number at its seventh.
    let method = class("(I)I", |code| {
        let (first, fill) = (code.label(), code.label());
        code.jump(Goto, fill).place(first);
        for number in 1000..1000 + BRANCHES {
            let next = code.label();
            code.op(Iload0).int(number).jump(IfIcmpne, next).int(number).ops([Nop, Ireturn]);
            code.place(next);
        }
        (1..LOCALS).fold(code.op(Iload0), |code, local| code.local(Iload, local).op(Iadd));
        code.op(Ireturn).place(fill);
        (1..LOCALS).for_each(|local| _ = code.op(Iload0).local(Istore, local));
        code.jump(Goto, first);
    });
    let unreached = Vec::from_iter((0..BRANCHES as u32).map(|it| (None, 3 + 12 * it + 7)));
    let hints = || Hints { unreached: unreached.clone(), ..Hints::default() };
    for vm in Hinted::all(Layout::new(), hints) {
        let resumes = |number| {
            let result = vm.run(&method, &[int(number)]).unwrap();
            let resumes = vm.helpers_called() == [Helper::Resume];
            assert_eq!(result, if resumes { 0 } else { int(number) });
            resumes
        };
        assert_ne!(resumes(1000), resumes(1000 + BRANCHES - 1));
    }
}

#[test]
fn code_takes_over_in_an_inner_loop_with_the_stack_and_the_lock() {
    // 1000 + the sum of i * j for j < i < n, with the inner loop's header at 13.
    let method = class_with(AccessFlags::SYNCHRONIZED, "(I)J", |code| {
        let [outer, inner, next, end] = code.labels();
        code.int(1000)
            .ops([Lconst0, Lstore2])
            .place(outer)
            .iinc(1, -1)
            .op(Iconst0)
            .local(Istore, 4)
            .ops([Nop; 2]);
        code.place(inner).local(Iload, 4).op(Iload1).jump(IfIcmpge, next);
        code.ops([Lload2, Iload1])
            .local(Iload, 4)
            .ops([Imul, I2l, Ladd, Lstore2])
            .iinc(4, 1)
            .jump(Goto, inner);
        code.place(next).op(Iload1).jump(Ifle, end).jump(Goto, outer);
        code.place(end).ops([I2l, Lload2, Ladd, Lreturn]);
    });
    for vm in Hinted::all(Layout::new(), || Hints { loop_entry: Some(13), ..Hints::default() }) {
        let mut slots = [8u64, 3, 500, 0, 2, 7000];
        vm.thread.request_poll();
        assert_eq!(vm.run(&method, &[address(&mut slots), 8]), Ok(7000 + 500 + 3 * 2 + 2));
        let calls = vm.calls.take();
        assert_eq!(
            (calls[0].0, calls[1].0, calls[1].1[0]),
            (Helper::Poll, Helper::MonitorExit, 8 + MOVE)
        );
    }
}

#[test]
fn a_loop_with_two_ways_in_assumes_nothing() {
    // On one way in, local 1 is a constant that the loop never writes.
    let method = class("(II)I", |code| {
        let [first, second] = code.labels();
        code.op(Iload1).jump(Ifne, second).ops([Iconst5, Istore1]);
        code.place(first)
            .iinc(0, -1)
            .place(second)
            .op(Iload0)
            .jump(Ifgt, first)
            .ops([Iload1, Ireturn]);
    });
    for vm in Hinted::all(Layout::new(), Hints::default) {
        assert_eq!([vm.run(&method, &[3, 0]), vm.run(&method, &[3, 9])], [Ok(5), Ok(9)]);
    }
}
