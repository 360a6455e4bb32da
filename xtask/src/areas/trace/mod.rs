//! Tracepoints, against the recorded answers of OpenJ9's tools and against its formatter.

// Lowest first: comparisons, recorded traces, a traced program, and the checks that run it.
mod text;
mod samples;
mod client;
mod live;
mod bench;

use anyhow::Result;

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
