//! What `jstat`, OpenJ9's schema and `jvmkit` make of a run.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result, ensure};

use super::programs::Programs;
use crate::support::{Context, Report, root, stdout_of};

pub fn check(context: &Context, programs: &Programs, report: &mut Report) -> Result<()> {
    let (log, trace) = (programs.classes.join("gc.xml"), programs.classes.join("minivm.trc"));
    let log_flag = format!("-Xverbosegclog:{}", log.display());
    let trace_flag = format!("-Xtrace:maximal=minivm{{level3}},output={}", trace.display());

    // The program prints a line when its work is done, and then waits for its input to end.
    let mut command = Command::new(programs.minivm.0.join("minivm"));
    command.arg("--jdk").arg(&programs.jdk.home).args(["-Xmx8m", &log_flag, &trace_flag]);
    command.arg("-cp").arg(&programs.classes);
    let mut vm = command.arg("Waits").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    BufReader::new(vm.stdout.as_mut().context("no pipe")?).read_line(&mut String::new())?;
    let column = |option, name| jstat(programs, vm.id(), option, name);
    let figures = [
        column("-class", "Loaded"),
        column("-gc", "YGC"),
        column("-gc", "FGC"),
        column("-gc", "OU"),
    ];
    let listed = stdout_of(&mut programs.jdk.tool("jps"))?.contains(&format!("{} Waits", vm.id()));
    ensure!(vm.wait()?.success(), "Waits failed");
    let [classes, young, full, used] = figures;
    let (classes, collections, used) = (classes?, young? + full?, used?);

    let jvmkit = context.jvmkit()?;
    let summary =
        stdout_of(Command::new(&jvmkit).args(["gc", "summary", "--format", "json"]).arg(&log))?;
    let logged = serde_json::from_str::<serde_json::Value>(&summary)?["collections"].as_f64();
    let mut format = Command::new(&jvmkit);
    format.args(["trace", "format"]).arg(&trace);
    let text = stdout_of(format.arg("--catalog").arg(root().join("minivm/minivm.tdf")))?;
    // What happens at the exit came after jstat had looked.
    let (text, _) = text.split_once("java/lang/Shutdown").context("the trace ends early")?;
    let (text, _) = text.rsplit_once('\n').context("the trace starts late")?;
    let traced = |words| text.matches(words).count() as f64;

    let agreement = || {
        ensure!(listed, "jps does not list it");
        ensure!(classes > 100.0 && collections > 10.0 && used > 0.0, "jstat shows too little");
        ensure!(
            logged == Some(collections),
            "jstat has {collections} collections, the log {logged:?}"
        );
        ensure!(traced(" collected from ") == collections, "the trace has other collections");
        ensure!(
            traced(" loaded ") == classes,
            "the trace has other classes than jstat's {classes}"
        );
        Ok(format!("agree on {classes} classes and {collections} collections"))
    };
    report.check("jps, jstat, GC log and trace", agreement());

    match context.shared("gc/schema.xsd") {
        None => report.skip("GC log's schema", "no shared/gc"),
        Some(schema) => {
            let mut xmllint = Command::new("xmllint");
            let valid = stdout_of(xmllint.args(["--noout", "--schema"]).arg(schema).arg(&log));
            report.check("GC log's schema", valid.map(|_| "valid"));
        }
    }
    Ok(())
}

/// One column of what `jstat` prints.
fn jstat(programs: &Programs, process: u32, option: &str, name: &str) -> Result<f64> {
    let table = stdout_of(programs.jdk.tool("jstat").args([option, &process.to_string()]))?;
    let (names, values) = table.split_once('\n').context("jstat printed no table")?;
    let mut columns = names.split_whitespace().zip(values.split_whitespace());
    let (_, value) = columns.find(|(column, _)| *column == name).context("no such column")?;
    Ok(value.replace(',', ".").parse()?)
}
