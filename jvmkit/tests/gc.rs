//! `jvmkit gc`, run as a user runs it.
#![cfg(feature = "gc")]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const LOG: &str = "[1.010s][info][gc] GC(0) Pause Young (Allocation Failure) 9M->2M(20M) 10.000ms
hello
[2.000s][info][gc] GC(1) Pause Full (\x1b[2J) 8M->1M(20M) 30.500ms
";

fn directory() -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in [("gc.log", LOG), ("notes.txt", "no log"), ("empty", "")] {
        fs::write(dir.path().join(name), text).unwrap();
    }
    dir
}

/// The exit status, standard output and standard error.
fn gc(dir: &TempDir, args: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    let output = command.current_dir(dir).arg("gc").args(args.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn figures(dir: &TempDir, logs: &str) -> Value {
    let summary: Value =
        serde_json::from_str(&gc(dir, &format!("summary --format json {logs}")).1).unwrap();
    json!(["collections", "pauses", "total_pause_ms", "max_pause_ms"].map(|name| &summary[name]))
}

#[test]
fn a_summary_goes_to_standard_output_and_warnings_do_not() {
    let dir = directory();
    let (status, table, warnings) = gc(&dir, "summary gc.log");
    assert_eq!(status, 0);
    assert!(
        table.contains("throughput   95.95 % of 1.000 s") && table.contains(r"\u001b[2J"),
        "{table}"
    );
    assert_eq!(warnings, "warning: gc.log:2: skipped text that is no part of a GC log\n");
    assert_eq!(figures(&dir, "gc.log empty"), json!([2, 2, 40.5, 30.5]));
}

#[test]
fn what_is_no_log_is_named_and_leaves_no_output() {
    let dir = directory();
    for (args, culprit) in [
        ("summary empty", "empty"),
        ("summary missing", "missing"),
        ("summary gc.log notes.txt", "notes.txt"),
        ("plot notes.txt --output out", "notes.txt"),
        ("convert notes.txt --output out", "notes.txt"),
        ("convert gc.log --output ./gc.log", "./gc.log"),
    ] {
        let (status, output, error) = gc(&dir, args);
        assert_eq!((status, output.as_str()), (2, ""));
        assert!(error.starts_with(&format!("error: {culprit}: ")), "{error}");
    }
    assert!(!dir.path().join("out").exists());
    assert_eq!(fs::read_to_string(dir.path().join("gc.log")).unwrap(), LOG);
}

#[test]
fn logs_convert_and_plot() {
    let dir = directory();
    for (name, start) in [("out.jsonl", "{"), ("out.log", "[")] {
        assert_eq!(gc(&dir, &format!("convert gc.log --output {name}")).0, 0);
        assert!(fs::read_to_string(dir.path().join(name)).unwrap().starts_with(start));
        assert_eq!(figures(&dir, name), figures(&dir, "gc.log"));
    }
    assert!(gc(&dir, "plot gc.log --output -").1.contains("Pauses: 2, total 40.500 ms"));
}

#[test]
fn a_log_on_standard_input_is_not_overwritten() {
    let dir = directory();
    let log = dir.path().join("gc.log");
    let mut convert = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    convert.args(["gc", "convert", "-", "-o"]).arg(&log).stdin(fs::File::open(&log).unwrap());
    assert_eq!(convert.output().unwrap().status.code(), Some(2));
    assert_eq!(fs::read_to_string(log).unwrap(), LOG);
}
