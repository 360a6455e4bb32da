//! The classpath area.

use anyhow::Result;

use crate::support::{Context, Report};

pub fn conformance(_: &Context, report: &mut Report) -> Result<()> {
    report.skip("classpath", "not built yet");
    Ok(())
}

pub fn bench(_: &Context, report: &mut Report) -> Result<()> {
    report.skip("classpath", "not built yet");
    Ok(())
}
