//! The four formats.

pub(crate) mod json;
mod modern;
pub(crate) mod notes;
mod old;
pub(crate) mod unified;
pub(crate) mod xml;

use std::fmt::{self, Display};
use std::time::Duration;

use crate::clock::Calendar;
use crate::escape::{SpelledOut, is_unsafe_to_show};
use crate::record::Block;

/// The format of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// OpenJ9's modern XML, which `-Xverbosegclog` writes.
    Xml,
    /// OpenJ9's old, nested XML: `-Xgc:verboseFormat=deprecated`.
    OldXml,
    /// HotSpot's unified text: `-Xlog:gc`.
    Unified,
    /// One JSON object a line.
    JsonLines,
}

impl Format {
    pub(crate) fn header(self) -> &'static str {
        match self {
            Self::Xml => modern::HEADER,
            Self::OldXml => old::HEADER,
            Self::Unified => unified::HEADER,
            Self::JsonLines => json::HEADER,
        }
    }

    pub(crate) fn footer(self) -> &'static str {
        match self {
            Self::Xml | Self::OldXml => "</verbosegc>\n",
            Self::Unified | Self::JsonLines => "",
        }
    }

    pub(crate) fn formatter(self, calendar: Calendar) -> Box<dyn Formatter> {
        match self {
            Self::Xml => Box::new(modern::Modern::new(calendar)),
            Self::OldXml => Box::new(old::Old::new(calendar)),
            Self::Unified => Box::new(unified::Unified::new(calendar)),
            Self::JsonLines => Box::new(json::Json(calendar)),
        }
    }
}

/// Makes text of blocks. Each agent has its own, with its own counters.
pub(crate) trait Formatter: Send {
    fn format(&mut self, block: &Block) -> String;
}

pub(crate) const ISO_DATE: &str = "%Y-%m-%dT%H:%M:%S%.3f";
const OVERFLOW_WARNING: &str = "concurrent work stack overflow";

/// Whole microseconds, shown as milliseconds.
pub(crate) struct Millis(pub Duration);

impl Display for Millis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{:03}", self.0.as_millis(), self.0.subsec_micros() % 1000)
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
fn needs_spelling_out(c: char) -> bool {
    is_unsafe_to_show(c) || matches!(c, '\u{fffe}' | '\u{ffff}')
}

fn spell_out(out: &mut String, c: char) {
    put!(out, "{}", SpelledOut(c));
}
