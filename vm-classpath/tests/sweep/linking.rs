//! The link backend: where it waives access checks, and how it fares with large hierarchies.

use vm_classpath::sweep::Link;

use crate::*;

/// A class that is private to its package, with a private method.
fn secretive(release: u16) -> Vec<u8> {
    class("p/Secretive", |class| {
        let flags = AccessFlags::PRIVATE | AccessFlags::STATIC | AccessFlags::NATIVE;
        class.release(release).flags(AccessFlags::SUPER).declare_method(flags, "secret", "()V")
    })
}

fn intruder(release: u16, superclass: &str) -> Vec<u8> {
    class("Intruder", |class| {
        class.release(release).superclass(superclass).method(PUBLIC_STATIC, "run", "()V", |code| {
            code.invoke(Opcode::Invokestatic, "p/Secretive", "secret", "()V").op(Opcode::Return);
        })
    })
}

fn is_let_in(path: ClassPathBuilder) -> bool {
    let (rows, _) = run(Sweep::new(&path.open().unwrap()), &Link::new());
    match &*brief(&rows)[0] {
        "Intruder ok" => true,
        "Intruder failed IllegalAccessError" => false,
        other => panic!("{other}"),
    }
}

#[test]
fn classes_from_before_java_5_may_use_all_of_each_other_within_one_entry() {
    let machine = Machine::new();
    let user = |release| intruder(release, "java/lang/Object");
    let in_one_jar = |(a, b)| is_let_in(machine.app([user(a), secretive(b)]));
    assert_eq!([(4, 4), (5, 4), (4, 5)].map(in_one_jar), [true, false, false]);

    let apart = [machine.jar("a.jar", [user(4)]), machine.jar("b.jar", [secretive(4)])];
    assert!(!is_let_in(machine.path().targets(apart)));
}

#[test]
fn only_the_subclasses_of_the_jdks_magic_accessor_may_use_anything() {
    let machine = Machine::with_jdk_classes([
        plain("sun/reflect/MagicAccessorImpl"),
        extending("sun/reflect/MethodAccessorImpl", "sun/reflect/MagicAccessorImpl"),
    ]);
    let extends = |superclass| {
        let forged = plain("q/MagicAccessorImpl");
        is_let_in(machine.app([intruder(8, superclass), secretive(8), forged]))
    };
    let superclasses =
        ["sun/reflect/MethodAccessorImpl", "q/MagicAccessorImpl", "java/lang/Object"];
    assert_eq!(superclasses.map(extends), [true, false, false]);
}

fn caller(named: &str) -> Vec<u8> {
    class("Caller", |class| {
        class.method(PUBLIC_STATIC, "run", "()V", |code| {
            code.invoke(Opcode::Invokestatic, named, "gone", "()V").op(Opcode::Return);
        })
    })
}

fn with_gone(name: &str) -> Vec<u8> {
    class(name, |it| it.declare_method(PUBLIC_STATIC | AccessFlags::NATIVE, "gone", "()V"))
}

fn details_of_first(path: ClassPathBuilder) -> Vec<String> {
    let (rows, _) = run(Sweep::new(&path.open().unwrap()), &Link::new());
    let problem = rows.iter().flat_map(|row| &row.problems).next().unwrap();
    problem.details().map(str::to_owned).collect()
}

#[test]
fn of_many_shadowed_copies_with_the_member_the_first_ten_are_named() {
    let machine = Machine::new();
    let first = machine.jar("app.jar", [caller("Lib"), plain("Lib")]);
    let others = (0..300).map(|i| machine.jar(&format!("{i}.jar"), [with_gone("Lib")]));
    let details = details_of_first(machine.path().targets([first].into_iter().chain(others)));
    assert_eq!(details.len(), 1 + 10);
    assert!(details[10].ends_with("/9.jar has it"), "{details:?}");
}

#[test]
fn a_shadowed_copy_with_the_member_is_found_at_the_top_of_a_deep_hierarchy() {
    let machine = Machine::new();
    let chain = (1..=300).map(|i| extending(&format!("C{i}"), &format!("C{}", i - 1)));
    let new = machine.jar("new.jar", chain.chain([plain("C0"), plain("Other"), caller("C300")]));
    let old = machine.jar("old.jar", [with_gone("C0"), with_gone("Other")]);
    let details = details_of_first(machine.path().targets([new, old]));
    assert_eq!(details.len(), 2);
    assert!(details[1].starts_with("the shadowed copy of C0 in"), "{details:?}");
}

#[test]
fn an_abstract_method_at_the_top_of_a_deep_hierarchy_is_reported_until_it_is_implemented() {
    let machine = Machine::new();
    let abstract_ = AccessFlags::PUBLIC | AccessFlags::ABSTRACT;
    let link = |i: usize| {
        class(&format!("C{i:03}"), |it| match i {
            0 => it.flags(abstract_).declare_method(abstract_, "m", "()V"),
            200 => it.superclass("C199"),
            201 => it.superclass("C200").declare_method(
                AccessFlags::PUBLIC | AccessFlags::NATIVE,
                "m",
                "()V",
            ),
            _ => it.flags(abstract_).superclass(&*format!("C{:03}", i - 1)),
        })
    };
    let (rows, _) =
        run(Sweep::new(&machine.app((0..=201).map(link)).open().unwrap()), &Link::new());
    assert_eq!(brief(&rows)[199..], ["C199 ok", "C200 failed AbstractMethodError", "C201 ok"]);
}
