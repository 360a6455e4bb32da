//! The options that every sweep has.

use std::num::NonZero;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use vm_classpath::sweep::Shard;

use super::instruments::InstrumentOptions;
use super::pattern::MethodPattern;
use crate::class_path::PathOptions;

// A doc comment here would become the help of each command.
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub(crate) struct SweepOptions {
    /// Jars, wars, ears, directories, 'lib/*', class files, jmods or jimages. Default: the JDK's own classes.
    #[arg(value_name = "TARGET")]
    pub targets: Vec<PathBuf>,
    #[command(flatten)]
    pub path: PathOptions,

    /// Only this module of the JDK, or of a jimage or jmod TARGET; may repeat.
    #[arg(long = "module", value_name = "NAME", help_heading = "Selection")]
    pub modules: Vec<String>,
    /// The number of the first class. They count from 1.
    #[arg(long, value_name = "N", help_heading = "Selection")]
    pub start_at: Option<NonZero<usize>>,
    /// The number of the last class.
    #[arg(long, value_name = "N", help_heading = "Selection")]
    pub stop_at: Option<NonZero<usize>>,
    /// Part K of N, from 1. The parts add up to the whole.
    #[arg(long, value_name = "K/N", value_parser = parse_shard, help_heading = "Selection")]
    pub shard: Option<Shard>,
    /// Give the backend only these methods: 'hashCode', 'java/util/*.get(I)*'; may repeat.
    #[arg(long = "method", value_name = "PATTERN", help_heading = "Selection")]
    pub methods: Vec<MethodPattern>,

    /// Text for people, or JSON Lines.
    #[arg(long, value_enum, default_value_t = Format::Human, help_heading = "Report")]
    pub format: Format,
    /// Also list the classes that are fine or shadowed, and cut no list short.
    #[arg(long, help_heading = "Report")]
    pub all: bool,
    /// An unresolved class fails the run too.
    #[arg(long, help_heading = "Report")]
    pub strict: bool,

    /// Threads. The output never depends on it. Default: all cores.
    #[arg(short, long, value_name = "N", help_heading = "Running")]
    jobs: Option<NonZero<usize>>,
    /// Work in child processes, and go on past a class on which the backend aborts or hangs.
    #[arg(long, help_heading = "Running")]
    pub isolate: bool,
    /// With --isolate, the time that one class may take.
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    #[arg(requires = "isolate", help_heading = "Running")]
    pub time_limit: Duration,
    #[command(flatten)]
    pub instruments: InstrumentOptions,
}

impl SweepOptions {
    pub(super) fn threads(&self) -> usize {
        self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Human,
    Json,
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let shard = |(part, parts): (&str, &str)| Shard::new(part.parse().ok()?, parts.parse().ok()?);
    text.split_once('/').and_then(shard).ok_or("expected K/N with K from 1 to N, such as 1/4")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}
