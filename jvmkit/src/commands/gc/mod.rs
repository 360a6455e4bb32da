//! `jvmkit gc`: summarise, plot and convert garbage-collection logs.

// Lowest first: the ways to show a summary, and the limits that it is judged by.
mod figures;
mod json;
mod table;
mod gate;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use gate::Limits;
use vm_gc_verbose::read::{Converter, Input, Reader, Summary};
use vm_gc_verbose::{Format, Plot};

use crate::outcome::{Outcome, warn};
use crate::output::{FileKind, Output};

/// Summarise, plot or convert the GC logs of OpenJ9 and HotSpot.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jvmkit gc summary verbosegc.*.txt")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print pause times, throughput, heap figures and a diagnosis, and check limits.
    #[command(after_help = "Example:\n  jvmkit gc summary gc.log gc.log.0.gz --format json")]
    Summary {
        #[command(flatten)]
        logs: Logs,
        /// A table, or one JSON object.
        #[arg(long, value_enum, default_value_t = SummaryFormat::Human)]
        format: SummaryFormat,
        #[command(flatten)]
        limits: Limits,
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
        Command::Summary { logs, format, limits } => return summarise(&logs, format, &limits),
        Command::Plot { logs, output } => plot(&logs, &output),
        Command::Convert { logs, output, format } => convert(&logs, &output, format),
    }?;
    Ok(Outcome::Fine)
}

impl Logs {
    fn open(&self) -> Result<Reader<'static>> {
        let input = |path: &PathBuf| match path == "-" {
            true => Input::stream("standard input", io::stdin()),
            false => Input::file(path),
        };
        Ok(Reader::of(self.paths.iter().map(input))?)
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

fn summarise(logs: &Logs, format: SummaryFormat, limits: &Limits) -> Result<Outcome> {
    let mut reader = logs.open()?;
    let summary: Summary = reader.by_ref().collect::<Result<_, _>>()?;
    reader.warnings().iter().for_each(warn);
    let mut out = io::stdout().lock();
    let printed = match format {
        SummaryFormat::Human => table::print(&summary, &mut out),
        SummaryFormat::Json => writeln!(out, "{}", json::object(&summary)),
    };
    // A reader that stops early must not open the gate.
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => limits.judge(&summary, reader.warnings()),
    }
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
