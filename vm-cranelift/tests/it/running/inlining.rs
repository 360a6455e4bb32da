//! Inlined methods, guesses and constants.

use vm_classfile::AccessFlags;
use vm_classfile::instruction::Opcode::*;
use vm_cranelift::{
    Address, Callee, ClassWord, Constant, Guard, Guess, Helper, Layout, MethodWord, Probe,
    VtableOffset,
};

use super::hinted::{CLASS, Hinted, Hints};
use super::toy::{MOVE, thrown_by};
use super::{address, collect, int};
use crate::{class, class_with};

#[test]
fn inlined_frames_are_in_the_trace_and_their_references_move() {
    let hints = || Hints {
        bodies: vec![
            class("(LT;)LT;", |code| {
                _ = code.ops([Nop, Aload0]).invoke(Invokestatic, "T", "m1", "(LT;)LT;").op(Areturn)
            }),
            class("(LT;)LT;", |code| {
                collect(code.ops([Nop; 3]));
                code.ops([Aload0, Areturn]);
            }),
        ],
        ..Hints::default()
    };
    // Both the caller's copy and the callee's must be found.
    let caller = class("(LT;)LT;", |code| {
        let same = code.label();
        code.ops([Aload0, Dup]).invoke(Invokestatic, "T", "m0", "(LT;)LT;").jump(IfAcmpeq, same);
        code.ops([AconstNull, Areturn]).place(same).ops([Aload0, Areturn]);
    });
    for vm in Hinted::all(Layout::new(), hints) {
        assert_eq!((vm.run(&caller, &[8]), vm.helpers_called()), (Ok(8 + MOVE), vec![Helper::New]));
        assert_eq!(vm.trace.take(), [(Some(1), 3), (Some(0), 2), (None, 2)]);
    }
}

#[test]
fn the_callers_handler_catches_what_an_inlined_loop_throws() {
    let divide_down = || {
        class("(I)I", |code| {
            let again = code.here();
            code.ops([Iconst1, Iload0, Idiv, Pop]).iinc(0, -1).jump(Goto, again);
        })
    };
    let caller = class("(LT;I)LT;", |code| {
        let start = code.here();
        let end = code
            .op(Iload1)
            .invoke(Invokestatic, "T", "m0", "(I)I")
            .ops([AconstNull, Areturn])
            .here();
        code.catch_all(start, end, end).ops([Aload0, Areturn]);
    });
    for vm in
        Hinted::all(Layout::new(), || Hints { bodies: vec![divide_down()], ..Hints::default() })
    {
        vm.thread.request_poll();
        assert_eq!(vm.run(&caller, &[8, 3]), Ok(8 + 2 * MOVE));
        assert_eq!(vm.helpers_called(), [Helper::Poll, Helper::ThrowDivisionByZero]);
    }
}

#[test]
fn some_methods_are_never_inlined() {
    let bodies = || {
        vec![
            class_with(AccessFlags::STATIC | AccessFlags::SYNCHRONIZED, "()V", |code| {
                _ = code.op(Return)
            }),
            class("()V", |code| {
                let (start, end) = (code.here(), code.op(Return).here());
                code.catch_all(start, end, end).op(Athrow);
            }),
            class("()V", |code| _ = code.ops([AconstNull, Monitorenter, Return])),
            class("()V", |code| _ = code.ops([Nop; 1000]).op(Return)),
            class("()V", |code| _ = code.invoke(Invokestatic, "T", "m4", "()V").op(Return)),
        ]
    };
    for vm in Hinted::all(Layout::new(), || Hints { bodies: bodies(), ..Hints::default() }) {
        for (name, frames) in [("m0", 1), ("m1", 1), ("m2", 1), ("m3", 1), ("m4", 2)] {
            vm.run(
                &class("()V", |code| _ = code.invoke(Invokestatic, "T", name, "()V").op(Return)),
                &[],
            )
            .unwrap();
            assert_eq!(
                (vm.helpers_called(), vm.trace.take().len()),
                (vec![Helper::Invoke], frames),
                "{name}"
            );
        }
    }
}

#[test]
fn a_tree_of_empty_methods_is_not_inlined_whole() {
    let calls_thrice = |number: u32| {
        class("()V", |code| {
            (0..3).for_each(|_| _ = code.invoke(Invokestatic, "T", format!("m{number}"), "()V"));
            code.op(Return);
        })
    };
    let leaf = || class("()V", |code| _ = code.op(Return));
    let bodies = || [leaf()].into_iter().chain((0..9).map(calls_thrice)).collect();
    for vm in Hinted::all(Layout::new(), || Hints { bodies: bodies(), ..Hints::default() }) {
        vm.run(&calls_thrice(9), &[]).unwrap();
        assert!(vm.shown.take().len() < 3000 && vm.helpers_called().contains(&Helper::Invoke));
    }
}

#[test]
fn an_inlined_result_is_cut_and_tested() {
    let is_odd = || class("(I)Z", |code| _ = code.ops([Iload0, Ireturn]));
    let is_negative = || {
        class("(I)Z", |code| {
            let [no, end] = code.labels();
            code.op(Iload0)
                .jump(Ifge, no)
                .op(Iconst1)
                .jump(Goto, end)
                .place(no)
                .op(Iconst0)
                .place(end)
                .op(Ireturn);
        })
    };
    let caller = class("(I)I", |code| {
        let no = code.label();
        code.op(Iload0).invoke(Invokestatic, "T", "m0", "(I)Z");
        code.op(Iload0)
            .invoke(Invokestatic, "T", "m1", "(I)Z")
            .jump(Ifeq, no)
            .ops([Iconst2, Iadd])
            .place(no)
            .op(Ireturn);
    });
    for vm in Hinted::all(Layout::new(), || Hints {
        bodies: vec![is_odd(), is_negative()],
        ..Hints::default()
    }) {
        assert_eq!([6, 7, -6, -7].map(|it| vm.run(&caller, &[int(it)])), [0, 1, 2, 3].map(Ok));
        assert_eq!(vm.helpers_called(), []);
    }
}

#[test]
fn each_guess_has_its_guard_and_other_receivers_take_the_call_or_an_exit() {
    extern "C" fn general(_: u64) -> i32 {
        3
    }
    let vtable = |owner: u64| [Address::of(general as *const ()).0, owner];
    let mut classes = [vtable(0), vtable(77), vtable(0)];
    let mut objects = classes.each_mut().map(address);
    let first = ClassWord(objects[0]);
    let objects = objects.each_mut().map(address);
    let caller = class("(LT;)I", |code| {
        _ = code.op(Aload0).invoke(Invokevirtual, "T", "f", "()I").op(Ireturn)
    });
    for (is_unlikely, other) in [(false, 3), (true, 9)] {
        let guess = |guard, body| Guess {
            guard,
            callee: Callee::direct(MethodWord(0)).inlinable(MethodWord(body)),
        };
        let hints = || Hints {
            bodies: [Iconst1, Iconst2]
                .map(|it| {
                    class_with(AccessFlags::PUBLIC, "()I", |code| _ = code.ops([it, Ireturn]))
                })
                .into(),
            callee: Some(Callee::in_vtable(VtableOffset(0)).unlikely(is_unlikely)),
            guesses: vec![
                guess(Guard::Class(first), 0),
                guess(Guard::Probe(Probe { offset: VtableOffset(8), value: 77 }), 1),
            ],
            answer: 9,
            ..Hints::default()
        };
        for vm in Hinted::all(Layout::new(), hints) {
            assert_eq!(objects.map(|it| vm.run(&caller, &[it])), [1, 2, other].map(Ok));
            let resumed = is_unlikely.then(|| (None, 1, vec![(1, objects[2] as u32)]));
            assert_eq!(vm.resumed.take(), Vec::from_iter(resumed));
            assert_eq!(vm.run(&caller, &[0]), thrown_by(Helper::ThrowNullPointer));
        }
    }
}

#[test]
fn the_vm_is_shown_constants_classes_and_arguments() {
    let caller = class("(LT;)V", |code| {
        code.field(Getstatic, "T", "static", "I").ops([Iconst2, Imul, Aload0]).op_with(New, "T");
        code.invoke(Invokestatic, "T", "f", "(ILT;LT;)V").op(Return);
    });
    for vm in
        Hinted::all(Layout::new(), || Hints { folded: Some(Constant::Int(21)), ..Hints::default() })
    {
        vm.run(&caller, &[8]).unwrap();
        let [number, argument, new] = vm.shown.take()[0][..] else {
            panic!("the call has three operands")
        };
        assert_eq!((number.constant, argument.constant), (Some(Constant::Int(42)), None));
        assert_eq!(
            (argument.is_argument, argument.is_not_null, argument.class),
            (true, false, None)
        );
        assert_eq!(
            (new.is_argument, new.is_not_null, new.class, new.is_exact),
            (false, true, Some(CLASS), true)
        );
    }
}

#[test]
fn a_constant_object_is_read_from_its_root_and_needs_no_other() {
    let root = 8u64;
    let root = Address::of(&root);
    let identity = || {
        class("(LT;)LT;", |code| {
            collect(code);
            code.ops([Aload0, Areturn]);
        })
    };
    let caller =
        class("()LT;", |code| _ = code.invoke(Invokestatic, "T", "linked", "()LT;").op(Areturn));
    let callee = Callee::direct(MethodWord(0)).inlinable(MethodWord(0)).appendix(root);
    for vm in Hinted::all(Layout::new(), || Hints {
        bodies: vec![identity()],
        callee: Some(callee),
        ..Hints::default()
    }) {
        assert_eq!((vm.run(&caller, &[]), vm.helpers_called()), (Ok(8), vec![Helper::New]));
    }
}
