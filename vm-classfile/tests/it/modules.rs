//! Resolving modules, and what holds between them.

use vm_classfile::build::ClassBuilder;
use vm_classfile::module::{
    Audience, Declaration, Denial, Dependence, Grant, Graph, Kind, ModuleId, Observable,
    Resolution, Service,
};
use vm_classfile::{AccessFlags, ErrorKind, JavaStr};

const PLAIN: AccessFlags = AccessFlags::NONE;

/// A module that exports a package of its own name.
fn module(name: &str, requires: &[(&str, AccessFlags)]) -> Declaration {
    let mut module = Declaration::new(name);
    module.exports.push(Grant::new(name));
    module.requires.extend(requires.iter().map(|&(name, flags)| Dependence::new(name, flags)));
    module
}

fn automatic(name: &str) -> Declaration {
    let mut module = Declaration::new(name);
    module.kind = Kind::Automatic;
    module
}

fn resolved(modules: impl IntoIterator<Item = Declaration>, root: &str) -> Vec<String> {
    let observable = Observable::from_iter(modules);
    let resolved = observable.resolve([JavaStr::new(root.as_bytes())]);
    resolved.iter().map(|it| it.name.to_string()).collect()
}

fn layer<const N: usize>(modules: [Declaration; N]) -> (Graph, [ModuleId; N]) {
    let mut graph = Graph::new();
    let ids = graph.add_layer(&modules);
    (graph, modules.map(|it| ids[&it.name]))
}

#[test]
fn resolution_follows_requires_but_not_static_ones_and_survives_a_circle() {
    let root = module("a", &[("b", PLAIN), ("c", AccessFlags::STATIC_PHASE), ("absent", PLAIN)]);
    assert_eq!(resolved([root, module("b", &[("a", PLAIN)]), module("c", &[])], "a"), ["a", "b"]);
}

#[test]
fn resolution_binds_the_services_that_are_used() {
    let [mut user, mut used, mut unused] = ["a", "b", "c"].map(|name| module(name, &[]));
    user.uses.push("a/S".into());
    used.provides.push(Service::new("a/S", vec!["b/Impl".into()]));
    unused.provides.push(Service::new("a/T", vec!["c/Impl".into()]));
    assert_eq!(resolved([user, used, unused], "a"), ["a", "b"]);
}

#[test]
fn one_automatic_module_brings_and_passes_on_the_others() {
    let modules = [module("a", &[("x", PLAIN)]), automatic("x"), automatic("y"), module("z", &[])];
    assert_eq!(resolved(modules.clone(), "a"), ["a", "x", "y"]);
    let (graph, [a, x, y, z]) = layer(modules);
    assert_eq!(graph.check_access(a, y, "any"), Ok(()));
    assert!(graph.reads(x, z) && !graph.reads(a, z));
}

#[test]
fn a_default_root_has_an_api_and_is_not_left_out() {
    let [api, mut friends, mut incubator] =
        ["api", "friends", "incubator"].map(|it| module(it, &[]));
    friends.exports[0].to.push("api".into());
    incubator.resolution = Resolution(9);
    let observable = Observable::from_iter([api, friends, incubator, Declaration::new("api")]);
    assert_eq!(Vec::from_iter(observable.default_roots()), ["api"]);
}

#[test]
fn only_a_transitive_dependence_is_passed_on_and_all_read_the_base() {
    let (graph, [a, b, c, d, base]) = layer([
        module("a", &[("b", PLAIN)]),
        module("b", &[("c", AccessFlags::TRANSITIVE), ("d", PLAIN)]),
        module("c", &[]),
        module("d", &[]),
        module("java.base", &[]),
    ]);
    assert_eq!([b, c, d, base].map(|read| graph.reads(a, read)), [true, true, false, true]);
    assert_eq!(graph.check_access(a, d, "d"), Err(Denial::NotRead));
    assert_eq!(graph.check_access(a, c, "c/inner"), Err(Denial::NotExported));
}

#[test]
fn a_qualified_grant_holds_for_those_named_even_if_none_is_there() {
    let mut owner = module("owner", &[]);
    owner.exports[0].to.push("absent".into());
    owner.opens.push(Grant::new("inner"));
    owner.opens[0].to.push("friend".into());
    let (mut graph, [owner, friend]) = layer([owner, module("friend", &[])]);
    let unnamed = graph.add_unnamed();
    assert!(graph.is_open(owner, "inner", friend) && graph.is_exported(owner, "inner", friend));
    assert!(!graph.is_exported(owner, "inner", unnamed));
    assert!(!graph.is_exported(owner, "owner", friend));
}

#[test]
fn an_edge_to_all_unnamed_modules_holds_for_later_ones_and_for_no_named_one() {
    let (mut graph, [a, b]) = layer([Declaration::new("a"), Declaration::new("b")]);
    graph.add_read(a, Audience::AllUnnamed);
    graph.add_export(a, "p", Audience::AllUnnamed);
    let later = graph.add_unnamed();
    assert_eq!(graph.check_access(a, later, "any"), Ok(()));
    assert_eq!(graph.check_access(later, a, "p"), Ok(()));
    assert!(!graph.is_open(a, "p", later) && !graph.is_exported(a, "p", b) && !graph.reads(a, b));
    assert_eq!(graph.check_access(b, later, "any"), Err(Denial::NotRead));
}

#[test]
fn a_class_is_no_declaration() {
    let error = Declaration::parse(&ClassBuilder::new("A").build().unwrap()).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::ClassFormat, "it declares no module"));
}
