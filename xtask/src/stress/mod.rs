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
    /// Start new rounds for this long; there is always one. Then 64 threads lock for as long.
    #[arg(long, value_name = "N", default_value_t = 10)]
    seconds: u64,
    /// Decides the first round's classes, options and faults; each round adds 1. Default: random.
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Before the rounds, load and drop this many class loaders.
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    loaders: usize,
}

/// Runs the same command line in a build that has the feature.
#[cfg(not(feature = "stress"))]
pub fn rebuild<T>(_options: T) -> anyhow::Result<std::process::ExitCode> {
    let mut again = crate::support::cargo();
    again.args(["run", "--release", "-p", "xtask", "--features", "stress", "--"]);
    crate::support::hand_over(again.args(std::env::args_os().skip(1)))
}
