//! Arguments: a scratch directory, then jars. Prints names and nanoseconds for `cargo xtask bench`,
//! and leaves the names that it looked up in the directory, for the Java peer.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::BufReader;
use std::path::PathBuf;
use std::time::Instant;

use vm_classpath::{ClassPath, ClassPathBuilder, Entry, ReadBuffer};

const SAMPLE: usize = 4000;

/// Prints the best of some rounds, divided by the operations in each.
fn time(name: &str, rounds: usize, operations: usize, mut run: impl FnMut()) {
    let round = |_| {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    let best = (0..rounds).map(round).min().unwrap();
    println!("{name} {}", best.as_nanos() as f64 / operations as f64);
}

fn builder(jars: &[PathBuf]) -> ClassPathBuilder {
    ClassPath::builder().search_path(jars.iter().collect())
}

fn class_names(entry: &dyn Entry) -> Vec<String> {
    let classes = entry.classes().unwrap();
    classes.iter().map(|class| String::from_utf8_lossy(class.name()).into_owned()).collect()
}

fn lookups(label: &str, path: &ClassPath, classes: &[String]) -> [(&'static str, Vec<String>); 2] {
    [("present", ".class"), ("absent", "$Absent.class")].map(|(kind, suffix)| {
        let mut random = fastrand::Rng::with_seed(1);
        let pick = |_| format!("{}{suffix}", random.choice(classes).unwrap());
        let (names, present): (Vec<_>, _) = ((0..SAMPLE).map(pick).collect(), kind == "present");
        time(&format!("{kind} {label}"), 20, SAMPLE, || {
            for name in &names {
                assert_eq!(path.locate_resource(name).unwrap().is_some(), present);
            }
        });
        (kind, names)
    })
}

fn main() {
    let arguments = std::env::args_os().skip(1).filter(|argument| argument != "--bench");
    let arguments: Vec<_> = arguments.map(PathBuf::from).collect();
    let [scratch, jars @ ..] = &arguments[..] else { return };
    let last_jar = &jars[jars.len() - 1..];
    let (all, one) = (builder(jars).open().unwrap().path, builder(last_jar).open().unwrap().path);

    let in_last_jar = class_names(&**one.entry(0).unwrap());
    lookups("one", &one, &in_last_jar);
    lookups("all", &all, &in_last_jar);
    let everywhere: Vec<_> = all.entries().flat_map(|entry| class_names(&**entry)).collect();
    for (kind, names) in lookups("spread", &all, &everywhere) {
        fs::write(scratch.join(kind), names.join("\n")).unwrap();
    }

    let archive = scratch.join("archive");
    all.save_archive(&archive).unwrap();
    for (name, builder) in [
        ("start", builder(jars)),
        ("start on 2 threads", builder(jars).threads(2)),
        ("start with archive", builder(jars).archive(&archive)),
    ] {
        time(name, 5, 1, || {
            let path = builder.clone().open().unwrap().path;
            assert!(path.find_class(&in_last_jar[0]).unwrap().is_some());
        });
    }
    time("zip's central directories", 3, 1, || {
        for jar in jars {
            black_box(zip::ZipArchive::new(BufReader::new(File::open(jar).unwrap())).unwrap());
        }
    });
    let list = || all.entries().map(|entry| (entry, entry.classes().unwrap())).collect::<Vec<_>>();
    time("list classes", 3, 1, || drop(black_box(list())));
    let (lists, mut buffer) = (list(), ReadBuffer::new());
    time("read classes", 1, 1, || {
        for (entry, classes) in &lists {
            for class in classes.iter() {
                black_box(entry.read_listed_into(class, &mut buffer).unwrap());
            }
        }
    });
}
