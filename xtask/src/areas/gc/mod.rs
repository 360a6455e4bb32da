//! GC logs: our reader against real logs, and our logs against the schema and GCViewer.

// Lowest first: what the checks share, then the checks.
mod figures;
#[path = "../../../../vm-gc-verbose/tests/it/sample.rs"]
mod sample;
mod reading;
mod collectors;
mod viewer_samples;
mod writing;
mod speed;

use anyhow::Result;
pub use speed::bench;

use crate::support::{Context, Report};

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let (jvmkit, dir) = (context.jvmkit()?, context.scratch("gc")?);
    reading::openj9(context, &jvmkit, &dir, report)?;
    reading::hotspot(context, &jvmkit, report)?;
    collectors::check(context, &jvmkit, &dir, report)?;
    viewer_samples::check(context, &jvmkit, report)?;
    writing::check(context, &jvmkit, &dir, report)
}
