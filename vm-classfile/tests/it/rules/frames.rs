//! `StackMapTable`, and which verifier a version gets.

use vm_classfile::build::Attr;
use vm_classfile::build::FrameType::{self, Double, Float, Int, Long, Null, Top};
use vm_classfile::instruction::Opcode::*;

use super::case::*;

/// `nop`, a `bipush` at 1, `pop` at 3 and `return` at 4, with one int and room for another.
fn with_table(table: &[u8]) -> Case {
    let case = code("(I)V", |c| {
        c.limits(1, 2)
            .op(Nop)
            .int(100)
            .ops([Pop, Return])
            .attribute(Attr::new("StackMapTable").bytes(table))
    });
    case.checked()
}

fn declare(descriptor: &str, locals: &[FrameType]) -> Case {
    code(descriptor, |c| c.op(Nop).frame(locals.to_vec(), []).op(Return)).checked()
}

fn jump_without_frame() -> Case {
    code("()V", |c| {
        let end = c.label();
        c.op(Iconst0).jump(Ifeq, end).place(end).op(Return)
    })
}

#[test]
fn a_jump_target_a_handler_and_dead_code_need_frames() {
    jump_without_frame().checked().fails();
    ops("()V", &[Return]).checked().fails();
    let case = code("()V", |c| {
        let start = c.here();
        let handler = c.op(AconstNull).here();
        c.op(Athrow).catch_all(start, handler, handler)
    });
    case.checked().fails();
}

#[test]
fn java_6_falls_back_to_inference() {
    jump_without_frame().on(&[6]).passes();
    jump_without_frame().on(&[7]).fails();
    with_table(&[0, 1, 2]).on(&[6]).passes();
    with_table(&[0, 1, 249, 0, 1]).on(&[6]).passes();
    ops("()V", &[Pop]).on(&[6]).fails();
}

#[test]
fn an_unreadable_table_is_no_reason_to_fall_back() {
    with_table(&[0, 1, 128]).on(&[6]).fails_format();
}

#[test]
fn a_stray_uninitialized_type_does_not_hide_that_its_list_is_cut_off() {
    with_table(&[0, 1, 255, 0, 1, 0, 0, 0, 1, 8, 7, 0]).on(&[6]).passes();
    with_table(&[0, 1, 255, 0, 1, 0, 0, 0, 2, 8, 7, 0]).on(&[6]).fails_format();
}

#[test]
fn falling_back_takes_the_whole_class() {
    let lock = || code("()V", |c| c.op_with(New, BASE).ops([Monitorenter, Return])).on(&[6]);
    lock().passes();
    let case = lock().edit(|class| {
        class.method(STATIC, "dead", "()V", |c| _ = c.no_frames().ops([Return, Return]))
    });
    case.fails();
}

#[test]
fn a_missing_class_is_no_reason_to_fall_back() {
    let case =
        code("(Lp/Base;)V", |c| c.op(Nop).frame([FrameType::object(MISSING)], []).op(Return));
    case.on(&[6]).needs_the_missing_class();
}

#[test]
fn a_frame_may_only_widen_what_reaches_it() {
    declare("(Lp/Left;J)V", &[FrameType::object(BASE), Long]).passes();
    declare("(IJ)V", &[Top, Top, Top]).passes();
    declare("(I)V", &[Float]).fails();
    declare("(J)V", &[Double]).fails();
    declare("(II)V", &[Long]).fails();
    declare("()V", &[Int]).fails();
    declare("(Lp/Base;)V", &[Null]).fails();
    declare("(Lp/Base;)V", &[FrameType::object(LEFT)]).fails();
}

#[test]
fn code_after_a_frame_knows_only_what_the_frame_says() {
    let give = |class| {
        code("(Lp/Left;)Lp/Left;", |c| {
            c.op(Nop).frame([FrameType::object(class)], []).ops([Aload0, Areturn])
        })
    };
    give(LEFT).checked().passes();
    give(BASE).checked().fails();
}

#[test]
fn every_kind_of_frame_is_read() {
    with_table(&[0, 0]).passes();
    with_table(&[0, 1, 1]).passes();
    with_table(&[0, 1, 64 + 3, 1]).passes();
    with_table(&[0, 1, 247, 0, 3, 1]).passes();
    with_table(&[0, 1, 250, 0, 1]).passes();
    with_table(&[0, 1, 251, 0, 1]).passes();
    with_table(&[0, 1, 252, 0, 1, 0]).passes();
    with_table(&[0, 1, 255, 0, 3, 0, 1, 1, 0, 1, 1]).passes();
    with_table(&[0, 2, 1, 2]).passes();
}

#[test]
fn a_frame_is_at_an_instruction() {
    with_table(&[0, 1, 2]).fails();
    with_table(&[0, 1, 5]).fails();
}

#[test]
fn a_frame_fits_the_limits_of_its_method() {
    with_table(&[0, 1, 253, 0, 1, 0, 0]).fails_format();
    with_table(&[0, 1, 252, 0, 1, 4]).fails_format();
    with_table(&[0, 1, 64 + 3, 4]).fails_format();
    with_table(&[0, 1, 249, 0, 1]).fails_format();
}

#[test]
fn a_table_has_only_known_tags_and_class_constants() {
    with_table(&[0, 1, 128]).fails_format();
    with_table(&[0, 1, 64 + 3, 9]).fails_format();
    with_table(&[0, 1, 64 + 3, 7, 0, 0]).fails_format();
    with_table(&[0, 1, 64 + 3, 7, 0xff, 0xff]).fails_format();
}

#[test]
fn a_table_is_as_long_as_its_frames() {
    with_table(&[0]).fails_format();
    with_table(&[0, 2, 1]).fails_format();
    with_table(&[0, 1, 1, 0]).fails_format();
    with_table(&[0, 0, 1]).despite_hotspot(25).fails_format();
}

#[test]
fn old_classes_may_have_anything_under_that_name() {
    with_table(&[0xff]).inferred().passes();
}
