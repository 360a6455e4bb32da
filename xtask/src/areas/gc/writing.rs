//! Our logs, judged by OpenJ9's schema, an XML parser and GCViewer.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use vm_gc_verbose::event::{
    Cause, CollectionEnd, CollectionKind, Event, PauseEnd, PauseStart, Thread,
};
use vm_gc_verbose::{Agent, Format, GcLog, LogFile};

use super::figures::{Figures, NO_GCVIEWER, gcviewer, transform};
use super::sample::{AWKWARD, Ticks, every_event, heap, initialized, real_time};
use crate::support::{Context, Report, stdout_of};

const FORMATS: [(Format, &str); 4] = [
    (Format::Xml, "xml"),
    (Format::Unified, "txt"),
    (Format::OldXml, "old"),
    (Format::JsonLines, "jsonl"),
];

pub fn check(context: &Context, jvmkit: &Path, dir: &Path, report: &mut Report) -> Result<()> {
    let [every, random, beats] = ["every", "random", "beats"]
        .map(|name| FORMATS.map(|(_, end)| dir.join(name).with_extension(end)));
    let rotated = LogFile::new(dir.join("rotated#.xml")).rotate_by_count(9, 3);
    let log = open(&every).agent(Agent::file(Format::Xml, rotated)).build()?;
    every_event(&log);
    log.shutdown()?;
    let log = open(&beats).build()?;
    real_time(&log);
    log.shutdown()?;
    let log = open(&random).build()?;
    let expected = random_pauses(&log, context.seed, context.count(200, 2000));
    log.shutdown()?;

    for ((format, _), log) in FORMATS.iter().zip(&random) {
        let figures = Figures::of(jvmkit, log).and_then(|figures| figures.must_be(expected));
        report.check(&format!("{format:?} reads back"), figures);
    }
    match gcviewer(context, &[&random[0], &random[1], &every[1]])? {
        None => report.skip("GCViewer on our logs", NO_GCVIEWER),
        Some(theirs) => {
            report.check("GCViewer on our XML", theirs[0].0.must_be(expected));
            report.check("GCViewer on our unified text", theirs[1].0.must_be(expected));
            let ours = Figures::of(jvmkit, &every[1])?;
            report.check("GCViewer on every event, as unified text", theirs[2].0.must_be(ours));
        }
    }

    let xmllint = |args: &[&Path]| stdout_of(Command::new("xmllint").arg("--noout").args(args));
    if Command::new("xmllint").arg("--version").output().is_err() {
        report.skip("our XML", "no xmllint");
        return Ok(());
    }
    let plot = dir.join("every.svg");
    transform(jvmkit, "plot", &every[3], &plot)?;
    report.check("old XML and SVG", xmllint(&[&every[2], &beats[2], &plot]).map(|_| "well-formed"));
    match context.shared("gc/schema.xsd") {
        None => report.skip("schema", "no shared/gc"),
        Some(schema) => {
            let parts = ["rotated001.xml", "rotated002.xml"].map(|name| dir.join(name));
            let valid = xmllint(&[
                "--schema".as_ref(),
                &schema,
                &every[0],
                &random[0],
                &beats[0],
                &parts[0],
                &parts[1],
            ]);
            report.check(
                "schema",
                valid.map(|_| "every event, heartbeats, random pauses and rotated files"),
            );
        }
    }
    Ok(())
}

fn open(paths: &[PathBuf; 4]) -> vm_gc_verbose::GcLogBuilder {
    let agents = FORMATS
        .iter()
        .zip(paths)
        .map(|((format, _), path)| Agent::file(*format, LogFile::new(path)));
    agents.fold(GcLog::builder().clock(Ticks::default()), |builder, agent| builder.agent(agent))
}

/// Pauses of the sorts that GCViewer counts in XML. Returns the figures that went in.
fn random_pauses(log: &GcLog, seed: u64, count: usize) -> Figures {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut figures = Figures { collections: Some(count as u64), ..Figures::default() };
    let thread = Thread::new(1, AWKWARD);
    let report = |event: Event, micros| {
        log.report(event.at(Duration::from_micros(micros)).thread(thread.clone()));
    };
    log.report(initialized());
    let mut now = 0;
    for _ in 0..count {
        let (cause, kind) = match random.u8(..4) {
            0 => (Cause::explicit(), CollectionKind::Global),
            1 => (Cause::allocation(4096), CollectionKind::Global),
            _ => (Cause::allocation(24), CollectionKind::Nursery),
        };
        let length = random.u64(1..200_000);
        now += random.u64(10_000..2_000_000);
        report(PauseStart::new(cause, heap(random.u64(32..64))).into(), now);
        now += length;
        report(CollectionEnd::new(kind, heap(random.u64(..32))).into(), now);
        report(PauseEnd::new().into(), now);
        figures.add_pause(length);
    }
    figures
}
