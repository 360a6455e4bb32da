use std::fs;

/// The lines of complaint about a crate with these files.
fn complaints(files: &[(&str, &str)]) -> Vec<String> {
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("src");
    for (name, text) in files {
        fs::create_dir_all(source.join(name).parent().unwrap()).unwrap();
        fs::write(source.join(name), text).unwrap();
    }
    let Err(error) = super::check(directory.path(), &source) else { return Vec::new() };
    let error = format!("{error:#}");
    assert!(error.contains("against its layers"), "{error}");
    error.lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

/// With this text as the lower of two modules.
fn about_low(text: &str) -> Vec<String> {
    let root = "mod low; mod high; pub use high::{High as Renamed, high}; pub use high::*;";
    let high = "use crate::low::Low; pub struct High; pub fn high() {} make!(Made);
        #[macro_export] macro_rules! shout { () => {} }";
    complaints(&[
        ("lib.rs", root),
        ("low.rs", &format!("pub struct Low;\n{text}")),
        ("high.rs", high),
    ])
}

#[test]
fn an_import_from_a_later_module_is_named_with_its_place() {
    let expected =
        "low.rs:2: `low` takes `crate::high::High` from `high`, but `high` is declared after `low`";
    assert_eq!(about_low("use crate::high::High;"), [expected]);
}

#[test]
fn no_way_of_writing_hides_an_import() {
    for text in [
        "use super::{low::Low as L, high::{self, High}};",
        "use crate::Renamed;",
        "use crate::High;",
        "use crate::Made;",
        "pub use crate::high::High;",
        "use crate::high::*; fn f(_: High) {}",
        "use crate::high as h; fn f() { h::high() }",
        "fn f() { crate::high() }",
        "fn f() { use crate::high::High; }",
        "fn f() -> Vec<Option<crate::Renamed>> {}",
        "fn f() { println!(\"{}\", [super::high::high()]) }",
        "fn f() { shout!() }",
        "fn f() { crate::shout!() }",
        "macro_rules! m { () => { $crate::High } }",
        "mod inline { impl super::super::High {} }",
        "#[cfg(any(test, unix))] use crate::High;",
        "#[cfg(not(test))] use crate::High;",
    ] {
        assert_eq!(about_low(text).len(), 1, "{text}");
    }
}

#[test]
fn tests_docs_and_namesakes_import_nothing() {
    for text in [
        "#[cfg(test)] mod tests { use crate::High; }",
        "#[cfg(all(test, loom))] use crate::High;",
        "impl Low { #[cfg(test)] fn f(_: crate::High) {} }",
        "/// See [`crate::High`].\npub(in crate::high) fn f() {}",
        "use other::high::High;",
        "use crate::*; fn f(high: u8) { high; g!(x.high()); }",
    ] {
        assert_eq!(about_low(text), [""; 0], "{text}");
    }
}

#[test]
fn the_order_holds_at_every_level() {
    let found = complaints(&[
        ("lib.rs", "mod a; mod b;"),
        ("a/mod.rs", "mod x; #[path = \"other.rs\"] mod y;"),
        ("a/x.rs", "use super::y::Y;\nuse crate::b::Z;"),
        ("a/other.rs", "pub struct Y;"),
        ("b.rs", "mod z; pub use z::Z;"),
        ("b/z.rs", "pub struct Z;"),
    ]);
    assert_eq!(
        found,
        [
            "a/x.rs:1: `a::x` takes `super::y::Y` from `a::y`, but `a::y` is declared after `a::x`",
            "a/x.rs:2: `a::x` takes `crate::b::Z` from `b::z`, but `b` is declared after `a`",
        ]
    );
}

#[test]
fn a_module_and_its_children_form_no_circle() {
    let with = |own_code: &str| {
        let root = format!("mod a; mod b; pub use b::B; pub struct Root;\n{own_code}");
        let b = "pub struct B(crate::a::A);";
        complaints(&[("lib.rs", &root), ("a.rs", "pub struct A(super::Root);"), ("b.rs", b)])
    };
    assert_eq!(with(""), [""; 0]);
    assert_eq!(
        with("fn f(_: B) {}"),
        [
            "a.rs:1: `a` takes `super::Root` from `crate`, which closes a circle:",
            "lib.rs:2: `crate` takes `B` from `b`",
            "b.rs:1: `b` takes `crate::a::A` from `a`",
        ]
    );
}
