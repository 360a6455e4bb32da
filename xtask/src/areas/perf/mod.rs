//! The perf area: the JDK's tools read our counters, and we read a JVM's.

// Lowest first: what the checks share, and then the checks.
mod listing;
mod containers;
mod live;
mod saved;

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
    let figures = Measured::of_divan(&mut context.cargo_bench("vm-perf", "overhead"))?;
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
