//! Lookups and start-up on Spark's jars.

use anyhow::Result;

use crate::support::{Context, Measured, Report, Target, stdout_of};

pub fn bench(context: &Context, report: &mut Report) -> Result<()> {
    let Some(jars) = context.corpus_jars("spark") else {
        report.skip("classpath", "no corpus");
        return Ok(());
    };
    let scratch = context.scratch("classpath-bench")?;
    let mut bench = context.cargo_bench("vm-classpath", "lookup");
    bench.env("JVMKIT_BENCH_JARS", std::env::join_paths(&jars)?);
    let figures = Measured::of_divan(bench.env("JVMKIT_BENCH_SCRATCH", &scratch))?;
    let nanos = |name: &str| figures.get(name);

    for kind in ["present", "absent"] {
        let (all, one) = (nanos(&format!("{kind}/all"))?, nanos(&format!("{kind}/one"))?);
        let basis = format!("{all:.0} ns on {} jars, {one:.0} ns on the last alone", jars.len());
        report.target(
            &format!("{kind} name, all jars / one"),
            all / one,
            Target::AtMost(2.0),
            basis,
        );
    }
    if let Some(jdk) = context.jdks.first() {
        let mut java = jdk.tool("java");
        java.arg("-cp").arg(jdk.compile("classpath")?).arg("FindResource");
        let peer = stdout_of(java.args(["present", "absent"]).args(&jars).current_dir(&scratch))?;
        for (kind, theirs) in ["present", "absent"].into_iter().zip(peer.lines()) {
            let (theirs, ours) = (theirs.parse::<f64>()?, nanos(&format!("{kind}/spread"))?);
            let basis = format!("{theirs:.0} ns against {ours:.0} ns, names from all jars");
            let name = format!("{kind} name, URLClassLoader / ours");
            report.target(&name, theirs / ours, Target::AtLeast(10.0), basis);
        }
    } else {
        report.skip("URLClassLoader", "no JDK");
    }
    let (without, with) = (nanos("start/plain")? / 1e6, nanos("start/archive")? / 1e6);
    let basis = format!("{without:.1} ms against {with:.1} ms");
    report.target(
        "first class, without / with archive",
        without / with,
        Target::AtLeast(5.0),
        basis,
    );
    for step in ["start/two_threads", "list_classes", "read_classes"] {
        report.figure(step, format_args!("{:.1} ms", nanos(step)? / 1e6));
    }
    Ok(())
}
