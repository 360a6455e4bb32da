//! Everything at once, with injected faults; and the sweep at ten times the JDK's size.

// Lowest first: inputs and faults, instruments, the jobs of a round, and the two commands.
#[cfg(feature = "stress")]
mod totals;
#[cfg(feature = "stress")]
mod faults;
#[cfg(feature = "stress")]
mod program;
#[cfg(feature = "stress")]
mod counters;
#[cfg(feature = "stress")]
pub mod tracing;
#[cfg(feature = "stress")]
mod instruments;
#[cfg(feature = "stress")]
mod gc;
#[cfg(feature = "stress")]
mod loads;
#[cfg(feature = "stress")]
mod sweeps;
#[cfg(feature = "stress")]
mod round;
#[cfg(feature = "stress")]
mod loaders;
#[cfg(feature = "stress")]
mod minivm;
#[cfg(feature = "stress")]
mod rounds;
#[cfg(feature = "stress")]
mod shapes;
#[cfg(feature = "stress")]
mod growth;
#[cfg(feature = "stress")]
mod scale;

#[cfg(not(feature = "stress"))]
pub use self::{rebuild as run, rebuild as scale};
#[cfg(feature = "stress")]
pub use self::{rounds::run, scale::run as scale};

#[derive(clap::Args)]
pub struct Options {
    /// Only these parts, separated by commas.
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<Part>,
    /// How long each part but `loaders` starts new work. It always does some.
    #[arg(long, value_name = "N", default_value_t = 10)]
    seconds: u64,
    /// Decides the first round's classes, options and faults; each round adds 1. Default: random.
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// How many class loaders the part `loaders` loads and drops.
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    loaders: usize,
    /// Use the `minivm` in this directory instead of building it.
    #[arg(long, value_name = "DIR")]
    minivm: Option<std::path::PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    /// Class loaders come and go.
    Loaders,
    /// Sweeps, loads, counters, tracing and GC logs at once, with faults.
    Rounds,
    /// 64 threads lock, wait and stop the world.
    Threads,
    /// Java programs that strain a whole VM, and broken classes.
    Minivm,
}

/// Runs the same command line in a build that has the feature.
#[cfg(not(feature = "stress"))]
pub fn rebuild<T>(_options: T) -> anyhow::Result<std::process::ExitCode> {
    let mut again = crate::support::cargo();
    again.args(["run", "--release", "-p", "xtask", "--features", "stress", "--"]);
    crate::support::hand_over(again.args(std::env::args_os().skip(1)))
}
