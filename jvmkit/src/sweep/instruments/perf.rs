//! `--perf` and `--perf-file`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use vm_classpath::sweep::{Counters, Observer};
use vm_perf::{CycleClock, Registry};

use super::instrument::Instrument;
use crate::outcome::warn;
use crate::output::{FileKind, Output};

/// HotSpot's interval for the time stamp that `jstat -t` shows.
const TICK: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub(super) struct PerfOptions {
    /// Show the counters to jps and jstat while running, and end with a table of times.
    #[arg(long, conflicts_with = "isolate", help_heading = "Running")]
    perf: bool,
    /// Save the counters in hsperfdata format at the end.
    #[arg(long, value_name = "FILE", conflicts_with = "isolate", help_heading = "Running")]
    perf_file: Option<PathBuf>,
}

impl PerfOptions {
    pub(super) fn start(&self, inputs: &[PathBuf]) -> Result<Option<Box<dyn Instrument>>> {
        if !self.perf && self.perf_file.is_none() {
            return Ok(None);
        }
        let file =
            self.perf_file.as_ref().map(|path| Output::new(path, FileKind::Counters, inputs));
        let file = file.transpose()?;
        let args: Vec<_> =
            std::env::args_os().map(|it| it.to_string_lossy().into_owned()).collect();
        let mut builder =
            Registry::builder().clock(CycleClock::calibrate()).command(args.join(" "));
        if self.perf {
            builder = builder.publish().tick_every(TICK);
        }
        let registry = builder.build();
        let counters = Counters::new(&registry);
        registry.errors().iter().for_each(|error| warn(format_args!("{error:#}")));
        Ok(Some(Box::new(Perf { shows_times: self.perf, file, registry, counters })))
    }
}

struct Perf {
    shows_times: bool,
    file: Option<Output>,
    registry: Registry,
    counters: Counters,
}

impl Instrument for Perf {
    fn observer(&self) -> &dyn Observer {
        &self.counters
    }

    fn finish(&self) -> Result<()> {
        self.registry.tick();
        self.registry.unpublish();
        if self.shows_times {
            // With standard error closed there is nobody left to tell.
            let _ = writeln!(io::stderr(), "{}", self.registry.time_table().to_string().trim_end());
        }
        self.file.iter().try_for_each(|file| file.save(&self.registry.snapshot().to_bytes()))
    }
}
