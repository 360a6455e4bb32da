//! What a launcher reads from a manifest.

use vm_classpath::{ErrorKind, Jar, MainAttributes, Options, Result};

use crate::build::Zip;

fn read(zip: Zip) -> Result<MainAttributes> {
    Jar::from_bytes("a.jar", zip.bytes().into(), &Options::new())?.main_attributes()
}

fn parse(text: &str) -> Result<MainAttributes> {
    read(Zip::new().file("META-INF/MANIFEST.MF", text))
}

#[test]
fn lines_are_joined_and_the_last_of_a_name_counts() {
    let text = "Main-Class: Old\nmain-class:  app.Grö\n ße \nLauncher-Agent-Class: Agent\n\n\
        Name: a/\nMain-Class: OfASection\nSealed: true\n";
    for line_end in ["\n", "\r\n", "\r"] {
        let attributes = parse(&text.replace('\n', line_end)).unwrap();
        assert_eq!(attributes.get("MAIN-CLASS"), Some(" app.Größe "));
        assert_eq!(attributes.main_class(), Some("app.Größe"));
        assert_eq!(attributes.launcher_agent_class(), Some("Agent"));
        assert_eq!(attributes.get("Sealed"), None);
    }
}

#[test]
fn malformed_pairs_of_module_and_package_are_left_out() {
    let attributes = parse("Add-Exports: a/b  c d/e/f /g h/ i/j.k/\t\nAdd-Opens: l/m\n").unwrap();
    assert!(attributes.add_exports().eq([("a", "b"), ("i", "j.k")]));
    assert!(attributes.add_opens().eq([("l", "m")]));
}

#[test]
fn no_manifest_has_no_attributes_and_a_broken_one_names_its_line() {
    assert_eq!(read(Zip::new().file("a", "")).unwrap().main_class(), None);
    assert_eq!(parse("Main-Class: Unfinished").unwrap().main_class(), None);
    assert!(parse(" Main-Class: A\n ").is_err(), "its first line continues nothing");
    let error = parse("Main-Class: A\n\nSealed: true\n").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Malformed);
    assert!(error.message().starts_with("line 3 of its manifest"), "{error}");
}
