//! Runs the parts in turn. Rounds go on until the time is up, and one that fails has its seed named.

use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, bail, ensure};

use super::totals::Totals;
use super::{Options, Part, loaders, minivm, round};
use crate::support::{Minivm, cargo, target_dir};

/// A round that takes this long hangs.
const PATIENCE: Duration = Duration::from_secs(180);

pub fn run(options: Options) -> Result<ExitCode> {
    let runs = |part| options.only.is_empty() || options.only.contains(&part);
    // First, while nothing else has touched the memory of this process.
    if runs(Part::Loaders) && options.loaders > 0 {
        println!("ok      {}", loaders::run(options.loaders)?);
    }
    let (seconds, seed) =
        (options.seconds, options.seed.unwrap_or_else(|| fastrand::u32(..).into()));
    println!("stress: {seconds} s from seed {seed}");
    if runs(Part::Rounds) {
        run_rounds(seconds, seed)?;
    }
    if runs(Part::Threads) {
        // A program of its own, so that a sanitizer can run it too.
        let mut threads = cargo();
        threads.args(["run", "--quiet", "-p", "vm-threads", "--example", "stress"]);
        threads.args((!cfg!(debug_assertions)).then_some("--release"));
        let status = threads.arg("--").args([seconds, seed].map(|it| it.to_string())).status()?;
        ensure!(status.success(), "the threads' stress ended with {status}");
    }
    if runs(Part::Minivm) {
        let vm = options.minivm.clone().map_or_else(Minivm::build, |given| Ok(Minivm(given)))?;
        minivm::run(&vm, seconds, seed)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn run_rounds(seconds: u64, first_seed: u64) -> Result<()> {
    let directory = target_dir().join(format!("xtask/stress-{}", process::id()));
    let (start, mut totals, mut seed) = (Instant::now(), Totals::default(), first_seed);
    while seed == first_seed || start.elapsed().as_secs() < seconds {
        fs::create_dir_all(&directory)?;
        match watched_round(seed, &directory) {
            Ok(checked) => totals.merge(checked),
            Err(error) => bail!(
                "{error:#}\nIts files are in {}.\n\
                 To repeat its inputs and faults, though not the threads' timing:\n    \
                 cargo xtask stress --only rounds --seed {seed} --seconds 0",
                directory.display()
            ),
        }
        fs::remove_dir_all(&directory)?;
        seed = seed.wrapping_add(1);
    }
    totals.iter().for_each(|(what, count)| println!("{count:>12} {what}"));
    println!("ok      all totals agree in {} rounds", seed.wrapping_sub(first_seed));
    Ok(())
}

fn watched_round(seed: u64, directory: &Path) -> Result<Totals> {
    let (sender, result) = mpsc::channel();
    let directory = directory.to_owned();
    thread::spawn(move || sender.send(round::run(seed, &directory)));
    match result.recv_timeout(PATIENCE) {
        Ok(result) => result,
        Err(RecvTimeoutError::Timeout) => bail!("the round hangs"),
        Err(RecvTimeoutError::Disconnected) => bail!("the round panicked"),
    }
}
