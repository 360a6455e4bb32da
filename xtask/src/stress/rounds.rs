//! Runs rounds until the time is up, and names the seed of the one that fails.

use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, bail};

use super::totals::Totals;
use super::{Options, loaders, round};
use crate::support::{cargo, hand_over, target_dir};

/// A round that takes this long hangs.
const PATIENCE: Duration = Duration::from_secs(180);

pub fn run(options: Options) -> Result<ExitCode> {
    // First, while nothing else has touched the memory of this process.
    if options.loaders > 0 {
        println!("ok      {}", loaders::run(options.loaders)?);
    }
    let first_seed = options.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let directory = target_dir().join(format!("xtask/stress-{}", process::id()));
    println!("stress: {} s from seed {first_seed}", options.seconds);

    let (start, mut totals, mut seed) = (Instant::now(), Totals::default(), first_seed);
    while seed == first_seed || start.elapsed().as_secs() < options.seconds {
        fs::create_dir_all(&directory)?;
        match watched_round(seed, &directory) {
            Ok(checked) => totals.merge(checked),
            Err(error) => {
                println!("FAILED  {error:#}\nIts files are in {}.", directory.display());
                println!("To repeat its inputs and faults, though not the threads' timing:");
                println!("    cargo xtask stress --seed {seed} --seconds 0 --loaders 0");
                return Ok(ExitCode::FAILURE);
            }
        }
        fs::remove_dir_all(&directory)?;
        seed = seed.wrapping_add(1);
    }
    totals.iter().for_each(|(what, count)| println!("{count:>12} {what}"));
    println!("ok      all totals agree in {} rounds", seed.wrapping_sub(first_seed));

    // A program of its own, so that a sanitizer can run it too.
    let mut threads = cargo();
    threads.args(["run", "--quiet", "-p", "vm-threads", "--example", "stress"]);
    threads.args((!cfg!(debug_assertions)).then_some("--release"));
    hand_over(threads.arg("--").args([options.seconds, first_seed].map(|it| it.to_string())))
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
