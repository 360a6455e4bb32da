use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};
use vm_classpath::{ErrorKind, Opened, Options};

use crate::build::{Zip, write};
use crate::{mutate, search, text};

/// `a.jar`, which refers to `c.jar`, and `b.jar`, saved with one package.
fn saved() -> TempDir {
    let dir = tempdir().unwrap();
    Zip::new().manifest("Class-Path: c.jar\n").file("x", "a").write(dir.path().join("a.jar"));
    Zip::new().file("x", "b").file("p/B.class", "B").write(dir.path().join("b.jar"));
    Zip::new().file("c", "c").write(dir.path().join("c.jar"));
    let opened = start(dir.path(), &["a.jar", "b.jar"]);
    assert!(opened.warnings.is_empty());
    opened.path.record_package("p/B", 2);
    opened.path.save_archive(dir.path().join("archive")).unwrap();
    dir
}

fn start(dir: &Path, jars: &[&str]) -> Opened {
    search(dir, jars).archive(dir.join("archive")).open().unwrap()
}

fn assert_stale(dir: &TempDir, jars: &[&str], why: &str) -> Opened {
    let opened = start(dir.path(), jars);
    let warning = opened.warnings.last().unwrap().to_string();
    assert!(warning.contains(why), "{warning}");
    assert!(opened.path.system_packages().is_empty());
    assert_eq!(start(dir.path(), jars).warnings.len(), opened.warnings.len() - 1, "not refreshed");
    opened
}

#[test]
fn the_next_start_opens_no_jar_before_it_needs_bytes() {
    let dir = saved();
    let Opened { path, warnings, .. } = start(dir.path(), &["a.jar", "b.jar"]);
    assert!(warnings.is_empty());
    assert!(path.system_package("p/").unwrap().path().ends_with("b.jar"));
    // Had it been opened, its old bytes would still be readable.
    fs::remove_file(dir.path().join("a.jar")).unwrap();
    assert_eq!(path.find_class("p/B").unwrap().unwrap().bytes, "B");
    assert_eq!((text(&path, "c").unwrap(), text(&path, "absent")), ("c".into(), None));
    assert_eq!(path.find_resource("x").unwrap_err().kind(), ErrorKind::Changed);
}

#[test]
fn a_changed_missing_new_or_reordered_jar_is_named() {
    let dir = saved();
    Zip::new().file("new", "new").write(dir.path().join("b.jar"));
    let opened = assert_stale(&dir, &["a.jar", "b.jar"], "b.jar: it has changed");
    assert_eq!(text(&opened.path, "new").unwrap(), "new");
    fs::remove_file(dir.path().join("c.jar")).unwrap();
    assert_stale(&dir, &["a.jar", "b.jar"], "c.jar: it has left");
    Zip::new().write(dir.path().join("c.jar"));
    assert_stale(&dir, &["a.jar", "b.jar"], "c.jar: it has joined");

    let dir = saved();
    let opened = assert_stale(&dir, &["b.jar", "a.jar"], "b.jar: it has moved");
    assert_eq!(text(&opened.path, "x").unwrap(), "b");
    let builder = search(dir.path(), &["b.jar", "a.jar"]).options(Options::new().release(11));
    let opened = builder.archive(dir.path().join("archive")).open().unwrap();
    assert!(opened.warnings[0].to_string().contains("another release"));
}

#[test]
fn a_damaged_archive_falls_back_to_the_jars() {
    let dir = saved();
    let good = fs::read(dir.path().join("archive")).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    for bad in (0..100).map(|_| mutate(&good, &mut random)).filter(|bad| *bad != good) {
        write(dir.path().join("archive"), bad);
        let opened = start(dir.path(), &["a.jar", "b.jar"]);
        assert!(opened.warnings[0].cause().path().ends_with("archive"));
        assert_eq!(text(&opened.path, "c").unwrap(), "c");
    }
}

#[test]
fn a_file_that_is_no_archive_is_left_alone() {
    let dir = saved();
    let notes = write(dir.path().join("archive"), "my notes");
    let opened = start(dir.path(), &["b.jar"]);
    assert_eq!(opened.warnings[0].cause().message(), "not a class path archive");
    assert_eq!(fs::read_to_string(notes).unwrap(), "my notes");
}

#[test]
fn a_search_for_every_copy_opens_only_the_jars_that_have_one() {
    let dir = saved();
    let path = start(dir.path(), &["a.jar", "b.jar"]).path;
    // It lies between the two copies, and opening it now would be an error.
    fs::remove_file(dir.path().join("c.jar")).unwrap();
    let copies: Vec<_> = path.find_resources("x").map(|found| found.unwrap().bytes).collect();
    assert_eq!(copies, ["a", "b"]);
}

#[test]
fn version_1_gives_its_packages_but_no_old_answer_about_a_jar() {
    let dir = saved();
    let file = dir.path().join("archive");
    let current = fs::read(&file).unwrap();
    // Version 1 has the same layout. This one follows another `Class-Path` than the jar's.
    let mut old = current.clone();
    let class_path = old.windows(9).position(|it| it == b"\x05\0\0\0c.jar").unwrap();
    (old[8], old[class_path + 4]) = (1, b'x');
    let checksum = libdeflater::crc32(&old[16..]);
    old[12..16].copy_from_slice(&checksum.to_le_bytes());
    write(&file, old);

    let Opened { path, warnings, .. } = start(dir.path(), &["a.jar", "b.jar"]);
    assert!(warnings.is_empty(), "{warnings:?}");
    assert!(path.system_package("p/").unwrap().path().ends_with("b.jar"));
    assert_eq!(text(&path, "c").unwrap(), "c");
    assert_eq!(fs::read(file).unwrap(), current);
}
