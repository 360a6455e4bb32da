//! Targets that hold more than their own classes.

use std::path::Path;

use tempfile::tempdir;
use vm_classpath::{ClassPath, ErrorKind, Opened, WarningKind};

use crate::build::{Zip, write};
use crate::class_names;

fn library(class: &str) -> Vec<u8> {
    Zip::new().file(format!("{class}.class"), class).bytes()
}

fn open(target: impl AsRef<Path>) -> Opened {
    ClassPath::builder().targets([target.as_ref()]).open().unwrap()
}

/// The classes in the order of a sweep. Each must be found under the name that it is listed by.
fn swept(opened: &Opened) -> Vec<String> {
    let entries = opened.targets.iter().map(|&it| opened.path.entry(it).unwrap());
    let classes: Vec<_> = entries.flat_map(|entry| class_names(&**entry)).collect();
    for class in &classes {
        assert_eq!(opened.path.find_class(class).unwrap().unwrap().bytes, class.as_bytes());
    }
    classes
}

/// The same files as a folder and as an archive.
fn assert_swept(archive: &str, files: &[(&str, Vec<u8>)], wanted: &[&str]) {
    let dir = tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| drop(write(dir.path().join("loose").join(name), bytes)));
    let zip = files.iter().fold(Zip::new(), |zip, (name, bytes)| zip.file(name, bytes));
    for target in [dir.path().join("loose"), zip.write(dir.path().join(archive))] {
        let opened = open(&target);
        assert_eq!(swept(&opened), wanted, "{}", target.display());
        assert!(opened.warnings.is_empty(), "{:?}", opened.warnings);
    }
}

#[test]
fn a_war_or_a_boot_jar_is_the_same_packed_or_not() {
    for root in ["WEB-INF", "BOOT-INF"] {
        let names = ["classes/p/App.class", "classes/fixture.jar", "lib/a.jar"];
        let [app, fixture, lib] = names.map(|name| format!("{root}/{name}"));
        let files = [
            ("p/Launcher.class", "p/Launcher".into()),
            (&*app, "p/App".into()),
            (&*fixture, library("Resource")),
            (&*lib, library("Lib")),
        ];
        assert_swept("app.jar", &files, &["p/Launcher", "p/App", "Lib"]);
    }
}

#[test]
fn an_ear_brings_its_modules_packed_or_not() {
    let war = Zip::new().file("WEB-INF/classes/Web.class", "Web");
    let war = war.stored("WEB-INF/lib/a.jar", library("WebLib")).bytes();
    let files = [
        ("APP-INF/classes/Shared.class", "Shared".into()),
        ("beans.jar/p/Bean.class", "p/Bean".into()),
        ("lib/a.JAR", library("Lib")),
        ("loose/Applet.class", "Applet".into()),
        ("loose/WEB-INF/classes/Loose.class", "Loose".into()),
        ("web.war", war),
    ];
    let wanted = ["Shared", "p/Bean", "Applet", "Loose", "Lib", "Web", "WebLib"];
    assert_swept("app.ear", &files, &wanted);
}

#[test]
fn jars_are_resources_only_inside_a_jar_with_classes() {
    let dir = tempdir().unwrap();
    let jars = Zip::new().file("lib/a.jar", library("Lib"));
    assert_eq!(swept(&open(jars.write(dir.path().join("dist.zip")))), ["Lib"]);
    let agent = jars.file("p/Agent.class", "p/Agent").write(dir.path().join("agent.jar"));
    assert_eq!(swept(&open(agent)), ["p/Agent"]);
}

#[cfg(unix)]
#[test]
fn a_folder_or_a_wildcard_brings_each_jar_once_in_sorted_order() {
    let dir = tempdir().unwrap();
    let lib = dir.path().join("lib");
    for (jar, class) in [("c.jar", "C"), ("a.jar", "A"), ("deep/d.jar", "D"), ("b.jar", "B")] {
        write(lib.join(jar), library(class));
    }
    std::os::unix::fs::symlink("a.jar", lib.join("link.jar")).unwrap();
    assert_eq!(swept(&open(&lib)), ["A", "B", "C", "D"]);
    write(lib.join("Own.class"), "Own");
    assert_eq!(swept(&open(&lib)), ["Own"], "the jars of a class folder are resources");
    assert_eq!(swept(&open(lib.join("*"))), ["A", "B", "C"]);
    let error = ClassPath::builder().targets([dir.path().join("*")]).open().unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::NotFound, "no jar matches it"));
}

#[test]
fn a_broken_part_is_named_and_a_broken_manifest_costs_no_class() {
    let dir = tempdir().unwrap();
    let odd = Zip::new().manifest("Class-Path: x\ngarbage\n").file("Odd.class", "Odd").bytes();
    Zip::new().file("WEB-INF/lib/odd.jar", odd).write(dir.path().join("a.war"));
    let broken = write(dir.path().join("broken.jar"), "no zip");
    let opened = open(dir.path());
    assert_eq!(swept(&opened), ["Odd"]);
    let kinds = opened.warnings.iter().map(|it| it.kind());
    assert!(kinds.eq([WarningKind::UnreadPart, WarningKind::IgnoredManifest]));
    assert_eq!(opened.warnings[0].cause().path(), broken);
}

#[test]
fn an_archive_lies_inside_at_most_8_others() {
    let dir = tempdir().unwrap();
    for (depth, classes, warnings) in [(8, 1, 0), (9, 0, 1)] {
        let wrap = |inner, _| Zip::new().stored("a.ear", inner).bytes();
        let opened = open(write(dir.path().join("a.ear"), (0..depth).fold(library("A"), wrap)));
        assert_eq!((swept(&opened).len(), opened.warnings.len()), (classes, warnings));
    }
}
