//! Lookups and start-up, for `cargo xtask bench`.
//!
//! `JVMKIT_BENCH_JARS` is the class path. The names that are looked up in all of it are left in the
//! directory `JVMKIT_BENCH_SCRATCH`, for the Java peer.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use divan::{Bencher, Divan};
use vm_classpath::{ClassPath, ClassPathBuilder, ReadBuffer};

const SAMPLE: u32 = 4000;
/// Names of the last jar in that jar alone; the same in all jars; names of all jars in all jars.
const SCOPES: [&str; 3] = ["one", "all", "spread"];

static JARS: LazyLock<Vec<PathBuf>> =
    LazyLock::new(|| env::var_os("JVMKIT_BENCH_JARS").iter().flat_map(env::split_paths).collect());

fn main() {
    if !JARS.is_empty() {
        Divan::default().sample_count(20).config_with_args().main();
    }
}

fn scratch(name: &str) -> PathBuf {
    Path::new(&env::var_os("JVMKIT_BENCH_SCRATCH").expect("a scratch directory")).join(name)
}

fn last_jar() -> &'static [PathBuf] {
    &JARS[JARS.len() - 1..]
}

fn builder(jars: &[PathBuf]) -> ClassPathBuilder {
    ClassPath::builder().search_path(jars.iter().collect())
}

fn open(jars: &[PathBuf]) -> ClassPath {
    builder(jars).open().unwrap().path
}

fn class_names(jars: &[PathBuf]) -> Vec<String> {
    let lists: Vec<_> = open(jars).entries().map(|entry| entry.classes().unwrap()).collect();
    let classes = lists.iter().flat_map(|list| list.iter());
    classes.map(|class| String::from_utf8_lossy(class.name()).into_owned()).collect()
}

#[divan::bench(args = SCOPES, sample_size = SAMPLE)]
fn present(bencher: Bencher<'_, '_>, scope: &str) {
    look_up(bencher, scope, "present", ".class");
}

#[divan::bench(args = SCOPES, sample_size = SAMPLE)]
fn absent(bencher: Bencher<'_, '_>, scope: &str) {
    look_up(bencher, scope, "absent", "$Absent.class");
}

fn look_up(bencher: Bencher<'_, '_>, scope: &str, kind: &str, suffix: &str) {
    let path = open(if scope == "one" { last_jar() } else { &JARS });
    let classes = class_names(if scope == "spread" { &JARS } else { last_jar() });
    let mut random = fastrand::Rng::with_seed(1);
    let pick = |_| format!("{}{suffix}", random.choice(&classes).unwrap());
    let names: Vec<_> = (0..SAMPLE).map(pick).collect();
    if scope == "spread" {
        fs::write(scratch(kind), names.join("\n")).unwrap();
    }
    let (mut names, is_present) = (names.iter().cycle(), kind == "present");
    bencher.bench_local(|| {
        assert_eq!(path.locate_resource(names.next().unwrap()).unwrap().is_some(), is_present);
    });
}

/// From nothing to the bytes of one class.
#[divan::bench(args = ["plain", "two_threads", "archive"], sample_count = 5)]
fn start(bencher: Bencher<'_, '_>, how: &str) {
    let builder = match how {
        "two_threads" => builder(&JARS).threads(2),
        "archive" => {
            open(&JARS).save_archive(scratch("archive")).unwrap();
            builder(&JARS).archive(scratch("archive"))
        }
        _ => builder(&JARS),
    };
    let class = class_names(last_jar()).swap_remove(0);
    bencher.bench_local(|| {
        assert!(builder.clone().open().unwrap().path.find_class(&class).unwrap().is_some());
    });
}

#[divan::bench(sample_count = 3)]
fn list_classes(bencher: Bencher<'_, '_>) {
    let path = open(&JARS);
    bencher.bench_local(|| Vec::from_iter(path.entries().map(|entry| entry.classes().unwrap())));
}

#[divan::bench(sample_count = 1, sample_size = 1)]
fn read_classes(bencher: Bencher<'_, '_>) {
    let (path, mut buffer) = (open(&JARS), ReadBuffer::new());
    let lists: Vec<_> = path.entries().map(|entry| (entry, entry.classes().unwrap())).collect();
    bencher.bench_local(|| {
        for (entry, classes) in &lists {
            for class in classes.iter() {
                black_box(entry.read_listed_into(class, &mut buffer).unwrap());
            }
        }
    });
}
