//! The example VM, judged by real `java` and by the tools that read its output.

// Lowest first: the programs, and then the checks that run them.
mod built;
pub mod programs;
mod launcher;
mod tools;

use anyhow::{Result, ensure};

use self::programs::Programs;
use crate::support::{Context, Report, measure};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let Some(programs) = Programs::prepare(context, report)? else { return Ok(()) };
    report.check("programs", programs.compare(&["-Xint"]));
    report.check("collecting always", programs.compare(&["-Xint", "-XX:+CollectAlways"]));
    report.check("compiled", programs.compare(&["-Xcomp"]));
    for compile in ["-Xcomp", "-Xcomp:none"].into_iter().skip(context.quick.into()) {
        let flags = [compile, "-XX:+CollectAlways"];
        report.check("compiled, collecting always", programs.compare(&flags));
    }
    report.check("bad main classes", launcher::compare(&programs));
    tools::check(context, &programs, report)
}

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let Some(programs) = Programs::prepare(context, report)? else { return Ok(()) };
    for (name, program) in [("start-up", "Switches"), ("interpreting", "Kernels")] {
        let ours = measure(programs.minivm(&["-Xint"]).arg(program))?;
        let theirs = measure(programs.java(&["-Xint"]).arg(program))?;
        ensure!(
            ours.exit_status == Some(0) && ours.stdout == theirs.stdout,
            "{program} has failed"
        );
        let [ours, theirs] = [ours, theirs].map(|usage| usage.cpu.as_secs_f64());
        let times = format!("{ours:.3} s against {theirs:.3} s");
        report.figure(name, format!("{:.1}x the CPU time of java -Xint ({times})", ours / theirs));
    }
    Ok(())
}
