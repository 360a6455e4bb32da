//! Runs each collector of each JDK, and holds our figures against the same run's safepoints.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use super::figures::{Figures, micros, object};
use crate::support::{Context, Report, root, stdout_of};

/// Each with the options that choose it. A JDK that refuses them does not have it.
const COLLECTORS: [(&str, &[&str]); 8] = [
    ("Serial", &["-XX:+UseSerialGC"]),
    ("Parallel", &["-XX:+UseParallelGC"]),
    ("CMS", &["-XX:+UseConcMarkSweepGC"]),
    ("G1", &["-XX:+UseG1GC"]),
    ("ZGC", &["-Xmx96m", "-XX:+UseZGC"]),
    ("generational ZGC", &["-Xmx96m", "-XX:+UseZGC", "-XX:+ZGenerational"]),
    ("Shenandoah", &["-XX:+UseShenandoahGC"]),
    ("generational Shenandoah", &["-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"]),
];

pub fn check(context: &Context, jvmkit: &Path, dir: &Path, report: &mut Report) -> Result<()> {
    let Some(compiler) = context.jdks.first() else {
        report.skip("HotSpot's collectors", "no JDK");
        return Ok(());
    };
    let source = root().join("xtask/java/gc/Churn.java");
    stdout_of(compiler.tool("javac").args(["--release", "8", "-d"]).arg(dir).arg(source))?;
    let more = context.oracle("gc-jdks").into_iter().flat_map(env::split_paths);
    let homes =
        context.jdks.iter().map(|jdk| jdk.home.clone()).chain(context.corpus("jdk8")).chain(more);
    for home in homes.take(if context.quick { 1 } else { usize::MAX }) {
        for (index, (name, options)) in COLLECTORS.into_iter().enumerate() {
            let java = || {
                let mut java = Command::new(home.join("bin/java"));
                java.env_remove("JAVA_TOOL_OPTIONS").arg("-cp").arg(dir);
                java.args(["-Xmx48m", "-XX:+UnlockExperimentalVMOptions"]).args(options);
                java
            };
            let Some(version) = version(java())? else { continue };
            let dir = dir.join(format!("{version}-{index}"));
            fs::create_dir_all(&dir)?;
            let run = if version.starts_with("1.") { java_8 } else { unified };
            report.check(&format!("Java {version}, {name}"), run(java(), jvmkit, &dir));
        }
    }
    Ok(())
}

/// None if the JVM refuses its options, or says that it ignores one.
fn version(mut java: Command) -> Result<Option<String>> {
    let output = java.arg("-version").output().with_context(|| format!("{java:?}"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    let version = said.split('"').nth(1).map(str::to_owned);
    Ok(version.filter(|_| output.status.success() && !said.contains("Ignoring option")))
}

/// One run writes several logs. All must have the pauses that its safepoints show.
fn unified(mut java: Command, jvmkit: &Path, dir: &Path) -> Result<String> {
    java.current_dir(dir).args([
        "-Xlog:gc,gc+phases,safepoint:file=bare.log:none",
        "-Xlog:safepoint:file=safepoint.log",
        "-Xlog:gc:file=plain.log",
        "-Xlog:gc*=debug,safepoint:file=full.log:time,uptime,pid,tid,level,tags:filecount=0",
        "-Xlog:gc*:file=dated.log:hostname,utctime,tid",
        "-Xlog:gc*:file=rotated.log::filecount=999,filesize=8k",
    ]);
    stdout_of(java.arg("Churn"))?;
    let log = fs::read_to_string(dir.join("bare.log"))?;
    let (expected, stops) = by_safepoint(&log)?;
    ensure!(expected.pauses >= 6, "the program hardly collected");

    let files = dir.read_dir()?.flatten().map(|entry| entry.path());
    let rotated = files.filter(|path| {
        path.file_name().is_some_and(|it| it.to_string_lossy().starts_with("rotated"))
    });
    let alone = ["bare.log", "full.log", "dated.log"].map(|name| vec![dir.join(name)]);
    for logs in alone.into_iter().chain([rotated.collect::<Vec<PathBuf>>()]) {
        let summary = object(jvmkit, &logs)?;
        let figures = Figures::from_object(&summary).and_then(|it| it.must_be(expected));
        figures.with_context(|| logs[0].display().to_string())?;
        ensure!(summary["runs"][1].is_null(), "{}: several runs", logs[0].display());
    }

    let plain = object(jvmkit, &[dir.join("plain.log")])?;
    if log.contains("Using The Z") {
        let stalls = log.lines().filter(|it| it.starts_with("Allocation Stall (")).count() as u64;
        let ours = plain["stalls"]["kinds"]["Allocation"]["count"].as_u64().unwrap_or(0);
        ensure!(
            plain["pauses"].is_null() && ours == stalls,
            "{stalls} stalls and no pauses, but {plain}"
        );
    } else {
        Figures::from_object(&plain)?.must_be(expected)?;
    }
    let safepoints = object(jvmkit, &[dir.join("safepoint.log")])?;
    ensure!(safepoints["pauses"].is_null(), "safepoints pass for pauses");
    same_safepoints(&safepoints, &stops)?;
    Ok(format!("{expected}, in {} safepoints", stops.len()))
}

/// The pauses of an undecorated log, and the seconds of each safepoint, without the reader's help.
/// Pauses that do not fit in their safepoint one after another lie inside the last of them.
fn by_safepoint(log: &str) -> Result<(Figures, Vec<f64>)> {
    let (mut figures, mut stops, mut lengths) = (Figures::default(), Vec::new(), Vec::new());
    for line in log.lines() {
        if let Some(length) = line.strip_suffix("ms").filter(|_| line.contains(" Pause ")) {
            lengths.push(micros(
                length.rsplit(' ').next().unwrap_or_default().replace(',', ".").parse()?,
            ));
        } else if let Some(stopped) = seconds_stopped(line) {
            // Each length is rounded.
            let room = (stopped * 1e6) as u64 + lengths.len() as u64 + 1;
            if lengths.iter().sum::<u64>() > room {
                lengths.drain(..lengths.len() - 1);
                ensure!(lengths[0] <= room, "a pause is longer than its safepoint: {line}");
            }
            let always_pauses = ["\"Z", "\"Shenandoah"].iter().any(|name| line.contains(name));
            ensure!(!always_pauses || lengths.len() == 1, "not one pause in: {line}");
            lengths.drain(..).for_each(|length| figures.add_pause(length));
            stops.push(stopped);
        }
    }
    ensure!(lengths.is_empty(), "a pause is in no safepoint");
    Ok((figures, stops))
}

fn seconds_stopped(line: &str) -> Option<f64> {
    let after =
        |words| line.split_once(words)?.1.split(' ').next()?.replace(',', ".").parse::<f64>().ok();
    after("were stopped: ").or_else(|| Some(after(" ns, Total: ")? / 1e9))
}

fn same_safepoints(summary: &Value, stops: &[f64]) -> Result<()> {
    let (ours, total) = (&summary["safepoints"], stops.iter().sum::<f64>() * 1000.0);
    let is_close = ours["total_ms"].as_f64().is_some_and(|it| (it - total).abs() < 0.001);
    ensure!(
        ours["count"] == stops.len() && is_close,
        "{} safepoints of {total} ms, but {ours}",
        stops.len()
    );
    Ok(())
}

/// Java 8 writes one log a run. This one has every option that tears a pause's line apart.
fn java_8(mut java: Command, jvmkit: &Path, dir: &Path) -> Result<String> {
    let prints = ["GCDetails", "GCDateStamps", "TenuringDistribution", "HeapAtGC", "ReferenceGC"];
    java.current_dir(dir).args(prints.map(|name| format!("-XX:+Print{name}")));
    stdout_of(java.args(["-XX:+PrintGCApplicationStoppedTime", "-Xloggc:gc.log", "Churn"]))?;
    let log = fs::read_to_string(dir.join("gc.log"))?;
    let starts = ["[GC (", "[Full GC", "[GC pause", "[GC remark", "[GC cleanup", "[Pause "];
    let begun = |text: &str| starts.iter().map(|start| text.matches(start).count()).sum::<usize>();
    let announced =
        log.lines().filter(|it| it.contains("[Pause ") && it.ends_with("start]")).count();
    let stops: Vec<f64> = log.lines().filter_map(seconds_stopped).collect();

    let summary = object(jvmkit, &[dir.join("gc.log")])?;
    same_safepoints(&summary, &stops)?;
    let ours = Figures::from_object(&summary)?;
    let expected = (begun(&log) - announced) as u64;
    ensure!(ours.pauses > 10 && ours.pauses == expected, "{ours}, but {expected} begin");
    // Pauses are a part of the time stopped, and nearly all of it once the threads have stopped.
    let stopped = micros(stops.iter().sum::<f64>() * 1000.0);
    let to_stop = micros(summary["safepoints"]["total_to_stop_ms"].as_f64().unwrap_or(0.0));
    ensure!(
        ((stopped - to_stop) / 4..=stopped).contains(&ours.total_micros),
        "{ours}, of {stopped} µs stopped"
    );
    Ok(format!("{ours}, in {} safepoints of {stopped} µs", stops.len()))
}
