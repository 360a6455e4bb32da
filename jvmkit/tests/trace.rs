//! `jvmkit trace`, as a user runs it.

#![cfg(feature = "trace")]

use std::fs;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use vm_trace::Engine;

const TDF: &str = "Executable=vm\nTraceEvent=Load Template=\"load %s\"\n";

/// A directory with `vm.tdf`, and `vm.trc`, a trace without records.
fn directory() -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("vm.tdf"), TDF).unwrap();
    let trace = fs::File::create(directory.path().join("vm.trc")).unwrap();
    Engine::builder().version("testvm 1").build().unwrap().snap_to(trace).unwrap();
    directory
}

/// The exit status, standard output and standard error.
fn run(directory: &TempDir, args: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    command.stdin(Stdio::piped());
    let output =
        command.current_dir(directory).arg("trace").args(args.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn catalog_writes_a_dat_file_and_keeps_it_when_an_input_is_wrong() {
    let directory = directory();
    assert_eq!(
        run(&directory, "catalog vm.tdf --output vm.dat"),
        (0, String::new(), String::new())
    );
    fs::write(directory.path().join("bad.tdf"), TDF.replace("%s", "%y")).unwrap();
    let (status, _, errors) = run(&directory, "catalog bad.tdf --output vm.dat");
    assert_eq!(status, 2);
    assert!(errors.starts_with("error: bad.tdf:2:32: `%y` is no specifier"), "{errors}");
    let dat = fs::read_to_string(directory.path().join("vm.dat")).unwrap();
    assert_eq!(dat, "5.1\nvm.0 0 0 1 N Load \"  load %s\"\r\n");
}

#[test]
fn check_fails_only_if_an_id_changes_its_meaning() {
    let directory = directory();
    for (new, status, first_line) in [
        (format!("{TDF}TraceEvent=More"), 0, "compatible: every id keeps its meaning"),
        (TDF.replace("vm\n", "vm\nTraceEvent=First\n"), 1, "breaks: vm.0 Load has moved to vm.1"),
    ] {
        fs::write(directory.path().join("new.tdf"), new).unwrap();
        let output = run(&directory, "check vm.tdf new.tdf");
        assert_eq!((output.0, output.1.lines().next()), (status, Some(first_line)));
    }
}

#[test]
fn format_takes_a_tdf_file_as_its_catalogue_and_warns_of_an_empty_trace() {
    let (status, text, warnings) =
        run(&directory(), "format vm.trc --catalog vm.tdf --style openj9");
    assert_eq!((status, &*warnings), (0, "warning: the trace has no records\n"));
    assert!(text.contains("Service level:\n        testvm 1\n"));
}

#[test]
fn wrong_files_are_refused_and_inputs_are_never_overwritten() {
    let directory = directory();
    for (args, cause) in [
        ("format vm.tdf --catalog vm.tdf", "vm.tdf: not a trace file"),
        ("format vm.trc --catalog vm.trc", "vm.trc:1:1: defines no tracepoints"),
        ("format none.trc --catalog vm.tdf", "none.trc: No such file"),
        ("format vm.trc --catalog vm.tdf --output ./vm.trc", "would overwrite an input"),
        ("catalog vm.tdf --output vm.tdf", "would overwrite an input"),
    ] {
        let (status, _, errors) = run(&directory, args);
        assert!(status == 2 && errors.contains(cause), "{args}: {errors}");
    }
    assert_eq!(fs::read_to_string(directory.path().join("vm.tdf")).unwrap(), TDF);
}

#[test]
#[cfg(target_os = "linux")]
fn a_pipe_as_input_and_a_full_disk_as_output_are_named() {
    let directory = directory();
    let (status, _, errors) =
        run(&directory, "format vm.trc --catalog vm.tdf --style chrome --output /dev/full");
    assert!(status == 2 && errors.starts_with("error: /dev/full: No space"), "{errors}");
    let (status, _, errors) = run(&directory, "format /dev/stdin --catalog vm.tdf");
    assert!(status == 2 && errors.contains("cannot be read from a pipe"), "{errors}");
}
