//! The lines of `-Xlog:safepoint` and `-XX:+PrintGCApplicationStoppedTime`.

use std::mem;
use std::time::Duration;

use super::words::{seconds, split_once};
use crate::read::entry::{Fact, Safepoint};
use crate::read::found::Found;
use crate::read::number::integer;
use crate::read::warning::WarningKind;
use crate::time::Period;

pub(super) const STOPPED: &str = "Total time for which application threads were stopped: ";

#[derive(Default)]
pub(super) struct Safepoints {
    /// Up to Java 12, an earlier line names it.
    operation: String,
}

impl Safepoints {
    /// Returns whether the message is about a safepoint. It is written as the safepoint ends.
    pub fn message(&mut self, message: &str, now: Period, found: &mut Found) -> bool {
        let safepoint = if let Some(rest) = message.strip_prefix("Safepoint \"") {
            in_nanoseconds(rest, now)
        } else if let Some(rest) = message.strip_prefix(STOPPED) {
            in_seconds(rest, mem::take(&mut self.operation), now)
        } else if let Some(operation) = message.strip_prefix("Entering safepoint region: ") {
            operation.clone_into(&mut self.operation);
            return true;
        } else {
            return message == "Leaving safepoint region"
                || message.starts_with("Application time: ");
        };
        match safepoint {
            Some(safepoint) => found.add(Fact::Safepoint(safepoint)),
            None => found.warn(WarningKind::BrokenRecord),
        }
        true
    }
}

/// `Cleanup", Time since last: 9 ns, Reaching safepoint: 3 ns, At safepoint: 5 ns, Total: 8 ns`
fn in_nanoseconds(text: &str, now: Period) -> Option<Safepoint> {
    let (operation, rest) = split_once(text, "\"")?;
    let field =
        |name| integer(split_once(split_once(rest, name)?.1, " ns")?.0).map(Duration::from_nanos);
    let (period, to_stop) = (now.after(field("Total: ")?), field("Reaching safepoint: "));
    Some(Safepoint { period, operation: operation.to_owned(), to_stop })
}

/// `0.0001503 seconds, Stopping threads took: 0.0000794 seconds`
fn in_seconds(text: &str, operation: String, now: Period) -> Option<Safepoint> {
    let time = |text| seconds(split_once(text, " seconds")?.0);
    let to_stop = split_once(text, "took: ").and_then(|(_, rest)| time(rest));
    Some(Safepoint { period: now.after(time(text)?), operation, to_stop })
}
