//! The sweep, beside HotSpot's own loading and verifying.

// Lowest first: the command under test, and then the checks.
mod command;
mod loaders;
mod floors;
mod speed;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

pub use speed::bench;

use self::command::{summary_of, verify};
use crate::support::{Context, Jdk, Report, stdout_of};

/// The JDKs of the corpus whose classes can be read, though their programs may not run.
const NEWER_JDKS: [u16; 2] = [26, 27];

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let jvmkit = context.jvmkit()?;
    if context.jdks.is_empty() {
        report.skip("sweeping a JDK", "no JDK");
    }
    for jdk in context.jdks.iter().take(if context.quick { 1 } else { usize::MAX }) {
        let (release, tools) = (jdk.release, jdk.compile("sweep")?);
        let counters = context.scratch("sweep-counters")?.join("hsperfdata");
        let swept = clean_sweep(verify(&jvmkit, &jdk.home).arg("--perf-file").arg(&counters));
        if let Ok(summary) = &swept {
            report.check(
                &format!("jstat after JDK {release}"),
                jstat_agrees(jdk, &counters, summary),
            );
        }
        let counted = swept.and_then(|summary| counts_agree(jdk, &tools, &jdk.home, &summary));
        report.check(&format!("JDK {release} sweeps clean"), counted);
        let loaders = loaders::compare(context, &jvmkit, jdk, &tools);
        report.check(&format!("loaders and modules as in JDK {release}"), loaders);
    }
    match context.corpus("jdk8") {
        Some(home) => report.check("JDK 8 sweeps clean", clean_sweep(&mut verify(&jvmkit, &home))),
        None => report.skip("JDK 8 sweeps clean", "no corpus"),
    }
    for release in NEWER_JDKS {
        let name = format!("JDK {release} sweeps clean and compiles");
        match context.corpus(&format!("jdk{release}")).zip(context.jdks.first()) {
            Some((home, counter)) => {
                report.check(&name, newer_jdk(context, &jvmkit, &home, counter))
            }
            None => report.skip(&name, "not in the corpus, or no JDK"),
        }
    }
    match context.corpus_jars("debian").zip(context.jdks.first()) {
        Some((jars, jdk)) => {
            report.check("any number of threads", same_output(&jvmkit, jdk, &jars));
        }
        None => report.skip("any number of threads", "no corpus or no JDK"),
    }
    Ok(())
}

fn clean_sweep(jvmkit: &mut Command) -> Result<Value> {
    let output = jvmkit.arg("--strict").output()?;
    let (text, errors) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    let first = text.lines().next().unwrap_or_default();
    ensure!(output.status.success() && errors.is_empty(), "{}: {errors}{first}", output.status);
    let summary = summary_of(&text)?;
    ensure!(summary["ok"] == summary["classes"], "{summary}, first: {first}");
    Ok(summary)
}

/// The JDK at `home` is read through its own `jrt-fs.jar`, which runs on `counter`.
fn counts_agree(counter: &Jdk, tools: &Path, home: &Path, summary: &Value) -> Result<String> {
    let theirs =
        stdout_of(counter.tool("java").arg("-cp").arg(tools).arg("CountMethods").arg(home))?;
    let (classes, methods) = (&summary["classes"], &summary["methods"]);
    ensure!(theirs.trim() == format!("{classes} {methods}"), "{summary}, but jrt:/ has {theirs}");
    Ok(format!("{classes} classes and {methods} methods, as in jrt:/"))
}

fn newer_jdk(context: &Context, jvmkit: &Path, home: &Path, counter: &Jdk) -> Result<String> {
    let verified = clean_sweep(&mut verify(jvmkit, home))?;
    let counted = counts_agree(counter, &counter.compile("sweep")?, home, &verified)?;
    let mut ctw = Command::new(jvmkit);
    ctw.args(["ctw", "--format", "json", "--jdk"]).arg(home);
    let summary =
        clean_sweep(if context.quick { ctw.args(["--shard", "7/200"]) } else { &mut ctw })?;
    let compiled = &summary["compiled"];
    ensure!(compiled.as_u64() > Some(0) && *compiled == summary["methods"], "{summary}");
    Ok(format!("{counted}; {compiled} compiled"))
}

fn jstat_agrees(jdk: &Jdk, counters: &Path, summary: &Value) -> Result<String> {
    let (file, classes) = (format!("file://{}", counters.display()), &summary["classes"]);
    let table = stdout_of(jdk.tool("jstat").args(["-class", &file]))?;
    let loaded = table.lines().nth(1).and_then(|row| row.split_whitespace().next());
    ensure!(loaded == Some(&classes.to_string()), "{classes} classes, but:\n{table}");
    let all =
        stdout_of(jdk.tool("jstat").args(["-J-Djstat.showUnsupported=true", "-snap", &file]))?;
    let verified = format!("sun.cls.verifiedClasses={classes}");
    ensure!(all.lines().any(|line| line == verified), "no {verified} in:\n{all}");
    Ok(format!("Loaded and sun.cls.verifiedClasses are {classes}"))
}

fn same_output(jvmkit: &Path, jdk: &Jdk, jars: &[PathBuf]) -> Result<String> {
    let output = |more: &[&str]| -> Result<String> {
        let mut command = verify(jvmkit, &jdk.home);
        Ok(String::from_utf8(command.arg("--all").args(more).args(jars).output()?.stdout)?)
    };
    let expected = output(&["-j1"])?;
    for more in [&["-j2"][..], &["-j9"], &["-j2", "--isolate"]] {
        ensure!(output(more)? == expected, "{more:?} differs from -j1");
    }
    Ok(format!("the same report on {} classes", summary_of(&expected)?["classes"]))
}
