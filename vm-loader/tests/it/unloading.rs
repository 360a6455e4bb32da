//! What dies with what, and what is left afterwards.

#![allow(unsafe_code)]

use std::sync::Arc;

use vm_classfile::build::{ClassBuilder, Const};
use vm_classfile::module::Declaration;
use vm_classfile::pool::HandleKind;
use vm_classfile::{AccessFlags, JavaStr};
use vm_loader::simple::{Behaviour, SimpleVm};
use vm_loader::{HiddenOptions, LoaderOptions, SymbolTable, Unit};

use crate::support::{Loader, STATIC, builder, bytes, loader};

fn with_class(vm: &SimpleVm, name: &str) -> Loader {
    loader(vm, vm.boot(), [bytes(&mut ClassBuilder::new(name))])
}

/// A loader that asks `other`, which is not its parent.
fn delegating(vm: &SimpleVm, other: Loader) -> Loader {
    let behaviour =
        Behaviour::new(move |thread, _, name| thread.vm().clone().find(thread, other, name));
    vm.add_loader(vm.boot(), LoaderOptions::new("'user'"), behaviour)
}

#[test]
fn a_loader_lives_for_as_long_as_one_that_has_initiated_its_class() {
    let vm = builder().build();
    let owner = with_class(&vm, "A");
    let user = delegating(&vm, owner);
    vm.load(&mut vm.attach(), user, "A").unwrap();
    assert!(vm.dependencies(Unit::Loader(user)).contains(&Unit::Loader(owner)));
    assert_eq!(vm.unload([Unit::Loader(owner), Unit::Loader(vm.boot())]).loaders(), []);
    assert_eq!(vm.unload([Unit::Loader(user)]).classes(), []);
    assert_eq!(vm.unload([Unit::Loader(owner)]).classes().len(), 1);
    assert_eq!(vm.units(), [Unit::Loader(vm.boot())]);
}

#[test]
fn a_dead_loader_can_be_read_but_gets_and_gives_no_more_classes() {
    let vm = builder().build();
    let (dead, thread) = (with_class(&vm, "A"), &mut vm.attach());
    let (class, user) = (vm.load(thread, dead, "A").unwrap(), delegating(&vm, dead));
    let module = vm.define_module(dead, &Declaration::new("m")).unwrap();
    let unloaded = vm.unload([Unit::Loader(dead)]);

    assert_eq!(
        (unloaded.loaders(), dead.get("A"), vm.module_name(module)),
        (&[dead][..], Some(class), None)
    );
    assert_eq!(
        vm.load(thread, user, "A").unwrap_err().message(),
        Some("A (its loader has been unloaded)")
    );
    assert!(vm.define(thread, dead, None, bytes(&mut ClassBuilder::new("B"))).is_err());
    assert!(
        vm.array_of(thread, class).is_err()
            && vm.define_module(dead, &Declaration::new("n")).is_err()
    );
    assert_eq!(vm.unload([Unit::Loader(dead)]).loaders(), []);
}

#[test]
fn a_weak_hidden_class_dies_alone_with_its_arrays_unless_it_hosts_a_nest() {
    let vm = builder().build();
    let (loader, thread) = (with_class(&vm, "A"), &mut vm.attach());
    let named = vm.load(thread, loader, "A").unwrap();
    let mut hidden = |beside, options| {
        vm.define_hidden(thread, beside, None, bytes(&mut ClassBuilder::new("H")), options).unwrap()
    };
    let (weak, strong) =
        (hidden(named, HiddenOptions::new()), hidden(named, HiddenOptions::new().strong(true)));
    let nestmate = hidden(weak, HiddenOptions::new().nestmate(true));
    let array = vm.array_of(thread, weak).unwrap();
    assert_eq!([array.unit(), strong.unit()], [Unit::Hidden(weak), Unit::Loader(loader)]);

    assert_eq!(vm.unload([weak.unit(), Unit::Loader(loader)]).classes(), []);
    assert_eq!(vm.unload([nestmate.unit()]).classes(), [nestmate]);
    assert_eq!(vm.unload([weak.unit()]).classes(), [weak, array]);
    assert_eq!(vm.unload([Unit::Loader(loader)]).classes(), [named, strong]);
}

#[test]
fn a_constraint_outlives_the_loader_that_brought_its_class() {
    let vm = builder().build();
    let thread = &mut vm.attach();
    let mut api = ClassBuilder::new("Api");
    api.declare_method(STATIC | AccessFlags::NATIVE, "take", "(LShared;)V");
    let (definer, library) = (with_class(&vm, "Shared"), loader(&vm, vm.boot(), [bytes(&mut api)]));
    let either = Behaviour::new(move |thread, _, name| {
        thread.vm().clone().find(thread, if name == "Shared" { definer } else { library }, name)
    });
    let caller = vm.add_loader(vm.boot(), LoaderOptions::new("'caller'"), either);

    let user = vm.define(thread, caller, None, bytes(&mut ClassBuilder::new("User"))).unwrap();
    let take = (JavaStr::new(b"take"), JavaStr::new(b"(LShared;)V"));
    let api = vm.load(thread, library, "Api").unwrap();
    vm.link_member(thread, Some(user), HandleKind::InvokeStatic, api, take).unwrap();
    vm.load(thread, caller, "Shared").unwrap();
    // SAFETY: neither the caller nor its class is used again.
    unsafe { vm.unload([Unit::Loader(caller)]).free() };

    // The library may hold an instance that the caller has passed it.
    let rival = bytes(&mut ClassBuilder::new("Shared"));
    assert!(
        vm.define(thread, library, None, rival.clone())
            .unwrap_err()
            .to_string()
            .contains("loader constraint violation")
    );
    // SAFETY: the same of the definer.
    unsafe { vm.unload([Unit::Loader(definer)]).free() };
    assert!(vm.define(thread, library, None, rival).is_ok());
}

#[test]
fn freeing_drops_the_vms_data_and_constants() {
    let token = Arc::new(());
    let (for_constants, for_loader) = (Arc::clone(&token), Arc::clone(&token));
    let vm = builder().constants(move |_, _, _| Ok(Box::new(Arc::clone(&for_constants)))).build();
    let loader =
        vm.add_source(vm.boot(), LoaderOptions::new("'a'"), move |_| Some(&for_loader).and(None));
    let mut class = ClassBuilder::new("A");
    let text = class.constant(Const::string("text"));
    let class = vm.define(&mut vm.attach(), loader, None, bytes(&mut class)).unwrap();
    vm.resolve_constant(&mut vm.attach(), class, text).unwrap();

    let all = vm.into_unloaded().unwrap();
    assert_eq!((all.loaders().len(), Arc::strong_count(&token)), (2, 3));
    // SAFETY: the VM is over.
    unsafe { all.free() };
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn symbols_that_nobody_holds_do_not_pile_up() {
    let table = SymbolTable::new();
    let held = Vec::from_iter((0..100).map(|it| table.intern(format!("held{it}"))));
    (0..100_000).for_each(|it| drop(table.intern(it.to_string())));
    assert!(table.count() < 2000, "{table:?}");
    assert!(held.iter().all(|it| table.intern(it) == *it));
}

#[test]
fn a_class_that_fails_at_the_last_step_is_neither_listed_nor_found() {
    let vm = builder().build();
    let (loader, thread) = (with_class(&vm, "A"), &mut vm.attach());
    let refuse = |_: &mut _, class: crate::support::Class| {
        assert_eq!(loader.get(class.name()), None);
        Err(vm_loader::Error::new(
            vm_loader::ErrorKind::VirtualMachine,
            "java/lang/OutOfMemoryError",
        ))
    };
    assert!(
        vm.define_with(thread, loader, None, bytes(&mut ClassBuilder::new("A")), refuse).is_err()
    );
    let class = vm.load(thread, loader, "A").unwrap();
    assert_eq!(vm.subclasses(class.superclass().unwrap()), [class]);
    assert_eq!(vm.unload([Unit::Loader(loader)]).classes(), [class]);
}
