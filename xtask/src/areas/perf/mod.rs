//! The perf area: the JDK's tools read our counters, and we read a JVM's.

mod containers;
mod live;
mod saved;

use std::collections::BTreeMap;

use anyhow::Result;

use crate::support::{Context, Measured, Report, Target};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    if context.jdks.is_empty() {
        report.skip("perf", "no JDK");
    }
    for jdk in &context.jdks {
        live::check(context, jdk, report)?;
        saved::check(context, jdk, report)?;
        if !context.quick {
            containers::check(context, jdk, report)?;
        }
    }
    Ok(())
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let figures = Measured::of(&mut context.cargo_bench("vm-perf", "overhead"))?;
    let nanos = |name| figures.get(name);

    let (ours, bare) = (nanos("increment")?, nanos("atomic_add")?);
    let basis = format!("{ours} ns against {bare} ns");
    report.target("increment / atomic add", ours / bare, Target::AtMost(1.2), basis);
    let (scope, read) = (nanos("scope")?, nanos("clock_read")?);
    let basis = format!("{scope} ns a scope, {read} ns a read");
    report.target("ns beyond two clock reads", scope - 2.0 * read, Target::AtMost(30.0), basis);
    for name in ["increment_off", "scope_off", "cycle_clock_read", "three_phases_batched"] {
        report.figure(&name.replace('_', " "), format_args!("{} ns", nanos(name)?));
    }
    Ok(())
}

/// Counter names and values, with text in quotes as the JDK's tools print it.
type Listing = BTreeMap<String, String>;

/// Reads the `name=value` lines of `jstat -snap` and `jcmd PerfCounter.print`, without the values
/// that those tools make up from the prologue.
fn parse_listing(output: &str) -> Listing {
    let pairs = output.lines().filter_map(|line| line.split_once('='));
    let real = pairs.filter(|(name, _)| !name.starts_with("sun.perfdata."));
    real.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn compare_listings(ours: &Listing, theirs: &Listing) -> Result<String> {
    anyhow::ensure!(!theirs.is_empty(), "the JDK's tool shows no counter");
    for name in ours.keys().chain(theirs.keys()) {
        let (ours, theirs) = (ours.get(name), theirs.get(name));
        anyhow::ensure!(ours == theirs, "{name}: we have {ours:?}, the JDK's tool {theirs:?}");
    }
    Ok(format!("{} values agree", ours.len()))
}
