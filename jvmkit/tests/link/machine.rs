//! A machine without a JDK, and the classes that the tests put on it.

use std::fs;
use std::io::Write;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use vm_classfile::build::{ClassBuilder, CodeBuilder};
use vm_classfile::instruction::Opcode;
use vm_classfile::instruction::Opcode::*;
use vm_classfile::{AccessFlags, ClassFile};

pub const PUBLIC: AccessFlags = AccessFlags::PUBLIC;
pub const STATIC: AccessFlags = AccessFlags::STATIC;
pub const ABSTRACT: AccessFlags = AccessFlags::ABSTRACT;
pub const NATIVE: AccessFlags = AccessFlags::NATIVE;

pub struct Machine(pub TempDir);

impl Machine {
    /// It has the sample as its JDK, and the library in `old` and `new`.
    pub fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        machine.write("jdk/lib/rt.jar", include_bytes!("../../sample/sample.jar"));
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

    pub fn write(&self, path: &str, bytes: &[u8]) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn add(&self, directory: &str, class: &ClassBuilder) {
        let bytes = class.clone().release(8).build().unwrap();
        self.write(
            &format!("{directory}/{}.class", ClassFile::parse(&bytes).unwrap().name()),
            &bytes,
        );
    }

    /// Adds a class to `app`, whose method `run` has this code.
    pub fn add_user(&self, name: &str, write: impl FnOnce(&mut CodeBuilder<'_>)) {
        self.add(
            "app",
            ClassBuilder::new(name).method(STATIC, "run", "()V", |code| {
                write(code);
                code.op(Return);
            }),
        );
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_jvmkit"));
        command.env_clear().current_dir(self.0.path()).args(["link", "--jdk", "jdk", "app"]);
        command.args(arguments.split(' '));
        command
    }

    /// The exit status and the output.
    pub fn link(&self, arguments: &str) -> (i32, String) {
        let output = self.command(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    }

    /// The class, its status and the error of each problem.
    pub fn problems(&self, class_path: &str) -> Vec<String> {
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

pub fn call(name: &'static str) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| _ = code.invoke(Invokestatic, "lib/Api", name, "()V")
}

impl Machine {
    /// Adds the class `Main`, with this code in `main`.
    pub fn add_main(&self, write: impl FnOnce(&mut CodeBuilder<'_>)) {
        let mut main = ClassBuilder::new("Main");
        main.method(PUBLIC | STATIC, "main", "([Ljava/lang/String;)V", |code| {
            write(code);
            code.op(Return);
        });
        self.add("app", &main);
    }

    pub fn add_to_jdk<'a>(&self, classes: impl IntoIterator<Item = &'a mut ClassBuilder>) {
        let built = Vec::from_iter(classes.into_iter().map(|class| {
            let bytes = class.release(8).build().unwrap();
            (format!("{}.class", ClassFile::parse(&bytes).unwrap().name()), bytes)
        }));
        let files = Vec::from_iter(built.iter().map(|(name, bytes)| (&**name, &**bytes)));
        self.write_jar("jdk/lib/resources.jar", &files);
    }

    pub fn write_jar(&self, path: &str, files: &[(&str, &[u8])]) {
        let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        for (name, bytes) in files {
            jar.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            jar.write_all(bytes).unwrap();
        }
        self.write(path, jar.finish().unwrap().get_ref());
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }
}

pub fn run(class: &'static str) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| _ = code.invoke(Invokestatic, class, "run", "()V")
}

/// Code under a handler that ends with `end`.
pub fn catching(
    class: &'static str,
    end: Opcode,
    body: impl Fn(&mut CodeBuilder<'_>),
) -> impl Fn(&mut CodeBuilder<'_>) {
    handling(class, move |code| _ = code.op(end), body)
}

pub fn handling(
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

pub const THROWABLE: &str = "java/lang/Throwable";

pub const LINKAGE: &str = "java/lang/LinkageError";
pub const CLASS: &str = "java/lang/Class";
pub const FOR_NAME: &str = "(Ljava/lang/String;)Ljava/lang/Class;";
pub const LOADER: &str = "java/util/ServiceLoader";
pub const METAFACTORY: &str = "java/lang/invoke/LambdaMetafactory";

impl Machine {
    /// Its JDK has some more classes, and `Needy.run` needs the missing `opt/deeper/Gone`.
    pub fn with_needy_class() -> Self {
        let (machine, flags) = (Self::new(), PUBLIC | STATIC | NATIVE);
        machine.add_to_jdk([
            ClassBuilder::new(LINKAGE).superclass(THROWABLE),
            ClassBuilder::new("java/lang/System")
                .declare_method(flags, "exit", "(I)V")
                .declare_method(flags, "keep", "(Ljava/lang/Object;)V"),
            ClassBuilder::new(CLASS).declare_method(flags, "forName", FOR_NAME),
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
    pub fn misses_class(&self, main: impl FnOnce(&mut CodeBuilder<'_>)) -> bool {
        self.add_main(main);
        let (status, output) = self.link("--cp new --main Main");
        let is_missed =
            output.contains("1 finding fails") && output.contains("\nNoClassDefFoundError: opt/");
        assert_eq!(status, i32::from(is_missed), "{output}");
        is_missed
    }
}

pub fn make(class: &'static str) -> impl Fn(&mut CodeBuilder<'_>) {
    move |code| _ = code.op_with(New, class).op(Dup).invoke(Invokespecial, class, "<init>", "()V")
}

pub fn need(code: &mut CodeBuilder<'_>) {
    code.invoke(Invokestatic, "opt/Gone", "run", "()V");
}

pub fn plain(name: &str) -> Vec<u8> {
    ClassBuilder::new(name).release(8).build().unwrap()
}
