//! The command, on built classes. `cargo xtask conformance` compares Java programs with `java`.

use std::process::Command;

use vm_classfile::AccessFlags;
use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::descriptor::Primitive;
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

fn jdk() -> Option<Jdk> {
    let debian = format!(
        "/usr/lib/jvm/java-17-openjdk-{}",
        std::env::consts::ARCH.replace("x86_64", "amd64")
    );
    let mut jdks = Jdk::discover().ok().flatten().into_iter().chain(Jdk::open(debian));
    let jdk = jdks.find(|jdk| jdk.release() == 17);
    if jdk.is_none() {
        assert!(std::env::var_os("CI").is_none(), "CI needs a JDK 17");
        eprintln!("skipped: there is no JDK 17");
    }
    jdk
}

/// Runs the class `name`, beside a class `Main` with this code. `None` if there is no JDK 17.
fn run_built(name: &str, main: impl FnOnce(&mut CodeBuilder<'_>)) -> Option<(Option<i32>, String)> {
    run_with(minivm(), &[name, "an argument"], ClassBuilder::new("Main"), main)
}

/// The same, with this command and arguments, and with more in the class.
fn run_with(
    mut command: Command,
    arguments: &[&str],
    mut class: ClassBuilder,
    main: impl FnOnce(&mut CodeBuilder<'_>),
) -> Option<(Option<i32>, String)> {
    let jdk = jdk()?;
    let classes = tempfile::tempdir().unwrap();
    class.method(AccessFlags::PUBLIC | AccessFlags::STATIC, "main", "([Ljava/lang/String;)V", main);
    std::fs::write(classes.path().join("Main.class"), class.build().unwrap()).unwrap();
    command.arg("--jdk").arg(jdk.home()).arg("-cp").arg(classes.path());
    Some(run(command.args(arguments)))
}

#[test]
fn bad_usage_is_named() {
    let cases: [(&[&str], &str); 6] = [
        (&[], "no main class"),
        (&["-cp"], "-cp needs a value"),
        (&["-Xmx1k", "Main"], "-Xmx1k: it is not a size"),
        (&["-Xms2g", "-Xmx1g", "Main"], "-Xms is larger than -Xmx"),
        (&["-Djava.ext.dirs=lib", "Main"], "it ended with Java 8"),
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
fn it_runs_under_a_limit_on_its_addresses() {
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -v 4000000 && exec \"$0\" \"$@\""]).arg(minivm().get_program());
    let allocate =
        |code: &mut CodeBuilder<'_>| _ = code.int(100 << 20).newarray(Primitive::Byte).op(Return);
    let Some(outcome) = run_with(shell, &["Main"], ClassBuilder::new("Main"), allocate) else {
        return;
    };
    assert_eq!(outcome, (Some(0), String::new()));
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
    let (status, text) = run(minivm().args(["-javaagent:agent.jar", "Main"]));
    assert!(status == Some(3) && text.contains("minivm has no JVMTI"), "{text}");
}

/// How many calls deep a recursion gets before its `StackOverflowError`.
fn depth_of_recursion(mode: &str, stack: &str) -> Option<usize> {
    let mut class = ClassBuilder::new("Main");
    class.field(AccessFlags::STATIC, "depth", "I");
    class.method(AccessFlags::STATIC, "dive", "()V", |code| {
        code.field(Getstatic, "Main", "depth", "I").ops([Iconst1, Iadd]);
        code.field(Putstatic, "Main", "depth", "I");
        code.invoke(Invokestatic, "Main", "dive", "()V").op(Return);
    });
    let (status, text) = run_with(minivm(), &[mode, stack, "Main"], class, |code| {
        let start = code.here();
        code.invoke(Invokestatic, "Main", "dive", "()V").op(Return);
        let end = code.here();
        code.catch(start, end, end, "java/lang/StackOverflowError")
            .field(Getstatic, "java/lang/System", "out", "Ljava/io/PrintStream;")
            .field(Getstatic, "Main", "depth", "I")
            .invoke(Invokevirtual, "java/io/PrintStream", "print", "(I)V")
            .op(Return);
    })?;
    assert_eq!(status, Some(0), "{text}");
    Some(text.parse().unwrap())
}

/// HotSpot's interpreter gets about 10,000 calls deep in its default mebibyte.
#[test]
fn a_stack_is_as_deep_as_hotspots_and_grows_with_its_size() {
    for mode in ["-Xint", "-Xcomp:none"] {
        let [Some(usual), Some(larger)] =
            ["-Xss1m", "-Xss4m"].map(|it| depth_of_recursion(mode, it))
        else {
            return;
        };
        assert!(usual > 10_000 && larger > 3 * usual, "{mode}: {usual} and {larger} frames");
    }
}

#[test]
fn an_array_is_limited_by_its_length_and_by_the_heap() {
    for (length, why) in
        [(i32::MAX - 1, "Requested array size exceeds VM limit"), (i32::MAX - 2, "Java heap space")]
    {
        let allocate =
            |code: &mut CodeBuilder<'_>| _ = code.int(length).newarray(Primitive::Byte).op(Return);
        let outcome = run_with(minivm(), &["-Xmx64m", "Main"], ClassBuilder::new("Main"), allocate);
        let Some((status, text)) = outcome else { return };
        assert!(status == Some(1) && text.contains(&format!("OutOfMemoryError: {why}")), "{text}");
    }
}

#[test]
fn dead_classes_are_unloaded_though_the_heap_is_far_from_full() {
    let directory = tempfile::tempdir().unwrap();
    let (large, source) =
        (directory.path().join("Large.class"), directory.path().join("Many.java"));
    let mut class = ClassBuilder::new("Large");
    class.constant(Const::string("x".repeat(60_000)));
    std::fs::write(&large, class.build().unwrap()).unwrap();
    let program = r#"public class Many extends ClassLoader {
        public static void main(String[] args) throws Exception {
            byte[] file = new java.io.FileInputStream(args[0]).readAllBytes();
            for (int n = 0; n < 1000; n++) new Many().defineClass("Large", file, 0, file.length);
        }
    }"#;
    std::fs::write(&source, program).unwrap();
    let Some(jdk) = jdk() else { return };
    let mut command = minivm();
    command.arg("--jdk").arg(jdk.home()).args(["-Xms1g", "-verbose:class"]).args([source, large]);
    let (status, text) = run(&mut command);
    assert!(status == Some(0) && text.contains("unloading class Large"), "{text}");
}

#[test]
fn a_log_does_not_replace_a_jar() {
    let (directory, contents) = (tempfile::tempdir().unwrap(), b"PK\x03\x04 and a program");
    let jar = directory.path().join("app.jar");
    std::fs::write(&jar, contents).unwrap();
    for option in ["-Xverbosegclog:", "-Xtrace:maximal=minivm,output="] {
        let arguments = [&*format!("{option}{}", jar.display()), "Main"];
        let Some((_, text)) =
            run_with(minivm(), &arguments, ClassBuilder::new("Main"), |code| _ = code.op(Return))
        else {
            return;
        };
        assert!(text.contains("the log would overwrite a jar"), "{text}");
        assert_eq!(std::fs::read(&jar).unwrap(), contents);
    }
}
