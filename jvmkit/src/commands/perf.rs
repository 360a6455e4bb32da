//! `jvmkit perf`: any JVM's counters, or the list of JVMs.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Map, json};
use vm_perf::{Entry, Process, Snapshot, Unit, Value};

use crate::escape::Escaped;
use crate::outcome::{Outcome, warn};

const EXAMPLES: &str = "\
Examples:
  jvmkit perf                              list the running JVMs
  jvmkit perf 4711 --filter sun.cls.       one JVM's class-loading counters
  jvmkit perf app.hsperfdata --format json";

/// Names up to this long line up in the table.
const MAX_NAME_COLUMN: usize = 64;

/// Read a JVM's performance counters, or list the JVMs that publish some.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A process id or an hsperfdata file. Write ./123 for a file whose name is a number.
    #[arg(value_name = "PID|FILE")]
    target: Option<PathBuf>,
    /// Only the counters whose name contains this, in any case; may repeat.
    #[arg(long, value_name = "TEXT", requires = "target")]
    filter: Vec<String>,
    /// How to print.
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A table.
    Human,
    /// One object from name to value; for the list of JVMs, one object a line.
    Json,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut out = BufWriter::new(io::stdout().lock());
    let mut outcome = Outcome::Fine;
    if let Some(target) = &args.target {
        let snapshot = read(target)?;
        let entries = select(&snapshot, &args.filter);
        match args.format {
            Format::Human => print_table(&mut out, &snapshot, &entries)?,
            Format::Json => print_json(&mut out, &entries)?,
        }
        if entries.is_empty() && !args.filter.is_empty() {
            warn(format_args!("no counter's name contains {}", args.filter.join(" or ")));
            outcome = Outcome::Failed;
        }
    } else {
        list_processes(&mut out, args.format)?;
    }
    out.flush()?;
    Ok(outcome)
}

fn read(target: &Path) -> Result<Snapshot, vm_perf::Error> {
    match target.to_str().and_then(|text| text.parse().ok()) {
        Some(pid) => match Process::find(pid) {
            Ok(process) => process.snapshot(),
            // A copy of a JVM's file keeps the process id as its name.
            Err(_) if target.is_file() => Snapshot::read(target),
            Err(error) => Err(error),
        },
        None => Snapshot::read(target),
    }
}

fn select<'a>(snapshot: &'a Snapshot, filters: &[String]) -> Vec<&'a Entry> {
    let filters: Vec<_> = filters.iter().map(|filter| filter.to_lowercase()).collect();
    let wanted = |entry: &&Entry| {
        let name = entry.name().to_lowercase();
        filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
    };
    snapshot.entries().iter().filter(wanted).collect()
}

fn print_table(out: &mut impl Write, snapshot: &Snapshot, entries: &[&Entry]) -> io::Result<()> {
    let longest = entries.iter().map(|entry| entry.name().chars().count()).max();
    let width = longest.unwrap_or_default().min(MAX_NAME_COLUMN);
    for entry in entries {
        write!(out, "{:width$}  ", Escaped(entry.name()).to_string())?;
        match (entry.value(), entry.unit(), snapshot.duration(entry.name())) {
            (Value::Text(text), ..) => writeln!(out, "\"{}\"", Escaped(text))?,
            (number, Unit::None | Unit::Events, _) => writeln!(out, "{number:>14}")?,
            (number, unit, None) => writeln!(out, "{number:>14} {unit}")?,
            (number, unit, Some(time)) => {
                writeln!(out, "{number:>14} {unit} ({:.3} ms)", time.as_secs_f64() * 1e3)?;
            }
        }
    }
    Ok(())
}

fn print_json(out: &mut impl Write, entries: &[&Entry]) -> io::Result<()> {
    let pair = |entry: &&Entry| match entry.value() {
        Value::Number(number) => (entry.name().to_owned(), json!(number)),
        Value::Text(text) => (entry.name().to_owned(), json!(text)),
    };
    let object: Map<_, _> = entries.iter().map(pair).collect();
    writeln!(out, "{}", serde_json::Value::Object(object))
}

fn list_processes(out: &mut impl Write, format: Format) -> io::Result<()> {
    for process in Process::list() {
        // A JVM that is starting, or is another user's, is listed without its details.
        let snapshot = process.snapshot().unwrap_or_default();
        let (pid, command) = (process.pid(), snapshot.text("sun.rt.javaCommand"));
        match format {
            Format::Human => writeln!(out, "{pid:>7}  {}", Escaped(command.unwrap_or("?")))?,
            Format::Json => {
                let vm_args = snapshot.text("java.rt.vmArgs");
                writeln!(out, "{}", json!({"pid": pid, "command": command, "vm_args": vm_args}))?;
            }
        }
    }
    Ok(())
}
