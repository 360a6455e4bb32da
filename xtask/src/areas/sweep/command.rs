//! `jvmkit verify`, and its summary.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;

pub fn verify(jvmkit: &Path, jdk: &Path) -> Command {
    let mut command = Command::new(jvmkit);
    command.args(["verify", "--format", "json", "--jdk"]).arg(jdk);
    command
}

pub fn summary_of(output: &str) -> Result<Value> {
    let last = output.lines().last().context("jvmkit printed nothing")?;
    let summary = serde_json::from_str::<Value>(last)?["summary"].take();
    ensure!(summary["classes"].as_u64() > Some(0), "no summary of any class: {last}");
    Ok(summary)
}
