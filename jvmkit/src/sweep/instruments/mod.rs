//! Counters and tracepoints for a sweep, as far as this build has them.

// Lowest first: what an instrument is, and then each of them.
mod instrument;
#[cfg(feature = "perf")]
mod perf;
#[cfg(feature = "trace")]
mod trace;

use std::path::PathBuf;

use anyhow::Result;
use vm_classpath::sweep::Sweep;

use instrument::Instrument;

#[derive(clap::Args)]
pub(crate) struct InstrumentOptions {
    #[cfg(feature = "perf")]
    #[command(flatten)]
    perf: perf::PerfOptions,
    #[cfg(feature = "trace")]
    #[command(flatten)]
    trace: trace::TraceOptions,
}

type Start = fn(&InstrumentOptions, &[PathBuf]) -> Result<Option<Box<dyn Instrument>>>;

const AVAILABLE: &[Start] = &[
    #[cfg(feature = "perf")]
    |options, inputs| options.perf.start(inputs),
    #[cfg(feature = "trace")]
    |options, inputs| options.trace.start(inputs),
];

/// The instruments that the user has asked for.
pub(super) struct Instruments(Vec<Box<dyn Instrument>>);

impl Instruments {
    /// None of them will write over the `inputs`.
    pub(super) fn start(options: &InstrumentOptions, inputs: &[PathBuf]) -> Result<Self> {
        let started = AVAILABLE.iter().filter_map(|start| start(options, inputs).transpose());
        started.collect::<Result<_>>().map(Self)
    }

    pub(super) fn observe<'a>(&'a self, sweep: Sweep<'a>) -> Sweep<'a> {
        self.0.iter().map(|it| it.observer()).fold(sweep, Sweep::observer)
    }

    /// Finishes them all, and gives the first error.
    pub(super) fn finish(&self) -> Result<()> {
        let results: Vec<_> = self.0.iter().map(|it| it.finish()).collect();
        results.into_iter().collect()
    }
}
