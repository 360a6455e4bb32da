//! The HotSpot logs that GCViewer is tested with: its figures against ours.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use super::figures::{Figures, NO_GCVIEWER, gcviewer, summary};
use crate::support::{Context, Report, stdout_of};

/// The names of samples, each with the number of its pauses.
type Samples = &'static [(&'static str, Option<u64>)];

/// Why the figures differ, and where.
const DIFFERENCES: [(&str, Samples); 7] = [
    (
        "GCViewer fails on the pause's line, or takes a phase of it for the pause",
        &[
            ("SampleSun1_3_1_19SunOS", Some(5089)),
            ("SampleSun1_6_0G1FullGcTenuringDistribution", Some(1)),
            ("SampleSun1_6_0G1_partial_initialMarkToSpaceOverflow", Some(1)),
            ("SampleSun1_6_0G1_partial_toSpaceOverflow", Some(1)),
            ("SampleSun1_8_0G1HumongousMixed", Some(1)),
        ],
    ),
    (
        "GCViewer splits a remark with a scavenge inside into two pauses",
        &[
            ("SampleSun1_7_0_51_CMS_PrintApplStoppedTime", Some(2)),
            ("SampleSun1_7_0_51_CMS_PrintApplStoppedTime_TenuringDist", Some(4)),
            ("SampleSun1_8_0CMS_ScavengeBR_HeapAtGC_TenuringDist_PrintFLS", Some(1)),
            ("SampleSun1_8_0CMS_ScavengeBeforeRemark_HeapAtGc", Some(1)),
            ("SampleSun1_8_0Series-ManuallyMerged", Some(533)),
            ("SampleSun1_8_0Series-Part1", Some(74)),
        ],
    ),
    (
        "GCViewer counts a full pause inside a young one twice",
        &[
            ("sample-ujl-cms-gc-all,safepoint,os+cpu", Some(10)),
            ("sample-ujl-serial-gc-all,safepoint,os+cpu", Some(3)),
            ("sample-ujl-serial-gc-defaults", Some(8)),
        ],
    ),
    (
        "GCViewer takes `To-space exhausted` for a pause of no length",
        &[("sample-ujl-g1-gc-defaults", Some(10))],
    ),
    ("GCViewer adds up the pauses of a cycle of ZGC", &[("sample-ujl-zgc-gc-all", Some(3))]),
    ("GCViewer takes ZGC's stalls for pauses", &[("sample-ujl-zgc-gc-other", Some(3))]),
    ("GCViewer takes ZGC's cycles for pauses of no length", &[("sample-ujl-zgc-gc-default", None)]),
];

pub fn check(context: &Context, jvmkit: &Path, report: &mut Report) -> Result<()> {
    const NAME: &str = "GCViewer's HotSpot samples";
    let Some(dir) = context.oracle("gcviewer-samples") else {
        report.skip(NAME, "needs --oracle gcviewer-samples=DIR, its test resources' `openjdk`");
        return Ok(());
    };
    let logs = files(Path::new(dir))?;
    let Some(theirs) = gcviewer(context, &logs.iter().map(PathBuf::as_path).collect::<Vec<_>>())?
    else {
        report.skip(NAME, NO_GCVIEWER);
        return Ok(());
    };
    let (mut same, mut explained) = (0, 0);
    for (log, (theirs, _)) in logs.iter().zip(theirs) {
        let name = log.file_stem().unwrap_or_default().to_string_lossy();
        let Ok(ours) = stdout_of(&mut summary(jvmkit, log)) else {
            let has_none = theirs.pauses == 0 && difference(&name).is_none();
            let why = has_none.then_some("refused, and GCViewer finds no pause either");
            report.check(&name, why.context("refused"));
            continue;
        };
        match compare(&name, &serde_json::from_str(&ours)?, theirs) {
            Ok(None) => same += 1,
            Ok(Some(_)) => explained += 1,
            Err(error) => report.check(&name, Err::<&str, _>(error)),
        }
    }
    let text = format!("of {}, {same} agree and {explained} differ for a known reason", logs.len());
    let is_enough = !logs.is_empty() && (same + explained) * 100 >= logs.len() * 95;
    report.check(NAME, is_enough.then_some(&text).with_context(|| text.clone()));
    Ok(())
}

/// Why the two differ, if they do.
fn compare(name: &str, summary: &Value, theirs: Figures) -> Result<Option<&'static str>> {
    ensure!(summary["unread_pauses"] == 0, "some pauses were not understood");
    let near = |a: u64, b: u64| a.abs_diff(b) <= 1;
    let agrees = Figures::from_object(summary).is_ok_and(|ours| {
        ours.pauses == theirs.pauses
            && near(ours.total_micros, theirs.total_micros)
            && near(ours.max_micros, theirs.max_micros)
    });
    let (pauses, total) = (&summary["pauses"], &summary["total_pause_ms"]);
    match difference(name) {
        None => ensure!(agrees, "{pauses} pauses of {total} ms, but GCViewer has {theirs}"),
        Some((why, count)) => {
            ensure!(!agrees && pauses.as_u64() == count, "{pauses} pauses, though {why}")
        }
    }
    Ok(difference(name).map(|(why, _)| why))
}

fn difference(name: &str) -> Option<(&'static str, Option<u64>)> {
    DIFFERENCES
        .iter()
        .find_map(|(why, samples)| Some((*why, samples.iter().find(|it| it.0 == name)?.1)))
}

fn files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in dir.read_dir().with_context(|| dir.display().to_string())? {
        let path = entry?.path();
        found.extend(if path.is_dir() { files(&path)? } else { vec![path] });
    }
    found.sort();
    Ok(found)
}
