//! `jvmkit link`, on two versions of one library and a machine without a JDK.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use vm_classfile::build::{ClassBuilder, CodeBuilder, Const};
use vm_classfile::instruction::Opcode::*;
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

    /// The exit status and the output.
    fn link(&self, arguments: &str) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
        command.env_clear().current_dir(self.0.path()).args(["link", "--jdk", "jdk", "app"]);
        let output = command.args(arguments.split(' ')).output().unwrap();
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
NoSuchMethodError: there is no method lib/Api.gone()V
  lib/Api is in new
  the shadowed copy of lib/Api in old has it
  from A in run()V at offset 0 (invokestatic) (app)
  from B in run()V at offset 0 (invokestatic) (app)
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
