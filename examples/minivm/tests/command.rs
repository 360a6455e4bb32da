//! The command, on built classes. `cargo xtask conformance` compares Java programs with `java`.

use std::process::Command;

use vm_classfile::AccessFlags;
use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::instruction::Opcode::*;
use vm_classpath::Jdk;

/// The exit status, and all that was printed.
fn run(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn minivm() -> Command {
    Command::new(env!("CARGO_BIN_EXE_minivm"))
}

/// Runs the class `name`, beside a class `Main` with this code. `None` if there is no JDK 17.
fn run_built(name: &str, main: impl FnOnce(&mut CodeBuilder<'_>)) -> Option<(Option<i32>, String)> {
    let debian = format!(
        "/usr/lib/jvm/java-17-openjdk-{}",
        std::env::consts::ARCH.replace("x86_64", "amd64")
    );
    let mut jdks = Jdk::discover().ok().flatten().into_iter().chain(Jdk::open(debian));
    let Some(jdk) = jdks.find(|jdk| jdk.release() == 17) else {
        assert!(std::env::var_os("CI").is_none(), "CI needs a JDK 17");
        eprintln!("skipped: there is no JDK 17");
        return None;
    };
    let classes = tempfile::tempdir().unwrap();
    let mut class = ClassBuilder::new("Main");
    class.method(AccessFlags::PUBLIC | AccessFlags::STATIC, "main", "([Ljava/lang/String;)V", main);
    std::fs::write(classes.path().join("Main.class"), class.build().unwrap()).unwrap();
    let mut command = minivm();
    command.arg("--jdk").arg(jdk.home()).arg("-cp").arg(classes.path());
    Some(run(command.args([name, "an argument"])))
}

#[test]
fn bad_usage_is_named() {
    let cases: [(&[&str], &str); 5] = [
        (&[], "no main class"),
        (&["-cp"], "-cp needs a value"),
        (&["-Xmx1k", "Main"], "-Xmx1k is not a size"),
        (&["-Xmx9g", "Main"], "-Xmx9g is not a size"),
        (&["-Xfast", "Main"], "there is no option -Xfast"),
    ];
    for (arguments, complaint) in cases {
        let (status, text) = run(minivm().args(arguments));
        assert!(status == Some(2) && text.contains(complaint), "{arguments:?}: {text}");
    }
}

#[test]
fn main_prints_its_argument() {
    let Some(outcome) = run_built("Main", |code| {
        code.field(Getstatic, "java/lang/System", "out", "Ljava/io/PrintStream;")
            .ops([Aload0, Iconst0, Aaload])
            .invoke(Invokevirtual, "java/io/PrintStream", "println", "(Ljava/lang/String;)V")
            .op(Return);
    }) else {
        return;
    };
    assert_eq!(outcome, (Some(0), "an argument\n".into()));
}

#[test]
fn a_missing_main_class_gives_javas_error() {
    let Some(outcome) = run_built("Absent", |code| _ = code.op(Return)) else { return };
    let error = "Error: Could not find or load main class Absent\n\
                 Caused by: java.lang.ClassNotFoundException: Absent\n";
    assert_eq!(outcome, (Some(1), error.into()));
}

#[test]
fn an_unverifiable_main_class_gives_javas_error() {
    let Some((status, text)) = run_built("Main", |code| _ = code.ops([Aload0, Ineg, Return]))
    else {
        return;
    };
    let error = "Error: Unable to initialize main class Main\nCaused by: java.lang.VerifyError: ";
    assert!(status == Some(1) && text.starts_with(error), "{text}");
}

#[test]
fn what_is_missing_is_named() {
    let Some((status, text)) = run_built("Main", |code| {
        code.op_with(New, "java/lang/Thread")
            .op(Dup)
            .invoke(Invokespecial, "java/lang/Thread", "<init>", "()V")
            .invoke(Invokevirtual, "java/lang/Thread", "start", "()V")
            .op(Return);
    }) else {
        return;
    };
    let error = "minivm does not support starting a thread\n\tat java.base/java.lang.Thread.start0";
    assert!(status == Some(3) && text.starts_with(error), "{text}");
}
