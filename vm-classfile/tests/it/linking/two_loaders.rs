//! Verifying and linking in a VM whose loaders define the same names.

use std::rc::Rc;

use vm_classfile::instruction::Opcode::*;
use vm_classfile::link::{self, LoadedOnly, LoaderConstraints, NotLoaded};
use vm_classfile::{ErrorKind, Failure};

use super::vm::{Thrown, Vm};
use super::*;

fn kind<T>(result: Result<T, Thrown>) -> Option<ErrorKind> {
    match result {
        Err(Thrown::Java(error)) => Some(error.kind()),
        _ => None,
    }
}

/// A class with a method that returns a `from` as a `to`, which the verifier must load to check.
fn converter(header: &str, from: &str, to: &str) -> ClassBuilder {
    let descriptor = format!("(L{from};)L{to};");
    with(declare(header, None), |it| {
        it.method(STATIC, "up", descriptor, |code| _ = code.ops([Aload0, Areturn]))
    })
}

/// `User` needs `Twin` to be a `Base`, which it is only for the first loader.
fn twins() -> Vm {
    let user = || converter("User", "Twin", "Base");
    let first = [declare("Base", None), declare("Deep extends Base", None), user()];
    let twin = converter("Twin extends Base", "Deep", "Base");
    let mut vm = Vm::new([[&first[..], &[twin]].concat(), vec![declare("Twin", None), user()]]);
    for loader in [1, 2] {
        vm.load_with(loader, "User").unwrap();
    }
    vm.verifies_on_load = true;
    vm
}

#[test]
fn each_loader_verifies_against_its_own_class_while_loading_re_enters_the_verifier() {
    let mut vm = twins();
    let [first, second] = [1, 2].map(|loader| vm.load_with(loader, "User").unwrap());
    assert_eq!(vm.verify(&first), Ok(()));
    assert_eq!(vm.deepest, 3, "User, Twin and Deep");
    assert_eq!(kind(vm.verify(&second)), Some(ErrorKind::Verify));

    let mut reused = vm_classfile::verify::Verifier::new();
    let file = converter("User", "Twin", "Base").build().unwrap();
    let file = ClassFile::parse(&file).unwrap();
    let verdicts = [&first, &second, &first]
        .map(|it| reused.verify(&file, it, &mut vm, Default::default()).is_ok());
    assert_eq!(verdicts, [true, false, true]);
}

#[test]
fn an_error_of_the_vm_comes_back_untouched_and_is_not_retried() {
    let mut vm = twins();
    let user = vm.load_with(1, "User").unwrap();
    vm.trap = Some(("Deep", 7));
    assert_eq!(vm.verify(&user), Err(Thrown::Object(7)));
    assert_eq!(vm.requests.iter().filter(|name| *name == "Deep").count(), 1);

    vm.trap = Some(("Deep", 8));
    let resolved = link::resolve_class(&mut vm, &user, text("[LDeep;"));
    assert_eq!(resolved, Err(Failure::Vm(Thrown::Object(8))));
}

/// Both loaders define `Twin`, which the first one's `Library` takes.
fn library() -> Vm {
    let taker = |header| {
        with(declare(header, None), |it| {
            it.method(PUBLIC, "take", "([LTwin;)V", |code| _ = code.op(Return))
        })
    };
    Vm::new([
        vec![declare("Twin", None), taker("Library")],
        vec![declare("Twin", None), declare("User", None), taker("Heir extends Library")],
    ])
}

fn take() -> MemberRef<'static> {
    reference(Tag::Methodref, "Library", "take", "([LTwin;)V")
}

#[test]
fn a_loader_constraint_is_violated_by_linking_or_by_loading_later() {
    let mut vm = library();
    let [user, heir, _, _] = [(2, "User"), (2, "Heir"), (1, "Twin"), (2, "Twin")]
        .map(|(loader, name)| vm.load_with(loader, name).unwrap());
    assert_eq!(kind(vm.link(&user, Invokevirtual, take())), Some(ErrorKind::Linkage));
    assert_eq!(kind(vm.prepare(&heir)), Some(ErrorKind::Linkage));

    let mut vm = library();
    let user = vm.load_with(2, "User").unwrap();
    vm.link(&user, Invokevirtual, take()).unwrap();
    vm.load_with(2, "Twin").unwrap();
    assert_eq!(kind(vm.load_with(1, "Twin")), Some(ErrorKind::Linkage));
}

#[test]
fn constraints_are_transitive_even_through_a_forgotten_loader() {
    let loaded = |loader: &u8, _: JavaStr<'_>| (*loader == 1).then_some("one");
    let mut constraints = LoaderConstraints::new();
    for pair in [[&1, &2], [&3, &4], [&2, &3]] {
        constraints.require(text("LTwin;"), pair, loaded).unwrap();
    }
    constraints.forget(&2);
    let admits = |loader, class| constraints.check(&loader, text("Twin"), &class, loaded).is_ok();
    assert_eq!([admits(4, "one"), admits(4, "other"), admits(2, "other")], [true, false, true]);
}

#[test]
fn a_dropped_loader_leaves_nothing_behind() {
    let mut vm = library();
    let heir = vm.load_with(2, "Heir").unwrap();
    vm.verify(&heir).unwrap();
    vm.prepare(&heir).unwrap();
    vm.link(&heir, Invokevirtual, take()).unwrap();
    let classes = [heir, vm.load_with(2, "Twin").unwrap()].map(|class| Rc::downgrade(&class.0));
    assert!(!vm.constraints.is_empty());

    vm.drop_loader(2);
    assert!(vm.constraints.is_empty() && classes.iter().all(|class| class.upgrade().is_none()));
    vm.load_with(1, "Twin").unwrap();
}

#[test]
fn a_hidden_class_means_itself_by_its_name_and_shares_its_hosts_nest() {
    let mut vm = Vm::new([vec![declare("Host", PRIVATE | STATIC), declare("Lambda", None)]]);
    let [host, namesake] = ["Host", "Lambda"].map(|name| vm.load_with(1, name).unwrap());
    let hidden = with(converter("Lambda extends Host", "Lambda", "Host"), |it| {
        it.declare_method(STATIC | AccessFlags::NATIVE, "m", "()V")
    });
    let hidden = vm.define_hidden(&host, &hidden).unwrap();
    vm.verify(&hidden).unwrap();
    let mut call = |from, class| {
        let linked = vm.link(from, Invokestatic, reference(Tag::Methodref, class, "m", "()V"));
        linked.map(|call| call.method.class().clone())
    };
    assert_eq!(call(&hidden, "Lambda").as_ref(), Ok(&hidden));
    assert_eq!(call(&hidden, "Host").as_ref(), Ok(&host));
    assert_eq!(kind(call(&host, "Lambda")), Some(ErrorKind::NoSuchMethod));
    assert_eq!(kind(call(&namesake, "Host")), Some(ErrorKind::IllegalAccess));
}

#[test]
fn a_compiler_is_told_that_a_class_is_not_loaded_yet() {
    let mut vm = library();
    let user = vm.load_with(2, "User").unwrap();
    let compile = |vm: &Vm| link::link_call(&mut LoadedOnly(vm), &user, Invokevirtual, take());
    assert!(matches!(compile(&vm), Err(Failure::Vm(NotLoaded { .. }))));
    let interpreted = vm.link(&user, Invokevirtual, take()).unwrap();
    assert_eq!(compile(&vm), Ok(interpreted));
}

#[test]
fn one_package_name_in_two_loaders_is_two_packages() {
    let mut vm =
        Vm::new([vec![declare("p/A", PACKAGE)], vec![declare("p/B extends p/A", PACKAGE)]]);
    let class = vm.load_with(2, "p/B").unwrap();
    assert_eq!(vm.prepare(&class).unwrap().vtable().len(), 2 + 2);
    let linked = vm.link(&class, Invokevirtual, reference(Tag::Methodref, "p/A", "m", "()V"));
    assert_eq!(kind(linked), Some(ErrorKind::IllegalAccess));
}

#[test]
fn a_public_class_needs_its_module_to_export_it() {
    let mut vm = Vm::new([vec![declare("p/A", None), declare("q/B", None)]]);
    let from = vm.load_with(1, "q/B").unwrap();
    assert!(link::resolve_class(&mut vm, &from, text("p/A")).is_ok());
    vm.concealed = Some("p");
    let resolved = link::resolve_class(&mut vm, &from, text("p/A")).map_err(Failure::flatten);
    assert_eq!(kind(resolved), Some(ErrorKind::IllegalAccess));
}
