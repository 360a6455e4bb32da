//! The reasons that linkage errors carry.

use vm_classfile::Options;
use vm_classfile::build::Const;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::link::{self, LoaderConstraints, WritableFinals};
use vm_classfile::pool::HandleKind;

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
        let (user, from) = (text(from), &vm.load_class(from).unwrap());
        let failure = match (opcode, member.tag) {
            (New, _) => link::link_new(vm, from, member.class).err(),
            (_, Tag::Fieldref) => {
                link::link_field(vm, from, opcode, member, WritableFinals::None).err()
            }
            _ => link::link_call(vm, from, opcode, member).err(),
        };
        let error = failure.unwrap().flatten();
        assert_eq!(error.class(), Some(user), "{error}");
        assert_eq!(described(error), expected);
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
        let caller = vm.load_class("Rival").unwrap();
        let call = link::link_call(vm, &caller, Invokeinterface, method).unwrap();
        let error = link::select(vm, &call, &receiver).unwrap_err();
        let slot = vm.tables(call.holder).slot(vm, &call.method);
        assert_eq!(vm.tables(receiver).select(vm, &call, slot), Err(error.clone()));
        assert_eq!(error.class(), Some(text("Rival")));
        assert_eq!(described(error), expected);
    }
}

#[test]
fn a_violated_loader_constraint_names_its_class() {
    let each_has_its_own = |loader: &u8, _: JavaStr<'_>| Some(*loader);
    let required = LoaderConstraints::new().require(text("([Lp/A;)V"), [&1, &2], each_has_its_own);
    assert_eq!(described(required.unwrap_err()), "LoaderConstraint p/A");
}

#[test]
fn a_loader_links_a_whole_class_and_each_error_names_the_user_and_then_the_target() {
    let gone = Const::method_handle(HandleKind::InvokeStatic, Const::method("p/A", "gone", "()V"));
    let vm = &mut loader([
        declare("interface I", PUBLIC | ABSTRACT),
        declare("p/A", None),
        with(declare("p/Hidden", None), |class| class.flags(PACKAGE)),
        with(declare("User implements I", None), |class| {
            class.method(STATIC, "run", "()V", |code| {
                code.op_with(New, "p/Hidden").op_with(New, "p/Hidden").op_with(New, "Missing");
                code.op_with(Invokedynamic, Const::call_site(gone.clone(), [gone], "f", "()V"))
                    .op(Return);
            })
        }),
    ]);
    let user = vm.load_class("User").unwrap();
    let expected = [
        "AbstractMethodError in User: User does not implement I.m()V",
        "IllegalAccessError in User.run()V at 0 (new): the class p/Hidden is private to its package",
        "NoClassDefFoundError in User.run()V at 6 (new): Missing",
        "NoSuchMethodError in User.run()V at 9 (invokedynamic): there is no method p/A.gone()V",
    ];
    assert_eq!(Vec::from_iter(vm.link(user).iter().map(Error::to_string)), expected);
}

#[test]
fn a_handle_on_a_static_protected_method_needs_a_related_class_and_the_instruction_does_not() {
    let classes = [
        declare("p/Base", PROTECTED | STATIC),
        declare("q/Sibling extends p/Base", None),
        declare("q/User extends p/Base", None),
    ];
    let vm = &mut loader(classes);
    let user = &vm.load_class("q/User").unwrap();
    let through = |class| reference(Tag::Methodref, class, "m", "()V");
    assert!(link::link_call(vm, user, Invokestatic, through("q/Sibling")).is_ok());
    let mut handle =
        |class| link::resolve_method_handle(vm, user, HandleKind::InvokeStatic, through(class));
    assert!(handle("p/Base").is_ok());
    let error = handle("q/Sibling").unwrap_err().flatten();
    assert_eq!(described(error), "MemberInaccessible p/Base.m:()V");
}
