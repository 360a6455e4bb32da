//! Whole processes, back to back. HotSpot also builds its run-time metadata as it loads, so the
//! ratios compare the time to a verdict, not equal work.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use super::command::{summary_of, verify};
use super::floors;
use crate::support::{Context, Jdk, Measured, Report, Target, Usage, hotspot, measure};

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let Some(jdk) = context.jdk(17).or(context.jdks.first()) else {
        report.skip("sweep", "no JDK");
        return Ok(());
    };
    let race = Race { jvmkit: context.jvmkit()?, jdk, tools: jdk.compile("sweep")? };
    race.run(report, &format!("JDK {}", jdk.release), &[], 5)?;
    race.counters(report, &context.scratch("sweep-bench")?.join("counters"))?;
    let name = format!("JDK {}, instructions on 1 thread", jdk.release);
    let profile = context.scratch("sweep-profile")?.join("callgrind.out");
    match floors::instructions(&race.ours(1, &[]), &profile)? {
        Some(count) => report.figure(&name, format_args!("{:.2} G", count as f64 / 1e9)),
        None => report.skip(&name, "no valgrind"),
    }
    match context.corpus_jars("spark") {
        Some(_) if context.quick => report.skip("Spark", "--quick"),
        Some(jars) => {
            race.run(report, "Spark", &jars, 2)?;
            let seconds = floors::inflating(&jars)?.as_secs_f64();
            report.figure("Spark, inflating alone on 1 thread", format_args!("{seconds:.2} s"));
        }
        None => report.skip("Spark", "no corpus"),
    }
    against_noak(context, report, jdk)
}

fn against_noak(context: &Context, report: &mut Report, jdk: &Jdk) -> Result<()> {
    let mut bench = context.cargo_bench_as("peers", "vm-classpath", "parsers");
    let figures = Measured::of_divan(bench.env("JVMKIT_BENCH_JDK", &jdk.home))?;
    let [parse, check, verify, noak] =
        ["parse", "check", "verify", "noak"].map(|name| figures.get(name).map(|ns| ns / 1e9));
    let (parse, check, verify, noak) = (parse?, check?, verify?, noak?);
    let times = format!(
        "{verify:.3} s against {noak:.3} s; our index alone {parse:.3} s, \
         with the format check {check:.3} s"
    );
    report.figure(
        &format!("JDK {}, time to parse, check and verify over noak's to decode", jdk.release),
        format_args!("{:.2} ({times})", verify / noak),
    );
    Ok(())
}

struct Race<'a> {
    jvmkit: PathBuf,
    jdk: &'a Jdk,
    tools: PathBuf,
}

impl Race<'_> {
    fn ours(&self, threads: usize, jars: &[PathBuf]) -> Command {
        let mut command = verify(&self.jvmkit, &self.jdk.home);
        command.arg("--no-manifests").arg(format!("-j{threads}")).args(jars);
        command
    }

    fn run(&self, report: &mut Report, name: &str, jars: &[PathBuf], rounds: usize) -> Result<()> {
        let [one, two] = medians([self.ours(1, jars), self.ours(2, jars)], rounds)?;
        let theirs = measure(&mut hotspot(self.jdk, &self.tools, 2, jars)?)?;
        let summary = summary_of(&two.stdout)?;
        let count = |name: &str| summary[name].as_u64().unwrap_or(0);
        let loaded: u64 = theirs.stdout.lines().last().context("HotSpot has failed")?.parse()?;
        let judged = count("classes") - count("shadowed");
        ensure!((judged..=count("classes")).contains(&loaded), "HotSpot had {loaded}; {summary}");

        let [one_s, two_s, their_s] = [&one, &two, &theirs].map(|it| it.wall.as_secs_f64());
        let times =
            format!("{two_s:.3} s against {their_s:.2} s for {judged} classes, on 2 threads");
        report.target(
            &format!("{name}, times as fast as HotSpot"),
            their_s / two_s,
            Target::AtLeast(10.0),
            times,
        );
        let peaks = format!("{:.0} MiB against {:.0} MiB", two.peak_mib, theirs.peak_mib);
        report.target(
            &format!("{name}, part of HotSpot's memory"),
            two.peak_mib / theirs.peak_mib,
            Target::AtMost(0.5),
            peaks,
        );
        let times = format!("{two_s:.3} s against {one_s:.3} s");
        report.target(
            &format!("{name}, 2 threads against 1"),
            one_s / two_s,
            Target::AtLeast(1.7),
            times,
        );
        Ok(())
    }

    fn counters(&self, report: &mut Report, file: &Path) -> Result<()> {
        let mut counted = self.ours(2, &[]);
        counted.arg("--perf-file").arg(file);
        let [off, on] = medians([self.ours(2, &[]), counted], 15)?.map(|it| it.wall.as_secs_f64());
        let times = format!("{on:.3} s against {off:.3} s");
        report.target("time with counters against without", on / off, Target::AtMost(1.03), times);
        Ok(())
    }
}

/// Runs two sweeps in turns, so that a drift of the machine meets both.
fn medians(mut sweeps: [Command; 2], rounds: usize) -> Result<[Usage; 2]> {
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (sweep, runs) in sweeps.iter_mut().zip(&mut runs) {
            let usage = measure(sweep)?;
            summary_of(&usage.stdout).with_context(|| format!("{sweep:?}"))?;
            runs.push(usage);
        }
    }
    Ok(runs.map(|mut runs| {
        runs.sort_by_key(|usage| usage.wall);
        runs.swap_remove((rounds - 1) / 2)
    }))
}
