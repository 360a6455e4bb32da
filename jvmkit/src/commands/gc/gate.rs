//! Limits that a log must keep, for CI.

use anyhow::{Result, bail};
use vm_gc_verbose::read::{Summary, Warning, WarningKind};

use super::figures::millis;
use crate::outcome::{Outcome, warn};

#[derive(clap::Args)]
pub(super) struct Limits {
    /// End with status 1 if a pause is longer, and with 2 if the log cannot tell.
    #[arg(long, value_name = "MS", value_parser = |text: &str| up_to(f64::MAX, text))]
    max_pause: Option<f64>,
    /// End with status 1 if the throughput is lower, and with 2 if the log cannot tell.
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| up_to(100.0, text))]
    min_throughput: Option<f64>,
}

fn up_to(most: f64, text: &str) -> Result<f64, &'static str> {
    let wanted = if most == 100.0 {
        "expected a number from 0 to 100"
    } else {
        "expected milliseconds, as a number"
    };
    text.parse().ok().filter(|number| (0.0..=most).contains(number)).ok_or(wanted)
}

impl Limits {
    /// Pauses that are missing can only make the figures worse, so a broken limit stands.
    pub fn judge(&self, summary: &Summary, warnings: &[Warning]) -> Result<Outcome> {
        let longest = millis(summary.kinds().all().max());
        let too_long = self.max_pause.filter(|&limit| longest > limit);
        let too_low =
            summary.throughput().zip(self.min_throughput).filter(|(it, limit)| it < limit);
        if let Some(limit) = too_long {
            warn(format_args!("the longest pause, {longest:.3} ms, is over --max-pause {limit}"));
        }
        if let Some((throughput, limit)) = too_low {
            warn(format_args!(
                "the throughput, {throughput:.3} %, is under --min-throughput {limit}"
            ));
        }
        if too_long.is_some() || too_low.is_some() {
            return Ok(Outcome::Failed);
        }
        match self.doubt(summary, warnings) {
            Some(doubt) => bail!("cannot tell whether the log keeps the limit: {doubt}"),
            None => Ok(Outcome::Fine),
        }
    }

    fn doubt(&self, summary: &Summary, warnings: &[Warning]) -> Option<String> {
        self.max_pause.or(self.min_throughput)?;
        let has = |kind| warnings.iter().any(|warning| warning.kind() == kind);
        let lacks_throughput = self.min_throughput.is_some() && summary.throughput().is_none();
        Some(match summary.missing_option() {
            Some(option) => format!("it has no pauses, which {option} records"),
            None if summary.unread_pauses() > 0 => "some pauses were not understood".into(),
            None if has(WarningKind::BadGzip) => "not all of it could be unpacked".into(),
            None if !lacks_throughput => return None,
            None if has(WarningKind::MixedJvms) => "its JVMs cannot be told apart".into(),
            None => "a throughput takes two pauses, with the times at which they happened".into(),
        })
    }
}
