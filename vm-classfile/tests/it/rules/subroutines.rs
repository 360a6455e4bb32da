//! `jsr` and `ret` (JVMS 4.10.2.5).

use vm_classfile::ErrorKind;
use vm_classfile::instruction::Opcode::{self, *};

use super::case::*;

/// Calls a subroutine, which keeps its return address in local 3.
fn call(before: &[Opcode], body: &[Opcode], after: &[Opcode]) -> Case {
    let case = code("()V", |c| {
        let subroutine = c.label();
        c.ops(before.to_vec()).jump(Jsr, subroutine).ops(after.to_vec()).op(Return);
        c.place(subroutine).op(Astore3).ops(body.to_vec()).local(Ret, 3)
    });
    case.inferred()
}

#[test]
fn subroutines_end_with_java_6() {
    call(&[], &[], &[]).on(&[1, 5, 6]).passes();
    call(&[], &[], &[]).on(&[7, NEW]).fails();
}

#[test]
fn ret_needs_a_return_address() {
    code("(I)V", |c| c.local(Ret, 0)).fails();
    code("()V", |c| c.local(Ret, 8)).fails();
    call(&[], &[AconstNull, Astore3], &[]).fails();
}

#[test]
fn a_return_address_is_stored_but_never_loaded_or_used() {
    call(&[], &[Aload3, Pop], &[]).fails();
    let first = |opcode| {
        let case = code("()V", |c| {
            let subroutine = c.label();
            c.jump(Jsr, subroutine).op(Return).place(subroutine).ops([opcode, Return])
        });
        case.inferred()
    };
    for opcode in [Pop, Dup, Astore0] {
        first(opcode).passes();
    }
    for opcode in [Istore0, Athrow, Monitorenter] {
        first(opcode).fails();
    }
}

#[test]
fn the_caller_sees_what_the_subroutine_changed() {
    call(&[], &[Iconst0, Istore0], &[Iload0]).passes();
    call(&[], &[Iconst0], &[Istore0]).passes();
    call(&[Iconst0, Istore0], &[Fconst0, Fstore0], &[Iload0]).fails();
    call(&[Lconst0, Lstore0], &[Iconst0, Istore1], &[Lload0]).fails();
}

#[test]
fn each_caller_keeps_the_locals_that_the_subroutine_leaves_alone() {
    let two_callers = |body: &[Opcode]| {
        let case = code("()V", |c| {
            let subroutine = c.label();
            c.ops([Iconst0, Istore0]).jump(Jsr, subroutine).ops([Iload0, Pop]);
            c.ops([Fconst0, Fstore0]).jump(Jsr, subroutine).ops([Fload0, Return]);
            c.place(subroutine).op(Astore3).ops(body.to_vec()).local(Ret, 3)
        });
        case.inferred()
    };
    two_callers(&[]).passes();
    two_callers(&[Iload0, Pop]).fails();
}

#[test]
fn all_callers_have_stacks_of_one_depth() {
    let case = code("()V", |c| {
        let subroutine = c.label();
        c.jump(Jsr, subroutine).op(Iconst0).jump(Jsr, subroutine).op(Return);
        c.place(subroutine).op(Astore3).local(Ret, 3)
    });
    case.inferred().fails();
}

#[test]
fn a_subroutine_does_not_call_itself() {
    let case = code("()V", |c| {
        let subroutine = c.label();
        c.jump(Jsr, subroutine).op(Return);
        c.place(subroutine).op(Astore3).jump(Jsr, subroutine).local(Ret, 3)
    });
    case.inferred().fails();
}

#[test]
fn an_inner_subroutine_may_return_for_the_outer_one() {
    for slot in [1, 2] {
        let case = code("()V", |c| {
            let [outer, inner] = c.labels();
            c.jump(Jsr, outer).op(Return);
            c.place(outer).op(Astore1).jump(Jsr, inner).local(Ret, 1);
            c.place(inner).op(Astore2).local(Ret, slot)
        });
        case.inferred().passes();
    }
}

#[test]
fn a_return_address_is_used_once() {
    let case = code("()V", |c| {
        let subroutine = c.label();
        c.jump(Jsr, subroutine).local(Ret, 3).place(subroutine).op(Astore3).local(Ret, 3)
    });
    case.inferred().fails();
}

#[test]
fn a_subroutine_has_one_ret() {
    let case = code("()V", |c| {
        let [subroutine, other] = c.labels();
        c.jump(Jsr, subroutine).op(Return).place(subroutine).op(Astore3);
        c.op(Iconst0).jump(Ifeq, other).local(Ret, 3).place(other).local(Ret, 3)
    });
    case.inferred().fails();
}

#[test]
fn a_subroutine_does_not_return_past_the_end() {
    let case = code("()V", |c| {
        let [subroutine, start] = c.labels();
        c.jump(Goto, start).place(subroutine).op(Astore3).local(Ret, 3);
        c.place(start).jump(Jsr, subroutine)
    });
    case.inferred().fails();
}

#[test]
fn hotspot_also_returns_to_a_call_that_the_verifier_never_reached() {
    let case = |unreached, dead_returns: u16| {
        let case = code("()V", |c| {
            let [first, second, shared] = c.labels();
            c.jump(Jsr, first).jump(Jsr, second).op(Return);
            c.place(first).op(Astore1).jump(Jsr, shared).op(Return);
            c.place(second).op(Astore2).jump(Jsr, shared).local(unreached, 2).op(Return);
            c.place(shared).op(Astore3).local(Ret, 3).max_locals(4 + dead_returns);
            (4..4 + dead_returns).fold(c, |c, slot| c.local(Ret, slot))
        });
        case.inferred()
    };
    case(Iload, 0).passes();
    case(Ret, 0).throws(ErrorKind::Linkage);
    case(Astore, 0).throws(ErrorKind::Linkage);
    // Each `ret` adds a state and a local. Past 2^24 addresses the method is refused.
    case(Iload, 4000).passes();
    case(Ret, 4100).throws(ErrorKind::Linkage);
}

#[test]
fn unreached_code_is_followed_even_if_a_subroutine_drops_its_address() {
    let case = |unreached| {
        let case = code("()V", |c| {
            let [returning, throwing] = c.labels();
            c.jump(Jsr, returning)
                .jump(Jsr, throwing)
                .jump(Jsr, returning)
                .ops([unreached, Return]);
            c.place(returning).op(Astore1).local(Ret, 1);
            c.place(throwing).ops([AconstNull, Athrow])
        });
        case.inferred()
    };
    case(Nop).passes();
    case(Pop).throws(ErrorKind::Linkage);
}
