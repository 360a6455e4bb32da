//! `jvmkit completions`.

use std::io::{self, Write};

use clap_complete::Shell;

use crate::outcome::Outcome;

/// Print the script that lets a shell complete jvmkit's arguments.
#[derive(clap::Args)]
#[command(after_help = "Example:
  jvmkit completions bash > ~/.local/share/bash-completion/completions/jvmkit")]
pub(crate) struct Args {
    /// The shell to write for.
    shell: Shell,
}

pub(crate) fn run(args: Args, mut jvmkit: clap::Command) -> anyhow::Result<Outcome> {
    // Into memory first, because the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut jvmkit, "jvmkit", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Outcome::Fine)
}
