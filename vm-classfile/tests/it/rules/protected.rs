//! A protected member of a superclass in another package (JVMS 4.10.1.8).

use vm_classfile::instruction::Opcode::*;

use super::case::*;

/// Each way to use a member of `owner` on a receiver, from a subclass of `owner`.
fn uses(owner: &str, receiver: &str) -> [Case; 3] {
    let descriptor = &format!("(L{receiver};)V");
    let cases = [
        code(descriptor, |c| c.op(Aload0).field(Getfield, owner, "field", "I").op(Return)),
        code(descriptor, |c| {
            c.ops([Aload0, Iconst0]).field(Putfield, owner, "field", "I").op(Return)
        }),
        code(descriptor, |c| c.op(Aload0).invoke(Invokevirtual, owner, "method", "()V").op(Return)),
    ];
    cases.map(|case| case.extends(owner))
}

#[test]
fn it_is_used_only_on_instances_of_this_class() {
    uses(FAR, CASE).into_iter().for_each(Case::passes);
    uses(FAR, FAR).into_iter().for_each(Case::fails);
    for case in uses(FAR, "p/Child") {
        case.with("p/Child", |child| child.superclass(CASE)).passes();
    }
}

#[test]
fn its_own_package_may_use_it_on_anything() {
    uses(BASE, BASE).into_iter().for_each(Case::passes);
}

#[test]
fn the_package_that_counts_is_the_declaring_one() {
    for case in uses("p/Middle", "p/Middle") {
        case.with("p/Middle", |middle| middle.superclass(FAR)).fails();
    }
    for case in uses("q/Middle", "q/Middle") {
        case.with("q/Middle", |middle| middle.superclass(BASE)).passes();
    }
}

#[test]
fn a_public_redeclaration_lifts_the_rule() {
    for case in uses("q/Middle", "q/Middle") {
        let case = case.with("q/Middle", |middle| {
            middle.superclass(FAR).field(PUBLIC, "field", "I");
            middle.declare_method(PUBLIC | NATIVE, "method", "()V")
        });
        case.passes();
    }
}

#[test]
fn members_of_unrelated_classes_are_left_to_resolution() {
    for case in uses(FAR, FAR) {
        case.extends(OBJECT).passes();
    }
}

#[test]
fn a_protected_constructor_serves_super_but_not_new() {
    let make = |owner| {
        let case = code("()V", |c| {
            c.op_with(New, owner).invoke(Invokespecial, owner, "<init>", "()V").op(Return)
        });
        case.extends(owner)
    };
    make(BASE).passes();
    make(FAR).fails();
    class(|class| class.superclass(FAR).default_constructor()).on(&[OLD, NEW]).passes();
}

#[test]
fn an_interface_may_not_use_it_on_a_plain_object() {
    let call = |receiver| {
        let descriptor = format!("(L{receiver};)V");
        let case = method(PUBLIC | STATIC, "run", &descriptor, |c| {
            c.op(Aload0).invoke(Invokevirtual, OBJECT, "finalize", "()V").op(Return)
        });
        case.edit(|class| class.flags(INTERFACE)).checked()
    };
    call(CASE).passes();
    call(OBJECT).fails();
}
