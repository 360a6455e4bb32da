//! Runs the files in `tests/scenarios`, whose `README.md` has their language.
//!
//! With `JVMKIT_SAVE_CASES` set, it saves each scenario instead, for a real JVM to confirm.

mod script;
mod assemble;
mod library;
mod interpret;
mod loaders;
mod steps;

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use self::script::Scenario;

/// Not a measure of speed: it only turns a deadlock into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

macro_rules! files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run_file(stringify!($name), include_str!(concat!("../../scenarios/", stringify!($name), ".txt")));
        }
    )*};
}

files!(
    loading,
    supertypes,
    circles_and_races,
    constraints,
    initialization,
    resolution,
    constants,
    nests,
    modules
);

fn run_file(file: &str, text: &'static str) {
    let scenarios = script::parse(text);
    assert!(!scenarios.is_empty());
    let mut wrong = Vec::new();
    for (number, scenario) in (1..).zip(scenarios) {
        if let Some(directory) = env::var_os("JVMKIT_SAVE_CASES") {
            save(&scenario, &Path::new(&directory).join(format!("{file}-{number:02}")));
            continue;
        }
        for release in [17, 25] {
            let (sender, finished) = mpsc::channel();
            let own = scenario.clone();
            let main = thread::Builder::new().name("main".into());
            main.spawn(move || sender.send(steps::run(&own, release))).unwrap();
            let differences = finished.recv_timeout(PATIENCE).expect(scenario.title);
            wrong.extend(
                differences.iter().map(|it| format!("{} (Java {release}): {it}", scenario.title)),
            );
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

fn save(scenario: &Scenario, directory: &Path) {
    fs::create_dir_all(directory).unwrap();
    for ((loader, name), bytes) in assemble::all(&scenario.classes) {
        let file = directory.join(format!("{loader}/{name}.class"));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }
    let steps = scenario
        .steps
        .iter()
        .map(|it| format!("{}\t{}\t{}\n", it.words.join(" "), it.expected(17), it.expected(25)));
    fs::write(
        directory.join("script"),
        format!("{}\n{}", scenario.title, String::from_iter(steps)),
    )
    .unwrap();
}
