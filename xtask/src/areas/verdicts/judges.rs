//! Asks HotSpot and jvmkit about the classes of a class path.

use std::collections::BTreeMap;
use std::env::join_paths;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, iter};

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

use crate::support::Jdk;

/// HotSpot's word on a class: `ok`, `shadowed`, `crash` or the simple name of an error.
pub struct Verdict {
    pub word: String,
    pub message: String,
}

/// jvmkit's word on a class.
pub struct Finding {
    pub number: u64,
    /// `ok`, `shadowed`, or the error of each problem.
    pub words: Vec<String>,
    pub messages: Vec<String>,
}

pub struct ClassPath<'a> {
    pub targets: &'a [PathBuf],
    pub dependencies: &'a [PathBuf],
}

/// A JDK's HotSpot, and jvmkit set to behave like it.
pub struct Judges {
    pub jdk: Jdk,
    oracle: PathBuf,
    jvmkit: PathBuf,
}

impl Judges {
    /// `oracle` is the directory of the compiled Java sources.
    pub fn new(jdk: &Jdk, oracle: &Path, jvmkit: &Path) -> Self {
        Self { jdk: jdk.clone(), oracle: oracle.into(), jvmkit: jvmkit.into() }
    }

    pub fn java(&self, main: &str) -> Command {
        let mut java = self.jdk.tool("java");
        java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-StackTraceInThrowable"]);
        // Standard output is for verdicts alone.
        java.args(["-XX:+SuppressFatalErrorMessage", "-XX:-CreateCoredumpOnCrash"]);
        java.args(["-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xmn128m"]);
        java.arg("-cp").arg(&self.oracle).arg(main);
        java
    }

    fn hotspot_command(&self, path: &ClassPath<'_>) -> Result<Command> {
        let mut java = self.java("JudgePath");
        java.arg(join_paths(path.targets)?).arg(join_paths(path.dependencies)?);
        Ok(java)
    }

    fn jvmkit_command(&self, path: &ClassPath<'_>) -> Result<Command> {
        let mut jvmkit = Command::new(&self.jvmkit);
        jvmkit.args(["verify", "--no-manifests", "--jdk"]).arg(&self.jdk.home).args(path.targets);
        if !path.dependencies.is_empty() {
            jvmkit.arg("--cp").arg(join_paths(path.dependencies)?);
        }
        Ok(jvmkit)
    }

    /// If a class crashes the VM, a new one goes on after it.
    pub fn hotspot(&self, path: &ClassPath<'_>) -> Result<BTreeMap<String, Verdict>> {
        let mut verdicts = BTreeMap::new();
        let mut resume = Vec::new();
        loop {
            let output = self.hotspot_command(path)?.args(&resume).output()?;
            let text = String::from_utf8_lossy(&output.stdout);
            verdicts.extend(parse_verdicts(&text));
            if output.status.success() {
                return Ok(verdicts);
            }
            let culprit = text.rsplit('\n').next().and_then(|line| line.strip_suffix('\t'));
            let errors = String::from_utf8_lossy(&output.stderr);
            let culprit = culprit.with_context(|| format!("the oracle failed: {errors}"))?;
            verdicts
                .insert(culprit.into(), Verdict { word: "crash".into(), message: errors.into() });
            resume = vec!["--after".to_owned(), culprit.to_owned()];
        }
    }

    /// Of several classes with one name, this has the first.
    pub fn jvmkit(&self, path: &ClassPath<'_>) -> Result<BTreeMap<String, Finding>> {
        let output = self.jvmkit_command(path)?.args(["--format", "json", "--all"]).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        ensure!(matches!(output.status.code(), Some(0 | 1)), "jvmkit: {}\n{errors}", output.status);
        let mut findings = BTreeMap::new();
        for line in String::from_utf8(output.stdout)?.lines() {
            let row: Value = serde_json::from_str(line)?;
            if let Some(class) = row["class"].as_str() {
                let finding = parse_finding(&row).with_context(|| format!("odd line: {line}"))?;
                findings.entry(class.into()).or_insert(finding);
            }
        }
        Ok(findings)
    }

    /// Writes a script that asks both judges again: `SCRIPT CLASS NUMBER`.
    pub fn write_repeater(&self, path: &ClassPath<'_>, directory: &Path) -> Result<PathBuf> {
        let script = directory.join(format!("repeat-{}", self.jdk.release));
        let java = shell_words(&self.hotspot_command(path)?);
        let jvmkit = shell_words(&self.jvmkit_command(path)?);
        let text =
            format!("#!/bin/sh\n{java} --only \"$1\"\n{jvmkit} --start-at $2 --stop-at $2\n");
        fs::write(&script, text)?;
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;
        Ok(script)
    }
}

pub fn parse_verdicts(text: &str) -> impl Iterator<Item = (String, Verdict)> {
    text.lines().filter_map(|line| {
        let (label, rest) = line.split_once('\t')?;
        let (word, message) = rest.split_once('\t')?;
        Some((label.into(), Verdict { word: word.into(), message: message.into() }))
    })
}

fn parse_finding(row: &Value) -> Option<Finding> {
    let of_problems = |key: &str| -> Vec<String> {
        let problems = row["problems"].as_array().into_iter().flatten();
        problems.filter_map(|problem| Some(problem[key].as_str()?.into())).collect()
    };
    let words = match row["status"].as_str()? {
        status @ ("ok" | "shadowed") => vec![status.into()],
        _ => Some(of_problems("error")).filter(|errors| !errors.is_empty())?,
    };
    Some(Finding { number: row["index"].as_u64()?, words, messages: of_problems("message") })
}

pub fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn shell_words(command: &Command) -> String {
    let words = iter::once(command.get_program()).chain(command.get_args());
    words.map(|word| quoted(&word.to_string_lossy())).collect::<Vec<_>>().join(" ")
}
