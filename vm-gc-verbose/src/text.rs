//! Small helpers for making text.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::escape::{SpelledOut, is_unsafe_to_show};

/// Whole microseconds, shown as milliseconds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(into = "f64", try_from = "f64")]
pub(crate) struct Millis(pub Duration);

#[cfg(feature = "read")]
impl Millis {
    /// For a time that was read, which Java 8 gives more finely.
    pub fn nearest(time: Duration) -> Self {
        Self(time.saturating_add(Duration::from_nanos(500)))
    }
}

impl Display for Millis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{:03}", self.0.as_millis(), self.0.subsec_micros() % 1000)
    }
}

impl From<Millis> for f64 {
    fn from(Millis(time): Millis) -> Self {
        time.as_micros() as f64 / 1000.0
    }
}

impl TryFrom<f64> for Millis {
    type Error = &'static str;

    fn try_from(millis: f64) -> Result<Self, Self::Error> {
        let time = Duration::from_micros((millis * 1000.0).round() as u64);
        if millis >= 0.0 { Ok(Self(time)) } else { Err("a negative time") }
    }
}

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        let _ = write!($out, $($format)*);
    }};
}
pub(crate) use put;

/// Whether a character could break a line, drive a terminal or make XML ill-formed.
pub(crate) fn needs_spelling_out(c: char) -> bool {
    is_unsafe_to_show(c) || matches!(c, '\u{fffe}' | '\u{ffff}')
}

pub(crate) fn spell_out(out: &mut String, c: char) {
    put!(out, "{}", SpelledOut(c));
}

/// As much of a name from a log as is worth keeping in a summary or a plot.
#[cfg(feature = "read")]
pub(crate) fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(200)]
}
