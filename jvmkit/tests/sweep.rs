//! `jvmkit verify` and `jvmkit ctw`, run as a user runs them on a machine without a JDK.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use vm_classfile::AccessFlags;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode;

#[path = "../../vm-classpath/tests/it/build.rs"]
mod build;
use build::{Zip, write};

const SAMPLE: &[u8] = include_bytes!("../sample/sample.jar");

fn command(dir: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
    command.env_clear().current_dir(dir).args(arguments.split(' '));
    command
}

/// The exit status, standard output and standard error.
fn jvmkit(dir: &TempDir, arguments: &str) -> (i32, String, String) {
    let output = command(dir.path(), arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn summary(output: &str) -> Value {
    serde_json::from_str::<Value>(output.lines().last().unwrap()).unwrap()["summary"].take()
}

fn class(name: &str, superclass: &str) -> Vec<u8> {
    ClassBuilder::new(name).release(8).superclass(superclass).build().unwrap()
}

/// The sample as a JDK, and `app.jar` with a class of each status.
fn machine() -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path().join("jdk/lib/rt.jar"), SAMPLE);
    let mut bad = ClassBuilder::new("a/Bad");
    bad.release(8).method(AccessFlags::STATIC, "f", "()I", |code| {
        code.ops([Opcode::Fconst0, Opcode::Ireturn]);
    });
    Zip::new()
        .file("a/Bad.class", bad.build().unwrap())
        .file("a/Fine.class", class("a/Fine", "java/lang/Object"))
        .file("a/Needy.class", class("a/Needy", "b/Gone"))
        .file("a/Needy2.class", class("a/Needy2", "a/Needy"))
        .file("shapes/Box.class", "never read")
        .write(dir.path().join("app.jar"));
    dir
}

#[test]
fn with_no_jdk_and_no_target_the_sample_is_swept() {
    let (status, out, errors) = jvmkit(&machine(), "ctw --format json");
    let summary = summary(&out);
    assert_eq!((status, &summary["classes"], &summary["ok"]), (0, &json!(10), &json!(10)));
    assert!(errors.starts_with("warning: no JDK was found, so this sweeps the built-in sample"));
}

#[test]
fn json_has_a_line_for_each_class_with_problems_and_a_summary() {
    let (status, out, errors) = jvmkit(&machine(), "verify --jdk jdk app.jar --format json");
    let lines: Vec<_> = out.lines().collect();
    assert_eq!((status, lines.len(), &*errors), (1, 4, ""));
    let start = r#"{"class":"a/Bad","index":1,"source":"app.jar","status":"failed","problems":[{"error":"VerifyError","message":""#;
    assert!(lines[0].starts_with(start) && lines[0].contains(r#"","method":"f()I","offset":1,"#));
    assert!(lines[2].contains(r#""missing":"b/Gone","supertype":"a/Needy""#));
    let end =
        r#"{"summary":{"classes":5,"methods":0,"ok":1,"failed":1,"unresolved":2,"shadowed":1}}"#;
    assert_eq!(lines[3], end);

    let (_, all, _) = jvmkit(&machine(), "verify --jdk jdk app.jar --format json --all -j1");
    let shadowed =
        r#"{"class":"shapes/Box","index":5,"source":"app.jar","status":"shadowed","problems":[]}"#;
    assert_eq!(all.lines().nth(4), Some(shadowed));
}

#[test]
fn people_get_the_place_of_an_error_and_missing_classes_in_groups() {
    let (_, out, errors) = jvmkit(&machine(), "verify --jdk jdk app.jar -j 1");
    assert!(
        out.starts_with(
            "failed a/Bad (#1, app.jar)\n  VerifyError in f()I at offset 1 (ireturn): "
        )
    );
    let end = "    expected: int
    found:    float
1 class is missing; --cp can add jars
  b/Gone, needed by a/Needy and 1 other
5 classes, 0 methods: 1 ok, 1 failed, 2 unresolved, 1 shadowed
";
    assert!(out.ends_with(end), "{out}");
    assert!(errors.contains(" s on 1 thread: "), "{errors}");
}

#[test]
fn a_long_list_of_missing_classes_is_cut_short_unless_all_is_given() {
    let dir = machine();
    for number in 0..23 {
        let name = format!("C{number}");
        write(
            dir.path().join(format!("many/{name}.class")),
            class(&name, &format!("Gone{number}")),
        );
    }
    let listed = |out: &str| out.matches(", needed by ").count();
    let (_, out, _) = jvmkit(&dir, "verify --jdk jdk many");
    assert!(listed(&out) == 20 && out.contains("  and 3 more; --all lists them\n"), "{out}");
    assert_eq!(listed(&jvmkit(&dir, "verify --jdk jdk many --all").1), 23);
}

#[test]
fn unresolved_classes_fail_only_a_strict_run() {
    let dir = machine();
    assert_eq!(jvmkit(&dir, "verify --jdk jdk app.jar --start-at 2").0, 0);
    assert_eq!(jvmkit(&dir, "verify --jdk jdk app.jar --start-at 2 --strict").0, 1);
}

#[test]
fn unusable_input_is_one_line_and_status_2() {
    let dir = machine();
    write(dir.path().join("notes.txt"), "not an archive");
    for (arguments, start) in [
        ("verify gone.jar", "error: gone.jar: no such file"),
        ("verify notes.txt", "error: notes.txt: "),
        ("verify --jdk .", "error: .: not a JDK"),
        ("verify --jdk jdk --module m", "error: jdk: it has no module m"),
        ("verify --start-at 3 --stop-at 2", "error: --start-at 3 lies after --stop-at 2"),
    ] {
        let (status, out, errors) = jvmkit(&dir, arguments);
        assert_eq!((status, &*out, errors.lines().count()), (2, "", 1), "{arguments}");
        assert!(errors.starts_with(start), "{errors}");
    }
    for arguments in ["--shard 0/2", "--shard 3/2", "-j 0", "--start-at 0", "--time-limit 5"] {
        assert_eq!(jvmkit(&dir, &format!("verify {arguments}")).0, 2, "{arguments}");
    }
}

#[test]
fn a_run_that_checks_nothing_says_why_with_status_2() {
    let dir = machine();
    fs::create_dir(dir.path().join("empty")).unwrap();
    for (arguments, cause) in [
        ("--jdk jdk empty", "there is none in empty"),
        ("--jdk jdk app.jar --start-at 6", "--start-at 6 lies past the end of 5 classes"),
        ("--jdk jdk app.jar --start-at 5", "shadows them all"),
        ("--jdk jdk --method nosuch", "--method matches no method"),
        ("app.jar", "no JDK was found"),
    ] {
        for more in ["", " --isolate", " --shard 2/2", " --format json"] {
            let (status, _, errors) = jvmkit(&dir, &format!("verify {arguments}{more}"));
            let last = errors.lines().last().unwrap_or_default();
            assert!(
                last.starts_with("error: ") && last.contains(cause),
                "{arguments}{more}: {errors}"
            );
            assert_eq!(status, 2);
        }
    }
}

#[test]
fn a_shard_may_check_nothing_if_another_does() {
    let dir = machine();
    for arguments in [
        "app.jar --start-at 2 --shard 9/9",
        "app.jar --start-at 2 --shard 4/4",
        "--method area --shard 1/10",
        "--method area",
    ] {
        for more in ["", " --isolate"] {
            let (status, _, errors) = jvmkit(&dir, &format!("verify --jdk jdk {arguments}{more}"));
            assert_eq!(status, 0, "{arguments}{more}: {errors}");
        }
    }
    // The one method of that name fails to verify, and that is the answer.
    assert_eq!(jvmkit(&dir, "verify --jdk jdk app.jar --method f").0, 1);
}

#[test]
fn a_cause_that_many_classes_share_is_told_once() {
    let dir = machine();
    for number in 100..200 {
        let [new, heir, stray] = ["New", "Heir", "Stray"].map(|it| format!("p/{it}{number}"));
        let path = |name| dir.path().join(format!("many/{name}.class"));
        write(path(&new), ClassBuilder::new(&*new).release(11).build().unwrap());
        write(path(&heir), class(&heir, &new));
        write(path(&format!("x/{stray}")), class(&stray, "java/lang/Object"));
    }
    let (status, out, _) = jvmkit(&dir, "verify --jdk jdk --release 8 many");
    assert_eq!((status, out.matches("Error").count()), (1, 2), "{out}");
    assert!(
        out.contains("199 more classes failed as p/Heir100 (#1) did\n  p/Heir101 (#2, many)\n")
    );
    assert!(out.contains("99 more classes failed as x/p/Stray100 (#201) did\n"), "{out}");
    for (more, told) in [("--stop-at 20", 20), ("--stop-at 21", 1), ("--all", 300)] {
        let (_, out, _) = jvmkit(&dir, &format!("verify --jdk jdk --release 8 many {more}"));
        assert_eq!(out.matches("Error").count(), told, "{more}");
    }
}

#[test]
fn a_jdk_from_the_future_gets_one_notice() {
    let dir = machine();
    let newest = vm_classfile::Options::NEWEST_RELEASE;
    for (release, notices) in [(newest, 0), (newest + 1, 1)] {
        write(dir.path().join("jdk/release"), format!("JAVA_VERSION=\"{release}\""));
        let (status, _, errors) = jvmkit(&dir, "verify --jdk jdk --isolate");
        assert_eq!((status, errors.matches("is newer than this jvmkit").count()), (0, notices));
    }
}

#[test]
fn absurd_numbers_of_threads_are_capped() {
    let dir = machine();
    assert_eq!(jvmkit(&dir, "verify --jdk jdk -j 1000000").0, 0);
    assert_eq!(jvmkit(&dir, "verify --jdk jdk -j 1000000 --isolate").0, 0);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let dir = machine();
    for (more, status) in [("", 0), (" --isolate", 0), (" app.jar", 1), (" app.jar --isolate", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = command(dir.path(), &format!("verify --jdk jdk --all{more}"));
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(status), &b""[..]));
    }
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let dir = machine();
    Zip::new().file("\x1b[2J\nok.class", "junk").write(dir.path().join("odd.jar"));
    let (_, out, _) = jvmkit(&dir, "verify --jdk jdk odd.jar");
    assert!(out.starts_with(r"failed \u001b[2J\u000aok (#1, odd.jar)") && !out.contains('\x1b'));
}

#[test]
fn a_war_is_swept_with_its_classes_and_libraries() {
    let dir = machine();
    let library = Zip::new().file("Base.class", class("Base", "java/lang/Object"));
    Zip::new()
        .file("WEB-INF/classes/Page.class", class("Page", "Base"))
        .file("WEB-INF/lib/base.jar", library.bytes())
        .write(dir.path().join("app.war"));
    let (_, out, _) = jvmkit(&dir, "verify --jdk jdk app.war --all");
    assert!(
        out.contains("ok Page (#1, ")
            && out.contains("ok Base (#2, app.war!/WEB-INF/lib/base.jar)")
    );
}

#[test]
fn an_archive_is_written_and_then_gives_the_same_report() {
    let dir = machine();
    write(dir.path().join("Lone.class"), class("x/Sub", "a/Bad"));
    let run =
        || jvmkit(&dir, "verify --jdk jdk Lone.class --cp app.jar --archive index --format json");
    let first = run();
    assert!(
        first.1.starts_with(r#"{"class":"x/Sub","#) && first.1.contains(r#""supertype":"a/Bad""#)
    );
    assert!(fs::exists(dir.path().join("index")).unwrap());
    assert_eq!(first, run());
}

#[test]
#[cfg(feature = "perf")]
fn the_saved_counters_match_the_summary() {
    let dir = machine();
    let (_, out, _) = jvmkit(&dir, "verify --jdk jdk --perf-file counters --format json");
    let (_, counters, _) = jvmkit(&dir, "perf counters --format json");
    let counters: Value = serde_json::from_str(&counters).unwrap();
    assert_eq!(counters["java.cls.loadedClasses"], summary(&out)["ok"]);
    assert_eq!(counters["sun.cls.verifiedClasses"], json!(10));
    assert_eq!(jvmkit(&dir, "verify --jdk jdk --perf-file gone/counters").0, 2);
}

#[test]
#[cfg(feature = "trace")]
fn a_trace_of_the_sweep_can_be_formatted() {
    let dir = machine();
    write(dir.path().join("sweep.tdf"), include_str!("../sweep.tdf"));
    jvmkit(&dir, "verify --jdk jdk app.jar --trace maximal=sweep,output=sweep.trc");
    let (_, out, _) = jvmkit(&dir, "trace format sweep.trc --catalog sweep.tdf");
    for text in ["class 1 a/Bad", "loaded java/lang/Object from the JDK", "class is shadowed"] {
        assert!(out.contains(text), "{text} in {out}");
    }
    assert_eq!(jvmkit(&dir, "verify --trace nonsense").0, 2);
}

#[test]
fn the_environment_decides_on_colour() {
    let dir = machine();
    let is_coloured = |variables: &[&str]| {
        let mut command = command(dir.path(), "verify --jdk jdk app.jar");
        command.envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&b'\x1b')
    };
    let cases: [&[&str]; 3] = [&[], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]];
    assert_eq!(cases.map(is_coloured), [false, true, false]);
}

#[test]
fn a_folder_of_jars_is_judged_and_an_unreadable_one_fails_the_run() {
    let dir = machine();
    Zip::new().file("A.class", class("A", "B")).write(dir.path().join("lib/a.jar"));
    Zip::new().file("B.class", class("B", "java/lang/Object")).write(dir.path().join("lib/b.jar"));
    let verify = |target: &str| {
        let (status, out, _) = jvmkit(&dir, &format!("verify --jdk jdk --format json {target}"));
        (status, summary(&out)["ok"].clone())
    };
    assert_eq!(["lib", "lib/*"].map(verify), [(0, json!(2)), (0, json!(2))]);
    write(dir.path().join("lib/cut.jar"), "PK");
    assert_eq!(verify("lib"), (2, json!(2)));
}

#[test]
fn the_jars_in_a_class_folder_are_its_resources() {
    let dir = machine();
    write(dir.path().join("out/A.class"), class("A", "B"));
    Zip::new().file("B.class", class("B", "java/lang/Object")).write(dir.path().join("out/b.jar"));
    write(dir.path().join("out/junk.jar"), "PK");
    let (status, out, _) = jvmkit(&dir, "link --strict --jdk jdk out");
    assert_eq!(status, 1);
    assert!(out.contains("B, needed by A"), "{out}");
}

#[test]
fn each_war_has_its_own_classes_and_sees_what_the_ear_shares() {
    let dir = machine();
    let add = |war: &str, name: &str, bytes: Vec<u8>| {
        write(dir.path().join(format!("shop.ear/{war}.war/WEB-INF/classes/{name}.class")), bytes)
    };
    let shared = Zip::new().file("Shared.class", class("Shared", "java/lang/Object"));
    shared.write(dir.path().join("shop.ear/lib/shared.jar"));
    add("a", "Both", class("Both", "Shared"));
    add("b", "Both", class("Both", "Shared"));
    add("a", "OnlyInA", class("OnlyInA", "Both"));
    let verify = |targets: &str| {
        let (status, out, _) =
            jvmkit(&dir, &format!("verify --strict --jdk jdk --format json {targets}"));
        (status, summary(&out)["ok"].clone())
    };
    assert_eq!(verify("shop.ear"), (0, json!(4)));
    add("b", "Nosy", class("Nosy", "OnlyInA"));
    assert_eq!(verify("shop.ear"), (1, json!(4)));

    // Named one by one, they are one class path: `Nosy` loads, and the second `Both` is shadowed.
    let parts = "shop.ear/a.war/WEB-INF/classes shop.ear/b.war/WEB-INF/classes shop.ear/lib";
    assert_eq!(verify(parts), (0, json!(4)));
}
