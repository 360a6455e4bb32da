//! `jvmkit gc`, run as a user runs it.
#![cfg(feature = "gc")]

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const LOG: &str = "[1.010s][info][gc] GC(0) Pause Young (Allocation Failure) 9M->2M(20M) 10.000ms
hello
[2.000s][info][gc] GC(1) Pause Full (\x07\u{202e}) 8M->1M(20M) 30.500ms
";

const ODD: &str = "[3.000s][info][gc] GC(2) Pause Full 9 furlongs\n";
const ZGC: &str = "[0.772s][info][gc] Allocation Stall (main) 27.753ms
[0.777s][info][gc] GC(3) Garbage Collection (Allocation Rate) 62M(97%)->26M(41%)
";

fn directory() -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("gc.log", LOG),
        ("notes.txt", "no log"),
        ("empty", ""),
        ("z.log", ZGC),
        ("odd.log", &format!("{LOG}{ODD}")),
    ] {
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
        table.contains("throughput   95.95 % of 1.000 s") && table.contains(r"\u0007\u202e"),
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

#[test]
fn what_a_log_does_not_record_is_null() {
    let dir = directory();
    assert_eq!(figures(&dir, "z.log"), json!([1, null, null, null]));
    let summary: Value = serde_json::from_str(&gc(&dir, "summary z.log --format json").1).unwrap();
    assert_eq!(summary["stalls"]["max_ms"], 27.753);
    assert_eq!(summary["cycles"]["total_ms"], Value::Null);
    assert_eq!(summary["diagnosis"][0]["kind"], "allocation-stalls");
    assert!(gc(&dir, "summary z.log").1.contains("not in this log; -Xlog:gc* records them"));
}

#[test]
fn a_gate_fails_on_a_broken_limit_and_on_doubt() {
    let dir = directory();
    for (args, status, words) in [
        ("gc.log --max-pause 30.5 --min-throughput 95.9", 0, ""),
        ("gc.log --max-pause 30.499", 1, "30.500 ms, is over --max-pause 30.499"),
        ("gc.log --min-throughput 96", 1, "95.950 %, is under --min-throughput 96"),
        ("z.log --max-pause 1000", 2, "-Xlog:gc*"),
        ("z.log --min-throughput 1", 2, "-Xlog:gc*"),
        ("odd.log --max-pause 1000", 2, "not understood"),
        ("odd.log --max-pause 1", 1, "is over"),
        ("odd.log", 0, "9 furlongs"),
        ("gc.log --min-throughput 101", 2, "from 0 to 100"),
        ("gc.log --max-pause NaN", 2, "milliseconds"),
    ] {
        let (actual, _, errors) = gc(&dir, &format!("summary {args}"));
        assert!(actual == status && errors.contains(words), "{args}: {actual} {errors}");
    }
}

#[test]
fn standard_input_may_be_one_file_of_a_set() {
    let dir = directory();
    let (first, second) = LOG.split_once("hello\n").unwrap();
    fs::write(dir.path().join("first"), first)
        .and(fs::write(dir.path().join("second"), second))
        .unwrap();
    let mut summary = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    summary.current_dir(&dir).args(["gc", "summary", "second", "-"]);
    let output = summary.stdin(fs::File::open(dir.path().join("first")).unwrap()).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("95.95 % of 1.000 s"));
}
