//! Lineages and ancestries give the answers of the plain searches.

use std::collections::BTreeSet;

use fastrand::Rng;
use vm_classfile::instruction::Opcode::{Invokeinterface, Invokespecial, Invokevirtual};
use vm_classfile::link::{self, Tables, Target};
use vm_classfile::{Failure, Hierarchy};

use super::vm::{Class, Thrown, Vm};
use super::*;

const TYPES: usize = 150;
const NAMES: usize = 12;

fn name(number: usize) -> String {
    format!("{}/T{number}", ["p", "q"][number / 7 % 2])
}

/// Long chains with a few branches. Each type has a few of the same members, and some of its own.
fn hierarchy(rng: &mut Rng) -> Vec<ClassBuilder> {
    let (mut classes, mut interfaces) = (Vec::new(), Vec::new());
    let recent = |rng: &mut Rng, all: &[usize], reach: usize| {
        rng.choice(&all[all.len().saturating_sub(reach)..]).map(|it| name(*it))
    };
    let generate = |number: usize| {
        let is_interface = rng.u8(..5) < 2;
        let mut class = match is_interface {
            true => ClassBuilder::new_interface(&*name(number)),
            false => ClassBuilder::new(&*name(number)),
        };
        let reach = if rng.u8(..16) == 0 { TYPES } else { 1 };
        if let Some(superclass) = recent(rng, &classes, reach).filter(|_| !is_interface) {
            class.superclass(&*superclass);
        }
        let named = (0..rng.usize(..3)).filter_map(|_| recent(rng, &interfaces, 8));
        BTreeSet::from_iter(named).iter().for_each(|it| _ = class.interface(&**it));
        let shared = BTreeSet::from_iter((0..rng.usize(..3)).map(|_| rng.usize(..NAMES)));
        let own = (0..rng.usize(..20)).map(|it| (number + 1) * 100 + it);
        for member in shared.into_iter().chain(own) {
            let choices = match is_interface {
                true => &[PUBLIC, PUBLIC | ABSTRACT, PRIVATE, PUBLIC | STATIC][..],
                false => {
                    &[PUBLIC, PUBLIC | ABSTRACT, PRIVATE, STATIC, PACKAGE, ABSTRACT, PROTECTED]
                }
            };
            let is_shared = member < NAMES;
            let flags = if is_shared { choices[rng.usize(..choices.len())] } else { PUBLIC };
            let method = &*format!("m{member}");
            match flags.is_abstract() {
                true => class.declare_method(flags, method, "()V"),
                false => class.method(flags, method, "()V", |code| _ = code.op(Opcode::Return)),
            };
            if is_shared && rng.u8(..4) == 0 {
                class.field(PUBLIC | STATIC | FINAL, method, "I");
            }
        }
        if is_interface { &mut interfaces } else { &mut classes }.push(number);
        class
    };
    (0..TYPES).map(generate).collect()
}

fn word(vm: &Vm, result: Result<Class, Thrown>) -> String {
    match result {
        Ok(class) => vm.name(&class).to_string(),
        Err(Thrown::Java(error)) => error.kind().to_string(),
        Err(other) => panic!("{other:?}"),
    }
}

/// The outcome of each use of each shared member through `named`, on an instance of `receiver`.
fn outcomes(vm: &mut Vm, named: &str, receiver: &str) -> Vec<String> {
    let [from, receiver] = [named, receiver].map(|name| vm.load_with(1, name).unwrap());
    let (tag, opcode) = match vm.flags(&from).is_interface() {
        true => (Tag::InterfaceMethodref, Invokeinterface),
        false => (Tag::Methodref, Invokevirtual),
    };
    let fits = link::is_subtype(vm, &receiver, &from);
    let mut outcomes = vec![fits.to_string()];
    for member in (0..NAMES).map(|it| format!("m{it}")) {
        let field = link::resolve_field(vm, &from, reference(Tag::Fieldref, named, &member, "I"));
        outcomes.push(word(vm, field.map(|it| it.class().clone()).map_err(Failure::flatten)));
        let on = if fits && !vm.flags(&receiver).is_interface() { &[opcode][..] } else { &[] };
        for &opcode in on.iter().chain(&[Invokespecial]) {
            let call = link::link_call(vm, &from, opcode, reference(tag, named, &member, "()V"));
            let call = call.map_err(Failure::flatten);
            let run = call.and_then(|call| Ok(link::select(vm, &call, &receiver)?.class().clone()));
            outcomes.push(word(vm, run));
        }
    }
    outcomes
}

/// The error and the name of each method that cannot be called.
fn summary(vm: &Vm, class: &Class, targets: Vec<Target<Class>>) -> BTreeSet<String> {
    let word = |target: Target<Class>| {
        let (method, error) = (target.member(), target.method_or_error(vm, class).unwrap_err());
        format!("{} {}", error.kind(), vm.method(method.class(), method.position()).unwrap().name)
    };
    targets.into_iter().map(word).collect()
}

#[test]
fn resolution_and_selection_agree_on_generated_hierarchies() {
    let (mut rng, mut kinds) = (Rng::with_seed(1), BTreeSet::new());
    for _ in 0..4 {
        let types = hierarchy(&mut rng);
        let [mut plain, mut indexed] = [types.clone(), types].map(|it| Vm::new([it]));
        indexed.has_indexes = true;
        for _ in 0..100 {
            let named = rng.usize(..TYPES);
            let (named, receiver) = (name(named), name(rng.usize(named..TYPES)));
            let expected = outcomes(&mut plain, &named, &receiver);
            assert_eq!(outcomes(&mut indexed, &named, &receiver), expected, "{named} {receiver}");
            kinds.extend(expected.into_iter().filter(|it| it.ends_with("Error")));
        }
        let mut tables = HashMap::new();
        for name in ["java/lang/Object".to_owned()].into_iter().chain((0..TYPES).map(name)) {
            let [class, twin] =
                [&mut plain, &mut indexed].map(|vm| vm.load_with(1, &name).unwrap());
            let own = Tables::new(
                &plain,
                &class,
                plain.superclass(&class).map(|it| &tables[&plain.name(&it).to_string()]),
            );
            let found = indexed.ancestry(&twin).unwrap().uncallable(&indexed);
            let expected = summary(&plain, &class, own.uncallable());
            assert_eq!(summary(&indexed, &twin, found), expected, "{name}");
            tables.insert(name, own);
        }
    }
    assert_eq!(kinds.len(), 5, "{kinds:?}");
}

#[test]
fn a_final_method_is_found_far_above_and_two_deep_branches_meet() {
    let link = |branch: &str, i: usize| {
        let above = if i == 1 { "Fork".to_owned() } else { format!("{branch}{}", i - 1) };
        with(declare(&format!("{branch}{i} extends {above}"), None), |it| {
            it.declare_method(PUBLIC | FINAL | AccessFlags::NATIVE, &*format!("m{i}"), "()V")
        })
    };
    let ends = [declare("Fork", PUBLIC | FINAL), declare("Rebel extends A50", PUBLIC)];
    let classes = (1..=50).flat_map(|i| [link("A", i), link("B", i)]).chain(ends);
    let vm = &mut Vm::new([classes.collect()]);
    vm.has_indexes = true;
    let rebel = vm.load_with(1, "Rebel");
    assert_eq!(word(vm, rebel), "IncompatibleClassChangeError");
    let from = vm.load_with(1, "Fork").unwrap();
    let mut meet = |a, b| vm_classfile::build::common_superclass(vm, &from, text(a), text(b));
    let met = [meet("A50", "B40"), meet("A50", "A45")].map(|it| it.unwrap().to_string());
    assert_eq!(met, ["Fork", "A45"]);
}
