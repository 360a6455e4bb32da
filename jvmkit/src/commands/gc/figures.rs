//! What the table and the JSON object of a summary share.

use std::time::Duration;

pub(super) const PERCENTILES: [f64; 5] = [50.0, 90.0, 95.0, 99.0, 99.9];

/// To the nearest microsecond.
pub(super) fn millis(duration: Duration) -> f64 {
    (duration.as_nanos() as f64 / 1000.0).round() / 1000.0
}
