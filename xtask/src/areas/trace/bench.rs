//! The cost of a tracepoint, beside the clock, JFR and `tracing`.

use anyhow::{Result, ensure};

use crate::support::Target::AtMost;
use crate::support::{Context, Measured, Report, stdout_of};

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let figures = Measured::of(&mut context.cargo_bench("vm-trace", "tracepoint"))?;
    let figure = |name| figures.get(name);
    let (clock, ring, file) = (figure("clock")?, figure("ring")?, figure("file")?);
    ensure!(
        figure("file-lost")? == 0.0,
        "records were dropped, so the time to a file means nothing"
    );

    report.target("off, ns", figure("off")?, AtMost(1.0), "with the loop");
    for (name, nanos) in [("ring", ring), ("file", file), ("ring, NoEnv", figure("ring-noenv")?)] {
        let basis = format!("{nanos} ns with two integers; the clock takes {clock} ns");
        report.target(&format!("{name}: ns beyond the clock"), nanos - clock, AtMost(10.0), basis);
    }
    report.figure("ring, with an integer and a string", format!("{} ns", figure("ring-string")?));
    let (both, tracing) = (figure("ring-two-threads")?, figure("tracing")?);
    let control = figure("clock-two-threads")? / clock;
    let basis = format!("{both} ns each; two threads that only read the clock: {control:.2}");
    report.target("two threads / one", both / ring, AtMost(1.15), basis);
    report.target(
        "file / tracing",
        file / tracing,
        AtMost(1.0),
        format!("{tracing} ns to a buffered file"),
    );

    let Some(jdk) = context.jdks.last() else {
        report.skip("file / JFR", "no JDK");
        return Ok(());
    };
    let recording = context.scratch("trace-bench")?.join("pairs.jfr");
    let mut java = jdk.tool("java");
    java.arg("-cp").arg(jdk.compile("trace")?).arg("JfrCost").arg(&recording);
    let jfr: f64 = stdout_of(&mut java)?.trim().parse()?;
    std::fs::remove_file(recording)?;
    report.target(
        "file / JFR",
        file / jfr,
        AtMost(1.0),
        format!("{jfr:.1} ns on JDK {}", jdk.release),
    );
    Ok(())
}
