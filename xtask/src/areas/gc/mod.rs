//! GC logs: our reader against real logs, and our logs against the schema and GCViewer.

mod figures;
mod reading;
#[path = "../../../../vm-gc-verbose/tests/it/sample.rs"]
mod sample;
mod speed;
mod writing;

use anyhow::Result;
pub use speed::bench;

use crate::support::{Context, Report};

const NO_GCVIEWER: &str = "needs a JDK and --oracle gcviewer=PATH";

pub fn conformance(context: &Context, report: &mut Report) -> Result<()> {
    let (jvmkit, dir) = (context.jvmkit()?, context.scratch("gc")?);
    reading::openj9(context, &jvmkit, &dir, report)?;
    reading::hotspot(context, &jvmkit, &dir, report)?;
    writing::check(context, &jvmkit, &dir, report)
}
