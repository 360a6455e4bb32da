//! Objects before their constructor has run (JVMS 4.10.1.9, 4.10.2.4).

use vm_classfile::build::CodeBuilder;
use vm_classfile::build::FrameType::{self, Top, Uninitialized, UninitializedThis};
use vm_classfile::instruction::Opcode::*;

use super::case::*;

pub fn init<'c, 'p>(code: &'c mut CodeBuilder<'p>, class: &str) -> &'c mut CodeBuilder<'p> {
    code.invoke(Invokespecial, class, "<init>", "()V")
}

#[test]
fn a_constructor_calls_another_before_it_returns() {
    constructor("()V", |c| init(c.op(Aload0), OBJECT).op(Return)).passes();
    constructor("()V", |c| c.ops([AconstNull, Athrow])).passes();
    constructor("()V", |c| c.op(Return)).fails();
    constructor("()V", |c| c.ops([AconstNull, Astore0, Return])).fails();
}

#[test]
fn it_does_so_on_every_path() {
    let case = constructor("()V", |c| {
        let end = c.label();
        init(c.op(Iconst0).jump(Ifeq, end).op(Aload0), OBJECT);
        c.place(end).frame([Top], []).op(Return)
    });
    case.fails();
}

#[test]
fn that_constructor_is_of_this_class_or_its_direct_superclass() {
    let call = |class| constructor("()V", |c| init(c.op(Aload0), class).op(Return)).extends(LEFT);
    call(CASE).passes();
    call(LEFT).passes();
    call(BASE).fails();
    call(RIGHT).fails();
}

#[test]
fn a_new_object_gets_a_constructor_of_its_own_class() {
    let make = |class| code("()V", |c| init(c.op_with(New, LEFT), class).op(Return));
    make(LEFT).passes();
    make(BASE).fails();
}

#[test]
fn nothing_is_constructed_twice() {
    code("()V", |c| init(init(c.op_with(New, BASE).op(Dup), BASE), BASE).op(Return)).fails();
    constructor("()V", |c| init(init(c.ops([Aload0, Aload0]), OBJECT), OBJECT).op(Return)).fails();
    instance("()V", |c| init(c.op(Aload0), OBJECT).op(Return)).fails();
    code("()V", |c| init(c.op(AconstNull), OBJECT).op(Return)).fails();
}

#[test]
fn constructing_initializes_every_copy_and_no_other_object() {
    let give = |opcodes: [_; 2]| {
        code("()Lp/Base;", |c| {
            c.op_with(New, BASE).op(Astore1).op_with(New, BASE).ops([Dup, Astore0, Dup]);
            init(c, BASE).ops(opcodes)
        })
    };
    give([Nop, Areturn]).passes();
    give([Aload0, Areturn]).passes();
    give([Aload1, Areturn]).fails();
}

#[test]
fn an_uninitialized_object_does_not_escape() {
    let uses: [for<'c, 'p> fn(&'c mut CodeBuilder<'p>) -> &'c mut CodeBuilder<'p>; 8] = [
        |c| c.field(Putstatic, BASE, "x", "Ljava/lang/Object;"),
        |c| c.field(Getfield, CASE, "x", "I"),
        |c| c.invoke(Invokestatic, BASE, "x", "(Ljava/lang/Object;)V"),
        |c| c.invoke(Invokevirtual, OBJECT, "notify", "()V"),
        |c| c.invoke(Invokespecial, CASE, "x", "()V"),
        |c| c.op_with(Checkcast, OBJECT),
        |c| c.op_with(Instanceof, OBJECT),
        |c| c.ops([AconstNull, Swap, Iconst0, Swap, Aastore]),
    ];
    for using in uses {
        instance("()V", |c| using(c.op(Aload0)).ops([AconstNull, Athrow])).passes();
        constructor("()V", |c| using(c.op(Aload0)).ops([AconstNull, Athrow])).fails();
        code("()V", |c| using(c.op_with(New, CASE)).op(Return)).fails();
    }
    code("()Ljava/lang/Object;", |c| c.op_with(New, BASE).op(Areturn)).fails();
    code("()V", |c| c.op_with(New, THROWABLE).op(Athrow)).fails();
}

#[test]
fn only_the_type_checker_lets_it_be_locked() {
    let lock = || code("()V", |c| c.op_with(New, BASE).ops([Monitorenter, Return]));
    lock().checked().passes();
    lock().inferred().fails();
}

#[test]
fn a_constructor_may_first_set_the_fields_that_its_class_declares() {
    let set = |owner, name| {
        let case = constructor("()V", |c| {
            init(c.ops([Aload0, Iconst0]).field(Putfield, owner, name, "I").op(Aload0), BASE)
                .op(Return)
        });
        case.extends(BASE).edit(|class| class.field(NONE, "own", "I"))
    };
    set(CASE, "own").passes();
    set(CASE, "field").fails();
    set(BASE, "field").fails();
}

#[test]
fn a_frame_tells_uninitialized_objects_apart_by_their_new() {
    let declare = |which: usize| {
        let case = code("()V", |c| {
            let first = c.here();
            let second = c.op_with(New, BASE).op(Pop).here();
            let no_new = c.op_with(New, BASE).here();
            c.frame([], [Uninitialized([first, second, no_new][which])]).op(Return)
        });
        case.checked()
    };
    declare(0).fails();
    declare(1).passes();
    declare(2).fails_format();
}

#[test]
fn a_frame_may_not_forget_that_this_is_uninitialized() {
    let declare = |local| {
        let case = constructor("()V", |c| c.op(Nop).frame([local], []).ops([AconstNull, Athrow]));
        case.checked()
    };
    declare(UninitializedThis).passes();
    declare(Top).fails();
    declare(FrameType::object(CASE)).fails();
}

#[test]
fn a_handler_around_the_call_of_a_constructor_may_not_return() {
    let case = constructor("()V", |c| {
        let start = c.here();
        let end = init(c.op(Aload0), OBJECT).here();
        let handler = c.op(Return).here();
        c.frame([Top], [FrameType::object(THROWABLE)]).op(Return).catch_all(start, end, handler)
    });
    case.fails();
}

#[test]
fn a_handler_may_not_use_an_object_whose_constructor_threw() {
    let case = code("()V", |c| {
        let new = c.here();
        let start = c.op_with(New, BASE).ops([Dup, Astore0]).here();
        let end = init(c, BASE).here();
        let handler = c.op(Return).here();
        c.frame([Uninitialized(new)], [FrameType::object(THROWABLE)]);
        init(c.op(Aload0), BASE).op(Return).catch_all(start, end, handler)
    });
    case.fails();
}

#[test]
fn an_uninitialized_object_may_go_round_a_loop() {
    let case = code("()V", |c| {
        let new = c.here();
        let top = c.op_with(New, BASE).here();
        c.frame([], [Uninitialized(new)]).op(Iconst0).jump(Ifeq, top).op(Return)
    });
    case.passes();
    let case = constructor("()V", |c| {
        let top = c.here();
        c.frame([UninitializedThis], []).op(Nop).jump(Goto, top)
    });
    case.passes();
}

#[test]
fn inference_lets_a_constructor_store_this_in_its_own_field_early() {
    let store = |name| {
        let case = constructor("()V", |c| {
            c.ops([Aload0, Aload0]).field(Putfield, CASE, name, "Lp/Case;");
            init(c.op(Aload0), OBJECT).op(Return)
        });
        case.edit(|class| class.field(NONE, "own", "Lp/Case;"))
    };
    store("own").inferred().passes();
    store("own").checked().fails();
    store("other").fails();
}

#[test]
fn a_full_frame_must_have_the_uninitialized_this_among_its_locals() {
    let case = |local: FrameType| {
        let case = constructor("()V", |c| {
            c.ops([Aload0, Dup]).frame([local.clone()], [UninitializedThis, UninitializedThis]);
            c.ops([AconstNull, Athrow])
        });
        case.on(&[8])
    };
    case(UninitializedThis).passes();
    case(Top).fails();
}
