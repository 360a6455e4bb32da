//! A log's figures, according to jvmkit and according to GCViewer.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::Value;

use crate::support::{Context, root, stdout_of};

pub const NO_GCVIEWER: &str = "needs a JDK and --oracle gcviewer=PATH";

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Figures {
    /// GCViewer does not count them.
    pub collections: Option<u64>,
    pub pauses: u64,
    pub total_micros: u64,
    pub max_micros: u64,
}

impl Figures {
    pub fn of(jvmkit: &Path, log: &Path) -> Result<Self> {
        Self::from_json(&stdout_of(&mut summary(jvmkit, log))?)
    }

    pub fn from_json(text: &str) -> Result<Self> {
        Self::from_object(&serde_json::from_str(text)?)
    }

    pub fn from_object(summary: &Value) -> Result<Self> {
        let number = |name| summary[name].as_f64().with_context(|| format!("no {name}"));
        Ok(Self {
            collections: Some(number("collections")? as u64),
            pauses: number("pauses")? as u64,
            total_micros: micros(number("total_pause_ms")?),
            max_micros: micros(number("max_pause_ms")?),
        })
    }

    pub fn add_pause(&mut self, micros: u64) {
        self.pauses += 1;
        self.total_micros += micros;
        self.max_micros = self.max_micros.max(micros);
    }

    /// Collections are compared only if both sides know them.
    pub fn must_be(self, expected: Self) -> Result<Self> {
        let collections = self.collections.zip(expected.collections);
        let same = Self { collections: expected.collections, ..self } == expected;
        ensure!(same && collections.is_none_or(|(a, b)| a == b), "{self}, but expected {expected}");
        Ok(self)
    }
}

impl Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(collections) = self.collections {
            write!(out, "{collections} collections, ")?;
        }
        write!(out, "{} pauses, {} µs, at most {}", self.pauses, self.total_micros, self.max_micros)
    }
}

pub fn micros(millis: f64) -> u64 {
    (millis * 1000.0).round() as u64
}

pub fn summary(jvmkit: &Path, log: &Path) -> Command {
    let mut command = Command::new(jvmkit);
    command.args(["gc", "summary", "--format", "json"]).arg(log);
    command
}

/// The summary of a log that must give no warning.
pub fn object(jvmkit: &Path, logs: &[PathBuf]) -> Result<Value> {
    let output = summary(jvmkit, &logs[0]).args(&logs[1..]).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && said.is_empty(), "{}", said.trim());
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Runs `jvmkit gc ACTION LOG --output FILE`.
pub fn transform(jvmkit: &Path, action: &str, log: &Path, output: &Path) -> Result<()> {
    stdout_of(Command::new(jvmkit).args(["gc", action]).arg(log).arg("--output").arg(output))
        .map(drop)
}

/// GCViewer's figures and the CPU time that reading took for each log, if it is there.
pub fn gcviewer(context: &Context, logs: &[&Path]) -> Result<Option<Vec<(Figures, Duration)>>> {
    let (Some(class_path), Some(jdk)) = (context.oracle("gcviewer"), context.jdks.first()) else {
        return Ok(None);
    };
    let driver = root().join("xtask/java/gc/viewer/Figures.java");
    let output = stdout_of(jdk.tool("java").args(["-cp", class_path]).arg(driver).args(logs))?;
    let parse = |line: &str| {
        let numbers: Vec<u64> = line.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [pauses, total_micros, max_micros, time] = numbers[..] else {
            bail!("GCViewer: {line}")
        };
        let figures = Figures { collections: None, pauses, total_micros, max_micros };
        Ok((figures, Duration::from_micros(time)))
    };
    ensure!(output.lines().count() == logs.len(), "GCViewer did not read every log: {output}");
    output.lines().map(parse).collect::<Result<_>>().map(Some)
}
