//! What compiled code does. `cargo xtask conformance` compares far more with real `java`.

mod toy;
mod hinted;

mod exits;
mod fast_paths;
mod inlining;
mod intrinsics;
mod late;
mod memory;
mod narrow;
mod safepoints;
mod stores;
mod threads;

use vm_classfile::AccessFlags;
use vm_classfile::build::CodeBuilder;
use vm_classfile::instruction::Opcode::{self, *};
use vm_cranelift::host::{Bits, CodeCache, Thrown, Upcall};
use vm_cranelift::{
    Address, Compiler, ErrorKind, Helper, Layout, Options, Reference, Target, WriteBarrier,
};

use self::toy::{MANY, MOVE, Toy, thrown_by};
use crate::{class, class_with};

fn int(value: i32) -> u64 {
    u64::from(value as u32)
}

fn address<T>(object: &mut T) -> u64 {
    std::ptr::from_mut(object).expose_provenance() as u64
}

/// The toy collects at each `new`.
fn collect(code: &mut CodeBuilder<'_>) {
    code.op_with(New, "T").op(Pop);
}

#[test]
fn arithmetic_is_javas_at_the_edges() {
    let (nan, huge) = (f64::NAN.to_bits(), 1e30f64.to_bits());
    let cases: [(&str, &[Opcode], &[u64], u64); 10] = [
        ("(II)I", &[Iload0, Iload1, Idiv, Ireturn], &[int(i32::MIN), int(-1)], int(i32::MIN)),
        ("(II)I", &[Iload0, Iload1, Idiv, Ireturn], &[int(7), int(-1)], int(-7)),
        ("(II)I", &[Iload0, Iload1, Irem, Ireturn], &[int(i32::MIN), int(-1)], 0),
        ("(II)I", &[Iload0, Iload1, Ishl, Ireturn], &[1, 33], 2),
        ("(I)B", &[Iload0, Ireturn], &[0x180], int(-128)),
        ("(D)I", &[Dload0, D2i, Ireturn], &[nan], 0),
        ("(D)J", &[Dload0, D2l, Lreturn], &[huge], i64::MAX as u64),
        ("(DD)I", &[Dload0, Dload2, Dcmpl, Ireturn], &[nan, huge], int(-1)),
        ("(DD)I", &[Dload0, Dload2, Dcmpg, Ireturn], &[nan, huge], 1),
        (
            "(F)F",
            &[Fload0, Fconst2, Frem, Freturn],
            &[(-5.5f32).to_bits().into()],
            (-1.5f32).to_bits().into(),
        ),
    ];
    for toy in Toy::all(Layout::new()) {
        for (descriptor, opcodes, arguments, expected) in cases {
            let class = class(descriptor, |code| _ = code.ops(opcodes.iter().copied()));
            assert_eq!(toy.run(&class, arguments), Ok(expected), "{opcodes:?}");
        }
    }
}

#[test]
fn failing_checks_call_their_helpers() {
    let element =
        class("([II)I", |code| _ = code.ops([Aload0, Iload1, Iaload, Iload1, Idiv, Ireturn]));
    let mut array = [0u32, 0, 2, 0, 10, 20];
    for toy in Toy::all(Layout::new()) {
        let array = address(&mut array);
        assert_eq!(toy.run(&element, &[array, 1]), Ok(20));
        assert_eq!(toy.run(&element, &[0, 1]), thrown_by(Helper::ThrowNullPointer));
        assert_eq!(toy.run(&element, &[array, 0]), thrown_by(Helper::ThrowDivisionByZero));
        for index in [2, -1] {
            assert_eq!(
                toy.run(&element, &[array, int(index)]),
                thrown_by(Helper::ThrowIndexOutOfBounds)
            );
            let (_, [found, length, _]) = toy.calls.take().pop().unwrap();
            assert_eq!((found as i32, length as i32), (index, 2));
        }
    }
}

#[test]
fn references_move_and_numbers_do_not() {
    let overwritten_while_on_the_stack = class("(LT;J)LT;", |code| {
        code.ops([Aload0, AconstNull, Astore0]);
        collect(code);
        code.ops([Dup, Astore0, Pop, Aload0]);
        collect(code);
        code.op(Areturn);
    });
    let number = class("(LT;J)J", |code| {
        collect(code);
        code.ops([Lload1, Lreturn]);
    });
    for toy in Toy::all(Layout::new()) {
        assert_eq!(toy.run(&overwritten_while_on_the_stack, &[8, 8]), Ok(8 + 2 * MOVE));
        assert_eq!(toy.run(&number, &[8, 8]), Ok(8));
    }
}

#[test]
fn a_subroutine_keeps_a_slot_on_which_its_callers_disagree() {
    let class = class("(LT;)LT;", |code| {
        let subroutine = code.label();
        code.ops([Iconst5, Istore1]).jump(Jsr, subroutine).ops([Aload0, Astore1]);
        code.jump(Jsr, subroutine).ops([Aload1, Areturn]).place(subroutine).op(Astore2);
        collect(code);
        code.local(Ret, 2);
    });
    for toy in Toy::all(Layout::new()) {
        assert_eq!(toy.run(&class, &[8]), Ok(8 + 2 * MOVE));
    }
}

#[test]
fn locals_past_those_whose_liveness_is_known_work_too() {
    let class = class("(LT;)LT;", |code| {
        for local in 1..100 {
            code.local(Aload, local - 1).local(Astore, local);
        }
        let again = code.int(3).local(Istore, 100).here();
        collect(code);
        code.iinc(100, -1).local(Iload, 100).jump(Ifgt, again).local(Aload, 99).op(Areturn);
    });
    for toy in Toy::all(Layout::new()) {
        assert_eq!(toy.run(&class, &[8]), Ok(8 + 3 * MOVE));
    }
}

#[test]
fn a_handler_sees_the_locals_as_they_were_at_the_throw() {
    let thrower =
        class_with(AccessFlags::SYNCHRONIZED, "()V", |code| _ = code.ops([Aload0, Athrow]));
    let catcher = class("(LT;I)I", |code| {
        let start = code.here();
        code.iinc(1, 10).op(Aload0).invoke(Invokespecial, "T", "f", "()V").iinc(1, 100);
        let end = code.ops([Iload1, Ireturn]).here();
        code.catch_all(start, end, end).ops([Pop, Iload1, Ireturn]);
    });
    for toy in Toy::all(Layout::new()) {
        toy.set_callee(&thrower);
        assert_eq!(toy.run(&catcher, &[8, 1]), Ok(11));
        assert_eq!(toy.helpers_called(), [Helper::LockMethod, Helper::Throw]);
        assert_eq!(toy.unlocked.take(), [8 + MOVE]);
        assert_eq!(toy.run(&thrower, &[8]), Err(Thrown(Reference(8 + MOVE))));
    }
}

#[test]
fn endless_recursion_overflows_the_stack() {
    let class = class("()V", |code| _ = code.invoke(Invokestatic, "T", "f", "()V").op(Return));
    for toy in Toy::all(Layout::new()) {
        toy.set_callee(&class);
        assert_eq!(toy.run(&class, &[]), thrown_by(Helper::ThrowStackOverflow));
    }
}

#[test]
fn a_loop_polls_when_asked_and_keeps_its_numbers() {
    let class = class("(LT;ID)LT;", |code| {
        let (again, wrong) = (code.here(), code.label());
        code.ops([Dload2, Dconst1, Dadd, Dstore2]).iinc(1, -1).op(Iload1).jump(Ifgt, again);
        code.op(Dload2).ldc(5.0).op(Dcmpl).jump(Ifne, wrong).ops([Aload0, Areturn]);
        code.place(wrong).ops([AconstNull, Areturn]);
    });
    for toy in Toy::all(Layout::new()) {
        assert_eq!(toy.run(&class, &[8, 5, 0]), Ok(8));
        toy.thread.request_poll();
        assert_eq!(toy.run(&class, &[8, 5, 0]), Ok(8 + MOVE));
        assert_eq!(toy.helpers_called(), [Helper::Poll]);
    }
}

#[test]
fn a_class_is_initialised_only_while_its_flag_is_clear() {
    let caller = class("()V", |code| _ = code.invoke(Invokestatic, "T", "f", "()V").op(Return));
    for mut toy in Toy::all(Layout::new()) {
        toy.set_callee(&class("()V", |code| _ = code.op(Return)));
        for (mut flag, expected) in [(0u8, &[Helper::Initialize][..]), (1, &[])] {
            toy.flag = Some(Address::of(&raw mut flag));
            assert_eq!((toy.run(&caller, &[]), &*toy.helpers_called()), (Ok(0), expected));
        }
    }
}

#[test]
fn arguments_pass_both_ways_beyond_the_registers() {
    let class = class(MANY, |code| {
        for first in (0..36).step_by(6) {
            code.local(Iload, first)
                .local(Lload, first + 1)
                .local(Fload, first + 3)
                .local(Dload, first + 4);
        }
        code.invoke(Invokestatic, "T", "unresolved", MANY).op(Dreturn);
    });
    let arguments: Vec<u64> = (1..=24).collect();
    for toy in Toy::all(Layout::new()) {
        assert_eq!(
            toy.run(&class, &arguments),
            Ok(arguments.iter().fold(0, |all, it| all * 3 + it))
        );
    }
}

#[test]
fn fields_keep_what_their_types_hold() {
    let types = [("Z", 0), ("B", -126), ("C", 0x8382), ("S", -0x7c7e), ("I", 0x1_8382)];
    for toy in Toy::all(Layout::new()) {
        for (name, (descriptor, expected)) in
            ["plain", "volatile"].into_iter().flat_map(|it| types.map(|t| (it, t)))
        {
            let class = class("(LT;I)I", |code| {
                code.ops([Aload0, Iload1]).field(Putfield, "T", name, descriptor);
                code.op(Aload0).field(Getfield, "T", name, descriptor).op(Ireturn);
            });
            assert_eq!(toy.run(&class, &[address(&mut [0u64; 2]), 0x1_8382]), Ok(int(expected)));
        }
    }
}

#[test]
fn barriers_see_references_come_and_go() {
    let class = class("(LT;LT;)LT;", |code| {
        code.ops([Aload0, Aload1]).field(Putfield, "T", "next", "LT;");
        code.op(Aload0).field(Getfield, "T", "next", "LT;").op(Areturn);
    });
    let (mut fields, mut cards) = ([0u64; 2], [1u8; 3]);
    let object = address(&mut fields);
    let base = Address((address(&mut cards) + 1).wrapping_sub((object + 8) >> 9));
    for toy in Toy::all(Layout::new().write_barrier(WriteBarrier::Cards { base, shift: 9 })) {
        assert_eq!(toy.run(&class, &[object, 16]), Ok(16));
        assert_eq!((fields, cards), ([0, 16], [1, 0, 1]));
    }
    for toy in Toy::all(Layout::new().write_barrier(WriteBarrier::Helper).load_barrier(true)) {
        assert_eq!(toy.run(&class, &[object, 24]), Ok(77));
        let calls = toy.calls.take();
        assert_eq!(calls[0], (Helper::StoreReference, [object + 8, 24, object]));
        assert_eq!((calls[1].0, calls[1].1[0]), (Helper::LoadReference, object + 8));
    }
}

#[test]
fn a_cache_refuses_foreign_code_and_more_than_it_holds() {
    extern "C" fn unused(_: &mut Upcall) -> Bits {
        Bits::VOID
    }
    let (class, [toy, _]) = (class("()V", |code| _ = code.op(Return)), Toy::all(Layout::new()));
    let compile =
        |options| Compiler::new(options).compile(class.method(0).unwrap(), &mut &toy).unwrap();
    let cache = CodeCache::new(32 << 10, Layout::new(), unused).unwrap();
    let foreign =
        if Target::HOST == Some(Target::X86_64) { Target::Aarch64 } else { Target::X86_64 };
    let refused = cache.install(compile(Options::new().target(foreign)), ());
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Unsupported);
    let method = compile(Options::new());
    let last = (0..1000).map_while(|_| cache.install(method.clone(), ()).ok()).last().unwrap();
    assert_eq!(cache.install(method.clone(), ()).unwrap_err().kind(), ErrorKind::Memory);

    #[allow(unsafe_code)]
    // SAFETY: no code runs.
    let free = |code| unsafe { cache.free(code) };
    let addresses = [Address(0), cache.stub(Helper::Poll), last.plus(4), last, last];
    assert_eq!(addresses.map(free), [None, None, None, Some(()), None]);
    assert_eq!(cache.install(method, ()).unwrap(), last);
}
