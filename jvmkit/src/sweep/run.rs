//! One sweep, from its options to its outcome.

use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use vm_classfile::{Method, Options};
use vm_classpath::sweep::{Backend, Summary, Sweep};
use vm_classpath::{Bytes, Jar, Opened};

use super::coverage::{self, MethodFilter};
use super::instruments::Instruments;
use super::isolate;
use super::options::SweepOptions;
use super::record::run_here;
use super::report::Report;
use crate::class_path::ensure_all_parts_read;
use crate::outcome::{Outcome, is_closed_pipe, warn};

/// Built from the sources beside it.
const SAMPLE: &[u8] = include_bytes!("../../sample/sample.jar");

/// Runs a sweep and prints its report. Its memory is left to the end of the process, which frees
/// it much faster.
pub(crate) fn run(options: &SweepOptions, backend: &impl Backend) -> Result<Outcome> {
    if let Some((first, last)) = options.start_at.zip(options.stop_at) {
        ensure!(first <= last, "--start-at {first} lies after --stop-at {last}");
    }
    let filter = MethodFilter::new(options);
    let wants = |method: Method<'_>| filter.wants(method);
    if let Some(share) = isolate::Share::of_this_process(options) {
        let opened = ManuallyDrop::new(open(options, 1, |_| {})?);
        return share.work(own_shard(select(&opened, options, &wants), options).plan()?, backend);
    }

    let mut report = Report::new(options, backend.compiles());
    let opened = ManuallyDrop::new(open(options, options.threads(), |text| warn(text))?);
    let targets = options.targets.iter().map(AsRef::as_ref);
    let inputs: Vec<_> = options.path.inputs(&opened).chain(targets).map(Path::to_owned).collect();
    let instruments = Instruments::start(&options.instruments, &inputs)?;
    let whole = select(&opened, options, &wants).threads(options.threads());
    let plan = ManuallyDrop::new(instruments.observe(own_shard(whole.clone(), options)).plan()?);
    if plan.classes().len() == 0 {
        coverage::ensure_classes(whole.clone(), &opened, options)?;
    }

    report.expect(plan.classes().len());
    let summary = match options.isolate {
        true => isolate::supervise(&plan, options, &mut report).map(|()| Summary::default()),
        false => run_here(&plan, backend, |record| report.add(record)),
    };
    let written = summary.and_then(|summary| report.finish(summary.slowest()));
    instruments.finish()?;
    ensure_all_parts_read(&opened)?;
    match written {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        Ok(()) if report.outcome() == Outcome::Fine => {
            coverage::ensure_checked(whole, report.totals(), &filter).map(|()| Outcome::Fine)
        }
        // A reader that has left does not undo a failure.
        _ => Ok(report.outcome()),
    }
}

fn open(options: &SweepOptions, threads: usize, warn: impl Fn(&str)) -> Result<Opened> {
    let jdk = options.path.jdk()?;
    let builder = options.path.builder(jdk.as_ref())?;
    let mut opened = builder.targets(&options.targets).threads(threads).open()?;
    opened.warnings.iter().for_each(|warning| warn(&warning.to_string()));

    if jdk.is_none() && options.targets.is_empty() {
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
    Ok(opened)
}

fn own_shard<'a>(whole: Sweep<'a>, options: &SweepOptions) -> Sweep<'a> {
    options.shard.into_iter().fold(whole, Sweep::shard)
}

/// The sweep of all shards together.
fn select<'a>(
    opened: &'a Opened,
    options: &SweepOptions,
    wants: &'a (dyn Fn(Method<'_>) -> bool + Sync),
) -> Sweep<'a> {
    let mut sweep = options.modules.iter().fold(Sweep::new(opened), Sweep::module);
    if let Some(number) = options.start_at {
        sweep = sweep.start_at(number.get());
    }
    if let Some(number) = options.stop_at {
        sweep = sweep.stop_at(number.get());
    }
    if options.methods.is_empty() { sweep } else { sweep.methods(wants) }
}
