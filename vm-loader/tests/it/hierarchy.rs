//! Array classes, subtype checks, and the lists of subtypes.

use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::descriptor::Primitive;
use vm_loader::{HiddenOptions, Kind, State, Unit};

use crate::support::{Class, builder, bytes, loader, names};

#[test]
fn a_handle_is_one_word_even_if_optional() {
    assert_eq!(size_of::<Option<Class>>(), size_of::<usize>());
}

#[test]
fn an_array_class_is_as_reflection_has_it() {
    let vm = builder().build();
    let loader = loader(&vm, vm.boot(), [bytes(ClassBuilder::new("p/A").flags(AccessFlags::NONE))]);
    let thread = &mut vm.attach();
    let array = vm.load(thread, loader, "[[Lp/A;").unwrap();
    assert_eq!(
        (array.to_string(), array.loader(), array.state()),
        ("[[Lp.A;".into(), loader, State::Initialized)
    );
    assert_eq!(array.flags(), AccessFlags::FINAL | AccessFlags::ABSTRACT);
    assert_eq!(names(array.interfaces().to_vec()), ["java.io.Serializable", "java.lang.Cloneable"]);
    assert_eq!((vm.loaded(loader, "[[Lp/A;"), vm.loaded(loader, "[[[Lp/A;")), (Some(array), None));

    let int = vm.primitive(thread, Some(Primitive::Int)).unwrap();
    assert_eq!(
        (int.to_string(), int.superclass(), int.flags().is_public()),
        ("int".into(), None, true)
    );
    assert_eq!(vm.array_of(thread, int), vm.load(thread, loader, "[I"));
    assert_eq!(vm.loaded(vm.boot(), "int"), None);
}

#[test]
fn there_is_no_array_of_void_or_of_256_dimensions() {
    let vm = builder().build();
    let thread = &mut vm.attach();
    let void = vm.primitive(thread, None).unwrap();
    let deepest = vm.load(thread, vm.boot(), "[".repeat(255) + "I").unwrap();
    for component in [void, deepest] {
        assert_eq!(
            vm.array_of(thread, component).unwrap_err().to_string(),
            "java.lang.IllegalArgumentException"
        );
    }
    for name in ["[".repeat(256) + "I", "[".into(), "[L;".into(), "[L[I;".into(), String::new()] {
        assert_eq!(vm.find(thread, vm.boot(), name), Ok(None));
    }
}

#[test]
fn arrays_of_references_are_covariant_and_those_of_primitives_are_not() {
    let vm = builder().build();
    let is_assignable = |pair: [&str; 2]| {
        let [class, to] = pair.map(|name| vm.load(&mut vm.attach(), vm.boot(), name).unwrap());
        vm.is_assignable(class, to)
    };
    let (objects, strings) = ("[Ljava/lang/Object;", "[Ljava/lang/String;");
    assert!(
        [
            [strings, objects],
            ["[[I", objects],
            ["[[I", "[Ljava/lang/Cloneable;"],
            ["[I", "java/lang/Object"]
        ]
        .into_iter()
        .all(is_assignable)
    );
    assert!(
        ![[objects, strings], ["[I", objects], ["[I", "[J"], ["java/lang/Object", "[I"]]
            .into_iter()
            .any(is_assignable)
    );
}

#[test]
fn subtypes_are_listed_from_their_definition_until_they_are_unloaded() {
    let vm = builder().build();
    let top = [
        bytes(&mut ClassBuilder::new_interface("I")),
        bytes(ClassBuilder::new("Base").interface("I")),
    ];
    let parent = loader(&vm, vm.boot(), top);
    let below = [
        bytes(ClassBuilder::new_interface("J").interface("I")),
        bytes(ClassBuilder::new("A").superclass("Base").interface("J")),
        bytes(ClassBuilder::new("B").superclass("A")),
    ];
    let (child, thread) = (loader(&vm, parent, below), &mut vm.attach());
    let [face, base] = ["I", "Base"].map(|name| vm.load(thread, parent, name).unwrap());
    assert_eq!((vm.implementors(face), vm.subclasses(base)), (vec![base], vec![]));

    vm.load(thread, child, "[LB;").unwrap();
    assert!(
        vm.define(thread, child, None, bytes(ClassBuilder::new("A").superclass("Base"))).is_err()
    );
    assert_eq!(names(vm.implementors(face)), ["A", "Base"]);
    assert_eq!(names(vm.subclasses(base)), ["A"]);
    assert_eq!(names(vm.subclasses(base.superclass().unwrap())), ["Base"]);

    assert_eq!(names(vm.unload([Unit::Loader(child)]).classes().to_vec()), ["A", "B", "J", "[LB;"]);
    assert_eq!((vm.implementors(face), vm.subclasses(base)), (vec![base], vec![]));
}

#[test]
fn hidden_classes_of_one_file_differ_and_so_do_their_arrays() {
    let vm = builder().build();
    let (loader, thread) =
        (loader(&vm, vm.boot(), [bytes(&mut ClassBuilder::new("p/A"))]), &mut vm.attach());
    let beside = vm.load(thread, loader, "p/A").unwrap();
    let [first, second] = [(); 2].map(|()| {
        vm.define_hidden(
            thread,
            beside,
            None,
            bytes(&mut ClassBuilder::new("p/A")),
            HiddenOptions::new(),
        )
        .unwrap()
    });
    assert_eq!(
        (first.kind(), first.to_string()),
        (Kind::Hidden { strong: false }, "p.A/0x0000000000000001".into())
    );
    assert_eq!(vm.array_of(thread, second).unwrap().to_string(), "[Lp.A/0x0000000000000002;");
    assert_eq!(
        (loader.get("p/A"), vm.find(thread, loader, first.name())),
        (Some(beside), Ok(None))
    );
}

#[test]
fn the_members_of_a_large_class_are_found_by_name_and_descriptor() {
    let (vm, mut class) = (builder().build(), ClassBuilder::new("A"));
    for number in 0..100 {
        class.field(AccessFlags::NONE, format!("x{}", number / 2), ["I", "J"][number % 2]);
    }
    let class =
        vm.load(&mut vm.attach(), loader(&vm, vm.boot(), [bytes(&mut class)]), "A").unwrap();
    let position = |name, descriptor| class.find_field(name, descriptor).map(|it| it.position());
    assert_eq!(
        [position("x0", "I"), position("x49", "J"), position("x49", "Z")],
        [Some(0), Some(99), None]
    );
}
