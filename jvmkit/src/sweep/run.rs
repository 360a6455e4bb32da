//! One sweep, from its options to its outcome.

use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use vm_classfile::{Method, Options};
use vm_classpath::sweep::{Backend, Judged, Launched, Link, Summary, Sweep};
use vm_classpath::{Bytes, Jar, Jdk, Opened};

use super::coverage::{self, MethodFilter};
use super::gate::{Gate, GateOptions};
use super::instruments::Instruments;
use super::isolate;
use super::options::SweepOptions;
use super::record::{Record, run_here};
use super::report::Report;
use crate::class_path::ensure_all_parts_read;
use crate::outcome::{Outcome, is_closed_pipe, warn};

/// Built from the sources beside it.
const SAMPLE: &[u8] = include_bytes!("../../sample/sample.jar");

/// Runs a sweep and prints its report. Its memory is left to the end of the process, which frees
/// it much faster.
pub(crate) fn run(options: &SweepOptions, backend: &impl Backend) -> Result<Outcome> {
    sweep(options, backend, None)
}

/// The same for `link`, which also judges the path as a whole, and sifts what it finds.
pub(crate) fn link(options: &SweepOptions, gate: &GateOptions) -> Result<Outcome> {
    sweep(options, &Link::new(), Some(gate))
}

fn sweep(
    options: &SweepOptions,
    backend: &impl Backend,
    gate: Option<&GateOptions>,
) -> Result<Outcome> {
    if let Some((first, last)) = options.start_at.zip(options.stop_at) {
        ensure!(first <= last, "--start-at {first} lies after --stop-at {last}");
    }
    let filter = MethodFilter::new(options);
    let wants = |method: Method<'_>| filter.wants(method);
    if let Some(share) = isolate::Share::of_this_process(options) {
        let (opened, launched) = &*ManuallyDrop::new(open(options, gate, 1, |_| {})?);
        let whole = select(opened, launched.as_ref(), options, &wants);
        return share.work(own_shard(whole, options).plan()?, backend);
    }

    let mut report = Report::new(options, backend.compiles());
    let (opened, launched) =
        &*ManuallyDrop::new(open(options, gate, options.threads(), |text| warn(text))?);
    let targets = options.targets.iter().map(AsRef::as_ref);
    let inputs: Vec<_> = options.path.inputs(opened).chain(targets).map(Path::to_owned).collect();
    if let Some(gate) = gate {
        report.sift_with(Gate::new(gate, options, &inputs)?);
    }
    let follows_mains = gate.is_some_and(|gate| !gate.mains.is_empty());
    let instruments = Instruments::start(&options.instruments, &inputs)?;
    let whole = select(opened, launched.as_ref(), options, &wants).threads(options.threads());
    let plan = ManuallyDrop::new(instruments.observe(own_shard(whole.clone(), options)).plan()?);
    if plan.classes().len() == 0 && !follows_mains {
        coverage::ensure_classes(whole.clone(), opened, options)?;
    }

    report.expect(plan.classes().len());
    let summary = match options.isolate {
        _ if follows_mains => add_all(&mut report, &plan.reach()?).map(|()| Summary::default()),
        true => isolate::supervise(&plan, options, &mut report).map(|()| Summary::default()),
        false => run_here(&plan, backend, |record| report.add(record)),
    };
    let written = summary.and_then(|summary| {
        if gate.is_some() && !follows_mains {
            add_all(&mut report, &plan.check_path()?)?;
        }
        // A baseline of a part would pass for that of the whole.
        if ensure_all_parts_read(opened).is_ok() {
            report.close_gate()?;
        }
        report.finish(summary.slowest())
    });
    instruments.finish()?;
    ensure_all_parts_read(opened)?;
    match written {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        Ok(()) if report.outcome() == Outcome::Fine => {
            coverage::ensure_checked(whole, report.totals(), &filter).map(|()| Outcome::Fine)
        }
        // A reader that has left does not undo a failure.
        _ => Ok(report.outcome()),
    }
}

/// Numbers the classes among them.
fn add_all(report: &mut Report<'_>, all: &[Judged]) -> Result<()> {
    let mut numbers = 1..;
    all.iter().try_for_each(|judged| {
        let index = judged.methods().and_then(|_| numbers.next());
        report.add(Record::of_judged(judged, index.unwrap_or(0)))
    })
}

/// The JDK with the API that an application has on `--release`.
fn with_api(jdk: Jdk, release: Option<u16>, warn: impl Fn(&str)) -> Result<Jdk> {
    let Some(release) = release.filter(|&release| release < jdk.release()) else { return Ok(jdk) };
    Ok(jdk.with_api_of(release)?.unwrap_or_else(|| {
        let (home, own) = (jdk.home().display(), jdk.release());
        warn(&format!("{home} does not describe the API of Java {release} in lib/ct.sym, so that of Java {own} is used"));
        jdk
    }))
}

fn open(
    options: &SweepOptions,
    gate: Option<&GateOptions>,
    threads: usize,
    warn: impl Fn(&str),
) -> Result<(Opened, Option<Launched>)> {
    let has_application =
        !options.targets.is_empty() || gate.is_some_and(GateOptions::names_classes);
    let release = options.path.release.filter(|_| gate.is_some() && has_application);
    let jdk = options.path.jdk()?.map(|jdk| with_api(jdk, release, &warn)).transpose()?;
    let builder = options.path.builder(jdk.as_ref())?;
    let mut opened = builder.targets(&options.targets).threads(threads).open()?;
    opened.warnings.iter().for_each(|warning| warn(&warning.to_string()));

    if jdk.is_none() && !has_application {
        warn("no JDK was found, so this sweeps the built-in sample; use --jdk, or name a TARGET");
        let sample =
            Jar::from_bytes("<sample>", Bytes::from_static(SAMPLE), opened.path.options())?;
        opened.targets.push(opened.path.append(std::sync::Arc::new(sample)));
    } else if jdk.is_none() && opened.path.locate_class("java/lang/Object")?.is_none() {
        bail!("no class was judged: no JDK was found; use --jdk or set JAVA_HOME");
    }
    let release = jdk.map(|jdk| jdk.release()).max(options.path.release);
    if let Some(release) = release.filter(|&release| release > Options::NEWEST_RELEASE) {
        let newest = Options::NEWEST_RELEASE;
        warn(&format!(
            "Java {release} is newer than this jvmkit, so the rules of Java {newest} apply"
        ));
    }
    let launched = gate.map(|gate| gate.launch().prepare(&mut opened)).transpose()?;
    Ok((opened, launched))
}

fn own_shard<'a>(whole: Sweep<'a>, options: &SweepOptions) -> Sweep<'a> {
    options.shard.into_iter().fold(whole, Sweep::shard)
}

/// The sweep of all shards together.
fn select<'a>(
    opened: &'a Opened,
    launched: Option<&'a Launched>,
    options: &SweepOptions,
    wants: &'a (dyn Fn(Method<'_>) -> bool + Sync),
) -> Sweep<'a> {
    let mut sweep = options.modules.iter().fold(Sweep::new(opened), Sweep::module);
    sweep = launched.into_iter().fold(sweep, Sweep::launched);
    if let Some(number) = options.start_at {
        sweep = sweep.start_at(number.get());
    }
    if let Some(number) = options.stop_at {
        sweep = sweep.stop_at(number.get());
    }
    if options.methods.is_empty() { sweep } else { sweep.methods(wants) }
}
