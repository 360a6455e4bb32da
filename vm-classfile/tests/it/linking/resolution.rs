//! Resolution, access control and the rules of each instruction.

use vm_classfile::build::Attr;
use vm_classfile::descriptor::Primitive;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::link::{self, Dispatch, Handle, Type, WritableFinals};
use vm_classfile::pool::HandleKind;
use vm_classfile::{ErrorKind, Failure};

use super::*;

/// The class whose member an instruction in `from` links to, or the error.
fn link_to(vm: &mut TestLoader, from: &str, opcode: Opcode, member: MemberRef<'_>) -> String {
    let from = &vm.load_class(from).unwrap();
    let linked = match member.tag {
        Tag::Fieldref => link::link_field(vm, from, opcode, member, WritableFinals::Instance),
        _ => link::link_call(vm, from, opcode, member).map(|call| call.method),
    };
    outcome(vm, linked.map(|member| *member.class()).map_err(Failure::flatten))
}

fn field(class: &str) -> MemberRef<'_> {
    reference(Tag::Fieldref, class, "f", "I")
}

fn method(class: &str) -> MemberRef<'_> {
    reference(Tag::Methodref, class, "m", "()V")
}

fn with_field(header: &str, flags: AccessFlags) -> ClassBuilder {
    with(declare(header, None), |class| class.field(flags, "f", "I"))
}

#[test]
fn a_static_field_is_sought_in_the_class_its_interfaces_and_then_its_superclass() {
    let vm = &mut loader([
        with_field("A", PUBLIC | STATIC),
        with_field("interface I", PUBLIC | STATIC | FINAL),
        declare("interface J implements I", None),
        declare("B extends A", None),
        declare("C extends A implements J", None),
        with_field("D extends A implements J", STATIC),
    ]);
    let found = ["B", "C", "D"].map(|class| link_to(vm, "A", Getstatic, field(class)));
    assert_eq!(found, ["A", "I", "D"]);
}

#[test]
fn each_instruction_demands_its_kind_of_member() {
    let vm = &mut loader([
        with(declare("A", PUBLIC | STATIC), |class| class.field(FINAL, "f", "I")),
        with_field("B", STATIC | FINAL),
        declare("interface I", PUBLIC | STATIC),
        declare("C implements I", None),
    ]);
    let on_interface = |class| reference(Tag::InterfaceMethodref, class, "m", "()V");
    for (from, opcode, member, expected) in [
        ("A", Putfield, field("A"), "A"),
        ("B", Putfield, field("A"), "IllegalAccessError"),
        ("B", Putstatic, field("B"), "IllegalAccessError"),
        ("A", Getstatic, field("A"), "IncompatibleClassChangeError"),
        ("A", Getfield, field("B"), "IncompatibleClassChangeError"),
        ("A", Getfield, field("C"), "NoSuchFieldError"),
        ("A", Getfield, field("[I"), "NoSuchFieldError"),
        ("A", Invokevirtual, method("A"), "IncompatibleClassChangeError"),
        ("A", Invokestatic, method("I"), "IncompatibleClassChangeError"),
        ("A", Invokestatic, on_interface("A"), "IncompatibleClassChangeError"),
        ("A", Invokestatic, on_interface("I"), "I"),
        ("A", Invokestatic, method("C"), "NoSuchMethodError"),
        ("A", Invokestatic, method("Gone"), "NoClassDefFoundError"),
    ] {
        assert_eq!(link_to(vm, from, opcode, member), expected, "{opcode} {member:?}");
    }
    let from = vm.load_class("A").unwrap();
    let refused = link::link_new(vm, &from, text("I")).map_err(Failure::flatten);
    assert_eq!(outcome(vm, refused), "InstantiationError");
}

#[test]
fn a_protected_member_of_another_package_needs_a_related_class() {
    let vm = &mut loader([
        declare("p/A", PROTECTED),
        declare("q/B extends p/A", None),
        declare("q/Sibling extends p/A", None),
        declare("q/Stranger", None),
    ]);
    assert_eq!(link_to(vm, "q/B", Invokevirtual, method("p/A")), "p/A");
    assert_eq!(link_to(vm, "q/B", Invokevirtual, method("q/Sibling")), "IllegalAccessError");
    assert_eq!(link_to(vm, "q/Stranger", Invokevirtual, method("p/A")), "IllegalAccessError");
}

#[test]
fn a_nest_holds_only_if_its_host_agrees() {
    let member = |name, host| {
        with(declare(name, None), |it| it.attribute(Attr::new("NestHost").class(host)))
    };
    let members = Attr::new("NestMembers").classes(["p/In", "q/Far"]);
    let vm = &mut loader([
        with(declare("p/Host", PRIVATE), |class| class.attribute(members)),
        member("p/In", "p/Host"),
        member("p/Unlisted", "p/Host"),
        member("q/Far", "p/Host"),
        member("p/Orphan", "p/Gone"),
    ]);
    assert_eq!(link_to(vm, "p/In", Invokevirtual, method("p/Host")), "p/Host");
    for outsider in ["p/Unlisted", "q/Far", "p/Orphan"] {
        assert_eq!(link_to(vm, outsider, Invokevirtual, method("p/Host")), "IllegalAccessError");
    }
}

#[test]
fn an_array_is_as_accessible_as_its_element_and_can_be_cloned() {
    let hidden = with(declare("p/Hidden", None), |class| class.flags(PACKAGE));
    let vm = &mut loader([hidden, declare("p/A", None), declare("q/B", None)]);
    let [hidden, near, far] = ["p/Hidden", "p/A", "q/B"].map(|name| vm.load_class(name).unwrap());
    let mut resolve =
        |from, name| link::resolve_class(vm, from, text(name)).map_err(|it| it.flatten().kind());
    assert_eq!(resolve(&near, "[[Lp/Hidden;"), Ok(Type::ObjectArray(hidden, 2)));
    assert_eq!(resolve(&far, "[[Lp/Hidden;"), Err(ErrorKind::IllegalAccess));
    assert_eq!(resolve(&far, "[J"), Ok(Type::PrimitiveArray(Primitive::Long, 1)));
    let clone = |class| reference(Tag::Methodref, class, "clone", "()Ljava/lang/Object;");
    assert_eq!(link_to(vm, "q/B", Invokevirtual, clone("[Lp/A;")), "java/lang/Object");
    assert_eq!(link_to(vm, "q/B", Invokevirtual, clone("p/A")), "IllegalAccessError");
}

#[test]
fn a_signature_polymorphic_method_takes_any_descriptor() {
    const HANDLE: &str = "java/lang/invoke/MethodHandle";
    let flags = PUBLIC | FINAL | AccessFlags::NATIVE | AccessFlags::VARARGS;
    let invoker = |name| {
        with(declare(name, None), |it| it.declare_method(flags, "invoke", "([Ljava/lang/Object;)Z"))
    };
    let vm = &mut loader([invoker(HANDLE), invoker("A")]);
    let invoke = |class, descriptor| reference(Tag::Methodref, class, "invoke", descriptor);
    let from = vm.load_class("A").unwrap();
    let call = link::link_call(vm, &from, Invokevirtual, invoke(HANDLE, "(ILA;)J")).unwrap();
    assert_eq!(call.dispatch, Dispatch::Polymorphic);
    assert_eq!(
        link_to(vm, "A", Invokevirtual, invoke(HANDLE, "(LGone;)V")),
        "NoClassDefFoundError"
    );
    assert_eq!(link_to(vm, "A", Invokevirtual, invoke("A", "(I)J")), "NoSuchMethodError");
}

#[test]
fn a_method_handle_follows_its_instruction_but_never_writes_a_final_field() {
    let vm = &mut loader([with(declare("A", STATIC), |class| class.field(FINAL, "f", "I"))]);
    let from = vm.load_class("A").unwrap();
    let mut resolve = |kind, member| {
        link::resolve_method_handle(vm, &from, kind, member).map_err(|it| it.flatten().kind())
    };
    assert!(matches!(resolve(HandleKind::GetField, field("A")), Ok(Handle::Field(_))));
    assert!(matches!(resolve(HandleKind::InvokeStatic, method("A")), Ok(Handle::Call(_))));
    assert_eq!(resolve(HandleKind::PutField, field("A")), Err(ErrorKind::IllegalAccess));
    assert_eq!(
        resolve(HandleKind::InvokeVirtual, method("A")),
        Err(ErrorKind::IncompatibleClassChange)
    );
}

#[test]
fn a_missing_circular_or_broken_supertype_gives_its_java_error() {
    let vm = &mut loader([
        declare("User", None),
        declare("Orphan extends Gone", PUBLIC),
        declare("Ping extends Pong", PUBLIC),
        declare("Pong extends Ping", None),
        declare("Heir extends Broken", PUBLIC),
        declare("Broken", PUBLIC | PRIVATE),
    ]);
    let errors =
        ["Orphan", "Ping", "Heir"].map(|it| link_to(vm, "User", Invokevirtual, method(it)));
    assert_eq!(errors, ["NoClassDefFoundError", "ClassCircularityError", "ClassFormatError"]);
}
