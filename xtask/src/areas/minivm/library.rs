//! `libjvm.so` as a library: its symbols, and a program of C that embeds it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use super::programs::{LIMIT, Programs};
use crate::support::{Context, Outcome, Report, capped, cargo, root, stdout_of};

pub fn embed(context: &Context, programs: &Programs) -> Result<String> {
    let (home, program) = (&programs.jdk.home, context.scratch("minivm-embed")?.join("embed"));
    let mut compiler = Command::new("cc");
    compiler.arg(root().join("xtask/c/embed.c")).arg("-o").arg(&program);
    for include in ["include", "include/linux"] {
        compiler.arg("-I").arg(home.join(include));
    }
    stdout_of(compiler.arg("-L").arg(&programs.minivm.0).args(["-ljvm", "-lpthread"]))?;

    let options =
        [("java.home", home.clone()), ("java.class.path", programs.jdk.compile("minivm")?)];
    let options = options.map(|(name, path)| format!("-D{name}={}", path.display()));
    let [ours, theirs] = [programs.minivm.0.clone(), home.join("lib/server")].map(|library| {
        Outcome::of(capped(&program, LIMIT).env("LD_LIBRARY_PATH", library).args(&options))
    });
    let (ours, theirs) = (ours?, theirs?);
    ensure!(theirs.stdout.contains("C on attached 42"), "on HotSpot: {theirs:?}");
    if let Some(difference) = ours.difference(&theirs) {
        bail!(difference);
    }

    let mut rules = cargo();
    rules.args(["run", "--quiet", "-p", "vm-jni", "--example", "rules", "--"]);
    let answers = stdout_of(rules.arg(programs.minivm.0.join("libjvm.so")).arg(&options[0]))?;
    let expected = fs::read_to_string(root().join("vm-jni/tests/hotspot/rules.txt"))?;
    let differing: Vec<_> =
        answers.lines().zip(expected.lines()).filter(|(ours, theirs)| ours != theirs).collect();
    ensure!(answers == expected, "JNI differs from HotSpot's: {differing:#?}");
    Ok(format!(
        "it attaches a thread and calls Java, and {} corners of JNI are as on HotSpot",
        expected.lines().count()
    ))
}

/// Checks that both products have each symbol that a JDK's libraries take from its own VM.
pub fn exports(context: &Context, report: &mut Report) -> Result<()> {
    let (minivm, newer) = (context.minivm()?, ["jdk26", "jdk27"]);
    let [library, program] =
        ["libjvm.so", "minivm"].map(|file| symbols("--defined-only", &[minivm.0.join(file)]));
    let ours = &library? & &program?;
    newer
        .iter()
        .filter(|part| context.corpus(part).is_none())
        .for_each(|part| report.skip("exports", &format!("no {part}")));
    let homes = context
        .jdks
        .iter()
        .map(|jdk| jdk.home.clone())
        .chain(newer.into_iter().filter_map(|it| context.corpus(it)));
    for home in homes {
        let check = || {
            let needed = imports(&home)?;
            ensure!(needed.len() > 100, "only {} symbols were found", needed.len());
            ensure!(needed.is_subset(&ours), "these are missing: {:?}", &needed - &ours);
            Ok(format!("all {} that its libraries import", needed.len()))
        };
        report.check(
            &format!("exports for {}", home.file_name().unwrap_or_default().display()),
            check(),
        );
    }
    Ok(())
}

fn imports(home: &Path) -> Result<BTreeSet<String>> {
    let files = home.join("lib").read_dir()?.flatten().map(|entry| entry.path());
    let libraries: Vec<_> = files
        .filter(|file| file.extension().is_some_and(|it| it == "so") && file.exists())
        .collect();
    Ok(&symbols("--undefined-only", &libraries)?
        & &symbols("--defined-only", &[home.join("lib/server/libjvm.so")])?)
}

fn symbols(which: &str, files: &[PathBuf]) -> Result<BTreeSet<String>> {
    let table = stdout_of(
        Command::new("nm").args(["--dynamic", "--format=just-symbols", which]).args(files),
    )?;
    Ok(table
        .lines()
        .filter_map(|line| line.split('@').next())
        .filter(|name| !name.is_empty())
        .map(String::from)
        .collect())
}
