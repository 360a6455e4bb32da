//! minivm under strain: rounds of threads, loaders and exhaustion in one process, and broken classes.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use fastrand::Rng;

use crate::mutate::{self, Library, write_jar};
use crate::support::{Jdk, Launcher, Minivm, Outcome, capped, target_dir};

/// A run that takes this much longer than it should hangs.
const PATIENCE: u64 = 300;
/// In GiB. It leaves room for 10,000 small stacks, but not for a thousand large ones.
const ADDRESS_SPACE: u64 = 64;
/// What the memory after a round may grow by, from the second quarter of a run to the last.
const SLACK: f64 = 1.1;
const ROUNDS_TO_JUDGE: usize = 12;

const MUTANTS_PER_SECOND: usize = 5;
const FEWEST_MUTANTS: usize = 400;
/// Their classes compute, and need little else.
const MUTATED_PACKAGES: [&str; 2] =
    ["jdk/internal/org/objectweb/asm/", "com/sun/tools/javac/util/"];

pub fn run(minivm: &Minivm, seconds: u64, seed: u64) -> Result<()> {
    // Only this release can confine and stop a mutant.
    let Some(jdk) = Jdk::installed().into_iter().find(|jdk| jdk.release == 17) else {
        println!("skipped minivm: no JDK 17");
        return Ok(());
    };
    let classes = jdk.compile("stress")?;
    println!("ok      {}", torment(minivm, &jdk, &classes, seconds, seed)?);
    let count = FEWEST_MUTANTS.max(MUTANTS_PER_SECOND * seconds as usize);
    println!("ok      {}", mutants(minivm, &jdk, &classes, count, seed)?);
    Ok(())
}

fn torment(minivm: &Minivm, jdk: &Jdk, classes: &Path, seconds: u64, seed: u64) -> Result<String> {
    let mut vm = capped(Path::new("prlimit"), Duration::from_secs(seconds + PATIENCE));
    vm.arg(format!("--as={}", ADDRESS_SPACE << 30)).arg(minivm.0.join("minivm"));
    vm.arg("--jdk").arg(&jdk.home).args(["-Xmx32m", "-cp"]).arg(classes).arg("Torment");
    let sizes = numbers(Outcome::of(vm.args([seconds, seed].map(|it| it.to_string())))?)?;

    let rounds = sizes.len();
    if rounds < ROUNDS_TO_JUDGE {
        return Ok(format!(
            "minivm came through {rounds} rounds, too few to tell if its memory grows"
        ));
    }
    // The first quarter brings each table to its size.
    let [early, late] = [1, 3].map(|quarter| {
        let mut sizes = sizes[rounds * quarter / 4..(rounds * (quarter + 1)).div_ceil(4)].to_vec();
        sizes.sort_unstable();
        sizes[sizes.len() / 2] as f64 / 1024.0
    });
    let memory = format!("{early:.1} MiB in the second quarter, {late:.1} MiB in the last");
    ensure!(late <= early * SLACK, "minivm's memory grows: {memory}");
    Ok(format!("minivm came through {rounds} rounds; {memory}"))
}

fn mutants(minivm: &Minivm, jdk: &Jdk, classes: &Path, count: usize, seed: u64) -> Result<String> {
    let directory = target_dir().join("xtask/stress-mutants");
    fs::create_dir_all(&directory)?;
    let library = Library::copied_from(jdk, &MUTATED_PACKAGES, &directory)?;
    let sources = library.sample(count, &mut Rng::with_seed(seed))?;
    let mutants: Vec<_> = (0..count).map(|number| mutate::mutant(seed, number, &sources)).collect();
    let jar = directory.join("mutants.jar");
    write_jar(&jar, mutants.iter().flat_map(|mutant| &mutant.classes))?;

    let mut summaries = Vec::new();
    for mode in ["-Xint", "-Xcomp"] {
        let limit = Duration::from_secs(count as u64 / 10 + PATIENCE);
        let mut vm = minivm.command(Launcher::Minivm, jdk, limit);
        vm.args([mode, "-Xmx64m", "-Djava.security.manager=allow", "-cp"]).arg(classes);
        let outcome = Outcome::of(vm.arg("RunMutants").arg(&jar).args(&library.jars))?;
        let counts = numbers(outcome).with_context(|| format!("{} with {mode}", jar.display()))?;
        let [refused, linked, calls @ (1..)] = counts[..] else { bail!("no mutant has run") };
        summaries.push(format!("{mode} refused {refused}, and made {calls} calls in {linked}"));
    }
    Ok(format!("minivm survives mutants: {}", summaries.join("; ")))
}

/// What a run has printed, if it has ended well.
fn numbers(outcome: Outcome) -> Result<Vec<u64>> {
    let Outcome { status, stdout, stderr } = &outcome;
    ensure!(
        *status == Some(0) && !stdout.is_empty() && !outcome.has_panicked(),
        "minivm ended with {status:?}:\n{stdout}{stderr}"
    );
    Ok(stdout.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}
