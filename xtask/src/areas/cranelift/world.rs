//! Every method compiles.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::support::{Context, Report, Usage, measure};

const SPARK: &str = "Spark";

/// `jvmkit ctw` with a JDK.
pub fn ctw(jvmkit: &Path, jdk: &Path) -> Command {
    let mut command = Command::new(jvmkit);
    command.args(["ctw", "--format", "json", "--jdk"]).arg(jdk);
    command
}

/// Runs a sweep that must compile each method of each sound class, and counts those.
pub fn compile_all(sweep: &mut Command) -> Result<(u64, Usage)> {
    let usage = measure(sweep)?;
    let failure = usage.stdout.lines().find(|line| line.contains(r#""error":"Backend"#));
    ensure!(failure.is_none(), "{}", failure.unwrap_or_default());
    let last: Value = serde_json::from_str(usage.stdout.lines().last().context("no summary")?)?;
    let count = |name: &str| last["summary"][name].as_u64().unwrap_or(0);
    let (methods, compiled) = (count("methods"), count("compiled"));
    ensure!(methods > 0 && compiled == methods, "{compiled} of {methods} methods compiled");
    Ok((methods, usage))
}

pub fn check(context: &Context, report: &mut Report) -> Result<()> {
    let jvmkit = context.jvmkit()?;
    let mut check = |name: &str, sweep: &mut Command| {
        if context.quick {
            sweep.args(["--shard", "7/40"]);
        }
        let describe = |(methods, usage): (u64, Usage)| {
            // A class that fails is not compiled, and only Spark has such classes.
            ensure!(usage.exit_status == Some(0) || name == SPARK, "some classes failed");
            Ok(format!("{methods} methods compiled, in {:.0} MiB", usage.peak_mib))
        };
        report.check(name, compile_all(sweep).and_then(describe));
    };
    for (position, jdk) in context.jdks.iter().enumerate() {
        let name = format!("JDK {}", jdk.release);
        if position > 0 {
            check(&name, &mut ctw(&jvmkit, &jdk.home));
            continue;
        }
        check(&format!("{name}, with the IR verifier"), ctw(&jvmkit, &jdk.home).arg("--verify-ir"));
        for options in
            [["--target", "x86-64", "--opt", "speed"], ["--target", "aarch64", "--opt", "none"]]
        {
            let name = format!("java.base, {}", options.join(" "));
            check(&name, ctw(&jvmkit, &jdk.home).args(["--module", "java.base"]).args(options));
        }
    }
    let (jdk8, spark) = (context.corpus("jdk8"), context.corpus_jars("spark").zip(context.jdk(17)));
    if let Some(home) = &jdk8 {
        check("JDK 8", &mut ctw(&jvmkit, home));
    }
    if let Some((jars, jdk)) = &spark {
        check(SPARK, ctw(&jvmkit, &jdk.home).args(jars));
    }
    for (name, is_there) in [("JDK 8", jdk8.is_some()), (SPARK, spark.is_some())] {
        if !is_there {
            report.skip(name, "not in the corpus");
        }
    }
    Ok(())
}
