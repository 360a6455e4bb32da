//! The references that do not link.

use vm_classfile::AccessFlags;
use vm_classfile::build::{ClassBuilder, Const};
use vm_classfile::instruction::Opcode::*;
use vm_classfile::pool::HandleKind;

use crate::machine::*;

#[test]
fn all_six_errors_are_found_against_the_new_version_and_none_against_the_old() {
    let machine = Machine::new();
    machine.add("app", ClassBuilder::new("A").interface("lib/Service"));
    machine.add_user("B", call("hidden"));
    machine.add_user("C", call("changed"));
    machine.add_user("D", |code| _ = code.op_with(New, "lib/Api"));
    machine.add_user("E", |code| _ = code.field(Getstatic, "lib/Api", "count", "I"));
    machine.add_user("F", call("gone"));
    machine.add("app", ClassBuilder::new("G").flags(ABSTRACT).interface("lib/Service"));
    assert_eq!(machine.link("--cp old").0, 0);
    let expected = [
        "A failed AbstractMethodError",
        "B failed IllegalAccessError",
        "C failed IncompatibleClassChangeError",
        "D failed InstantiationError",
        "E failed NoSuchFieldError",
        "F failed NoSuchMethodError",
    ];
    assert_eq!(machine.problems("new"), expected);
}

#[test]
fn findings_are_grouped_and_name_the_shadowed_copy_that_has_the_member() {
    let machine = Machine::new();
    machine.add_user("A", call("gone"));
    machine.add_user("B", |code| (0..2).for_each(|_| call("gone")(code)));
    let expected = "\
app needs lib/Api.gone()V from new
  two versions of one library: old is shadowed; keep only the one that it was built against

NoSuchMethodError: there is no method lib/Api.gone()V
  lib/Api is in new
  the shadowed copy of lib/Api in old has it
  from A in run()V at offset 0 (invokestatic) (app)
  from B in run()V at offset 0 (invokestatic) (app)
copies differ: new wins over old
  lib/Api
    only the shadowed copy has the supertype lib/Base
    only the shadowed copy has count:I
2 findings fail the run
2 classes, 0 methods: 0 ok, 2 failed, 0 unresolved, 0 shadowed
";
    assert_eq!(machine.link("--cp new:old"), (1, expected.to_owned()));
}

#[test]
fn handles_in_bootstrap_arguments_are_resolved_and_unused_constants_are_not() {
    let machine = Machine::new();
    let handle = |class, name| {
        Const::method_handle(HandleKind::InvokeStatic, Const::method(class, name, "()V"))
    };
    let site = Const::call_site(handle("Lambda", "run"), [handle("lib/Api", "gone")], "f", "()V");
    machine.add_user("Lambda", |code| _ = code.op_with(Invokedynamic, site));
    machine.add_user("Unused", |code| _ = code.constant(handle("lib/Api", "gone")));
    assert_eq!(machine.problems("new"), ["Lambda failed NoSuchMethodError"]);
}

#[test]
fn a_constructor_reference_to_a_class_that_became_abstract_is_found() {
    let machine = Machine::new();
    machine.add("old", ClassBuilder::new("lib/Made").default_constructor());
    machine
        .add("new", ClassBuilder::new("lib/Made").flags(PUBLIC | ABSTRACT).default_constructor());
    let constructor = Const::method("lib/Made", "<init>", "()V");
    let handle = Const::method_handle(HandleKind::NewInvokeSpecial, constructor);
    machine.add_user("A", |code| _ = code.ldc(handle));
    assert_eq!(machine.link("--cp old").0, 0);
    assert_eq!(machine.problems("new"), ["A failed InstantiationError"]);
}

#[test]
fn a_target_with_a_missing_circular_or_broken_supertype_gives_that_error() {
    let machine = Machine::new();
    for (name, superclass) in
        [("Orphan", "Gone"), ("Ping", "Pong"), ("Pong", "Ping"), ("Heir", "Broken")]
    {
        machine.add("odd", ClassBuilder::new(name).superclass(superclass));
    }
    machine.write("odd/Broken.class", b"\xca\xfe\xba\xbe\0\0\0\x34");
    for (user, target) in [("A", "Orphan"), ("B", "Ping"), ("C", "Heir")] {
        machine.add_user(user, |code| _ = code.op_with(New, target).ldc(Const::class(target)));
    }
    let mut problems = machine.problems("odd");
    problems.dedup();
    let expected = [
        "A unresolved NoClassDefFoundError",
        "B failed ClassCircularityError",
        "C failed ClassFormatError",
    ];
    assert_eq!(problems, expected);
}

#[test]
fn a_lambda_must_fit_its_interface() {
    let factory = Const::method("java/lang/invoke/LambdaMetafactory", "metafactory", "()V");
    for (interface, name, expected) in [
        ("lib/Service", "added", None),
        ("lib/Service", "renamed", Some("A failed AbstractMethodError")),
        ("lib/Api", "added", Some("A failed BootstrapMethodError")),
    ] {
        let machine = Machine::new();
        let mut class = ClassBuilder::new("java/lang/invoke/LambdaMetafactory");
        machine.add_to_jdk([class.declare_method(PUBLIC | STATIC | NATIVE, "metafactory", "()V")]);
        let handle = |method| Const::method_handle(HandleKind::InvokeStatic, method);
        let arguments = [
            Const::method_type("()V"),
            handle(Const::method("A", "run", "()V")),
            Const::method_type("()V"),
        ];
        let site =
            Const::call_site(handle(factory.clone()), arguments, name, format!("()L{interface};"));
        machine.add_user("A", |code| _ = code.op_with(Invokedynamic, site));
        assert_eq!(machine.problems("new"), Vec::from_iter(expected));
    }
}

#[test]
fn an_abstract_class_may_bridge_to_its_own_abstract_method() {
    for (flags, status) in
        [(AccessFlags::BRIDGE | AccessFlags::SYNTHETIC, 0), (AccessFlags::NONE, 1)]
    {
        let machine = Machine::new();
        let mut class = ClassBuilder::new("A");
        class.flags(PUBLIC | ABSTRACT).declare_method(PUBLIC | ABSTRACT, "get", "()V");
        class.method(flags, "bridge", "()V", |code| {
            code.op(Aload0).invoke(Invokespecial, "A", "get", "()V").op(Return);
        });
        machine.add("app", &class);
        assert_eq!(machine.link("--cp new").0, status);
    }
}
