//! Parsing, checking and verifying a JDK's classes from memory, beside noak only parsing them.
//!
//! Argument: the JDK's home. Prints names and figures for `cargo xtask bench`, with times in seconds.

mod peer;

use std::hint::black_box;

use bytes::Bytes;
use rustix::time::{ClockId, clock_gettime};
use vm_classfile::format::FormatChecker;
use vm_classfile::verify::Verifier;
use vm_classfile::{ClassFile, JavaStr, Loader, Options};
use vm_classpath::{ClassPath, Jdk};

const ROUNDS: usize = 7;
/// The parties take turns after so many classes, so that a drift of the machine meets all.
const TURN: usize = 500;
const PARTIES: [&str; 4] = ["parse", "check", "verify", "noak"];

fn cpu_seconds() -> f64 {
    let now = clock_gettime(ClockId::ThreadCPUTime);
    now.tv_sec as f64 + now.tv_nsec as f64 / 1e9
}

fn instructions(class: &ClassFile<'_>) -> usize {
    class.methods().filter_map(|it| it.code()).map(|code| code.instructions().count()).sum()
}

fn main() {
    let home = std::env::args_os().skip(1).find(|argument| argument != "--bench");
    let jdk = Jdk::open(home.expect("the home of a JDK")).unwrap();
    let path = ClassPath::builder().jdk(&jdk).open().unwrap().path;
    // Loading is not timed: the verifier finds each class that it asks about defined.
    let mut loader = Loader::new(|name: JavaStr<'_>| Some(path.find_class(name).ok()??.bytes));
    let mut classes = Vec::new();
    for entry in path.entries() {
        for listed in entry.classes().unwrap().iter() {
            let id = loader.load_class(listed.name()).unwrap();
            let file = loader.file(id);
            assert_eq!(peer::walk(file.bytes()).unwrap(), instructions(file), "{}", file.name());
            classes.push((id, Bytes::copy_from_slice(file.bytes())));
        }
    }

    let (mut checker, mut verifier) = (FormatChecker::new(), Verifier::new());
    let mut work = |party: &str, id, bytes: &[u8]| {
        if party == "noak" {
            black_box(peer::walk(bytes).unwrap());
            return;
        }
        let class = black_box(ClassFile::parse(bytes).unwrap());
        if party != "parse" {
            checker.check(&class, None, Options::new()).unwrap();
        }
        if party == "verify" {
            verifier.verify(&class, id, &mut loader, Options::new()).unwrap();
        }
    };
    let turns: Vec<_> = classes.chunks(TURN).collect();
    let mut seconds = [0.0; PARTIES.len()];
    for step in 0..ROUNDS * turns.len() {
        for (number, party) in PARTIES.into_iter().enumerate() {
            // Far apart, so that none finds its classes in the cache.
            let turn = turns[(step + number * turns.len() / PARTIES.len()) % turns.len()];
            let start = cpu_seconds();
            turn.iter().for_each(|(id, bytes)| work(party, id, bytes));
            seconds[number] += cpu_seconds() - start;
        }
    }
    println!("classes {}", classes.len());
    for (party, seconds) in PARTIES.into_iter().zip(seconds) {
        println!("{party} {}", seconds / ROUNDS as f64);
    }
}
