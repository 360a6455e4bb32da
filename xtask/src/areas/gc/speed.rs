//! What reporting costs a collector, and how fast and small the reader is.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::figures::{Figures, NO_GCVIEWER, gcviewer, summary};
use crate::support::{Context, Measured, Report, Target, measure};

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
    let figures = Measured::of_divan(&mut context.cargo_bench("vm-gc-verbose", "report"))?;
    for (key, parts, name, bound) in [
        ("no_agent", 3.0, "ns for an event with no agent", 2.0),
        ("simple", 1.0, "ns for a pause of 3 events", 2000.0),
        ("detailed", 1.0, "ns for a pause of 10 events", 2000.0),
    ] {
        report.target(name, figures.get(key)? / parts, Target::AtMost(bound), "fastest sample");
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

    read(50_000_000)?;
    race("50 MB of XML", context, &jvmkit, log, report)?;
    write_lines(log, 200_000, unified_line)?;
    race("200,000 unified lines", context, &jvmkit, log, report)?;
    write_lines(log, 200_000, java_8_line)?;
    race("200,000 lines of Java 8", context, &jvmkit, log, report)?;

    let megabytes = if context.quick { 100 } else { 1000 };
    let (figures, usage) = read(megabytes * 1_000_000)?;
    let basis = format!("{} pauses in {:.2?} of CPU time", figures.pauses, usage.cpu);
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

/// Streams, because a child's peak memory starts from that of its parent.
fn write_lines(log: &Path, lines: u32, line: fn(u32) -> String) -> Result<()> {
    let mut file = BufWriter::new(File::create(log)?);
    (0..lines).try_for_each(|n| writeln!(file, "{}", line(n)))?;
    Ok(file.flush()?)
}

fn unified_line(n: u32) -> String {
    let pause = "Pause Young (Normal) (G1 Evacuation Pause) 120M->12M(460M)";
    format!("[{}.500s][info][gc] GC({n}) {pause} {}.{:03}ms", n + 1, n % 40, n % 997)
}

fn java_8_line(n: u32) -> String {
    let sizes = "[PSYoungGen: 16384K->2528K(18944K)] 20598K->7724K(62976K)";
    let times = "[Times: user=0.02 sys=0.00, real=0.01 secs]";
    let length = format!("0.0{:02}{:03}0", n % 40, n % 997);
    format!("{}.500: [GC (Allocation Failure) {sizes}, {length} secs] {times} ", n + 1)
}

/// Our whole process against GCViewer's reader alone, each at its least CPU time of three.
fn race(
    input: &str,
    context: &Context,
    jvmkit: &Path,
    log: &Path,
    report: &mut Report,
) -> Result<()> {
    let name = format!("times as fast as GCViewer on {input}");
    let Some(runs) = gcviewer(context, &[log; 3])? else {
        report.skip(&name, NO_GCVIEWER);
        return Ok(());
    };
    let (figures, theirs) = runs.into_iter().min_by_key(|(_, time)| *time).context("no run")?;
    let mut ours = Duration::MAX;
    for _ in 0..3 {
        let usage = measure(&mut summary(jvmkit, log))?;
        Figures::from_json(&usage.stdout)?.must_be(figures)?;
        ours = ours.min(usage.cpu);
    }
    let basis = format!("{ours:.0?} against {theirs:.0?}");
    report.target(&name, theirs.div_duration_f64(ours), Target::AtLeast(10.0), basis);
    Ok(())
}
