//! The tests of `xtask/openjdk/tests.tsv`, each of which is one file with a `main`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::expected::verdict;
use super::sandbox::Sandbox;
use crate::support::{Context, Launcher, Minivm, Outcome, Report, on_all_cores};

const LIST: &str = include_str!("../../../openjdk/tests.tsv");
const MODES: [&[&str]; 4] = [&["-Xint"], &["-Xmixed"], Minivm::EAGER, &["-Xcomp"]];

struct Test {
    path: &'static str,
    main: &'static str,
    classes: PathBuf,
}

pub fn run(context: &Context, sandbox: &Sandbox, report: &mut Report) -> Result<()> {
    let rows = LIST.lines().filter_map(|line| line.split_once('\t'));
    let test = |(path, main): (&'static str, _)| Test {
        path,
        main,
        classes: sandbox.tree.join("classes").join(path.trim_end_matches(".java")),
    };
    let tests: Vec<_> = rows.step_by(if context.quick { 12 } else { 1 }).map(test).collect();
    compile(sandbox, &tests)?;
    for flags in MODES {
        let tests = Vec::from_iter(tests.iter().step_by(context.stride(flags)));
        report
            .check(&format!("listed tests, {}", flags.join(" ")), run_all(sandbox, &tests, flags));
    }
    Ok(())
}

/// The classes stay beside the tests, for the next run.
fn compile(sandbox: &Sandbox, tests: &[Test]) -> Result<()> {
    let missing = tests.iter().filter(|test| !test.classes.exists());
    let line = |test: &Test| {
        format!("{}\t{}\n", test.classes.display(), sandbox.tree.join(test.path).display())
    };
    let (directory, classes) = (sandbox.new_directory()?, sandbox.jdk.compile("openjdk")?);
    fs::write(directory.path().join("units"), missing.map(line).collect::<String>())?;
    let mut compiler = sandbox.jdk.tool("java");
    let outcome = Outcome::with_input(
        compiler.arg("-cp").arg(classes).arg("CompileEach"),
        File::open(directory.path().join("units"))?,
    )?;
    ensure!(
        outcome.status == Some(0) && !outcome.stderr.contains("does not compile"),
        "{}",
        outcome.stderr
    );
    Ok(())
}

fn run_all(sandbox: &Sandbox, tests: &[&Test], flags: &[&str]) -> Result<String> {
    let outcomes = on_all_cores(tests, |test| run_one(sandbox, test, flags))
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    let has_failed = |it: &Outcome| it.status != Some(0) || it.has_panicked();
    let failed: Vec<_> = tests.iter().zip(outcomes).filter(|(_, it)| has_failed(it)).collect();
    let unexpected =
        failed.iter().filter(|(test, _)| verdict(test.path.trim_start_matches("test/")).is_none());
    let unexpected: Vec<_> = unexpected
        .map(|(test, outcome)| {
            format!(
                "{}: {:?}, {}",
                test.path,
                outcome.status,
                outcome.stderr.lines().next().unwrap_or_default()
            )
        })
        .collect();
    ensure!(unexpected.is_empty(), "{}", unexpected.join("\n"));
    Ok(format!("{} of {} pass", tests.len() - failed.len(), tests.len()))
}

fn run_one(sandbox: &Sandbox, test: &Test, flags: &[&str]) -> Result<Outcome> {
    let directory = sandbox.new_directory()?;
    let mut vm = sandbox.minivm.command(Launcher::Minivm, &sandbox.jdk, Duration::from_secs(120));
    vm.args(flags).args(["-Xmx512m", "-XX:-UsePerfData"]);
    vm.args(
        ["java.io.tmpdir", "user.home"]
            .map(|name| format!("-D{name}={}", directory.path().display())),
    );
    Outcome::of(sandbox.confine(vm.arg("-cp").arg(&test.classes).arg(test.main), directory.path()))
}
