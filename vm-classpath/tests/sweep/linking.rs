//! Where the link backend waives access checks, as HotSpot does.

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
