//! The four formats.

// Lowest first: what they share, then each format.
mod formatter;
pub(crate) mod notes;
pub(crate) mod xml;
mod heartbeat;
mod modern;
mod old;
pub(crate) mod unified;
pub(crate) mod json_line;
mod json;

pub(crate) use formatter::Formatter;

use crate::clock::Calendar;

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
    pub(crate) fn header(self) -> String {
        match self {
            Self::Xml => modern::HEADER.to_owned(),
            Self::OldXml => old::HEADER.to_owned(),
            Self::Unified => unified::HEADER.to_owned(),
            Self::JsonLines => json::header(),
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
