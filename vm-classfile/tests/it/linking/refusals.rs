//! The reasons that linkage errors carry.

use vm_classfile::instruction::Opcode::*;
use vm_classfile::link::{self, LoaderConstraints, WritableFinals};
use vm_classfile::{Failure, Options};

use super::*;

fn described(error: Error) -> String {
    let refusal = error.refusal().unwrap();
    let member = refusal.member().map(|it| format!(".{}:{}", it.name, it.descriptor));
    format!("{:?} {}{}", refusal.reason(), refusal.class(), member.unwrap_or_default())
}

#[test]
fn resolution_names_the_rule_and_the_class_that_declares_the_member() {
    let vm = &mut loader([
        with(declare("p/A", PRIVATE), |class| {
            class.field(PUBLIC | FINAL, "f", "I").field(PROTECTED, "g", "I").default_constructor()
        }),
        with(declare("p/Hidden", None), |class| class.flags(PACKAGE)),
        declare("p/B extends p/A", None),
        declare("interface I", PUBLIC),
        declare("User", STATIC),
    ]);
    let field = |class, name| reference(Tag::Fieldref, class, name, "I");
    let method = |class, name| reference(Tag::Methodref, class, name, "()V");
    let on_interface = |class| reference(Tag::InterfaceMethodref, class, "m", "()V");
    for (from, opcode, member, expected) in [
        ("User", Getfield, field("p/Hidden", "f"), "ClassNotPublic p/Hidden"),
        ("User", Getfield, field("p/B", "gone"), "NoSuchMember p/B.gone:I"),
        ("User", Getfield, field("p/B", "g"), "MemberInaccessible p/A.g:I"),
        ("User", Getstatic, field("p/B", "f"), "ExpectedStatic p/A.f:I"),
        ("User", Putfield, field("p/B", "f"), "FinalOfOtherClass p/A.f:I"),
        ("p/A", Putfield, field("p/A", "f"), "FinalOutsideInitializer p/A.f:I"),
        ("User", Invokevirtual, method("p/B", "m"), "MemberInaccessible p/A.m:()V"),
        ("User", Invokespecial, method("p/B", "<init>"), "NoSuchMember p/B.<init>:()V"),
        ("User", Invokevirtual, method("User", "m"), "ExpectedInstance User.m:()V"),
        ("User", Invokevirtual, method("I", "m"), "ExpectedClass I"),
        ("User", Invokeinterface, on_interface("p/A"), "ExpectedInterface p/A"),
        ("User", Invokespecial, on_interface("I"), "NotDirectSuperinterface I"),
        ("User", New, field("I", ""), "NotInstantiable I"),
    ] {
        let from = &vm.load_class(from).unwrap();
        let failure = match (opcode, member.tag) {
            (New, _) => link::link_new(vm, from, member.class).err(),
            (_, Tag::Fieldref) => {
                link::link_field(vm, from, opcode, member, WritableFinals::None).err()
            }
            _ => link::link_call(vm, from, opcode, member).err(),
        };
        assert_eq!(failure.map(Failure::flatten).map(described).as_deref(), Some(expected));
    }
}

#[test]
fn selection_names_the_rule_and_the_method_at_which_it_arrived() {
    for (release, receiver, expected) in [
        (25, "Stranger", "WrongReceiver I"),
        (25, "Lagging", "NotImplemented Again.m:()V"),
        (25, "Shy", "ImplementationNotPublic Shy.m:()V"),
        (25, "Torn", "RivalDefaults I.m:()V"),
        (17, "Torn", "HiddenDefault I.m:()V"),
    ] {
        let classes = [
            declare("interface I", PUBLIC),
            declare("interface Rival", PUBLIC),
            declare("interface Again implements I", PUBLIC | ABSTRACT),
            declare("Stranger", PUBLIC),
            declare("Lagging implements Again", None),
            declare("Shy implements I", PROTECTED),
            declare("Torn implements I Rival", None),
        ];
        let vm = &mut loader(classes).options(Options::new().release(release));
        let receiver = vm.load_class(receiver).unwrap();
        let method = reference(Tag::InterfaceMethodref, "I", "m", "()V");
        let call = link::link_call(vm, &receiver, Invokeinterface, method).unwrap();
        assert_eq!(described(link::select(vm, &call, &receiver).unwrap_err()), expected);
    }
}

#[test]
fn a_violated_loader_constraint_names_its_class() {
    let each_has_its_own = |loader: &u8, _: JavaStr<'_>| Some(*loader);
    let required = LoaderConstraints::new().require(text("([Lp/A;)V"), [&1, &2], each_has_its_own);
    assert_eq!(described(required.unwrap_err()), "LoaderConstraint p/A");
}
