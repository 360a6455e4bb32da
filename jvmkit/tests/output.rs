//! No output of any command destroys a file.
#![cfg(all(target_os = "linux", feature = "gc", feature = "perf", feature = "trace"))]

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use vm_classfile::build::ClassBuilder;
use vm_gc_verbose::event::{Cause, Heap, Initialized, PauseEnd, PauseStart};
use vm_gc_verbose::{Agent, Format, GcLog, LogFile};

const SAMPLE: &[u8] = include_bytes!("../sample/sample.jar");
const PAUSE: &str =
    "[1.010s][info][gc] GC(0) Pause Young (Allocation Failure) 9M->2M(20M) 1.000ms\n";

/// Each way to write a file, which takes the place of `@`, and a file that it has written.
const WRITERS: [(&str, &str); 9] = [
    ("which shapes.Box --cp app.jar -o @", "Box.class"),
    ("verify --jdk jdk --perf-file @", "counters"),
    ("verify --jdk jdk --trace maximal=sweep,output=@", "sweep.trc"),
    ("verify --jdk jdk --trace exception=sweep,exception.output=@", "sweep.trc"),
    ("trace catalog sweep.tdf -o @", "sweep.dat"),
    ("trace format sweep.trc --catalog sweep.tdf -o @", "sweep.txt"),
    ("gc plot gc.log -o @", "gc.svg"),
    ("gc convert gc.log -o @", "converted"),
    ("gc convert gc.log --format json -o @", "converted"),
];

struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        machine.put("jdk/lib/rt.jar", SAMPLE);
        machine.put("app.jar", SAMPLE);
        machine.put("sweep.tdf", include_str!("../sweep.tdf"));
        machine.put("gc.log", PAUSE.repeat(100));
        for (writer, file) in WRITERS {
            machine.succeeds(&format!("jvmkit {}", writer.replace('@', file)));
        }
        machine
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn files(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let paths = self.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    /// The exit status and standard error of a line of shell.
    fn shell(&self, line: &str) -> (Option<i32>, String) {
        let script = format!(r#"jvmkit() {{ "$JVMKIT" "$@"; }}; {line}"#);
        let mut shell = Command::new("/bin/sh");
        shell.env_clear().env("JVMKIT", env!("CARGO_BIN_EXE_jvmkit")).current_dir(&self.0);
        let output = shell.args(["-c", &script]).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    fn succeeds(&self, line: &str) {
        let (status, errors) = self.shell(line);
        assert_eq!(status, Some(0), "{line}: {errors}");
    }

    fn changes_nothing(&self, line: &str, cause: &str) {
        let before = self.files();
        let (status, errors) = self.shell(line);
        assert!(status == Some(2) && errors.contains(cause), "{line}: {errors}");
        assert!(self.files() == before, "{line}");
    }
}

#[test]
fn an_output_replaces_its_own_kind_and_unknown_text_but_no_other_kind() {
    let machine = Machine::new();
    machine.succeeds("jvmkit verify --jdk jdk --cp app.jar --archive index");
    machine.put("jar", SAMPLE);
    machine.put("Damaged.class", "cut");
    machine.put("definitions", machine.read("sweep.tdf"));
    machine.put("log", PAUSE);
    let written = ["Box.class", "counters", "sweep.trc", "sweep.dat", "converted"];
    for (writer, own) in WRITERS {
        let line = |file| format!("jvmkit {}", writer.replace('@', file));
        let others = ["jar", "index", "definitions", "log"].into_iter().chain(written);
        for file in others.filter(|&file| file != own) {
            machine.changes_nothing(&line(file), "the output would overwrite");
        }
        if own != "Box.class" {
            machine.changes_nothing(&line("Damaged.class"), "a class file");
        }
        machine.put("notes", "old");
        machine.succeeds(&format!("{} && {}", line(own), line("notes")));
        assert_ne!(machine.read("notes"), b"old");
    }
}

#[test]
fn a_forgotten_name_destroys_no_vms_log() {
    let machine = Machine::new();
    let mut logs = vec![
        PAUSE.into(),
        Vec::new(),
        PAUSE.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ("the program's own output\n".repeat(9000) + PAUSE).into(),
        "0.1: [GC (Allocation Failure)  512K->424K(1536K), 0.001 secs]\n".into(),
    ];
    for format in [Format::Unified, Format::JsonLines, Format::Xml] {
        for pauses in [false, true] {
            let agent = Agent::file(format, LogFile::new(machine.path("ours")));
            let log = GcLog::builder().agent(agent).build().unwrap();
            if pauses {
                log.report(PauseStart::new(Cause::explicit(), Heap::new(1, 2)));
                log.report(PauseEnd::new());
            } else {
                log.report(Initialized::new("semispace"));
            }
            log.shutdown().unwrap();
            logs.push(machine.read("ours"));
        }
    }
    machine.put("vm.log.0", PAUSE);
    for log in logs {
        machine.put("vm.log", log);
        for command in ["plot", "convert"] {
            machine
                .changes_nothing(&format!("jvmkit gc {command} -o vm.log*"), "vm.log: the output");
        }
    }
}

#[test]
fn a_class_in_a_directory_that_is_read_is_an_input() {
    let machine = Machine::new();
    let class = ClassBuilder::new("p/A").release(8).build().unwrap();
    machine.put("dir/p/A.class", &class);
    for line in [
        "jvmkit verify --jdk jdk dir --perf-file dir/p/A.class",
        "jvmkit verify --jdk jdk dir --trace maximal=sweep,output=dir/p/A.class",
        "jvmkit which shapes.Box --cp dir:app.jar -o dir/p/A.class",
    ] {
        machine.changes_nothing(line, "would overwrite an input");
        assert_eq!(machine.read("dir/p/A.class"), class);
    }
    for line in
        ["verify --jdk jdk dir --perf-file dir/counters", "which p.A --cp dir -o dir/A.class"]
    {
        machine.succeeds(&format!("jvmkit {line} && jvmkit {line}"));
    }
}

#[test]
fn the_later_files_of_a_trace_are_checked_too() {
    let machine = Machine::new();
    machine.put("t1", SAMPLE);
    let line = "jvmkit verify --jdk jdk --trace 'maximal=sweep,buffers=1k,output={t#,1k,2}'";
    let (status, errors) = machine.shell(line);
    assert!(status == Some(2) && errors.contains("would overwrite a jar"), "{errors}");
    assert!(machine.read("t1") == SAMPLE);
}

#[test]
fn a_failure_halfway_leaves_the_old_file_and_no_other() {
    let machine = Machine::new();
    let full_disk = |line: &str| format!("trap '' XFSZ; ulimit -f 0; jvmkit {line}");
    for (writer, file) in WRITERS.iter().filter(|(writer, _)| !writer.contains("--trace")) {
        machine
            .changes_nothing(&full_disk(&writer.replace('@', file)), &format!("{file}: File too"));
    }
    machine.changes_nothing(&full_disk("trace catalog sweep.dat sweep.tdf -o sweep.dat"), "large");
    machine
        .changes_nothing("jvmkit gc convert gc.log /dev/stdin -o converted < app.jar", "not a GC");
    machine.changes_nothing("jvmkit verify gone --trace maximal=sweep,output=sweep.trc", "gone");
}

#[test]
fn links_and_permissions_stay() {
    let machine = Machine::new();
    let mode = |name| fs::metadata(machine.path(name)).unwrap().permissions().mode() & 0o777;
    machine.put("real/old.svg", "old");
    fs::set_permissions(machine.path("real/old.svg"), Permissions::from_mode(0o660)).unwrap();
    for (link, target) in
        [("a", "real/b"), ("real/b", "old.svg"), ("c", "real/new.svg"), ("d", "d")]
    {
        symlink(target, machine.path(link)).unwrap();
    }
    machine.succeeds("umask 022; jvmkit gc plot gc.log -o a && jvmkit gc plot gc.log -o c");
    assert!(["a", "real/b", "c"].iter().all(|link| machine.path(link).is_symlink()));
    assert!(
        ["real/old.svg", "real/new.svg"]
            .iter()
            .all(|it| machine.read(it) == machine.read("gc.svg"))
    );
    assert_eq!([mode("real/old.svg"), mode("real/new.svg")], [0o660, 0o644]);
    machine.changes_nothing("jvmkit gc plot gc.log -o d", "d: too many levels");
}

#[test]
fn descriptors_and_pipes_are_written_through() {
    let machine = Machine::new();
    let expected = [b"before\n", &machine.read("gc.svg")[..], b"after\n"].concat();
    for line in [
        "{ echo before; jvmkit gc plot gc.log -o /dev/stdout; echo after; } > out",
        "{ echo before; jvmkit gc plot gc.log -o /dev/stdout; echo after; } | cat > out",
        "echo before > out; jvmkit gc plot gc.log -o /dev/fd/3 3>> out; echo after >> out",
    ] {
        machine.succeeds(line);
        assert!(machine.read("out") == expected, "{line}");
    }
}

#[test]
fn the_counters_of_a_running_vm_stay() {
    let machine = Machine::new();
    let held = fs::File::open(machine.path("counters")).unwrap();
    held.lock().unwrap();
    machine.changes_nothing("jvmkit verify --jdk jdk --perf-file counters", "a running VM");
}
