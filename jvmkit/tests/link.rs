//! `jvmkit link`, on two versions of one library and a machine without a JDK.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;
use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::{self, *};
use vm_classfile::pool::HandleKind;
use vm_classfile::{AccessFlags, ClassFile};

const PUBLIC: AccessFlags = AccessFlags::PUBLIC;
const STATIC: AccessFlags = AccessFlags::STATIC;
const ABSTRACT: AccessFlags = AccessFlags::ABSTRACT;
const NATIVE: AccessFlags = AccessFlags::NATIVE;

struct Machine(TempDir);

impl Machine {
    /// It has the sample as its JDK, and the library in `old` and `new`.
    fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        machine.write("jdk/lib/rt.jar", include_bytes!("../sample/sample.jar"));
        machine.add(
            "old",
            ClassBuilder::new("lib/Base").declare_method(PUBLIC | STATIC | NATIVE, "gone", "()V"),
        );
        machine.add(
            "old",
            ClassBuilder::new("lib/Api")
                .superclass("lib/Base")
                .declare_method(PUBLIC | STATIC | NATIVE, "hidden", "()V")
                .declare_method(PUBLIC | STATIC | NATIVE, "changed", "()V")
                .field(PUBLIC | STATIC, "count", "I"),
        );
        machine.add("old", &ClassBuilder::new_interface("lib/Service"));
        machine.add(
            "new",
            ClassBuilder::new("lib/Api")
                .flags(PUBLIC | ABSTRACT)
                .declare_method(STATIC | NATIVE, "hidden", "()V")
                .declare_method(PUBLIC | NATIVE, "changed", "()V"),
        );
        machine.add(
            "new",
            ClassBuilder::new_interface("lib/Service").declare_method(
                PUBLIC | ABSTRACT,
                "added",
                "()V",
            ),
        );
        machine
    }

    fn write(&self, path: &str, bytes: &[u8]) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn add(&self, directory: &str, class: &ClassBuilder) {
        let bytes = class.clone().release(8).build().unwrap();
        self.write(
            &format!("{directory}/{}.class", ClassFile::parse(&bytes).unwrap().name()),
            &bytes,
        );
    }

    /// Adds a class to `app`, whose method `run` has this code.
    fn add_user(&self, name: &str, write: impl FnOnce(&mut CodeBuilder<'_>)) {
        self.add(
            "app",
            ClassBuilder::new(name).method(STATIC, "run", "()V", |code| {
                write(code);
                code.op(Return);
            }),
        );
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
        command.env_clear().current_dir(self.0.path()).args(["link", "--jdk", "jdk", "app"]);
        command.args(arguments.split(' '));
        command
    }

    /// The exit status and the output.
    fn link(&self, arguments: &str) -> (i32, String) {
        let output = self.command(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    /// The class, its status and the error of each problem.
    fn problems(&self, class_path: &str) -> Vec<String> {
        let (_, output) = self.link(&format!("--cp {class_path} --format json"));
        let mut problems = Vec::new();
        for line in output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            for problem in line["problems"].as_array().into_iter().flatten() {
                let parts = [&line["class"], &line["status"], &problem["error"]];
                problems.push(parts.map(|part| part.as_str().unwrap()).join(" "));
            }
        }
        problems
    }
}

fn call(name: &'static str) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| _ = code.invoke(Invokestatic, "lib/Api", name, "()V")
}

#[test]
fn all_six_errors_are_found_against_the_new_version_and_none_against_the_old() {
    let machine = Machine::new();
    machine.add("app", ClassBuilder::new("A").interface("lib/Service"));
    machine.add_user("B", call("hidden"));
    machine.add_user("C", call("changed"));
    machine.add_user("D", |code| _ = code.op_with(New, "lib/Api"));
    machine.add_user("E", |code| _ = code.field(Getstatic, "lib/Api", "count", "I"));
    machine.add_user("F", call("gone"));
    machine.add("app", ClassBuilder::new("G").flags(ABSTRACT).interface("lib/Service"));
    assert_eq!(machine.link("--cp old").0, 0);
    let expected = [
        "A failed AbstractMethodError",
        "B failed IllegalAccessError",
        "C failed IncompatibleClassChangeError",
        "D failed InstantiationError",
        "E failed NoSuchFieldError",
        "F failed NoSuchMethodError",
    ];
    assert_eq!(machine.problems("new"), expected);
}

#[test]
fn findings_are_grouped_and_name_the_shadowed_copy_that_has_the_member() {
    let machine = Machine::new();
    machine.add_user("A", call("gone"));
    machine.add_user("B", |code| (0..2).for_each(|_| call("gone")(code)));
    let expected = "\
app needs lib/Api.gone()V from new
  two versions of one library: old is shadowed; keep only the one that it was built against

NoSuchMethodError: there is no method lib/Api.gone()V
  lib/Api is in new
  the shadowed copy of lib/Api in old has it
  from A in run()V at offset 0 (invokestatic) (app)
  from B in run()V at offset 0 (invokestatic) (app)
copies differ: new wins over old
  lib/Api
    only the shadowed copy has the supertype lib/Base
    only the shadowed copy has count:I
2 findings fail the run
2 classes, 0 methods: 0 ok, 2 failed, 0 unresolved, 0 shadowed
";
    assert_eq!(machine.link("--cp new:old"), (1, expected.to_owned()));
}

#[test]
fn handles_in_bootstrap_arguments_are_resolved_and_unused_constants_are_not() {
    let machine = Machine::new();
    let handle = |class, name| {
        Const::method_handle(HandleKind::InvokeStatic, Const::method(class, name, "()V"))
    };
    let site = Const::call_site(handle("Lambda", "run"), [handle("lib/Api", "gone")], "f", "()V");
    machine.add_user("Lambda", |code| _ = code.op_with(Invokedynamic, site));
    machine.add_user("Unused", |code| _ = code.constant(handle("lib/Api", "gone")));
    assert_eq!(machine.problems("new"), ["Lambda failed NoSuchMethodError"]);
}

#[test]
fn a_constructor_reference_to_a_class_that_became_abstract_is_found() {
    let machine = Machine::new();
    machine.add("old", ClassBuilder::new("lib/Made").default_constructor());
    machine
        .add("new", ClassBuilder::new("lib/Made").flags(PUBLIC | ABSTRACT).default_constructor());
    let constructor = Const::method("lib/Made", "<init>", "()V");
    let handle = Const::method_handle(HandleKind::NewInvokeSpecial, constructor);
    machine.add_user("A", |code| _ = code.ldc(handle));
    assert_eq!(machine.link("--cp old").0, 0);
    assert_eq!(machine.problems("new"), ["A failed InstantiationError"]);
}

#[test]
fn a_target_with_a_missing_circular_or_broken_supertype_gives_that_error() {
    let machine = Machine::new();
    for (name, superclass) in
        [("Orphan", "Gone"), ("Ping", "Pong"), ("Pong", "Ping"), ("Heir", "Broken")]
    {
        machine.add("odd", ClassBuilder::new(name).superclass(superclass));
    }
    machine.write("odd/Broken.class", b"\xca\xfe\xba\xbe\0\0\0\x34");
    for (user, target) in [("A", "Orphan"), ("B", "Ping"), ("C", "Heir")] {
        machine.add_user(user, |code| _ = code.op_with(New, target).ldc(Const::class(target)));
    }
    let mut problems = machine.problems("odd");
    problems.dedup();
    let expected = [
        "A unresolved NoClassDefFoundError",
        "B failed ClassCircularityError",
        "C failed ClassFormatError",
    ];
    assert_eq!(problems, expected);
}

impl Machine {
    /// Adds the class `Main`, with this code in `main`.
    fn add_main(&self, write: impl FnOnce(&mut CodeBuilder<'_>)) {
        let mut main = ClassBuilder::new("Main");
        main.method(PUBLIC | STATIC, "main", "([Ljava/lang/String;)V", |code| {
            write(code);
            code.op(Return);
        });
        self.add("app", &main);
    }

    fn add_to_jdk<'a>(&self, classes: impl IntoIterator<Item = &'a mut ClassBuilder>) {
        let built = Vec::from_iter(classes.into_iter().map(|class| {
            let bytes = class.release(8).build().unwrap();
            (format!("{}.class", ClassFile::parse(&bytes).unwrap().name()), bytes)
        }));
        let files = Vec::from_iter(built.iter().map(|(name, bytes)| (&**name, &**bytes)));
        self.write_jar("jdk/lib/resources.jar", &files);
    }

    fn write_jar(&self, path: &str, files: &[(&str, &[u8])]) {
        let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, bytes) in files {
            jar.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            jar.write_all(bytes).unwrap();
        }
        self.write(path, jar.finish().unwrap().get_ref());
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }
}

fn run(class: &'static str) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| _ = code.invoke(Invokestatic, class, "run", "()V")
}

/// Code under a handler that ends with `end`.
fn catching(
    class: &'static str,
    end: Opcode,
    body: impl Fn(&mut CodeBuilder<'_>),
) -> impl Fn(&mut CodeBuilder<'_>) {
    handling(class, move |code| _ = code.op(end), body)
}

fn handling(
    class: &'static str,
    handle: impl Fn(&mut CodeBuilder<'_>),
    body: impl Fn(&mut CodeBuilder<'_>),
) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| {
        let (start, after) = (code.here(), code.label());
        body(code);
        let stop = code.here();
        code.jump(Goto, after);
        let handler = code.here();
        handle(code.catch(start, stop, handler, class));
        code.place(after);
    }
}

const THROWABLE: &str = "java/lang/Throwable";
const NO_SUCH_METHOD: &str = "java/lang/NoSuchMethodError";

#[test]
fn a_reference_is_guarded_only_by_a_handler_that_catches_its_error_and_goes_on() {
    for (class, end, status) in
        [(THROWABLE, Pop, 0), (THROWABLE, Athrow, 1), ("java/lang/Exception", Pop, 1)]
    {
        let machine = Machine::new();
        machine.add_user("A", catching(class, end, call("gone")));
        let (found, output) = machine.link("--cp new");
        assert_eq!(
            (found, output.contains("guarded: NoSuchMethodError")),
            (status, status == 0),
            "{output}"
        );
    }
}

#[test]
fn a_caller_guards_by_naming_the_error_and_not_by_catching_everything() {
    for (class, status) in [(NO_SUCH_METHOD, 0), (THROWABLE, 1)] {
        let machine = Machine::new();
        let mut error = ClassBuilder::new(NO_SUCH_METHOD);
        machine.add_to_jdk([error.superclass(THROWABLE)]);
        machine.add_user("A", call("gone"));
        machine.add_main(catching(class, Pop, run("A")));
        assert_eq!(machine.link("--cp new --main Main").0, status, "{class}");
    }
}

#[test]
fn main_reports_only_what_it_reaches_with_a_chain_and_fails_on_a_missing_class() {
    let machine = Machine::new();
    machine.add_user("Unused", call("gone"));
    machine.add_user("A", run("Lib"));
    machine.add(
        "more",
        ClassBuilder::new("Lib").method(PUBLIC | STATIC, "run", "()V", |code| {
            code.op_with(New, "opt/Gone").op(Return);
        }),
    );
    machine.add_main(run("A"));
    let expected = "\
more needs 1 class that no entry has, in opt
  add the jar that has them, or --ignore them if that part is never used

NoClassDefFoundError: opt/Gone is not on the class path
  from Lib in run()V at offset 0 (new) (more)
    reached from A.run()V
    reached from Main.main([Ljava/lang/String;)V
Reflection is not followed: add a --main for each class that is loaded by its name.
1 finding fails the run
3 classes, 3 methods: 2 ok, 0 failed, 1 unresolved, 0 shadowed
";
    assert_eq!(machine.link("--cp new:more --main Main"), (1, expected.to_owned()));
    for (more, status) in [
        ("--ignore opt", 0),
        ("--ignore Lib", 0),
        ("--ignore op", 1),
        ("--main Unused --ignore opt", 1),
        ("--main Typo", 2),
    ] {
        assert_eq!(machine.link(&format!("--cp new:more --main Main {more}")).0, status, "{more}");
    }
}

const LINKAGE: &str = "java/lang/LinkageError";
const LOADER: &str = "java/util/ServiceLoader";
const METAFACTORY: &str = "java/lang/invoke/LambdaMetafactory";

impl Machine {
    /// Its JDK has some more classes, and `Needy.run` needs the missing `opt/deeper/Gone`.
    fn with_needy_class() -> Self {
        let (machine, flags) = (Self::new(), PUBLIC | STATIC | NATIVE);
        machine.add_to_jdk([
            ClassBuilder::new(LINKAGE).superclass(THROWABLE),
            ClassBuilder::new("java/lang/System").declare_method(flags, "exit", "(I)V"),
            ClassBuilder::new("java/lang/Boolean").declare_method(
                flags,
                "getBoolean",
                "(Ljava/lang/String;)Z",
            ),
            ClassBuilder::new("java/lang/Thread").default_constructor().declare_method(
                PUBLIC | NATIVE,
                "run",
                "()V",
            ),
            ClassBuilder::new("java/security/AccessController").declare_method(
                flags,
                "doPrivileged",
                "(Ljava/lang/Object;)V",
            ),
            ClassBuilder::new(LOADER).declare_method(flags, "load", "()V"),
            ClassBuilder::new(METAFACTORY).declare_method(flags, "metafactory", "()V"),
        ]);
        machine.add_user("Needy", |code| _ = code.op_with(New, "opt/deeper/Gone"));
        machine
    }

    /// Whether a program with this `main` fails for the missing class. It may fail for nothing else.
    #[track_caller]
    fn misses_class(&self, main: impl FnOnce(&mut CodeBuilder<'_>)) -> bool {
        self.add_main(main);
        let (status, output) = self.link("--cp new --main Main");
        let is_missed =
            output.contains("1 finding fails") && output.contains("\nNoClassDefFoundError: opt/");
        assert_eq!(status, i32::from(is_missed), "{output}");
        is_missed
    }
}

fn make(class: &'static str) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| _ = code.op_with(New, class).op(Dup).invoke(Invokespecial, class, "<init>", "()V")
}

fn need(code: &mut CodeBuilder<'_>) {
    code.invoke(Invokestatic, "opt/Gone", "run", "()V");
}

#[test]
fn a_test_for_an_optional_class_guards_only_its_own_branch_and_package() {
    let machine = Machine::with_needy_class();
    let mut probe = ClassBuilder::new("Probe");
    for (name, class) in [("hasOpt", "opt.Gone"), ("hasZip", "zip.Gone")] {
        probe.method(STATIC, name, "()Z", |code| {
            catching(THROWABLE, Pop, |code| _ = code.ldc(class).op(Pop))(code);
            code.ops([Iconst0, Ireturn]);
        });
    }
    probe.method(STATIC, "isSet", "()Z", |code| {
        code.ldc("opt.Debug")
            .invoke(Invokestatic, "java/lang/Boolean", "getBoolean", "(Ljava/lang/String;)Z")
            .op(Ireturn);
    });
    machine.add("app", &probe);
    let behind = |code: &mut CodeBuilder<'_>, test: &str, skip| {
        let after = code.label();
        run("Needy")(code.invoke(Invokestatic, "Probe", test, "()Z").jump(skip, after));
        code.place(after);
    };
    assert!(!machine.misses_class(|code| behind(code, "hasOpt", Ifeq)));
    assert!(machine.misses_class(|code| behind(code, "hasOpt", Ifne)));
    assert!(machine.misses_class(|code| behind(code, "isSet", Ifeq)));
    assert!(machine.misses_class(|code| {
        behind(code, "hasOpt", Ifeq);
        behind(code, "hasZip", Ifeq);
    }));
    assert!(machine.misses_class(|code| {
        behind(code, "hasOpt", Ifeq);
        run("Needy")(code);
    }));
}

#[test]
fn a_handler_for_anything_does_not_guard_what_the_jdk_calls_later() {
    let machine = Machine::with_needy_class();
    let mut worker = ClassBuilder::new("Worker");
    worker.superclass("java/lang/Thread").default_constructor().method(
        PUBLIC,
        "run",
        "()V",
        |code| {
            need(code);
            code.op(Return);
        },
    );
    machine.add("app", &worker);
    assert!(machine.misses_class(catching(THROWABLE, Pop, |code| {
        make("Worker")(code);
        code.op(Pop);
    })));
}

#[test]
fn no_call_arrives_at_an_object_that_is_tried_and_cannot_be_made() {
    for (failing, is_missed) in [("<init>", false), ("<clinit>", false), ("neither", true)] {
        let machine = Machine::with_needy_class();
        let mut base = ClassBuilder::new("Base");
        for (flags, name) in [(PUBLIC, "<init>"), (STATIC, "<clinit>"), (PUBLIC, "go")] {
            base.method(flags, name, "()V", |code| {
                if name == "<init>" {
                    code.op(Aload0).invoke(Invokespecial, "java/lang/Object", name, "()V");
                }
                if name == failing || name == "go" {
                    need(code);
                }
                code.op(Return);
            });
        }
        machine.add("app", &base);
        machine.add("app", ClassBuilder::new("Heir").superclass("Base").default_constructor());
        for (made, caught) in [("Base", THROWABLE), ("Heir", THROWABLE), ("Heir", LINKAGE)] {
            let main = |code: &mut CodeBuilder<'_>| {
                catching(caught, Pop, |code| {
                    make(made)(code);
                    code.op(Pop);
                })(code);
                code.op(AconstNull).invoke(Invokevirtual, "Base", "go", "()V");
            };
            assert_eq!(machine.misses_class(main), is_missed, "{failing} {made} {caught}");
        }
    }
}

#[test]
fn a_handler_that_exits_in_a_helper_or_throws_on_the_errors_path_is_no_guard() {
    let machine = Machine::with_needy_class();
    machine.add_user("Die", |code| {
        _ = code.op(Iconst1).invoke(Invokestatic, "java/lang/System", "exit", "(I)V")
    });
    machine.add_user("Log", |_| {});
    for (helper, is_missed) in [("Die", true), ("Log", false)] {
        let main = handling(THROWABLE, |code| run(helper)(code.op(Pop)), need);
        assert_eq!(machine.misses_class(main), is_missed, "{helper}");
    }
    let other = "java/lang/Exception";
    for (class, keep, is_missed) in
        [(other, Ifne, true), (other, Ifeq, false), (LINKAGE, Ifne, false), (LINKAGE, Ifeq, true)]
    {
        let handle = |code: &mut CodeBuilder<'_>| {
            let kept = code.label();
            code.ops([Astore1, Aload1]).op_with(Instanceof, class).jump(keep, kept);
            code.ops([Aload1, Athrow]).place(kept);
        };
        assert_eq!(
            machine.misses_class(handling(THROWABLE, handle, need)),
            is_missed,
            "{class} {keep:?}"
        );
    }
}

#[test]
fn a_caller_does_not_catch_an_error_that_was_wrapped() {
    let machine = Machine::with_needy_class();
    let wrap = |code: &mut CodeBuilder<'_>| {
        make("java/lang/RuntimeException")(code.op(Pop));
        code.op(Athrow);
    };
    machine.add_user("WrapsOwn", handling(LINKAGE, wrap, need));
    machine.add_user("WrapsCall", handling(LINKAGE, wrap, run("Needy")));
    machine.add_user("PassesOn", catching(LINKAGE, Athrow, need));
    for (callee, is_missed) in [("WrapsOwn", true), ("WrapsCall", true), ("PassesOn", false)] {
        assert_eq!(
            machine.misses_class(catching(LINKAGE, Pop, run(callee))),
            is_missed,
            "{callee}"
        );
    }
}

#[test]
fn a_lambda_is_not_guarded_where_it_is_made_unless_it_runs_there() {
    let machine = Machine::with_needy_class();
    let handle = |class, name| {
        Const::method_handle(HandleKind::InvokeStatic, Const::method(class, name, "()V"))
    };
    let arguments = [Const::method_type("()V"), handle("Needy", "run"), Const::method_type("()V")];
    let site =
        Const::call_site(handle(METAFACTORY, "metafactory"), arguments, "added", "()Llib/Service;");
    assert!(machine.misses_class(
        catching(LINKAGE, Pop, |code| _ = code.op_with(Invokedynamic, site.clone()).op(Pop))
    ));
    assert!(!machine.misses_class(catching(LINKAGE, Pop, |code| {
        code.op_with(Invokedynamic, site.clone());
        code.invoke(
            Invokestatic,
            "java/security/AccessController",
            "doPrivileged",
            "(Ljava/lang/Object;)V",
        );
    })));
}

#[test]
fn a_service_is_loaded_whatever_other_class_its_method_names() {
    let machine = Machine::with_needy_class();
    machine.write("app/META-INF/services/lib.Service", b"Gone");
    machine.add_main(|code| {
        code.ldc(Const::class("lib/Service")).ldc(Const::class("lib/Api"));
        code.invoke(Invokestatic, LOADER, "load", "()V");
    });
    let (status, output) = machine.link("--cp new --main Main");
    assert!(status == 1 && output.contains("ServiceConfigurationError"), "{output}");
}

#[test]
fn main_is_public_and_static_with_arguments_before_java_25() {
    let machine = Machine::new();
    let mut shy = ClassBuilder::new("Shy");
    machine.add("app", shy.declare_method(STATIC | NATIVE, "main", "([Ljava/lang/String;)V"));
    let mut servlet = ClassBuilder::new("Servlet");
    servlet.default_constructor().declare_method(PUBLIC | NATIVE, "main", "()V");
    machine.add(
        "app",
        servlet.method(PUBLIC, "serve", "()V", |code| _ = code.op_with(New, "opt/Gone").op(Return)),
    );
    for class in ["Shy", "Servlet"] {
        assert_eq!(machine.link(&format!("--main {class}")).0, 1, "{class}");
        assert_eq!(machine.link(&format!("--main {class} --release 25")).0, 0, "{class}");
    }
}

#[test]
fn a_baseline_is_whole_and_alone_wherever_the_report_goes() {
    let machine = Machine::new();
    machine.add_user("A", call("gone"));
    let text = "jvmkit-link-baseline 1\nNoSuchMethodError A.run()V -> lib/Api.gone()V\n";
    let output = machine.command("--cp new --write-baseline -").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), text);
    assert!(String::from_utf8_lossy(&output.stderr).contains("1 in the baseline"));

    // A new finding is written at once, and so meets the closed pipe before the run is over.
    machine.write("empty", b"jvmkit-link-baseline 1\n");
    let mut link =
        machine.command("--cp new --baseline empty --write-baseline known --format json");
    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(link.stdout(closed).stderr(Stdio::null()).status().unwrap().code(), Some(1));
    assert_eq!(machine.read("known"), text);
}

#[test]
fn a_virtual_call_reaches_only_the_classes_that_are_instantiated() {
    for (made, status) in [("Sound", 0), ("Broken", 1)] {
        let machine = Machine::new();
        let mut sound = ClassBuilder::new("Sound");
        machine
            .add("app", sound.default_constructor().declare_method(PUBLIC | NATIVE, "go", "()V"));
        let mut broken = ClassBuilder::new("Broken");
        broken.superclass("Sound").default_constructor().method(PUBLIC, "go", "()V", |code| {
            call("gone")(code);
            code.op(Return);
        });
        machine.add("app", &broken);
        machine.add_main(|code| {
            code.op_with(New, made).op(Dup).invoke(Invokespecial, made, "<init>", "()V");
            code.invoke(Invokevirtual, "Sound", "go", "()V");
        });
        assert_eq!(machine.link("--cp new --main Main").0, status, "{made}");
    }
}

#[test]
fn a_baseline_accepts_old_findings_wherever_they_move_and_names_those_that_are_gone() {
    let machine = Machine::new();
    machine.add_user("A", call("gone"));
    machine.add_user("B", |code| _ = code.op_with(New, "odd name"));
    assert_eq!(machine.link("--cp new --write-baseline known").0, 0);
    let text = "\
jvmkit-link-baseline 1
NoClassDefFoundError B -> odd\\u{20}name
NoSuchMethodError A.run()V -> lib/Api.gone()V
";
    assert_eq!(machine.read("known"), text);

    machine.write("known", format!("\u{feff}# ours\n{text}").replace('\n', "\r\n").as_bytes());
    machine.add_user("A", |code| call("gone")(code.op(Nop)));
    let summary = "\
0 findings fail the run, 2 in the baseline
2 classes, 0 methods: 2 ok, 0 failed, 0 unresolved, 0 shadowed
";
    assert_eq!(machine.link("--cp ./new:old --baseline known"), (0, summary.to_owned()));

    machine.add_user("B", |code| _ = code.op_with(New, "Other"));
    let (status, output) = machine.link("--cp new --baseline known");
    assert!(status == 1 && output.contains("Other") && !output.contains("gone"), "{output}");
    assert!(
        output.contains("no longer applies; --write-baseline renews it\n  NoClassDefFoundError B")
    );

    for text in ["", "jvmkit-link-baseline 2\n", "jvmkit-link-baseline 1\n<<<<<<< a b\n"] {
        machine.write("known", text.as_bytes());
        assert_eq!(machine.link("--cp new --baseline known").0, 2, "{text}");
    }
    assert_eq!(machine.link("--cp new --write-baseline app/A.class").0, 2);
}

#[test]
fn a_lambda_must_fit_its_interface() {
    let factory = Const::method("java/lang/invoke/LambdaMetafactory", "metafactory", "()V");
    for (interface, name, expected) in [
        ("lib/Service", "added", None),
        ("lib/Service", "renamed", Some("A failed AbstractMethodError")),
        ("lib/Api", "added", Some("A failed BootstrapMethodError")),
    ] {
        let machine = Machine::new();
        let mut class = ClassBuilder::new("java/lang/invoke/LambdaMetafactory");
        machine.add_to_jdk([class.declare_method(PUBLIC | STATIC | NATIVE, "metafactory", "()V")]);
        let handle = |method| Const::method_handle(HandleKind::InvokeStatic, method);
        let arguments = [
            Const::method_type("()V"),
            handle(Const::method("A", "run", "()V")),
            Const::method_type("()V"),
        ];
        let site =
            Const::call_site(handle(factory.clone()), arguments, name, format!("()L{interface};"));
        machine.add_user("A", |code| _ = code.op_with(Invokedynamic, site));
        assert_eq!(machine.problems("new"), Vec::from_iter(expected));
    }
}

#[test]
fn a_service_file_must_name_a_fit_provider() {
    let machine = Machine::new();
    machine.add("app", ClassBuilder::new("Good").interface("lib/Service").default_constructor());
    machine.add("app", ClassBuilder::new("Stranger").default_constructor());
    machine.write("app/META-INF/services/no.Such", b"Gone");
    for (text, failures) in [("# ours\r\n Good # it\r\n", 0), ("Gone\nGood\nStranger", 2)] {
        machine.write("app/META-INF/services/lib.Service", text.as_bytes());
        let problem = "META-INF/services/lib.Service failed ServiceConfigurationError";
        assert_eq!(machine.problems("old"), vec![problem; failures]);
    }
}

#[test]
fn an_abstract_class_may_bridge_to_its_own_abstract_method() {
    for (flags, status) in
        [(AccessFlags::BRIDGE | AccessFlags::SYNTHETIC, 0), (AccessFlags::NONE, 1)]
    {
        let machine = Machine::new();
        let mut class = ClassBuilder::new("A");
        class.flags(PUBLIC | ABSTRACT).declare_method(PUBLIC | ABSTRACT, "get", "()V");
        class.method(flags, "bridge", "()V", |code| {
            code.op(Aload0).invoke(Invokespecial, "A", "get", "()V").op(Return);
        });
        machine.add("app", &class);
        assert_eq!(machine.link("--cp new").0, status);
    }
}

fn plain(name: &str) -> Vec<u8> {
    ClassBuilder::new(name).release(8).build().unwrap()
}

#[test]
fn a_sealed_package_and_a_signature_must_cover_what_is_loaded() {
    let (class, manifest) = (plain("p/Lib"), "META-INF/MANIFEST.MF");
    // The SHA-256 of no bytes.
    let stale =
        "SHA-256-Digest-Manifest-Main-Attributes: 47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n";
    for (main, signature, expected) in [
        ("Sealed: false\n", "", None),
        ("Sealed: true\n", "", Some("p/Patch failed SecurityException")),
        ("Sealed: false\n", stale, Some("META-INF/A.SF failed SecurityException")),
    ] {
        let machine = Machine::new();
        machine.add_user("p/Patch", |code| _ = code.op_with(New, "p/Lib"));
        let files = [
            (manifest, main.as_bytes()),
            ("META-INF/A.SF", signature.as_bytes()),
            ("META-INF/A.RSA", b""),
            ("p/Lib.class", &class),
        ];
        machine.write_jar("lib.jar", &files);
        assert_eq!(machine.problems("lib.jar"), Vec::from_iter(expected));
    }
}

#[test]
fn a_jar_on_the_module_path_is_seen_only_once_it_is_resolved() {
    let machine = Machine::new();
    machine.write_jar("mods/my-lib-1.0.jar", &[("p/Lib.class", &plain("p/Lib"))]);
    machine.add_main(|code| _ = code.op_with(New, "p/Lib"));
    for (added, status) in [("ALL-DEFAULT", 1), ("my.lib", 0), ("ALL-MODULE-PATH", 0), ("typo", 2)]
    {
        let options = format!("--main Main --module-path mods --add-modules {added}");
        assert_eq!(machine.link(&options).0, status, "{added}");
    }
}
