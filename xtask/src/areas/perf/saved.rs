//! A real JVM saves its counters, and we must read what jstat reads.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Map, Value};
use vm_perf::{ClassLoading, Compilation, GarbageCollection, Registry, Snapshot};

use super::listing::{Listing, compare_listings, parse_listing};
use crate::support::{Context, Jdk, Report, stdout_of};

pub fn check(context: &Context, jdk: &Jdk, report: &mut Report) -> Result<()> {
    let collectors: &[_] = if context.quick { &["G1"] } else { &["G1", "Serial", "Parallel", "Z"] };
    let scratch = context.scratch(&format!("perf-saved-{}", jdk.release))?;
    let jvmkit = context.jvmkit()?;
    for collector in collectors {
        let file = scratch.join(collector);
        let mut java = jdk.tool("java");
        java.args(["-Xmx64m", &format!("-XX:+Use{collector}GC"), "-XX:+PerfDataSaveToFile"]);
        stdout_of(java.arg(format!("-XX:PerfDataSaveFile={}", file.display())).arg("-version"))?;

        let mut jstat = jdk.tool("jstat");
        jstat.args(["-J-Djstat.showUnsupported=true", "-snap"]);
        let theirs = parse_listing(&stdout_of(jstat.arg(format!("file://{}", file.display())))?);
        let name = format!("JDK {} saved file, {collector}", jdk.release);
        report.check(&name, compare_listings(&listing(&jvmkit, &file)?, &theirs));
    }
    let name = format!("JDK {} units of the ready-made sets", jdk.release);
    report.check(&name, compare_kinds(&Snapshot::read(scratch.join("G1"))?));
    Ok(())
}

fn listing(jvmkit: &Path, file: &Path) -> Result<Listing> {
    let json = stdout_of(Command::new(jvmkit).args(["perf", "--format", "json"]).arg(file))?;
    let object: Map<_, _> = serde_json::from_str(&json)?;
    let pairs = object.into_iter().map(|(name, value)| match value {
        Value::String(text) => (name, format!("\"{text}\"")),
        number => (name, number.to_string()),
    });
    Ok(pairs.collect())
}

/// Each of our entries that HotSpot also has must be of the same kind there.
fn compare_kinds(hotspot: &Snapshot) -> Result<String> {
    let registry = Registry::new();
    ClassLoading::new(&registry);
    GarbageCollection::new(&registry);
    Compilation::new(&registry);
    let mut compared = 0;
    for ours in registry.snapshot().entries() {
        // HotSpot gives this count the unit of a time.
        let theirs = hotspot.get(ours.name()).filter(|_| ours.name() != "sun.cls.defineAppClasses");
        let Some(theirs) = theirs else { continue };
        let same = (ours.unit(), ours.is_supported()) == (theirs.unit(), theirs.is_supported());
        ensure!(same, "we have {ours:?}, HotSpot {theirs:?}");
        compared += 1;
    }
    ensure!(compared >= 50, "HotSpot knows only {compared} of our names");
    Ok(format!("{compared} entries"))
}
