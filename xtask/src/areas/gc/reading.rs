//! `jvmkit gc` on the logs of real VMs.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};

use super::figures::{Figures, NO_GCVIEWER, gcviewer, micros, transform};
use crate::support::{Context, Jdk, Report, stdout_of};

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

pub fn hotspot(context: &Context, jvmkit: &Path, dir: &Path, report: &mut Report) -> Result<()> {
    let Some(oldest) = context.jdks.first() else {
        report.skip("HotSpot logs", "no JDK");
        return Ok(());
    };
    let classes = oldest.compile("gc")?;
    for jdk in context.jdks.iter().take(if context.quick { 1 } else { usize::MAX }) {
        for collector in ["Serial", "Parallel", "G1"] {
            let dir = dir.join(format!("{collector}-{}", jdk.release));
            fs::create_dir(&dir)?;
            let result = one_run(jdk, collector, &classes, jvmkit, &dir);
            report.check(&format!("JDK {} {collector}, logged five ways", jdk.release), result);
        }
    }
    Ok(())
}

/// One run writes several logs. All must have the figures of the plainest.
fn one_run(
    jdk: &Jdk,
    collector: &str,
    classes: &Path,
    jvmkit: &Path,
    dir: &Path,
) -> Result<Figures> {
    let mut java = jdk.tool("java");
    java.current_dir(dir).args(["-Xmx32m", &format!("-XX:+Use{collector}GC")]).args([
        "-Xlog:gc",
        "-Xlog:gc:file=bare.log:none",
        "-Xlog:gc*=debug,safepoint:file=full.log:time,uptime,pid,tid,level,tags",
        "-Xlog:gc:file=dated.log:hostname,utctime",
        "-Xlog:gc*:file=rotated.log::filecount=500,filesize=8k",
    ]);
    fs::write(dir.join("stdout.log"), stdout_of(java.arg("-cp").arg(classes).arg("Churn"))?)?;

    let expected = count(&fs::read_to_string(dir.join("bare.log"))?)?;
    ensure!(expected.pauses > 10, "the program hardly collected");
    for log in ["stdout.log", "bare.log", "full.log", "dated.log"] {
        Figures::of(jvmkit, &dir.join(log))?
            .must_be(expected)
            .map_err(|error| error.context(log))?;
    }
    let files = dir.read_dir()?.flatten().map(|entry| entry.file_name());
    let rotated = files.filter(|name| name.to_string_lossy().starts_with("rotated"));
    let mut summary = Command::new(jvmkit);
    summary.current_dir(dir).args(["gc", "summary", "--format", "json"]).args(rotated);
    Figures::from_json(&stdout_of(&mut summary)?)?.must_be(expected)
}

/// Counts an undecorated log, without the reader's help.
fn count(log: &str) -> Result<Figures> {
    let mut figures = Figures::default();
    let mut numbers = HashSet::new();
    for line in log.lines() {
        if let [number, "Pause", .., time] = line.split(' ').collect::<Vec<_>>()[..] {
            numbers.insert(number);
            figures.add_pause(micros(time.trim_end_matches("ms").replace(',', ".").parse()?));
        }
    }
    Ok(Figures { collections: Some(numbers.len() as u64), ..figures })
}
