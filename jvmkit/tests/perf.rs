//! `jvmkit perf`, as a user runs it.

#![cfg(feature = "perf")]

use std::process::Command;

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use vm_perf::{Registry, Unit};

/// The exit status, standard output and standard error.
fn perf(args: &[&str]) -> (i32, String, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_jvmkit")).arg("perf").args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn saved() -> NamedTempFile {
    let registry = Registry::new();
    registry.counter("app.time", Unit::Ticks).add(1_500_000);
    registry.variable("app.size", Unit::Bytes).set(-7);
    registry.text_constant("app.title", "é\x1b[2J\n");
    let file = NamedTempFile::new().unwrap();
    registry.snapshot().save(&file).unwrap();
    file
}

fn path(file: &NamedTempFile) -> &str {
    file.path().to_str().unwrap()
}

#[test]
fn the_table_shows_units_and_keeps_text_inert() {
    let expected = "\
app.size               -7 bytes
app.time          1500000 ticks (1.500 ms)
app.title  \"é\\u001b[2J\\u000a\"
";
    assert_eq!(perf(&[path(&saved()), "--filter", "APP."]), (0, expected.into(), "".into()));
}

#[test]
fn json_is_one_object_from_name_to_value() {
    let (_, out, _) = perf(&[path(&saved()), "--format=json", "--filter=size", "--filter=title"]);
    let expected = json!({"app.size": -7, "app.title": "é\x1b[2J\n"});
    assert_eq!(serde_json::from_str::<Value>(&out).unwrap(), expected);
}

#[test]
fn a_filter_that_finds_nothing_is_status_1() {
    let (status, out, errors) = perf(&[path(&saved()), "--filter", "nothing"]);
    assert_eq!((status, &*out), (1, ""));
    assert!(errors.contains("no counter's name contains nothing"), "{errors}");
}

#[test]
fn a_cut_file_is_status_2_and_named() {
    let file = saved();
    file.as_file().set_len(100).unwrap();
    let (status, _, errors) = perf(&[path(&file)]);
    assert_eq!(status, 2);
    assert!(errors.contains(&format!("{}: cut off after 100", path(&file))), "{errors}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_can_be_listed_and_read_while_it_publishes() {
    let registry = Registry::builder().publish().command("demo.Main x").vm_args(["-Xmx1m"]).build();
    assert!(registry.path().is_some(), "{:?}", registry.errors());
    registry.counter("app.count", Unit::Events).add(3);
    let pid = std::process::id();

    let line = json!({"pid": pid, "command": "demo.Main x", "vm_args": "-Xmx1m"}).to_string();
    assert!(perf(&["--format=json"]).1.lines().any(|listed| listed == line));
    let args = [&pid.to_string(), "--format=json", "--filter=app."];
    assert_eq!(perf(&args).1, "{\"app.count\":3}\n");

    registry.unpublish();
    let (status, _, errors) = perf(&args);
    assert!(status == 2 && errors.contains("publishes no counters"), "{errors}");
}

#[test]
fn saved_counters_never_replace_a_target() {
    let (dir, sample) = (tempfile::tempdir().unwrap(), include_bytes!("../sample/sample.jar"));
    let jar = dir.path().join("app.jar");
    std::fs::write(&jar, sample).unwrap();
    let mut verify = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    verify.env_clear().arg("verify").arg(&jar).arg("--perf-file").arg(&jar);
    let errors = String::from_utf8(verify.output().unwrap().stderr).unwrap();
    assert!(errors.ends_with("the output would overwrite an input\n"), "{errors}");
    assert!(std::fs::read(jar).unwrap() == sample);
}
