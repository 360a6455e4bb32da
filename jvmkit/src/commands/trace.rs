//! `jvmkit trace`: catalogues from .tdf files, and text from .trc files.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use vm_trace::catalog::Catalog;
use vm_trace::format::{self, Formatter, Trace};

use crate::escape::Escaped;
use crate::outcome::{Outcome, warn};
use crate::output::{FileKind, Output};

/// Work with OpenJ9-style tracepoints and traces.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jvmkit trace format vm.trc --catalog vm.tdf")]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Catalog(CatalogArgs),
    Check(CheckArgs),
    Format(FormatArgs),
}

/// Merge .tdf files into a catalogue, as OpenJ9's tracegen and tracemerge do.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jvmkit trace catalog vm.tdf gc.tdf --output TraceFormat.dat")]
struct CatalogArgs {
    /// .tdf files, or catalogues to extend. A later component replaces an earlier one.
    #[arg(required = true, value_name = "TDF")]
    files: Vec<PathBuf>,
    /// Write to this file instead of standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add the engine's own records, which OpenJ9's formatter needs to show losses and thread ends.
    #[arg(long)]
    engine_records: bool,
}

/// Fail if a tracepoint's id has moved, is gone or has changed its arguments.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jvmkit trace check released/vm.tdf vm.tdf")]
struct CheckArgs {
    /// The earlier .tdf file or catalogue.
    old: PathBuf,
    /// The later one.
    new: PathBuf,
}

/// Print the records of .trc files, with their threads merged by time.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  jvmkit trace format vm.trc --catalog vm.tdf --indent --thread main
  jvmkit trace format vm.*.trc --catalog J9TraceFormat.dat --style chrome --output vm.json")]
struct FormatArgs {
    /// Trace files or snaps, such as the generations of one run.
    #[arg(required = true, value_name = "TRC")]
    files: Vec<PathBuf>,
    /// A catalogue or a .tdf file; may repeat.
    #[arg(long = "catalog", required = true, value_name = "FILE")]
    catalogs: Vec<PathBuf>,
    /// What to write.
    #[arg(long, value_enum, default_value_t = Style::Plain)]
    style: Style,
    /// Only this thread, by name or id; may repeat.
    #[arg(long = "thread", value_name = "THREAD")]
    threads: Vec<String>,
    /// Only these components and their submodules, separated by commas.
    #[arg(long = "component", value_name = "NAME", value_delimiter = ',')]
    components: Vec<String>,
    /// Indent between entries and exits.
    #[arg(long)]
    indent: bool,
    /// Show ticks instead of the time of day.
    #[arg(long)]
    raw_time: bool,
    /// Write to this file instead of standard output.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Style {
    /// A line for each record, with values as C's printf shows them.
    Plain,
    /// The text of OpenJ9's TraceFormat, quirks included.
    Openj9,
    /// JSON for Perfetto, with entries and exits as spans.
    Chrome,
}

pub(crate) fn run(args: Args) -> Result<Outcome> {
    match args.command {
        Command::Catalog(args) => catalog(&args),
        Command::Check(args) => check(args),
        Command::Format(args) => format(&args),
    }
}

fn catalog(args: &CatalogArgs) -> Result<Outcome> {
    let mut catalog = read_catalogs(&args.files)?;
    if args.engine_records {
        catalog.add_engine_records();
    }
    let text = catalog.to_string();
    match &args.output {
        Some(path) => {
            // A catalogue may be extended in place.
            let sources =
                args.files.iter().filter(|it| it.extension().is_none_or(|it| it != "dat"));
            Output::new(path, FileKind::Catalog, sources)?.save(text.as_bytes())?;
        }
        None if io::stdout().is_terminal() => {
            text.lines().try_for_each(|line| writeln!(io::stdout(), "{}", Escaped(line)))?;
        }
        None => io::stdout().write_all(text.as_bytes())?,
    }
    Ok(Outcome::Fine)
}

fn check(args: CheckArgs) -> Result<Outcome> {
    let changes = read_catalogs(&[args.old])?.changes_in(&read_catalogs(&[args.new])?);
    let breaking = changes.iter().filter(|change| change.is_breaking()).count();
    let mut report = String::new();
    for change in &changes {
        let label = if change.is_breaking() { "breaks" } else { "note" };
        report += &format!("{label}: {}\n", Escaped(change));
    }
    report += &match breaking {
        0 => "compatible: every id keeps its meaning\n".to_owned(),
        1 => "incompatible: 1 breaking change\n".to_owned(),
        _ => format!("incompatible: {breaking} breaking changes\n"),
    };
    match io::stdout().write_all(report.as_bytes()) {
        // The verdict stands even if nobody reads it all.
        _ if breaking > 0 => Ok(Outcome::Failed),
        written => Ok(written.map(|()| Outcome::Fine)?),
    }
}

fn format(args: &FormatArgs) -> Result<Outcome> {
    let path = args.output.as_deref().unwrap_or(Path::new("-"));
    let output = Output::new(path, FileKind::Report, args.files.iter().chain(&args.catalogs))?;
    let catalog = read_catalogs(&args.catalogs)?;
    let mut trace = Trace::open(&args.files)?;
    let mut formatter = Formatter::new(&catalog)
        .style(match args.style {
            Style::Plain => format::Style::Plain,
            Style::Openj9 => format::Style::OpenJ9,
            Style::Chrome => format::Style::Chrome,
        })
        .indent(args.indent)
        .raw_time(args.raw_time)
        .escape_controls(path == "-" && io::stdout().is_terminal());
    formatter = args.threads.iter().fold(formatter, |it, thread| it.thread(thread));
    formatter = args.components.iter().fold(formatter, |it, name| it.component(name));

    let formatted = output.write(|out| Ok(formatter.write(&mut trace, out)?))?;
    formatted.warnings().iter().for_each(warn);
    if formatted.records() == 0 {
        let is_filtered = !args.threads.is_empty() || !args.components.is_empty();
        warn(if is_filtered { "no record passes the filters" } else { "the trace has no records" });
    }
    Ok(Outcome::Fine)
}

fn read_catalogs(paths: &[PathBuf]) -> Result<Catalog> {
    let mut catalog = Catalog::new();
    for path in paths {
        catalog.merge(Catalog::read(path)?);
    }
    catalog.warnings().iter().for_each(warn);
    Ok(catalog)
}
