//! `vm-threads`: real JVMs confirm the files that its tests expect, and race it.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};

use crate::support::{Context, Jdk, Measured, Report, Target, root, stdout_of};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    if context.jdks.is_empty() {
        report.skip("threads", "no JDK");
    }
    for jdk in context.jdks.iter().take(if context.quick { 1 } else { usize::MAX }) {
        let name = |what: &str| format!("{what}, JDK {}", jdk.release);
        let classes = jdk.compile("threads")?;
        let mut rules = java(jdk, &classes);
        rules.args(["--add-opens=java.base/java.lang=ALL-UNNAMED", "Rules"]);
        report.check(&name("wait, park and interrupt"), same("rules", &stdout_of(&mut rules)?));
        let printed = stdout_of(java(jdk, &classes).arg("Deadlocks"))?;
        report.check(&name("the report of deadlocks"), same("deadlocks", &deadlocks(&printed)?));
        report.check(&name("the counters' names"), has_counters(jdk, &printed));
    }
    Ok(())
}

fn java(jdk: &Jdk, classes: &Path) -> Command {
    let mut java = jdk.tool("java");
    java.arg("-cp").arg(classes);
    java
}

fn expected(name: &str) -> Result<String> {
    Ok(fs::read_to_string(root().join(format!("vm-threads/tests/hotspot/{name}.txt")))?)
}

fn same(name: &str, theirs: &str) -> Result<String> {
    ensure!(theirs == expected(name)?, "{name}.txt differs from:\n{theirs}");
    Ok(format!("{} lines", theirs.lines().count()))
}

/// The end of a thread dump, without frames and addresses.
fn deadlocks(dump: &str) -> Result<String> {
    let report = &dump[dump.find("\nFound one Java-level").context("no deadlock was found")?..];
    let text = String::from_iter(report.split_inclusive('\n').filter(|it| !it.starts_with('\t')));
    let mut parts = text.split("0x");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.try_fold(start, |text, part| {
        Ok(text + "ADDRESS" + part.get(16..).context("an address is short")?)
    })
}

fn has_counters(jdk: &Jdk, printed: &str) -> Result<String> {
    let ours = expected("counters")?;
    // JDK 25 no longer counts what monitors do.
    let ours = Vec::from_iter(ours.lines().filter(|it| jdk.release < 25 || !it.contains("_sync_")));
    let theirs = Vec::from_iter(printed.lines().filter_map(|line| Some(line.split_once('=')?.0)));
    for name in &ours {
        ensure!(theirs.contains(name), "it has no {name}");
    }
    let is_ours_to_keep = |name: &&&str| {
        ["java.threads.", "sun.rt._sync_", "sun.rt.safepoint"].iter().any(|it| name.starts_with(it))
    };
    for name in theirs.iter().filter(is_ours_to_keep) {
        ensure!(ours.contains(name), "we have no {name}");
    }
    Ok(format!("{} names", ours.len()))
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let ours = Measured::of_divan(&mut context.cargo_bench("vm-threads", "costs"))?;
    let (thin, mutex) = (ours.get("thin_lock")?, ours.get("parking_lot_mutex")?);
    let basis = format!("{thin:.1} ns against {mutex:.1} ns");
    report.target("lock and unlock / parking_lot's", thin / mutex, Target::AtMost(1.2), basis);
    report.figure("the same, inflated", format!("{:.1} ns", ours.get("inflated_lock")?));
    if context.jdks.is_empty() {
        report.skip("the races with HotSpot", "no JDK");
        return Ok(());
    }

    let library = context.scratch("threads")?.join("libempty.so");
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "--edition=2024", "--crate-type=cdylib", "-o"]).arg(&library);
    stdout_of(rustc.arg(root().join("xtask/java/threads/native/empty.rs")))?;
    for jdk in &context.jdks {
        let mut costs = java(jdk, &jdk.compile("threads")?);
        // Or C2 would merge the turns of the loop, and take the lock less often than we do.
        costs.args(["-XX:-EliminateLocks", "--enable-native-access=ALL-UNNAMED", "Costs"]);
        let theirs = Measured::of(costs.arg(&library))?;
        let (we, they) = (ours.get("native_call")?, theirs.get("native_call")?);
        let name = format!("a native call / JDK {}'s", jdk.release);
        report.target(
            &name,
            we / they,
            Target::AtMost(1.5),
            format!("{we:.1} ns against {they:.1} ns"),
        );
        for threads in [2, 8, 64] {
            let row = format!("contended/{threads}");
            let (we, they) = (ours.get(&row)? / 1e6, theirs.get(&row)? / 1e6);
            let name = format!("throughput of {threads} threads / JDK {}'s", jdk.release);
            let basis = format!("{we:.0} ms against {they:.0} ms");
            report.target(&name, they / we, Target::AtLeast(1.0), basis);
        }
    }
    Ok(())
}
