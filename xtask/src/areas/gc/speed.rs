//! What reporting costs a collector, and how fast and small the reader is.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::NO_GCVIEWER;
use super::figures::{Figures, gcviewer, summary};
use crate::support::{Context, Report, Target, measure, stdout_of};

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    reporting(context, report)?;
    let Some(sample) = context.shared("gc/r28-gencon-complete.log") else {
        report.skip("reader", "no shared/gc");
        return Ok(());
    };
    let log = context.scratch("gc-bench")?.join("long.xml");
    let result = reading(context, &sample, &log, report);
    fs::remove_file(log)?;
    result
}

fn reporting(context: &Context, report: &mut Report) -> Result<()> {
    let output = stdout_of(&mut context.cargo_bench("vm-gc-verbose", "report"))?;
    for (key, name, bound) in [
        ("no-agent ", "ns for an event with no agent", 1.0),
        ("simple ", "ns for a pause of 3 events", 2000.0),
        ("detailed ", "ns for a pause of 10 events", 2000.0),
    ] {
        let nanos = output.lines().find_map(|line| line.strip_prefix(key)).context(key)?;
        report.target(name, nanos.parse()?, Target::AtMost(bound), "median of 21 bursts");
    }
    Ok(())
}

fn reading(context: &Context, sample: &Path, log: &Path, report: &mut Report) -> Result<()> {
    let jvmkit = context.jvmkit()?;
    let one = Figures::of(&jvmkit, sample)?;
    let read = |bytes| -> Result<_> {
        let copies = repeat(sample, log, bytes)?;
        let usage = measure(&mut summary(&jvmkit, log))?;
        let (pauses, total_micros) = (one.pauses * copies, one.total_micros * copies);
        let expected = Figures { collections: None, pauses, total_micros, ..one };
        Ok((Figures::from_json(&usage.stdout)?.must_be(expected)?, usage))
    };

    let (ours, _) = read(50_000_000)?;
    let runs = (0..3).map(|_| Ok(measure(&mut summary(&jvmkit, log))?.wall));
    let our_time = runs.collect::<Result<Vec<Duration>>>()?.into_iter().min().context("no run")?;
    match gcviewer(context, &[log; 3])? {
        None => report.skip("reader against GCViewer", NO_GCVIEWER),
        Some(runs) => {
            let (theirs, time) =
                runs.into_iter().min_by_key(|(_, time)| *time).context("no run")?;
            theirs.must_be(ours)?;
            let basis =
                format!("50 MB, best of 3: our process {our_time:.0?}, its warm reader {time:.0?}");
            report.target(
                "times as fast as GCViewer",
                time.div_duration_f64(our_time),
                Target::AtLeast(10.0),
                basis,
            );
        }
    }

    let megabytes = if context.quick { 100 } else { 1000 };
    let (figures, usage) = read(megabytes * 1_000_000)?;
    let basis = format!("{} pauses in {:.2?}", figures.pauses, usage.wall);
    report.target(
        &format!("MiB to read {megabytes} MB"),
        usage.peak_mib,
        Target::AtMost(50.0),
        basis,
    );
    Ok(())
}

/// Writes a log of at least this size from the sample's pauses. Returns how often they repeat.
fn repeat(sample: &Path, log: &Path, bytes: usize) -> Result<u64> {
    let text = fs::read_to_string(sample)?;
    let start = text.find("<exclusive-start").context("no pause")?;
    let end = text.find("</verbosegc>").context("no footer")?;
    let copies = bytes.div_ceil(end - start);
    let body = std::iter::repeat_n(&text[start..end], copies);
    let mut file = File::create(log)?;
    for part in [&text[..start]].into_iter().chain(body).chain([&text[end..]]) {
        file.write_all(part.as_bytes())?;
    }
    Ok(copies as u64)
}
