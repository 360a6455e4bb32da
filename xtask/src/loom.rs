//! `cargo xtask loom`: runs each crate's `tests/loom.rs` against the code that ships.

use std::process::ExitCode;

use anyhow::Result;

use crate::support::{cargo, hand_over, root, target_dir};

#[derive(clap::Args)]
pub struct Options {
    /// Only these crates. Default: all that have models.
    crates: Vec<String>,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let mut command = cargo();
    // A target directory of its own, because the flag would otherwise rebuild everything twice.
    command.env("RUSTFLAGS", "--cfg loom").env("CARGO_TARGET_DIR", target_dir().join("loom"));
    command.args(["test", "--test", "loom"]);
    for entry in root().read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        let wanted = options.crates.is_empty() || options.crates.contains(&name);
        if wanted && entry.path().join("tests/loom.rs").exists() {
            command.args(["-p", &name]);
        }
    }
    hand_over(&mut command)
}
