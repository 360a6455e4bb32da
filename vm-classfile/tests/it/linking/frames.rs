//! Frames and reference maps.

use vm_classfile::build::CodeBuilder;
use vm_classfile::descriptor::ValueKind::{Int, Long, Reference};
use vm_classfile::frames::SlotKind::{ReturnAddress, Unusable, Value};
use vm_classfile::frames::{CallPath, ControlFlow, Frames, Liveness, ReferenceMaps};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::{CodeOffset, ErrorKind, LocalSlot, OwnedClass};

use super::*;

const MAIN: CallPath = CallPath::MAIN;

fn class(descriptor: &str, write: impl FnOnce(&mut CodeBuilder<'_>)) -> OwnedClass {
    let bytes = ClassBuilder::new("A").release(4).method(STATIC, "m", descriptor, write).build();
    OwnedClass::parse(bytes.unwrap()).unwrap()
}

fn analyse(descriptor: &str, write: impl FnOnce(&mut CodeBuilder<'_>)) -> Result<Frames, Error> {
    Frames::of(class(descriptor, write).method(0).unwrap())
}

/// The locals and the stack slots that hold references.
fn references(maps: &ReferenceMaps, path: CallPath, offset: u32) -> (Vec<u16>, Vec<usize>) {
    let map = maps.at(path, CodeOffset(offset)).unwrap();
    (map.locals().map(|slot| slot.0).collect(), map.stack().collect())
}

#[test]
fn kinds_follow_the_instructions() {
    let frames = analyse("(JLA;)V", |code| {
        code.ops([Aload2, Lload0, Dup2X1, Pop2, Astore1, Return, Nop]);
    });
    let frames = frames.unwrap();
    let at = |offset| frames.at(MAIN, CodeOffset(offset));
    let long = [Value(Long), Unusable];
    assert_eq!(at(3).unwrap().stack(), [&long[..], &[Value(Reference)], &long].concat());
    assert_eq!(at(4).unwrap().local(LocalSlot(0)), Value(Long));
    assert_eq!(at(5).unwrap().local(LocalSlot(0)), Unusable, "its second half is overwritten");
    assert!(at(6).is_none() && at(1 << 16).is_none());
    let maps = ReferenceMaps::try_from(frames).unwrap();
    assert_eq!(references(&maps, MAIN, 3), (vec![2], vec![2]));
    assert_eq!(references(&maps, MAIN, 5), (vec![1, 2], vec![]));
}

#[test]
fn a_handler_sees_what_all_covered_instructions_start_with() {
    let frames = analyse("(II)V", |code| {
        let start = code.here();
        let end = code.ops([AconstNull, Astore0, AconstNull, Astore1]).here();
        let handler = code.op(Return).here();
        code.op(Athrow).catch_all(start, end, handler);
    });
    let frames = frames.unwrap();
    let handler = frames.at(MAIN, CodeOffset(5)).unwrap();
    assert_eq!(Vec::from_iter(handler.locals()), [(LocalSlot(1), Value(Int))]);
    assert_eq!(handler.stack(), [Value(Reference)]);
}

#[test]
fn the_callers_of_a_subroutine_may_disagree_about_a_slot() {
    let frames = analyse("()V", |code| {
        let subroutine = code.label();
        code.ops([AconstNull, Astore0]).jump(Jsr, subroutine).ops([Aload0, Pop]);
        code.ops([Iconst0, Istore0]).jump(Jsr, subroutine).ops([Iload0, Return]);
        code.place(subroutine).op(Astore1).local(Ret, 1);
    });
    let frames = frames.unwrap();
    let [first, second] =
        [2, 9].map(|jsr| frames.subroutines().enter(MAIN, CodeOffset(jsr)).unwrap());
    assert_eq!(
        frames.at(second, CodeOffset(15)).unwrap().local(LocalSlot(1)),
        ReturnAddress(second)
    );
    let maps = ReferenceMaps::try_from(frames).unwrap();
    assert_eq!(references(&maps, first, 14), (vec![0], vec![]));
    assert_eq!(references(&maps, second, 14), (vec![], vec![]));
    assert_eq!(maps.subroutines().leave(first), Some((MAIN, CodeOffset(5))));
    assert_eq!(maps.subroutines().enter(MAIN, CodeOffset(0)), None);
}

#[test]
fn a_jump_out_of_a_subroutine_rejoins_its_caller() {
    const STATEMENTS: usize = 500;
    let frames = analyse("(I)V", |code| {
        for _ in 0..STATEMENTS {
            let [subroutine, after] = code.labels();
            code.jump(Jsr, subroutine).jump(Jsr, subroutine).jump(Goto, after);
            code.place(subroutine).ops([Astore1, Iload0]).jump(Ifeq, after).local(Ret, 1);
            code.place(after);
        }
        code.op(Return);
    });
    let frames = frames.unwrap();
    assert_eq!(frames.iter().len(), STATEMENTS * (3 + 2 * 4) + 1);
    let stale = frames.subroutines().enter(MAIN, CodeOffset(0)).unwrap();
    assert_eq!(frames.at(stale, CodeOffset(16)).unwrap().path(), MAIN);
    let next = frames.subroutines().enter(stale, CodeOffset(16)).unwrap();
    assert_eq!(frames.subroutines().leave(next), Some((MAIN, CodeOffset(19))));
}

/// Each subroutine calls the next one this many times.
fn nested(depth: u16, calls: usize) -> Result<Frames, Error> {
    analyse("()V", |code| {
        let mut next = code.label();
        code.jump(Jsr, next).op(Return);
        for level in 0..depth {
            code.place(next).local(Astore, level);
            next = code.label();
            (0..calls).for_each(|_| _ = code.jump(Jsr, next));
            code.local(Ret, level);
        }
        code.place(next).local(Astore, depth).local(Ret, depth);
    })
}

#[test]
fn subroutines_nest_up_to_a_limit() {
    assert_eq!(nested(200, 1).unwrap().iter().last().unwrap().path(), CallPath(201));
    assert_eq!(nested(6, 2).unwrap().iter().last().unwrap().path(), CallPath(127));
    assert_eq!(nested(2, 300).unwrap_err().kind(), ErrorKind::Linkage);
}

#[test]
fn unused_locals_cost_nothing() {
    let frames = analyse("(I)V", |code| {
        for _ in 0..3000 {
            let next = code.label();
            code.op(Lconst0).local(Lstore, 65533).op(AconstNull).local(Astore, 65534);
            code.op(Iload0).jump(Ifeq, next).place(next);
        }
        code.op(Return);
    });
    let maps = ReferenceMaps::try_from(frames.unwrap()).unwrap();
    assert_eq!(references(&maps, MAIN, 6), (vec![], vec![0]));
    assert_eq!(references(&maps, MAIN, 10), (vec![65534], vec![]));
}

#[test]
fn a_method_with_too_many_slots_is_refused() {
    let frames = analyse("()V", |code| {
        (0..5000).for_each(|slot| _ = code.op(Iconst0).local(Istore, slot));
        code.op(Return);
    });
    assert_eq!(frames.unwrap_err().kind(), ErrorKind::Linkage);
}

#[test]
fn reference_maps_over_the_limit_are_refused() {
    let frames = analyse("()V", |code| {
        let subroutine = code.label();
        (0..3).for_each(|_| _ = code.jump(Jsr, subroutine));
        code.op(Return).place(subroutine).op(Astore0).bytes([Nop as u8; 30_000]).local(Ret, 0);
        (0..7000).for_each(|slot| _ = code.local(Iload, slot));
    });
    let maps = ReferenceMaps::try_from(frames.unwrap());
    assert_eq!(maps.map(drop).unwrap_err().kind(), ErrorKind::Linkage);
}

#[test]
fn kinds_that_do_not_fit_are_a_verify_error() {
    for broken in [
        &[Pop, Return][..],
        &[Aload0, Return],
        &[Iconst0, Arraylength, Return],
        &[Iconst0, Iconst0, Iconst0, Return],
        &[Lconst0, Lstore0, Return],
        &[Iconst0, Ireturn],
        &[Nop],
    ] {
        let frames = analyse("(I)V", |code| _ = code.limits(2, 1).ops(broken.iter().copied()));
        assert_eq!(frames.unwrap_err().kind(), ErrorKind::Verify, "{broken:?}");
    }
}

#[test]
fn no_code_causes_a_panic() {
    let (mut rng, mut accepted) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..5000 {
        let class = class("(ILA;)V", |code| {
            let labels = code.limits(rng.u16(..6), [2, 5, 300][rng.usize(..3)]).labels::<8>();
            for label in labels {
                let [a, b, c] = [(); 3].map(|()| labels[rng.usize(..8)]);
                match (code.place(label), rng.u8(..10)) {
                    (code, 0 | 1) => code.jump(Jsr, a),
                    (code, 2) => code.op(Iload0).jump(Ifeq, a),
                    (code, 3 | 4) => code.local(Astore, rng.u16(1..4)),
                    (code, 5) => code.local(Ret, rng.u16(1..4)),
                    (code, 6) => code.catch_all(a, b, c).op(Nop),
                    (code, 7) => code.op(Return),
                    (code, _) => code.bytes([rng.u8(..), rng.u8(..4)]),
                };
            }
            code.op(Return);
        });
        let method = class.method(0).unwrap();
        let liveness = ControlFlow::of(method).map(|flow| Liveness::of(&flow));
        assert_eq!(liveness.is_ok(), ReferenceMaps::of(method).is_ok());
        accepted += usize::from(liveness.is_ok());
    }
    assert!((100..4900).contains(&accepted), "{accepted}");
}
