//! `cargo xtask features`: each feature builds alone, and the `no_std` crates need no `std`.

use std::process::{Command, ExitCode};

use anyhow::Result;

use super::published_crates;
use crate::support::{Report, cargo, root, stdout_of, target_dir};

pub fn run() -> Result<ExitCode> {
    let mut report = Report::default();
    for published in published_crates()? {
        let features = published.features.iter().map(String::as_str);
        for feature in ["", "default"].into_iter().chain(features) {
            let mut command = cargo();
            command.args(["check", "-p", &published.name]);
            if feature != "default" {
                command.args(["--no-default-features", "--features", feature]);
            }
            let name = format!("{} [{feature}]", published.name);
            report.check(&name, without_warnings(&mut command));
        }
    }
    let mut command = cargo();
    command.arg("check").arg("--manifest-path").arg(root().join("xtask/no-std/Cargo.toml"));
    report.check("a no_std user", without_warnings(command.arg("--target-dir").arg(target_dir())));
    Ok(report.finish())
}

/// Reads the messages instead of passing `-D warnings`, which would rebuild every dependency.
fn without_warnings(check: &mut Command) -> Result<&'static str> {
    for line in stdout_of(check.arg("--message-format=json"))?.lines() {
        let message: serde_json::Value = serde_json::from_str(line)?;
        if let Some(text) = message["message"]["rendered"].as_str() {
            anyhow::bail!("{text}");
        }
    }
    Ok("no warnings")
}
