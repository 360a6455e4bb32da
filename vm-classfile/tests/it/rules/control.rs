//! The layout of code, jumps, switches and handlers.

use vm_classfile::build::FrameType::{self, Float, Int, Top};
use vm_classfile::instruction::Opcode::{self, *};

use super::case::*;

#[test]
fn every_byte_belongs_to_a_whole_known_instruction() {
    let unreached = |bytes: &[u8]| code("()V", |c| c.op(Return).frame([], []).bytes(bytes));
    unreached(&[Return as u8]).passes();
    for unknown in [0xca, 0xcb, 0xe0, 0xff] {
        unreached(&[unknown, Return as u8]).fails();
    }
    unreached(&[Sipush as u8, 0]).fails();
    unreached(&[Wide as u8]).fails();
}

#[test]
fn wide_precedes_only_an_instruction_on_a_local() {
    let widen = |opcode| code("(I)V", |c| c.ops([Wide, opcode]).bytes([0, 0]).op(Return));
    widen(Iload).passes();
    widen(Sipush).fails();
    widen(Wide).fails();
}

#[test]
fn execution_does_not_run_off_the_end() {
    code("()V", |c| c.op(Nop)).fails();
    let case = code("()V", |c| {
        let top = c.here();
        c.frame([], []).op(Iconst0).jump(Ifeq, top)
    });
    case.fails();
}

#[test]
fn only_the_type_checker_looks_at_the_types_of_dead_code() {
    let dead = || code("()V", |c| c.op(Return).frame([], []).ops([Pop, Return]));
    dead().inferred().passes();
    dead().checked().fails();
}

#[test]
fn a_jump_lands_on_an_instruction() {
    let jump = |distance: i16| {
        code("()V", |c| c.op(Goto).bytes(distance.to_be_bytes()).frame([], []).int(1000).op(Return))
    };
    jump(3).passes();
    for outside in [4, 7, -1, i16::MAX] {
        jump(outside).fails();
    }
    let far = |distance: i32| {
        code("()V", |c| c.op(GotoW).bytes(distance.to_be_bytes()).frame([], []).op(Return))
    };
    far(5).passes();
    far(5 + 0x1_0000).fails();
    far(i32::MIN).fails();
}

#[test]
fn each_condition_takes_its_own_types() {
    let conditions: [(&[Opcode], &[Opcode]); 4] = [
        (&[Ifeq, Ifne, Iflt, Ifge, Ifgt, Ifle], &[Iconst0]),
        (&[IfIcmpeq, IfIcmpne, IfIcmplt, IfIcmpge, IfIcmpgt, IfIcmple], &[Iconst0, Iconst0]),
        (&[Ifnull, Ifnonnull], &[AconstNull]),
        (&[IfAcmpeq, IfAcmpne], &[AconstNull, AconstNull]),
    ];
    for (opcodes, operands) in conditions {
        for &opcode in opcodes {
            let test = |operands: Vec<Opcode>| {
                code("()V", |c| {
                    let end = c.label();
                    c.ops(operands).jump(opcode, end).place(end).frame([], []).op(Return)
                })
            };
            test(operands.to_vec()).passes();
            test([&[Fconst0], &operands[1..]].concat()).fails();
        }
    }
}

/// A switch at offset 1, whose cells are followed by a `return`.
fn switch(key: Opcode, opcode: Opcode, padding: u8, cells: &[i32]) -> Case {
    code("()V", |c| {
        c.ops([key, opcode]).bytes([0, padding]);
        cells.iter().for_each(|cell| _ = c.bytes(cell.to_be_bytes()));
        c.frame([], []).op(Return)
    })
}

#[test]
fn a_table_switch_has_ordered_bounds_and_sound_targets() {
    switch(Iconst0, Tableswitch, 0, &[19, 7, 7, 19]).passes();
    switch(Fconst0, Tableswitch, 0, &[19, 7, 7, 19]).fails();
    switch(Iconst0, Tableswitch, 0, &[18, 7, 7, 19]).fails();
    switch(Iconst0, Tableswitch, 0, &[19, 7, 7, 18]).fails();
    switch(Iconst0, Tableswitch, 0, &[15, 7, 6]).fails();
    switch(Iconst0, Tableswitch, 0, &[19, i32::MIN, i32::MAX, 19]).fails();
}

#[test]
fn a_lookup_switch_has_ascending_keys() {
    switch(Iconst0, Lookupswitch, 0, &[11, 0]).passes();
    switch(Iconst0, Lookupswitch, 0, &[27, 2, -1, 27, 1, 27]).passes();
    switch(Iconst0, Lookupswitch, 0, &[27, 2, 1, 27, -1, 27]).fails();
    switch(Iconst0, Lookupswitch, 0, &[27, 2, 1, 27, 1, 27]).fails();
    switch(Iconst0, Lookupswitch, 0, &[27, 2, -1, 27, 1, 26]).fails();
    switch(Iconst0, Lookupswitch, 0, &[11, -1]).fails();
}

#[test]
fn padding_is_zero_before_java_7() {
    switch(Iconst0, Lookupswitch, 1, &[11, 0]).on(&[7]).passes();
    switch(Iconst0, Lookupswitch, 1, &[11, 0]).on(&[5, 6]).fails();
}

/// Two paths meet with what these instructions leave.
fn meet(first: &[Opcode], second: &[Opcode], frame: [&[FrameType]; 2], then: Opcode) -> Case {
    code("()V", |c| {
        let [otherwise, end] = c.labels();
        c.op(Iconst0).jump(Ifeq, otherwise).ops(first.to_vec()).jump(Goto, end);
        c.place(otherwise).frame([], []).ops(second.to_vec());
        c.place(end).frame(frame[0].to_vec(), frame[1].to_vec()).ops([then, Return])
    })
}

#[test]
fn paths_meet_with_stacks_of_one_shape() {
    meet(&[Iconst0], &[Iconst1], [&[], &[Int]], Pop).passes();
    meet(&[Iconst0], &[Nop], [&[], &[Int]], Nop).fails();
    meet(&[], &[Iconst0], [&[], &[Int]], Nop).fails();
    meet(&[Fconst0], &[Iconst0], [&[], &[Int]], Nop).fails();
}

#[test]
fn a_local_with_two_types_is_lost() {
    let (int, float) = (&[Iconst0, Istore0], &[Fconst0, Fstore0]);
    meet(int, int, [&[Int], &[]], Iload0).passes();
    meet(int, float, [&[Top], &[]], Nop).passes();
    meet(int, float, [&[Int], &[]], Iload0).fails();
    meet(int, float, [&[Float], &[]], Fload0).fails();
    meet(int, float, [&[Top], &[]], Iload0).fails();
}

#[test]
fn a_loop_keeps_the_types_that_its_start_needs() {
    let store_in_loop = |opcodes: [Opcode; 2]| {
        code("(I)V", |c| {
            let top = c.here();
            c.frame([Int], []).ops([Iload0, Pop]).ops(opcodes).jump(Goto, top)
        })
    };
    store_in_loop([Iconst0, Istore0]).passes();
    store_in_loop([Fconst0, Fstore0]).fails();
}

/// `covered` is guarded by a handler that reads the int parameter.
fn guard(covered: &[Opcode]) -> Case {
    code("(I)V", |c| {
        let start = c.here();
        let end = c.ops(covered.to_vec()).here();
        let handler = c.op(Return).here();
        c.frame([Int], [FrameType::object(THROWABLE)]).ops([Iload0, Return]);
        c.catch_all(start, end, handler)
    })
}

#[test]
fn a_handler_sees_the_locals_before_each_covered_instruction() {
    guard(&[Fconst0, Fstore0]).passes();
    guard(&[Fconst0, Fstore0, Nop]).fails();
    guard(&[Fconst0, Fstore0, Iconst0, Istore0]).fails();
}

#[test]
fn a_handler_starts_with_the_exception_alone_on_the_stack() {
    let handle = |max_stack, stack: &[FrameType], opcodes: &[Opcode]| {
        code("()V", |c| {
            let start = c.max_stack(max_stack).here();
            let handler = c.op(Return).here();
            c.frame([], stack.to_vec()).ops(opcodes.to_vec()).op(Return);
            c.catch_all(start, handler, handler)
        })
    };
    let thrown = [FrameType::object(THROWABLE)];
    handle(1, &thrown, &[Astore0]).passes();
    handle(1, &thrown, &[Pop, Pop]).fails();
    handle(1, &[Int], &[Istore0]).fails();
    handle(1, &[], &[]).checked().fails();
    handle(0, &[], &[]).checked().fails();
}

#[test]
fn a_handler_has_a_range_and_a_target_on_instructions() {
    // The labels are at the offsets 0 to 4, and 1 is inside the `bipush`.
    let row = |start: usize, end: usize, target: usize| {
        code("()V", |c| {
            let at = [c.here(), c.op(Bipush).here(), c.bytes([0]).here(), c.op(Return).here()];
            let last = c.frame([], [FrameType::object(THROWABLE)]).op(Return).here();
            let at = [&at[..], &[last]].concat();
            c.catch_all(at[start], at[end], at[target])
        })
    };
    row(0, 4, 3).passes();
    row(2, 2, 3).fails_format();
    row(2, 0, 3).fails_format();
    row(0, 2, 4).fails_format();
    row(1, 2, 3).fails_format();
    row(0, 1, 3).fails_format();
    row(0, 2, 1).fails_format();
}

#[test]
fn a_flaw_of_layout_counts_before_a_class_that_earlier_code_misses() {
    let descriptor = format!("(L{MISSING};)L{BASE};");
    let then =
        |bytes: &[u8]| code(&descriptor, |c| c.op(Aload0).op(Areturn).frame([], []).bytes(bytes));
    then(&[AconstNull as u8, Areturn as u8]).needs_the_missing_class();
    then(&[Sipush as u8, 0]).fails();
}
