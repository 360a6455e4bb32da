//! The sweep, through its public items, over a JDK of three classes.

mod backends;
#[path = "../it/build.rs"]
mod build;
#[cfg(feature = "perf")]
mod counters;
mod linking;
mod loading;
mod selection;

use std::ops::ControlFlow;
use std::path::PathBuf;

use build::Zip;
use tempfile::TempDir;
use vm_classfile::build::ClassBuilder;
use vm_classfile::instruction::Opcode;
use vm_classfile::{AccessFlags, ClassFile};
use vm_classpath::sweep::{Backend, Problem, Status, Summary, Sweep, VerifyOnly};
use vm_classpath::{ClassPath, ClassPathBuilder, Jdk};

const PUBLIC_STATIC: AccessFlags = AccessFlags::PUBLIC.union(AccessFlags::STATIC);

/// A directory with a JDK and the jars of one test.
struct Machine {
    dir: TempDir,
    jdk: Jdk,
}

impl Machine {
    fn new() -> Self {
        Self::with_jdk_classes([])
    }

    fn with_jdk_classes(more: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let object = class("java/lang/Object", |object| {
            let flags = AccessFlags::PUBLIC | AccessFlags::FINAL | AccessFlags::NATIVE;
            object.default_constructor().declare_method(flags, "notify", "()V")
        });
        let hidden = class("jdk/Hidden", |it| it.flags(AccessFlags::SUPER));
        let classes = [object, plain("java/lang/String"), hidden].into_iter().chain(more);
        zip(classes).write(dir.path().join("jdk/lib/rt.jar"));
        Self { jdk: Jdk::open(dir.path().join("jdk")).unwrap(), dir }
    }

    fn jar(&self, name: &str, classes: impl IntoIterator<Item = Vec<u8>>) -> PathBuf {
        zip(classes).write(self.dir.path().join(name))
    }

    fn path(&self) -> ClassPathBuilder {
        ClassPath::builder().jdk(&self.jdk)
    }

    fn app(&self, classes: impl IntoIterator<Item = Vec<u8>>) -> ClassPathBuilder {
        self.path().targets([self.jar("app.jar", classes)])
    }
}

fn zip(classes: impl IntoIterator<Item = Vec<u8>>) -> Zip {
    classes.into_iter().fold(Zip::new(), |zip, bytes| {
        zip.file(format!("{}.class", ClassFile::parse(&bytes).unwrap().name()), bytes)
    })
}

fn class(name: &str, edit: impl FnOnce(&mut ClassBuilder) -> &mut ClassBuilder) -> Vec<u8> {
    edit(&mut ClassBuilder::new(name)).build().unwrap()
}

fn plain(name: &str) -> Vec<u8> {
    class(name, |it| it)
}

fn extending(name: &str, superclass: &str) -> Vec<u8> {
    class(name, |it| it.superclass(superclass))
}

/// Adds `bad()I`, which returns a float.
fn with_bad_method(class: &mut ClassBuilder) -> &mut ClassBuilder {
    class.method(PUBLIC_STATIC, "bad", "()I", |code| {
        _ = code.ops([Opcode::Fconst0, Opcode::Ireturn]);
    })
}

/// Adds a method for which the verifier must load both classes.
fn with_cast<'a>(class: &'a mut ClassBuilder, from: &str, to: &str) -> &'a mut ClassBuilder {
    let descriptor = format!("(L{from};)L{to};");
    class.method(PUBLIC_STATIC, "cast", &*descriptor, |code| {
        _ = code.ops([Opcode::Aload0, Opcode::Areturn]);
    })
}

#[derive(Debug, PartialEq)]
struct Row {
    number: usize,
    name: String,
    status: Status,
    problems: Vec<Problem>,
    output: String,
}

fn run(sweep: Sweep<'_>, backend: &impl Backend) -> (Vec<Row>, Summary) {
    let mut rows = Vec::new();
    let summary = sweep.plan().unwrap().run(backend, |verdict| {
        rows.push(Row {
            number: verdict.class().number(),
            name: verdict.name().to_string(),
            status: verdict.status(),
            problems: verdict.problems().to_vec(),
            output: verdict.output().into(),
        });
        ControlFlow::Continue(())
    });
    (rows, summary.unwrap())
}

/// The verdicts, which must be the same on one thread and on several.
fn verify(path: ClassPathBuilder) -> Vec<Row> {
    let opened = path.open().unwrap();
    let (rows, _) = run(Sweep::new(&opened), &VerifyOnly);
    assert_eq!(rows, run(Sweep::new(&opened).threads(4), &VerifyOnly).0);
    rows
}

/// For each class: its name, its status, and its errors with the supertype at fault.
fn brief(rows: &[Row]) -> Vec<String> {
    let error = |problem: &Problem| {
        let place = problem.supertype().map(|name| format!("@{name}")).unwrap_or_default();
        format!(" {}{place}", problem.kind().name())
    };
    let errors = |row: &Row| row.problems.iter().map(error).collect::<String>();
    rows.iter().map(|row| format!("{} {}{}", row.name, row.status.name(), errors(row))).collect()
}
