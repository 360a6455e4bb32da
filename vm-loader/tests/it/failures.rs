//! Callbacks that fail or panic, and classes that are damaged or deep.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::thread;

use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode::Return;
use vm_loader::simple::SimpleVm;
use vm_loader::{LoaderOptions, State};

use crate::support::{STATIC, builder, bytes, loader};

#[test]
fn a_panic_in_the_boot_loader_lets_a_waiting_thread_try_for_itself() {
    let (is_first, inside) = (AtomicBool::new(true), Arc::new(Barrier::new(2)));
    let entered = Arc::clone(&inside);
    let vm = SimpleVm::builder(move |name| {
        if name == "java/lang/Object" && is_first.swap(false, Relaxed) {
            entered.wait();
            panic!("the disk is on fire");
        }
        Some(bytes(&mut ClassBuilder::new(name)))
    });
    let vm = vm.build();
    thread::scope(|scope| {
        let first = scope.spawn(|| vm.load(&mut vm.attach(), vm.boot(), "A"));
        inside.wait();
        assert_eq!(vm.load(&mut vm.attach(), vm.boot(), "A").unwrap().name(), "A");
        assert!(first.join().is_err());
    });
    assert_eq!(vm.under_way(), 0);
}

#[test]
fn a_panic_in_an_initialiser_leaves_the_class_and_its_waiting_subclass_erroneous() {
    let vm = builder()
        .initializer(|_, class| {
            assert_ne!(class.name(), "Base");
            Ok(())
        })
        .build();
    let files =
        [bytes(&mut ClassBuilder::new("Base")), bytes(ClassBuilder::new("A").superclass("Base"))];
    let (loader, thread) = (loader(&vm, vm.boot(), files), &mut vm.attach());
    let class = vm.load(thread, loader, "A").unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| vm.initialize(thread, class))).is_err());
    let states = Vec::from_iter(class.ancestry().map(|it| it.state()));
    assert_eq!(
        (states, vm.under_way()),
        (vec![State::Erroneous, State::Erroneous, State::Initialized], 0)
    );
    assert_eq!(
        vm.initialize(thread, class).unwrap_err().message(),
        Some("Could not initialize class A")
    );
}

#[test]
fn no_damage_to_a_class_leaves_anything_behind() {
    let mut class = ClassBuilder::new("A");
    let sound = bytes(class.interface("java/io/Serializable").method(
        STATIC,
        "run",
        "()V",
        |code| _ = code.op(Return),
    ));
    let (vm, mut refused) = (builder().build(), 0);
    let thread = &mut vm.attach();
    for (position, flip) in (0..sound.len()).flat_map(|at| [(at, 1), (at, 0x80)]) {
        let mut damaged = sound.to_vec();
        damaged[position] ^= flip;
        let loader = vm.add_source(vm.boot(), LoaderOptions::new("'a'"), |_| None);
        match vm.define(thread, loader, None, damaged.into()) {
            Ok(class) => _ = vm.link(thread, class),
            Err(_) => {
                refused += 1;
                assert_eq!(vm.classes_of(vm_loader::Unit::Loader(loader)), []);
                assert!(vm.define(thread, loader, None, sound.clone()).is_ok());
            }
        }
        assert_eq!(vm.under_way(), 0);
    }
    assert!(refused > sound.len() / 2);
}

fn chain(depth: usize) -> impl Iterator<Item = vm_classfile::Bytes> {
    let superclass = |number: usize| {
        number.checked_sub(1).map_or("java/lang/Object".into(), |it| format!("C{it}"))
    };
    (0..depth).map(move |number| {
        bytes(ClassBuilder::new(format!("C{number}")).superclass(superclass(number)))
    })
}

#[test]
fn a_hierarchy_too_deep_to_load_at_once_overflows_and_loads_from_the_top() {
    let vm = builder().build();
    let (loader, thread) = (loader(&vm, vm.boot(), chain(5000)), &mut vm.attach());
    assert_eq!(
        vm.load(thread, loader, "C4999").unwrap_err().to_string(),
        "java.lang.StackOverflowError"
    );
    assert_eq!(vm.under_way(), 0);

    let deepest = (99..5000)
        .step_by(100)
        .map(|it| vm.load(thread, loader, format!("C{it}")).unwrap())
        .last()
        .unwrap();
    vm.initialize(thread, deepest).unwrap();
    assert_eq!(deepest.ancestry().filter(|it| it.state() == State::Initialized).count(), 5001);
}
