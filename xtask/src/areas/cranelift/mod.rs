//! The compiler: whole JDKs compile, and the code does what real `java` does.

// Lowest first: the generators, the checks, then the benchmarks.
mod program;
mod arithmetic;
mod effects;
mod speculation;
mod running;
mod world;
mod speed;
mod race;

use anyhow::Result;

use crate::support::{Context, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    world::check(context, report)?;
    match context.jdk(17) {
        Some(jdk) => running::check(context, jdk, report)?,
        None => report.skip("compiled code against java", "no JDK 17"),
    }
    Ok(())
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let Some(jdk) = context.jdk(17) else {
        report.skip("the compiler's speed", "no JDK 17");
        return Ok(());
    };
    speed::compiling(context, jdk, report)?;
    race::programs(context, jdk, report)
}
