//! `jvmkit which`, run as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit status, standard output and standard error, on a machine without a JDK.
fn which(dir: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    command.env_clear().current_dir(dir).arg("which").args(arguments.split(' '));
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn three_copies() -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (entry, bytes) in [("a", "one"), ("b", "two"), ("c", "one")] {
        fs::create_dir_all(dir.path().join(entry).join("p")).unwrap();
        fs::write(dir.path().join(entry).join("p/A.class"), bytes).unwrap();
    }
    dir
}

#[test]
fn it_names_the_supplier_and_what_it_shadows() {
    let dir = three_copies();
    let (status, out, errors) = which(dir.path(), "p.A --cp c --cp gone:a:b:c --output saved");
    assert_eq!((status, &*out), (0, "a\n  shadows b (different)\n  shadows c (identical)\n"));
    assert_eq!(errors, "warning: gone: no such file or directory; skipped\n");
    assert_eq!(fs::read(dir.path().join("saved")).unwrap(), b"one");
}

#[test]
fn an_absent_class_is_status_1_and_bad_input_2() {
    let dir = three_copies();
    assert_eq!(which(dir.path(), "p/B --cp a").0, 1);
    let failure = |line: &str| (2, String::new(), format!("error: {line}\n"));
    assert_eq!(which(dir.path(), "p/A --cp @gone"), failure("gone: no such file or directory"));
    let no_jdk = failure("a: not a JDK: it has no lib/modules or rt.jar");
    assert_eq!(which(dir.path(), "p/A --jdk a"), no_jdk);
}

#[test]
fn the_archive_is_written_and_then_checked() {
    let dir = three_copies();
    assert_eq!(which(dir.path(), "p/A --cp a:b --archive index").2, "");
    let (_, out, errors) = which(dir.path(), "p/A --cp b:a --archive index");
    assert!(out.starts_with("b\n") && errors.starts_with("warning: b: it has moved"), "{errors}");
}

#[test]
fn a_nested_class_written_with_dots_gets_a_hint() {
    let dir = three_copies();
    fs::write(dir.path().join("a/p/A$B$C.class"), "").unwrap();
    let hint = "warning: p/A/B/C is not on the class path; did you mean 'p.A$B$C'?\n";
    assert_eq!(which(dir.path(), "p.A.B.C --cp a"), (1, String::new(), hint.to_owned()));
}

#[test]
fn the_output_never_replaces_a_jar_on_the_path() {
    let (dir, jar) = (tempfile::tempdir().unwrap(), include_bytes!("../sample/sample.jar"));
    fs::write(dir.path().join("app.jar"), jar).unwrap();
    fs::hard_link(dir.path().join("app.jar"), dir.path().join("link")).unwrap();
    fs::write(dir.path().join("skipped.jar"), "no zip").unwrap();
    fs::write(dir.path().join("args"), "-cp skipped.jar:app.jar").unwrap();
    for output in ["./app.jar", "link", "skipped.jar", "args"] {
        let before = fs::read(dir.path().join(output)).unwrap();
        let (status, _, errors) = which(dir.path(), &format!("shapes.Box --cp @args -o {output}"));
        let refusal = format!("error: {output}: the output would overwrite an input\n");
        assert!(status == 2 && errors.ends_with(&refusal), "{errors}");
        assert!(fs::read(dir.path().join(output)).unwrap() == before);
    }
}
