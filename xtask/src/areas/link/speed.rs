//! `jvmkit link` beside HotSpot's load-and-verify loop. That loop resolves nothing, but builds
//! run-time metadata, so the ratio compares the time to a verdict, not equal work.

use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::support::{Context, Report, Target, hotspot, measure};

const ROUNDS: usize = 3;

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let Some(jdk) = context.jdk(17).or(context.jdks.first()) else {
        report.skip("link", "no JDK");
        return Ok(());
    };
    let mut link = Command::new(context.jvmkit()?);
    link.args(["link", "-j2", "--format=json", "--jdk"]).arg(&jdk.home);
    let mut peer = hotspot(jdk, &jdk.compile("sweep")?, 2, &[])?;

    let mut runs = (0..ROUNDS).map(|_| measure(&mut link)).collect::<Result<Vec<_>>>()?;
    runs.sort_by_key(|usage| usage.wall);
    let (ours, theirs) = (&runs[ROUNDS / 2], measure(&mut peer)?);
    let summary: Value = serde_json::from_str(ours.stdout.lines().last().context("no summary")?)?;
    let classes = summary["summary"]["classes"].to_string();
    ensure!(theirs.stdout.lines().last() == Some(&classes), "HotSpot did not load {classes}");

    let [our_s, their_s] = [ours, &theirs].map(|usage| usage.wall.as_secs_f64());
    report.target(
        &format!("linking JDK {}, times as fast as HotSpot verifies", jdk.release),
        their_s / our_s,
        Target::AtLeast(5.0),
        format!("{our_s:.3} s against {their_s:.2} s for {classes} classes, on 2 threads"),
    );
    report.figure(
        "peak memory",
        format!("{:.0} MiB against {:.0} MiB", ours.peak_mib, theirs.peak_mib),
    );
    Ok(())
}
