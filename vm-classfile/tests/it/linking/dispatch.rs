//! Tables and selection. `cargo xtask conformance` compares many more hierarchies with `java`.

use vm_classfile::instruction::Opcode::{Invokeinterface, Invokespecial, Invokevirtual};
use vm_classfile::link::{self, Dispatch};
use vm_classfile::{ErrorKind, Failure, Hierarchy, Options};

use super::*;

/// Whose `m` runs when `named` calls its own on a `receiver`, by the tables and by searching.
fn call(vm: &mut TestLoader, named: &str, receiver: &str) -> String {
    let [from, receiver] = [named, receiver].map(|name| vm.load_class(name).unwrap());
    let (opcode, tag) = match vm.flags(&from).is_interface() {
        true => (Invokeinterface, Tag::InterfaceMethodref),
        false => (Invokevirtual, Tag::Methodref),
    };
    let call = link::link_call(vm, &from, opcode, reference(tag, named, "m", "()V")).unwrap();
    let slot = vm.tables(call.holder).slot(vm, &call.method);
    let indexed = outcome(vm, vm.tables(receiver).select(vm, &call, slot).map(|it| *it.class()));
    assert_eq!(indexed, outcome(vm, link::select(vm, &call, &receiver).map(|it| *it.class())));
    indexed
}

#[test]
fn through_packages_p_q_p_the_third_overrides_the_first_and_the_second_has_its_own_slot() {
    let vm = &mut loader([
        declare("p/A", PACKAGE),
        declare("q/B extends p/A", PACKAGE),
        declare("p/C extends q/B", PACKAGE),
    ]);
    assert_eq!(call(vm, "p/A", "q/B"), "p/A");
    assert_eq!(call(vm, "p/A", "p/C"), "p/C");
    assert_eq!(call(vm, "q/B", "p/C"), "q/B");
    let class = vm.load_class("p/C").unwrap();
    assert_eq!(vm.tables(class).vtable().len(), 2 + 2);
}

#[test]
fn overriding_is_transitive_through_a_public_method() {
    let vm = &mut loader([
        declare("p/A", PACKAGE),
        declare("p/B extends p/A", PUBLIC),
        declare("q/C extends p/B", PUBLIC),
    ]);
    assert_eq!(call(vm, "p/A", "q/C"), "q/C");
}

#[test]
fn private_static_and_final_methods_take_no_slot() {
    for flags in [PRIVATE, STATIC, PUBLIC | FINAL] {
        let vm = &mut loader([declare("A", flags)]);
        let class = vm.load_class("A").unwrap();
        assert_eq!(vm.tables(class).vtable().len(), 2, "{flags:?}");
    }
    let vm = &mut loader([declare("A", PUBLIC), declare("B extends A", PUBLIC | FINAL)]);
    assert_eq!(call(vm, "A", "B"), "B");
}

#[test]
fn the_most_specific_default_wins_and_a_class_wins_over_it() {
    let vm = &mut loader([
        declare("interface I", PUBLIC),
        declare("interface J implements I", PUBLIC),
        declare("interface Again implements J", PUBLIC | ABSTRACT),
        declare("A implements I", None),
        declare("B extends A implements J I", None),
        declare("C extends B", PUBLIC),
        declare("D extends B implements Again", None),
        declare("Hidden extends A", PROTECTED),
        declare("Stranger", PUBLIC),
    ]);
    for named in ["I", "A"] {
        let selected = ["A", "B", "C", "D"].map(|receiver| call(vm, named, receiver));
        assert_eq!(selected, ["I", "J", "C", "AbstractMethodError"]);
    }
    assert_eq!(call(vm, "I", "Hidden"), "IllegalAccessError");
    assert_eq!(call(vm, "I", "Stranger"), "IncompatibleClassChangeError");
}

#[test]
fn rival_defaults_give_the_error_of_the_release() {
    let rivals = || {
        let both = declare("A implements I J", None);
        loader([declare("interface I", PUBLIC), declare("interface J", PUBLIC), both])
    };
    assert_eq!(call(&mut rivals(), "I", "A"), "IncompatibleClassChangeError");
    let vm = &mut rivals().options(Options::new().release(17));
    assert_eq!(call(vm, "A", "A"), "IncompatibleClassChangeError");
    assert_eq!(call(vm, "I", "A"), "AbstractMethodError");
}

#[test]
fn a_miranda_method_has_a_slot_that_subclasses_fill() {
    let vm = &mut loader([
        declare("interface I", PUBLIC | ABSTRACT),
        declare("A implements I", None),
        declare("B extends A", PUBLIC | FINAL),
    ]);
    assert_eq!([call(vm, "A", "A"), call(vm, "A", "B")], ["AbstractMethodError", "B"]);
}

#[test]
fn as_on_hotspot_a_private_method_hides_an_inherited_default_from_invokeinterface() {
    let vm = &mut loader([
        declare("interface I", PUBLIC),
        declare("A", PRIVATE),
        declare("B extends A implements I", None),
        declare("C extends B", None),
    ]);
    assert_eq!([call(vm, "I", "B"), call(vm, "I", "C")], ["I", "AbstractMethodError"]);
}

#[test]
fn invokespecial_starts_at_the_direct_superclass() {
    let vm = &mut loader([
        declare("A", PUBLIC),
        declare("B extends A", PUBLIC),
        declare("C extends B", PUBLIC),
    ]);
    let from = vm.load_class("C").unwrap();
    let mut special = |class, name| {
        link::link_call(vm, &from, Invokespecial, reference(Tag::Methodref, class, name, "()V"))
    };
    let call = special("A", "m").unwrap();
    let inherited_constructor = special("B", "<init>").map_err(Failure::flatten).unwrap_err();
    assert_eq!((vm.name(call.method.class()), call.dispatch), (text("B"), Dispatch::Direct));
    assert_eq!(inherited_constructor.kind(), ErrorKind::NoSuchMethod);
}

#[test]
fn superclasses_and_interfaces_with_defaults_are_initialised_first() {
    let vm = &mut loader([
        declare("interface I", PUBLIC),
        declare("interface Plain implements I", PUBLIC | ABSTRACT),
        declare("interface J implements Plain", PRIVATE),
        declare("interface K", PUBLIC),
        declare("A implements K", None),
        declare("B extends A implements J K", None),
    ]);
    let [class, interface] = ["B", "J"].map(|name| vm.load_class(name).unwrap());
    let names =
        |order: Vec<ClassId>| Vec::from_iter(order.iter().map(|it| vm.name(it).to_string()));
    let all = ["java/lang/Object", "K", "A", "I", "J", "B"];
    assert_eq!(names(link::initialization_order(vm, &class)), all);
    assert_eq!(names(link::initialized_before(vm, &class)), ["A", "I", "J", "K"]);
    assert_eq!(names(link::initialization_order(vm, &interface)), ["J"]);
}

#[test]
fn a_deep_lattice_of_interfaces_takes_neither_stack_nor_exponential_time() {
    const DEPTH: usize = 3000;
    let level = |n: usize| {
        let above = format!("implements L{0} R{0}", n - 1);
        ["L", "R"].map(|side| declare(&format!("interface {side}{n} {above}"), None))
    };
    let ends = [
        declare("interface L0", PUBLIC),
        declare("interface R0", None),
        declare(&format!("A implements L{DEPTH}"), None),
    ];
    let vm = &mut loader((1..=DEPTH).flat_map(level).chain(ends));
    assert_eq!(call(vm, "A", "A"), "L0");
    let class = vm.load_class("A").unwrap();
    assert_eq!(link::initialization_order(vm, &class).len(), 3);
    assert!(link::resolve_field(vm, &class, reference(Tag::Fieldref, "A", "f", "I")).is_err());
}
