//! `jvmkit gc`: summarise, plot and convert garbage-collection logs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Map, Value, json};
use vm_gc_verbose::read::{Converter, Reader, Summary, Tally};
use vm_gc_verbose::{Format, Plot};

use crate::escape::Escaped;
use crate::outcome::{Outcome, warn};
use crate::output::{FileKind, Output};

const PERCENTILES: [f64; 5] = [50.0, 90.0, 95.0, 99.0, 99.9];

/// Summarise, plot or convert the GC logs of OpenJ9 and HotSpot.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jvmkit gc summary verbosegc.*.txt")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print counts, pause times, throughput and causes.
    #[command(after_help = "Example:\n  jvmkit gc summary gc.log gc.log.0.gz --format json")]
    Summary {
        #[command(flatten)]
        logs: Logs,
        /// A table, or one JSON object.
        #[arg(long, value_enum, default_value_t = SummaryFormat::Human)]
        format: SummaryFormat,
    },
    /// Draw the heap and the pauses over time, as SVG.
    #[command(after_help = "Example:\n  jvmkit gc plot gc.log --output gc.svg")]
    Plot {
        #[command(flatten)]
        logs: Logs,
        /// The file to write, or - for standard output.
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
    },
    /// Write the pauses as HotSpot's unified text or as JSON Lines.
    #[command(after_help = "Example:\n  jvmkit gc convert verbosegc.xml --output gc.log")]
    Convert {
        #[command(flatten)]
        logs: Logs,
        /// The file to write, or - for standard output.
        #[arg(long, short, value_name = "FILE")]
        output: PathBuf,
        /// Default: json if FILE ends in .json, .jsonl or .ndjson, otherwise unified.
        #[arg(long, value_enum)]
        format: Option<ConvertFormat>,
    },
}

#[derive(clap::Args)]
struct Logs {
    /// A log, gzipped or not, or all files of a rotated set in any order; - is standard input.
    #[arg(value_name = "LOG", required = true)]
    paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SummaryFormat {
    Human,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ConvertFormat {
    Unified,
    #[value(alias = "jsonl")]
    Json,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    match args.command {
        Command::Summary { logs, format } => summarise(&logs, format),
        Command::Plot { logs, output } => plot(&logs, &output),
        Command::Convert { logs, output, format } => convert(&logs, &output, format),
    }?;
    Ok(Outcome::Fine)
}

impl Logs {
    fn open(&self) -> Result<Reader<'static>> {
        Ok(match self.paths.as_slice() {
            [path] if path == "-" => Reader::new(io::stdin())?,
            paths => Reader::open(paths)?,
        })
    }

    fn title(&self) -> String {
        let first = &self.paths[0];
        let name = first.file_name().unwrap_or(first.as_os_str()).display();
        match self.paths.len() {
            1 => name.to_string(),
            files => format!("{name} and {} more", files - 1),
        }
    }
}

fn summarise(logs: &Logs, format: SummaryFormat) -> Result<()> {
    let mut reader = logs.open()?;
    let summary: Summary = reader.by_ref().collect::<Result<_, _>>()?;
    reader.warnings().iter().for_each(warn);
    let mut out = io::stdout().lock();
    match format {
        SummaryFormat::Human => print_table(&summary, &mut out)?,
        SummaryFormat::Json => writeln!(out, "{}", to_json(&summary))?,
    }
    Ok(())
}

fn plot(logs: &Logs, output: &Path) -> Result<()> {
    let output = Output::new(output, FileKind::Report, &logs.paths)?;
    let mut reader = logs.open()?;
    let mut plot = Plot::new(logs.title());
    for entry in reader.by_ref() {
        plot.add(&entry?);
    }
    reader.warnings().iter().for_each(warn);
    output.write(|out| Ok(write!(out, "{plot}")?))
}

fn convert(logs: &Logs, output: &Path, format: Option<ConvertFormat>) -> Result<()> {
    let extension = output.extension().and_then(|extension| extension.to_str());
    let format = match (format, extension) {
        (Some(ConvertFormat::Json), _) | (None, Some("json" | "jsonl" | "ndjson")) => {
            Format::JsonLines
        }
        _ => Format::Unified,
    };
    let output = Output::new(output, FileKind::ConvertedGcLog, &logs.paths)?;
    let mut reader = logs.open()?;
    output.write(|out| {
        let mut converter = Converter::new(format, out)?;
        for entry in reader.by_ref() {
            converter.write(&entry?)?;
        }
        converter.finish()?;
        Ok(())
    })?;
    reader.warnings().iter().for_each(warn);
    Ok(())
}

fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

fn to_json(summary: &Summary) -> Value {
    let tally = |(name, tally): (&str, Tally)| {
        let figures = json!({
            "pauses": tally.count(),
            "total_pause_ms": millis(tally.total()),
            "max_pause_ms": millis(tally.max()),
        });
        (name.to_owned(), figures)
    };
    let percentiles =
        PERCENTILES.map(|p| (format!("p{p}"), json!(summary.percentile(p).map(millis))));
    json!({
        "collections": summary.collections(),
        "pauses": summary.all().count(),
        "total_pause_ms": millis(summary.all().total()),
        "max_pause_ms": millis(summary.all().max()),
        "percentiles_ms": Map::from_iter(percentiles),
        "elapsed_ms": summary.elapsed().map(millis),
        "throughput_percent": summary.throughput(),
        "runs": Vec::from_iter(summary.runs().map(|run| json!({
            "jvm": run.run().jvm(),
            "pauses": run.pauses().count(),
            "total_pause_ms": millis(run.pauses().total()),
            "max_pause_ms": millis(run.pauses().max()),
            "elapsed_ms": run.elapsed().map(millis),
            "throughput_percent": run.throughput(),
        }))),
        "peak_heap_bytes": summary.peak_heap(),
        "kinds": Map::from_iter(summary.kinds().map(tally)),
        "causes": Map::from_iter(summary.causes().map(tally)),
    })
}

fn print_table(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let all = summary.all();
    writeln!(out, "collections  {}", summary.collections())?;
    writeln!(out, "pauses       {}", all.count())?;
    if all.count() == 0 {
        return Ok(());
    }
    writeln!(out, "total pause  {:.3} ms", millis(all.total()))?;
    writeln!(out, "max pause    {:.3} ms", millis(all.max()))?;
    for percent in PERCENTILES {
        let length = summary.percentile(percent).unwrap_or_default();
        writeln!(out, "p{percent:<11} {:.3} ms", millis(length))?;
    }
    if let (Some(throughput), Some(elapsed)) = (summary.throughput(), summary.elapsed()) {
        writeln!(out, "throughput   {throughput:.2} % of {:.3} s", elapsed.as_secs_f64())?;
    }
    for run in summary.runs().filter(|_| summary.runs().count() > 1).take(20) {
        let name = run.run().jvm().map_or(format!("run {}", run.run().number() + 1), str::to_owned);
        let share = run.throughput().map_or("unknown".into(), |percent| format!("{percent:.2} %"));
        writeln!(out, "  {}: {} pauses, throughput {share}", Escaped(name), run.pauses().count())?;
    }
    if let Some(bytes) = summary.peak_heap() {
        writeln!(out, "peak heap    {:.1} MiB", bytes as f64 / f64::from(1 << 20))?;
    }
    print_tallies("kind", summary.kinds().collect(), out)?;
    print_tallies("cause", summary.causes().collect(), out)
}

fn print_tallies(
    heading: &str,
    mut rows: Vec<(&str, Tally)>,
    out: &mut impl Write,
) -> io::Result<()> {
    rows.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.total()));
    writeln!(out, "\n{heading:<32} {:>8} {:>14} {:>12}", "pauses", "total ms", "max ms")?;
    for (name, tally) in rows {
        let (total, max) = (millis(tally.total()), millis(tally.max()));
        writeln!(
            out,
            "{:<32} {:>8} {total:>14.3} {max:>12.3}",
            Escaped(name).to_string(),
            tally.count()
        )?;
    }
    Ok(())
}
