//! The areas of the product. Each has its conformance checks and its benchmarks.

// No area uses another, so their order is that of the alphabet.
#[cfg(feature = "applications")]
mod applications;
#[cfg(feature = "classfile")]
mod classfile;
#[cfg(feature = "classpath")]
mod classpath;
#[cfg(feature = "cranelift")]
mod cranelift;
#[cfg(feature = "gc")]
mod gc;
#[cfg(feature = "jni")]
mod jni;
#[cfg(feature = "link")]
mod link;
#[cfg(feature = "loader")]
mod loader;
#[cfg(feature = "minivm")]
mod minivm;
#[cfg(feature = "openjdk")]
mod openjdk;
#[cfg(feature = "perf")]
mod perf;
#[cfg(feature = "stackwalk")]
mod stackwalk;
#[cfg(feature = "sweep")]
mod sweep;
#[cfg(feature = "threads")]
mod threads;
#[cfg(feature = "trace")]
mod trace;
#[cfg(feature = "verdicts")]
mod verdicts;

use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::support::{Context, Options, Report, cargo, hand_over};

#[derive(Clone, Copy)]
pub enum Task {
    Conformance,
    Bench,
}

type Step = fn(&Context, &mut Report) -> Result<()>;

struct Area {
    name: &'static str,
    /// Conformance and benchmark, if this build has the area's feature.
    steps: Option<(Step, Step)>,
}

macro_rules! areas {
    ($($module:ident = $feature:literal),*) => {
        [$({
            #[cfg(feature = $feature)]
            let steps = Some(($module::conformance as Step, $module::bench as Step));
            #[cfg(not(feature = $feature))]
            let steps = None;
            Area { name: $feature, steps }
        }),*]
    };
}

pub fn run(task: Task, options: Options) -> Result<ExitCode> {
    let mut areas = Vec::from(areas![
        sweep = "sweep",
        verdicts = "verdicts",
        classfile = "classfile",
        link = "link",
        classpath = "classpath",
        loader = "loader",
        threads = "threads",
        jni = "jni",
        perf = "perf",
        stackwalk = "stackwalk",
        trace = "trace",
        gc = "gc",
        minivm = "minivm",
        openjdk = "openjdk",
        applications = "applications",
        cranelift = "cranelift"
    ]);
    for name in &options.only {
        let known = || areas.iter().map(|area| area.name);
        ensure!(known().any(|n| n == name), "no area {name}; there are: {}", list(known()));
    }
    areas.retain(|area| options.only.is_empty() || options.only.iter().any(|n| n == area.name));

    if areas.iter().any(|area| area.steps.is_none()) {
        let features = list(areas.iter().map(|area| area.name));
        let mut again = cargo();
        again.args(["run", "--release", "-p", "xtask", "--features", &features, "--"]);
        return hand_over(again.args(std::env::args_os().skip(1)));
    }

    let mut report =
        if options.only.is_empty() { Report::of_what_is_possible() } else { Report::default() };
    let context = Context::new(options)?;
    for Area { name, steps } in areas {
        let Some((conformance, bench)) = steps else { continue };
        report.area(name, |report| match task {
            Task::Conformance => conformance(&context, report),
            Task::Bench => bench(&context, report),
        });
    }
    Ok(report.finish())
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(",")
}
