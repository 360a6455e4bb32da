//! One round: a VM's worth of threads over one class path, one registry and one trace engine.

use std::path::Path;
use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};
use fastrand::Rng;

use super::counters::{Counting, LOADS};
use super::instruments::Instruments;
use super::program::Program;
use super::totals::Totals;
use super::tracing::Tracing;
use super::{gc, loads, sweeps};

const SWEEPS: usize = 2;
const LOADERS: usize = 3;
/// Between two looks of a thread that watches the others.
const REST: Duration = Duration::from_millis(2);

type Job<'a> = (&'static str, Box<dyn FnOnce(Rng) -> Result<Totals> + Send + 'a>);

pub fn run(seed: u64, directory: &Path) -> Result<Totals> {
    let random = &mut Rng::with_seed(seed);
    let program = &Program::generate(random)?;
    let instruments = &Instruments {
        counting: Counting::start(directory)?,
        tracing: Tracing::start(directory, random)?,
    };
    let opened = &program.install(&directory.join("größer werdend"), random)?;
    let late_jars = &program.install_late_jars(directory)?;

    let mut jobs: Vec<Job<'_>> = Vec::new();
    for _ in 0..SWEEPS {
        // Planned now, so that no verdict may depend on what is appended later.
        let plan = sweeps::plan(opened, instruments, random)?;
        jobs.push(("sweep", Box::new(move |_| sweeps::run(&plan, program))));
    }
    for _ in 0..LOADERS {
        let load = |random| loads::race(&opened.path, program, late_jars, instruments, random);
        jobs.push(("racing loads", Box::new(load)));
    }
    let spoil = |random| sweeps::run_while_spoiling(program, &directory.join("spoilt"), random);
    jobs.push(("spoilt jar", Box::new(spoil)));
    jobs.push(("GC log", Box::new(|random| gc::run(&directory.join("gc"), random))));

    let mut totals = run_together(jobs, instruments, random)?;
    loads::check(&opened.path, program, &totals).context("class path")?;
    instruments.counting.check(program, SWEEPS as u64, &totals).context("counters")?;
    totals.merge(instruments.tracing.finish().context("trace")?);
    // Totals of nothing agree too.
    for what in ["verdicts", LOADS, "pauses", "snaps", "readings of the counter file"] {
        ensure!(totals.get(what) > 0, "there were no {what}");
    }
    Ok(totals)
}

/// Starts the jobs at one moment, and reads counters and takes snaps for as long as they run.
fn run_together(jobs: Vec<Job<'_>>, instruments: &Instruments, random: &mut Rng) -> Result<Totals> {
    let (gate, over) = (&Barrier::new(jobs.len()), &AtomicBool::new(false));
    thread::scope(|scope| {
        let mut counters = instruments.counting.watcher();
        let watchers = [
            ("counters", scope.spawn(move || watch(over, &mut counters))),
            ("snap", scope.spawn(|| watch(over, || instruments.tracing.snap()))),
        ];
        let workers = Vec::from_iter(jobs.into_iter().map(|(name, job)| {
            let random = random.fork();
            let work = move || {
                gate.wait();
                job(random)
            };
            (name, scope.spawn(work))
        }));
        let mut results = Vec::from_iter(workers.into_iter().map(join));
        over.store(true, Ordering::Relaxed);
        results.extend(watchers.map(join));

        let mut totals = Totals::default();
        for result in results {
            totals.merge(result?);
        }
        Ok(totals)
    })
}

fn watch(over: &AtomicBool, mut look: impl FnMut() -> Result<Totals>) -> Result<Totals> {
    let mut totals = look()?;
    while !over.load(Ordering::Relaxed) {
        thread::sleep(REST);
        totals.merge(look()?);
    }
    Ok(totals)
}

fn join((name, thread): (&'static str, ScopedJoinHandle<'_, Result<Totals>>)) -> Result<Totals> {
    thread.join().unwrap_or_else(|_| Err(anyhow!("it panicked"))).context(name)
}
