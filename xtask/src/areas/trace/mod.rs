//! Tracepoints, against the recorded answers of OpenJ9's tools and against its formatter.

mod bench;
mod client;
mod live;
mod samples;

use anyhow::{Result, bail};

pub use bench::bench;

use crate::support::{Context, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let Some(shared) = context.shared("trace") else {
        report.skip("trace", "no shared/trace");
        return Ok(());
    };
    let jvmkit = context.jvmkit()?;
    report.check("catalogues", samples::catalogues(&shared, &jvmkit));
    report.check("argument tables", samples::argument_tables(&shared));
    report.check("formatted samples", samples::formatted(&shared, &jvmkit));

    let client = client::Client::build(context, &shared)?;
    report.check("selectors", live::selectors(&client, &shared));
    report.check("every tracepoint", live::every_tracepoint(&client));
    report.check("threads and time", live::threads_and_time(&client));
    report.check("full disk", live::full_disk(&client));
    report.check("panic with abort", live::abort(&client));
    match (context.oracle("traceformat"), context.jdks.last()) {
        (Some(class_path), Some(jdk)) => {
            report.check("TraceFormat", live::trace_format(&client, jdk, class_path, &jvmkit));
        }
        _ => report.skip("TraceFormat", "needs a JDK and --oracle traceformat=PATH"),
    }
    Ok(())
}

fn same_text(what: &str, ours: &str, expected: &str) -> Result<()> {
    let mut pairs = ours.split_inclusive('\n').zip(expected.split_inclusive('\n'));
    match pairs.find(|(ours, expected)| ours != expected) {
        Some((ours, expected)) => bail!("{what}: {ours:.200?} instead of {expected:.200?}"),
        None if ours != expected => {
            bail!("{what}: {} lines instead of {}", ours.lines().count(), expected.lines().count())
        }
        None => Ok(()),
    }
}

/// TraceFormat lists threads in the order of a hash table.
fn with_sorted_threads(text: &str) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    if let Some(heading) = lines.iter().position(|line| *line == "Active threads\n") {
        let count = lines[heading + 1..].iter().take_while(|line| **line != "\n").count();
        lines[heading + 1..][..count].sort();
    }
    lines.concat()
}
