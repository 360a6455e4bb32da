//! A verifier remembers what texts mean from class to class, and nothing that a VM has told it.

use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::verify::Verifier;
use vm_classfile::{JavaStr, Loader, Options};

use super::case::*;

/// Returns a `p/Sub` as a `p/Base`, which it is only if `related`. `filler` methods bring new names.
fn passes(verifier: &mut Verifier, related: bool, filler: std::ops::Range<usize>) -> bool {
    let mut class = ClassBuilder::new(CASE);
    for number in filler {
        class.method(STATIC, "fill", format!("(Lfill/C{number};)V"), |code| _ = code.op(Return));
    }
    class.method(STATIC, "run", "(Lp/Sub;)Lp/Base;", |code| _ = code.op(Aload0).op(Areturn));
    let sub = ClassBuilder::new("p/Sub").superclass(if related { BASE } else { OBJECT }).build();
    let mut files = WORLD.clone();
    files.insert("p/Sub".into(), sub.unwrap().into());
    files.insert(CASE.into(), class.build().unwrap().into());

    let mut loader = Loader::new(|name: JavaStr<'_>| files.get(&*name.to_string_lossy()).cloned());
    let class = loader.load_class(CASE).unwrap();
    let file = loader.file(class).clone();
    verifier.verify(&file, &class, &mut loader, Options::new()).is_ok()
}

#[test]
fn a_name_may_mean_another_class_each_time() {
    let mut verifier = Verifier::new();
    for related in [true, false, false, true, false] {
        assert_eq!(passes(&mut verifier, related, 0..0), related);
    }
}

#[test]
fn verdicts_hold_when_the_names_outgrow_the_memory() {
    let mut verifier = Verifier::new();
    for round in 0..6 {
        let related = round % 2 == 0;
        assert_eq!(passes(&mut verifier, related, round * 1000..round * 1000 + 2500), related);
    }
}
