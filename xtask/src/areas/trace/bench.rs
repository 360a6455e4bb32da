//! The cost of a tracepoint, beside the clock, JFR and `tracing`.

use anyhow::Result;

use crate::support::Target::AtMost;
use crate::support::{Context, Measured, Report, stdout_of};

/// The calls in one iteration of the benchmark.
const CALLS: f64 = 1e6;

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let figures = Measured::of_divan(&mut context.cargo_bench("vm-trace", "tracepoint"))?;
    let figure = |name| figures.get(name).map(|nanos| nanos / CALLS);
    let (clock, ring, file) = (figure("clock/t=1")?, figure("ring/t=1")?, figure("file")?);

    report.target("off, ns", figure("off")?, AtMost(1.0), "with the loop");
    for (name, nanos) in [("ring", ring), ("file", file), ("ring, NoEnv", figure("ring_noenv")?)] {
        let basis = format!("{nanos} ns with two integers; the clock takes {clock} ns");
        report.target(&format!("{name}: ns beyond the clock"), nanos - clock, AtMost(10.0), basis);
    }
    report.figure("ring, with an integer and a string", format!("{} ns", figure("ring_string")?));
    let (both, tracing) = (figure("ring/t=2")?, figure("tracing_to_file")?);
    let control = figure("clock/t=2")? / clock;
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
