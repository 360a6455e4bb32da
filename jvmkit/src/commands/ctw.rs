//! `jvmkit ctw`, and its short forms for single backends.

use anyhow::Result;
use vm_classpath::sweep::VerifyOnly;

use crate::outcome::Outcome;
use crate::sweep::{self, GateOptions, SweepOptions};

/// Compile the world: verify every class in parallel, and hand it to a backend.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  jvmkit ctw                               the whole JDK
  jvmkit ctw --module java.base -j 4
  jvmkit ctw app.jar --cp 'lib/*' --isolate")]
pub(crate) struct Args {
    /// What is done with each class that verifies.
    #[arg(long, value_enum, default_value_t)]
    backend: BackendName,
    #[command(flatten)]
    sweep: SweepOptions,
    #[cfg(feature = "cranelift")]
    #[command(flatten)]
    cranelift: super::cranelift::CraneliftOptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum BackendName {
    /// Nothing more.
    #[cfg_attr(not(feature = "cranelift"), default)]
    Verify,
    /// Lay it out, and resolve every reference that its code uses.
    Link,
    /// Compile each of its methods to machine code.
    #[cfg(feature = "cranelift")]
    #[default]
    Cranelift,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    #[cfg(feature = "cranelift")]
    anyhow::ensure!(
        args.backend == BackendName::Cranelift || !args.cranelift.are_given(),
        "--opt, --target, --emit and --verify-ir are options of --backend cranelift"
    );
    match args.backend {
        BackendName::Verify => sweep::run(&args.sweep, &VerifyOnly),
        BackendName::Link => sweep::link(&args.sweep, &GateOptions::default()),
        #[cfg(feature = "cranelift")]
        BackendName::Cranelift => sweep::run(&args.sweep, &args.cranelift.backend()),
    }
}

/// Load and verify every class as HotSpot would, without running any.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  jvmkit verify app.jar --cp 'lib/*'
  jvmkit verify target/classes --release 11 --format json")]
pub(crate) struct VerifyArgs {
    #[command(flatten)]
    sweep: SweepOptions,
}

pub(crate) fn verify(args: VerifyArgs) -> Result<Outcome> {
    sweep::run(&args.sweep, &VerifyOnly)
}

/// Find the linkage errors of a class path, such as NoSuchMethodError, without running it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  jvmkit link app.jar --cp 'lib/*'
  jvmkit link lib/*.jar --format json      the libraries against each other
  jvmkit link app.jar --cp 'lib/*' --main app.Main --baseline link-baseline.txt")]
pub(crate) struct LinkArgs {
    #[command(flatten)]
    sweep: SweepOptions,
    #[command(flatten)]
    gate: GateOptions,
}

pub(crate) fn link(args: LinkArgs) -> Result<Outcome> {
    sweep::link(&args.sweep, &args.gate)
}
