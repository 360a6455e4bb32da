//! Every class of a JDK through `vm-loader`, by the VM that the guide shows.

use std::fs;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use vm_classpath::Entry;
use vm_loader::{LoaderMap, Role};

use crate::support::{
    Jdk, Report, Target, Usage, cargo, hotspot, measure, root, stdout_of, target_dir,
};

const EXAMPLE: &str = "three_loaders";
const ROUNDS: usize = 5;

pub fn is_in_the_guide() -> Result<String> {
    let source = fs::read_to_string(root().join(format!("vm-loader/examples/{EXAMPLE}.rs")))?;
    let code = &source[source.find("use ").context("the example has no code")?..];
    ensure!(
        fs::read_to_string(root().join("docs/guide.md"))?.contains(code),
        "the guide's copy of {EXAMPLE}.rs is stale"
    );
    ensure!(code.lines().count() < 100, "it has grown to 100 lines");
    Ok(format!("{} lines, the same as {EXAMPLE}.rs", code.lines().count()))
}

pub fn compare_loader_map(jdk: &Jdk) -> Result<String> {
    let ours = vm_classpath::Jdk::open(&jdk.home)?;
    let file =
        ours.image().context("no image")?.read(format!("{}.class", LoaderMap::CLASS).as_bytes())?;
    let map = LoaderMap::parse(&file.context("no map")?)?;
    let mut java = jdk.tool("java");
    let theirs = stdout_of(
        java.args(["--add-modules=ALL-SYSTEM", "-cp"])
            .arg(jdk.compile("loader")?)
            .arg("ModuleLoaders"),
    )?;
    for (module, loader) in theirs.lines().filter_map(|line| line.split_once(' ')) {
        let expected = match loader {
            "boot" => Role::Boot,
            "platform" => Role::Platform,
            _ => Role::System,
        };
        ensure!(map.role_of(module) == expected, "{module} belongs to the {loader} loader");
    }
    ensure!(theirs.contains("java.sql platform"), "java has listed: {theirs}");
    Ok(format!("{} modules", theirs.lines().count()))
}

fn example(jdk: &Jdk) -> Result<Command> {
    stdout_of(cargo().args([
        "build",
        "--quiet",
        "--release",
        "-p",
        "vm-loader",
        "--example",
        EXAMPLE,
    ]))?;
    let mut example = Command::new(target_dir().join("release/examples").join(EXAMPLE));
    example.arg(&jdk.home).arg("2");
    Ok(example)
}

/// How many classes a run has linked, which must be all.
fn linked(run: &Usage) -> Result<u64> {
    let words = Vec::from_iter(run.stdout.split_whitespace());
    ensure!(matches!(*words, [linked, "of", all, ..] if linked == all), "{:.2000}", run.stdout);
    Ok(words[0].parse()?)
}

pub fn link(jdk: &Jdk) -> Result<String> {
    Ok(format!("{} classes", linked(&measure(&mut example(jdk)?)?)?))
}

/// Both sides verify every class, and build what a VM keeps of it.
pub fn race(jdk: &Jdk, report: &mut Report) -> Result<()> {
    let mut sides = [example(jdk)?, hotspot(jdk, &jdk.compile("sweep")?, 2, &[])?];
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (side, runs) in sides.iter_mut().zip(&mut runs) {
            runs.push(measure(side)?);
        }
    }
    let [ours, theirs] = runs.map(|mut runs| {
        runs.sort_by_key(|run| run.wall);
        runs.swap_remove(ROUNDS / 2)
    });
    let classes = linked(&ours)?;
    ensure!(
        theirs.stdout.lines().last() == Some(&classes.to_string()),
        "HotSpot had {}",
        theirs.stdout
    );

    let (name, [our_s, their_s]) =
        (format!("linking JDK {}", jdk.release), [&ours, &theirs].map(|it| it.wall.as_secs_f64()));
    let times = format!("{our_s:.2} s against {their_s:.2} s for {classes} classes, on 2 threads");
    report.target(
        &format!("{name}, times as fast as HotSpot"),
        their_s / our_s,
        Target::AtLeast(5.0),
        times,
    );
    let peaks = format!("{:.0} MiB against {:.0} MiB", ours.peak_mib, theirs.peak_mib);
    report.target(
        &format!("{name}, part of HotSpot's memory"),
        ours.peak_mib / theirs.peak_mib,
        Target::AtMost(1.0),
        peaks,
    );
    Ok(())
}
