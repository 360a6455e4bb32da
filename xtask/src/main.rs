//! The project's chores. Run `cargo xtask --help`.

// A build with some areas uses only part of the shared support.
#![cfg_attr(
    not(all(feature = "sweep", feature = "verdicts", feature = "perf", feature = "trace")),
    allow(dead_code, unused_imports)
)]

// Lowest first: what all chores share, and then the chores.
mod support;
#[cfg(any(feature = "stress", feature = "verdicts"))]
mod mutate;
mod areas;
#[cfg(feature = "layers")]
mod layers;
mod loom;
mod release;
mod stress;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::areas::Task;
// Generated tracepoints look for their module here.
#[cfg(feature = "stress")]
use crate::stress::tracing::points as trace;
use crate::support::{Options, cargo, hand_over};

/// The project's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Build jvmkit in release mode and run `jvmkit ctw ARGS`.
    #[command(disable_help_flag = true)]
    Ctw {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Compare our answers with those of real JDKs and real files.
    Conformance(Options),
    /// Run us and our peers back to back, and print the ratios.
    Bench(Options),
    /// Check the lock-free code under the interleavings that each model allows.
    Loom(loom::Options),
    /// Run sweeps, loads, counters, tracing and GC logs at once, with faults; then strain minivm.
    Stress(stress::Options),
    /// Sweep ten copies of the JDK, and compare time and memory with those for one.
    Scale(Options),
    /// Check each feature of each crate alone, and a no_std user.
    Features,
    /// Check that each module imports only from those declared before it.
    Layers {
        /// Names or directories. Default: all.
        #[arg(value_name = "CRATE")]
        crates: Vec<PathBuf>,
    },
    /// Compare each crate's public API with its record.
    Api {
        /// Rewrite the records.
        #[arg(long)]
        record: bool,
    },
    /// Package the crates, then use and install them outside the checkout.
    Package,
    /// Build and run the programs in a release's docs and examples against today's crates.
    Released {
        /// The commit of the release.
        #[arg(default_value = release::released::LAST_RELEASE)]
        rev: String,
    },
}

fn main() -> Result<ExitCode> {
    match Command::parse() {
        Command::Ctw { args } => {
            hand_over(cargo().args(["run", "--release", "-p", "jvmkit", "--", "ctw"]).args(args))
        }
        Command::Conformance(options) => areas::run(Task::Conformance, options),
        Command::Bench(options) => areas::run(Task::Bench, options),
        Command::Loom(options) => loom::run(&options),
        Command::Stress(options) => stress::run(options),
        Command::Scale(options) => stress::scale(options),
        Command::Features => release::features::run(),
        #[cfg(feature = "api")]
        Command::Api { record } => release::api::run(record),
        #[cfg(not(feature = "api"))]
        Command::Api { .. } => again_with("api"),
        #[cfg(feature = "layers")]
        Command::Layers { crates } => layers::run(&crates),
        #[cfg(not(feature = "layers"))]
        Command::Layers { .. } => again_with("layers"),
        Command::Package => release::package::run(),
        Command::Released { rev } => release::released::run(&rev),
    }
}

/// Runs this same command in a build of xtask that has the feature.
#[cfg(not(all(feature = "api", feature = "layers")))]
fn again_with(feature: &str) -> Result<ExitCode> {
    let mut again = cargo();
    again.args(["run", "--quiet", "-p", "xtask", "--features", feature, "--"]);
    hand_over(again.args(std::env::args_os().skip(1)))
}
