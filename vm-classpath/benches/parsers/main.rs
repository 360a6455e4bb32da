//! Parsing, checking and verifying a JDK's classes from memory, beside noak only parsing them.
//!
//! For `cargo xtask bench`. `JVMKIT_BENCH_JDK` is the JDK's home. One round takes all its classes.

mod peer;

use std::env;
use std::hint::black_box;
use std::sync::LazyLock;

use bytes::Bytes;
use divan::{Bencher, Divan};
use vm_classfile::format::FormatChecker;
use vm_classfile::verify::Verifier;
use vm_classfile::{ClassFile, JavaStr, Loader, Options};
use vm_classpath::{ClassPath, Jdk};

const HOME: &str = "JVMKIT_BENCH_JDK";

static PATH: LazyLock<ClassPath> = LazyLock::new(|| {
    let jdk = Jdk::open(env::var_os(HOME).unwrap()).unwrap();
    ClassPath::builder().jdk(&jdk).open().unwrap().path
});

static CLASSES: LazyLock<Vec<Bytes>> = LazyLock::new(|| {
    let mut classes = Vec::new();
    for entry in PATH.entries() {
        let list = entry.classes().unwrap();
        classes
            .extend(list.iter().map(|it| Bytes::copy_from_slice(&entry.read_listed(it).unwrap())));
    }
    classes
});

fn main() {
    if env::var_os(HOME).is_some() {
        Divan::default().sample_size(1).sample_count(7).config_with_args().main();
    }
}

fn parsed() -> impl Iterator<Item = ClassFile<'static>> {
    CLASSES.iter().map(|bytes| black_box(ClassFile::parse(bytes).unwrap()))
}

#[divan::bench]
fn noak(bencher: Bencher<'_, '_>) {
    for class in parsed() {
        let code = class.methods().filter_map(|it| it.code());
        let instructions: usize = code.map(|code| code.instructions().count()).sum();
        assert_eq!(peer::walk(class.bytes()).unwrap(), instructions, "{}", class.name());
    }
    bencher.bench_local(|| CLASSES.iter().map(|it| peer::walk(it).unwrap()).sum::<usize>());
}

#[divan::bench]
fn parse(bencher: Bencher<'_, '_>) {
    LazyLock::force(&CLASSES);
    bencher.bench_local(|| parsed().for_each(drop));
}

#[divan::bench]
fn check(bencher: Bencher<'_, '_>) {
    LazyLock::force(&CLASSES);
    let mut checker = FormatChecker::new();
    bencher.bench_local(|| {
        for class in parsed() {
            checker.check(&class, None, Options::new()).unwrap();
        }
    });
}

#[divan::bench]
fn verify(bencher: Bencher<'_, '_>) {
    // Loading is not timed: the verifier finds each class that it asks about defined.
    let mut loader = Loader::new(|name: JavaStr<'_>| Some(PATH.find_class(name).ok()??.bytes));
    let ids: Vec<_> = parsed().map(|class| loader.load_class(class.name()).unwrap()).collect();
    let (mut checker, mut verifier) = (FormatChecker::new(), Verifier::new());
    bencher.bench_local(|| {
        for (class, id) in parsed().zip(&ids) {
            checker.check(&class, None, Options::new()).unwrap();
            verifier.verify(&class, id, &mut loader, Options::new()).unwrap();
        }
    });
}
