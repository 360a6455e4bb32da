//! `cargo xtask loom`: runs each crate's `tests/loom.rs` against the code that ships.

use std::io::{BufRead, BufReader};
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

use crate::support::{cargo, root, target_dir};

#[derive(clap::Args)]
pub struct Options {
    /// Only these crates. Default: all that have models.
    crates: Vec<String>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let has_models = |name: &str| root().join(name).join("tests/loom.rs").exists();
    if let Some(name) = options.crates.iter().find(|name| !has_models(name)) {
        anyhow::bail!("{name} has no models");
    }
    let mut command = cargo();
    // A target directory of its own, because the flag would otherwise rebuild everything twice.
    command.env("RUSTFLAGS", "--cfg loom").env("CARGO_TARGET_DIR", target_dir().join("loom"));
    command.args(["test", "--test", "loom"]);
    for entry in root().read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        let wanted = options.crates.is_empty() || options.crates.contains(&name);
        if wanted && has_models(&name) {
            command.args(["-p", &name]);
        }
    }
    let mut tests = command.stdout(Stdio::piped()).spawn()?;
    let mut has_empty_file = false;
    for line in BufReader::new(tests.stdout.take().context("no pipe")?).lines() {
        let line = line?;
        has_empty_file |= line.starts_with("test result: ok. 0 passed");
        println!("{line}");
    }
    let passed = tests.wait()?.success();
    ensure!(!has_empty_file, "a crate's models were all compiled out or ignored");
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
