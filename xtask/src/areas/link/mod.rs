//! The link area.

use anyhow::Result;

use crate::support::{Context, Report};

pub fn conformance(_: &Context, report: &mut Report) -> Result<()> {
    report.skip("link", "not built yet");
    Ok(())
}

pub fn bench(_: &Context, report: &mut Report) -> Result<()> {
    report.skip("link", "not built yet");
    Ok(())
}
