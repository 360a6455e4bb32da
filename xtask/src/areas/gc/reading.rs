//! `jvmkit gc` on stored logs of real VMs.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};

use super::figures::{Figures, NO_GCVIEWER, gcviewer, micros, object, transform};
use crate::support::{Context, Report};

pub fn openj9(context: &Context, jvmkit: &Path, dir: &Path, report: &mut Report) -> Result<()> {
    let Some(table) = context.shared("gc/expected.tsv") else {
        report.skip("OpenJ9 logs", "no shared/gc");
        return Ok(());
    };
    let mut converted = Vec::new();
    for row in fs::read_to_string(&table)?.lines().skip(1) {
        let [name, collections, pauses, total, max] = row.split('\t').collect::<Vec<_>>()[..]
        else {
            bail!("expected.tsv: {row}");
        };
        let expected = Figures {
            collections: Some(collections.parse()?),
            pauses: pauses.parse()?,
            total_micros: micros(total.parse()?),
            max_micros: micros(max.parse()?),
        };
        let log = table.with_file_name(name);
        let [json, text] =
            ["jsonl", "txt"].map(|extension| dir.join(name).with_extension(extension));
        let check = || {
            transform(jvmkit, "convert", &log, &json)?;
            transform(jvmkit, "convert", &log, &text)?;
            Figures::of(jvmkit, &json)?.must_be(expected)?;
            Figures::of(jvmkit, &text)?.must_be(Figures { collections: None, ..expected })?;
            Figures::of(jvmkit, &log)?.must_be(expected)
        };
        report.check(&format!("{name}, read and converted"), check());
        converted.push((text, expected));
    }

    let name = "GCViewer on the converted logs";
    let logs: Vec<_> = converted.iter().map(|(log, _)| log.as_path()).collect();
    let Some(theirs) = gcviewer(context, &logs)? else {
        report.skip(name, NO_GCVIEWER);
        return Ok(());
    };
    let mut pairs = theirs.iter().zip(&converted);
    let same =
        pairs.try_for_each(|((theirs, _), (_, expected))| theirs.must_be(*expected).map(drop));
    report.check(name, same.map(|()| format!("{} logs", theirs.len())));
    Ok(())
}

/// HotSpot's logs, whose pause figures are empty where the log does not record pauses.
pub fn hotspot(context: &Context, jvmkit: &Path, report: &mut Report) -> Result<()> {
    let Some(table) = context.shared("gc/hotspot/expected.tsv") else {
        report.skip("stored HotSpot logs", "no shared/gc/hotspot");
        return Ok(());
    };
    for row in fs::read_to_string(&table)?.lines().skip(1) {
        let (name, cells) = row.split_once('\t').with_context(|| format!("expected.tsv: {row}"))?;
        let expected: Vec<Option<f64>> = cells.split('\t').map(|cell| cell.parse().ok()).collect();
        let result = object(jvmkit, &[table.with_file_name(name)]).and_then(|summary| {
            let ours = ["pauses", "total_pause_ms", "max_pause_ms"].map(|it| summary[it].as_f64());
            ensure!(ours[..] == expected, "{ours:?}, but expected {expected:?}");
            Ok(format!("{} pauses, {} ms", summary["pauses"], summary["total_pause_ms"]))
        });
        report.check(name, result);
    }
    Ok(())
}
