//! Errors in HotSpot's words. `cargo xtask conformance` compares those of every other case too.

use vm_classfile::Options;
use vm_classfile::instruction::Opcode::*;

use super::case::*;

fn words(case: Case, release: u16) -> String {
    case.verdict(Options::new().release(release)).unwrap_err().hotspot_message(release)
}

#[test]
fn a_version_that_is_too_new() {
    assert_eq!(
        words(class(|it| it).version(999, 0), 17),
        "p/Case has been compiled by a more recent version of the Java Runtime (class file version \
         999.0), this version of the Java Runtime only recognizes class file versions up to 61.0"
    );
}

#[test]
fn a_wrong_name() {
    assert_eq!(words(class(|it| it.rename("p/Other")), 17), "p/Case (wrong name: p/Other)");
}

#[test]
fn of_two_flaws_the_earlier_in_the_file_is_named() {
    let cut = |bytes: &mut Vec<u8>| _ = bytes.pop();
    assert_eq!(words(ops("()V", &[]).patch(cut), 17), "Truncated class file");
    let illegal = method(STATIC, "a.b", "()V", |code| code.op(Return)).patch(cut);
    assert_eq!(words(illegal, 17), "Illegal method name \"a.b\" in class p/Case");
}

#[test]
fn each_verifier_has_its_own_words() {
    let case = || ops("()V", &[Fconst0, Ineg]);
    assert_eq!(
        words(case().checked(), 17),
        "Bad type on operand stack\nException Details:\n  Location:\n    p/Case.run()V @1: ineg\n  \
         Reason:\n    Type float (current frame, stack[0]) is not assignable to integer\n"
    );
    assert_eq!(
        words(case().inferred(), 17),
        "(class: p/Case, method: run signature: ()V) Expecting to find integer on stack"
    );
}

#[test]
fn version_50_gets_the_words_of_its_first_try() {
    assert!(words(ops("()V", &[Pop]).on(&[6]), 17).starts_with("Operand stack underflow\n"));
}

#[test]
fn the_release_chooses_the_words() {
    let case = || {
        code("()V", |it| it.op(AconstNull).invoke(Invokespecial, CASE, "<init>", "()V")).inferred()
    };
    assert!(words(case(), 17).ends_with("Expecting to find unitialized object on stack"));
    assert!(words(case(), 25).ends_with("Expecting to find uninitialized object on stack"));
}
