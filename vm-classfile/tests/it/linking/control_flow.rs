//! Blocks, edges and live locals.

use vm_classfile::build::CodeBuilder;
use vm_classfile::frames::{BlockId, CallPath, ControlFlow, Liveness};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::instruction::Operands;
use vm_classfile::{CodeOffset, LocalSlot, OwnedClass};

use super::*;

fn class(descriptor: &str, write: impl FnOnce(&mut CodeBuilder<'_>)) -> OwnedClass {
    let bytes = ClassBuilder::new("A").release(4).method(STATIC, "m", descriptor, write).build();
    OwnedClass::parse(bytes.unwrap()).unwrap()
}

/// A line for each block: its offset, what it is, and the numbers of its successors and handlers.
fn outline(class: &OwnedClass) -> Vec<String> {
    let flow = ControlFlow::of(class.method(0).unwrap()).unwrap();
    let numbers = |blocks: &[BlockId]| Vec::from_iter(blocks.iter().map(|it| it.index()));
    let describe = |id| {
        let (block, frame) = (flow.block(id), flow.frame(id));
        assert_eq!(flow.block_at(frame.path(), frame.offset()), Some(id));
        let marks = [
            (block.is_merge(), " merge"),
            (block.is_loop_header(), " loop"),
            (block.is_handler(), " handler"),
        ];
        let marks = String::from_iter(marks.iter().filter(|it| it.0).map(|it| it.1));
        let handlers = numbers(&flow.handlers()[block.handlers()]);
        format!("{}{marks} {:?} {handlers:?}", frame.offset(), numbers(flow.successors(id)))
    };
    flow.blocks().map(describe).collect()
}

#[test]
fn blocks_have_their_edges_and_dead_code_has_no_block() {
    let class = class("(I)V", |code| {
        let [test, body, end, first, second] = code.labels();
        code.jump(Goto, test).op(Nop).place(body).iinc(0, -1);
        code.place(test).op(Iload0).jump(Ifgt, body);
        code.op(Iload0).tableswitch(0, [end, test, end], end).place(end).op(Return);
        code.place(first).op(Athrow).place(second).op(Athrow);
        code.catch(body, test, second, "A").catch_all(body, end, first);
    });
    let expected = [
        "0 [2] []",
        "4 merge loop [2] [6, 5]",
        "7 merge loop [1, 3] [5]",
        "11 [2, 4] [5]",
        "40 [] []",
        "41 handler [] []",
        "42 handler [] []",
    ];
    assert_eq!(outline(&class), expected);
    let flow = ControlFlow::of(class.method(0).unwrap()).unwrap();
    assert_eq!([3, 8].map(|it| flow.block_at(CallPath::MAIN, CodeOffset(it))), [None; 2]);
}

#[test]
fn a_subroutine_has_its_blocks_once_for_each_caller() {
    let class = class("()V", |code| {
        let subroutine = code.label();
        code.jump(Jsr, subroutine).jump(Jsr, subroutine).op(Return);
        code.place(subroutine).op(Astore0).local(Ret, 0);
    });
    let expected =
        ["0 [3] []", "3 merge loop [4] []", "6 merge loop [] []", "7 [1] []", "7 [2] []"];
    assert_eq!(outline(&class), expected);
}

#[test]
fn neighbours_share_their_list_of_handlers() {
    let class = class("()V", |code| {
        let start = code.here();
        for _ in 0..30 {
            let next = code.label();
            code.jump(Goto, next).place(next);
        }
        let end = code.op(Return).here();
        code.catch(start, end, end, "A").catch_all(start, end, end).op(Athrow);
    });
    let flow = ControlFlow::of(class.method(0).unwrap()).unwrap();
    assert_eq!((flow.blocks().len(), flow.handlers().len()), (32, 2));
}

/// Searches the bytecode itself for a way from an offset to a read of a slot, with no store on it.
fn is_read_from(class: &OwnedClass, start: CodeOffset, slot: LocalSlot) -> bool {
    let code = class.method(0).unwrap().code().unwrap();
    let (mut pending, mut seen) = (vec![start], Vec::new());
    while let Some(offset) = pending.pop() {
        if seen.contains(&offset) {
            continue;
        }
        seen.push(offset);
        pending.extend(code.handlers_at(offset).map(|handler| handler.target));
        let it = code.instructions().flatten().find(|it| it.offset == offset).unwrap();
        match (it.opcode.general(), it.operands) {
            (Iload, Operands::Local(read)) | (_, Operands::Increment(read, _)) if read == slot => {
                return true;
            }
            (Istore, Operands::Local(written)) if written == slot => {}
            _ => pending.extend(it.targets().chain(it.opcode.falls_through().then_some(it.end))),
        }
    }
    false
}

#[test]
fn a_local_is_live_exactly_where_a_search_finds_a_read() {
    let (mut rng, mut answers) = (fastrand::Rng::with_seed(7), [0; 2]);
    for _ in 0..200 {
        let class = class("(III)V", |code| {
            let labels = code.limits(1, 3).labels::<8>();
            for label in labels {
                let (target, local) = (labels[rng.usize(..8)], rng.u16(..3));
                match (code.place(label), rng.u8(..8)) {
                    (code, 0 | 1) => code.local(Iload, local).jump(Ifeq, target),
                    (code, 2..6) => code.op(Iconst0).local(Istore, local),
                    (code, 6) => code.iinc(local, 1),
                    (code, _) => code.jump(Goto, target),
                };
            }
            let (handler, start) = (code.op(Return).here(), rng.usize(..7));
            code.catch_all(labels[start], labels[rng.usize(start + 1..8)], handler);
            code.op(Pop).jump(Goto, labels[rng.usize(..8)]);
        });
        let flow = ControlFlow::of(class.method(0).unwrap()).unwrap();
        let liveness = Liveness::of(&flow);
        for (step, instruction) in flow.instructions().iter().enumerate() {
            for slot in (0..3).map(LocalSlot) {
                let live =
                    liveness.number(slot).is_some_and(|it| liveness.before(step).contains(it));
                assert_eq!(live, is_read_from(&class, instruction.offset, slot));
                answers[usize::from(live)] += 1;
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 1000), "{answers:?}");
}

#[test]
fn what_liveness_does_not_follow_counts_as_live() {
    let many = class("()V", |code| {
        (0..65).for_each(|slot| _ = code.op(Iconst0).local(Istore, slot));
        code.op(Return);
    });
    let liveness = Liveness::of(&ControlFlow::of(many.method(0).unwrap()).unwrap());
    assert_eq!([63, 64].map(|local| liveness.before(130).may_contain(local)), [false, true]);

    // Each jump backwards takes a pass.
    for (jumps, is_given_up) in [(20, false), (40, true)] {
        let tangle = class("(II)V", |code| {
            let start = code.label();
            let mut before = code.ops([Iload1, Pop]).jump(Goto, start).here();
            code.ops([Iload0, Pop, Return]);
            for _ in 0..jumps {
                let here = code.here();
                code.jump(Goto, std::mem::replace(&mut before, here));
            }
            code.place(start).jump(Goto, before);
        });
        let flow = ControlFlow::of(tangle.method(0).unwrap()).unwrap();
        let (liveness, last) = (Liveness::of(&flow), flow.instructions().len() - 1);
        let is_live = |slot| liveness.before(last).contains(liveness.number(slot).unwrap());
        assert_eq!([0, 1].map(LocalSlot).map(is_live), [true, is_given_up]);
    }
}
