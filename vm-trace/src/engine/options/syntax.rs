//! Lists, braces and numbers in options, and how a wrong option is reported.

use std::fmt::Display;
use std::str::FromStr;

use crate::text::{excerpt, strip_prefix_ignoring_case as strip};
use crate::{Error, ErrorKind};

pub(in crate::engine) fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::InvalidOption, message)
}

/// Says which option an error is about.
pub(in crate::engine) fn blame(option: &str, error: Error) -> Error {
    invalid(format!("trace option `{}`: {error}", excerpt(option)))
}

pub(super) fn scaled(text: &str, units: &[(&str, u64)]) -> Result<u64, Error> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    match units.iter().find(|(name, _)| strip(unit, name) == Some("")) {
        Some((_, factor)) => Ok(number::<u64>(digits)?.saturating_mul(*factor)),
        None => number(text),
    }
}

pub(super) fn number<N: FromStr>(text: &str) -> Result<N, Error> {
    text.parse().map_err(|_| invalid(format!("`{}` is not a number in range", excerpt(text))))
}

/// Splits at the commas that are outside braces, and leaves out empty parts.
pub(super) fn split(list: &str) -> Result<Vec<&str>, Error> {
    let mut parts = Vec::new();
    let (mut start, mut depth) = (0, 0usize);
    for (offset, c) in list.char_indices().chain([(list.len(), ',')]) {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.checked_sub(1).ok_or_else(|| invalid("a `}` closes nothing"))?,
            ',' if depth == 0 => {
                parts.push(list[start..offset].trim());
                start = offset + 1;
            }
            _ => {}
        }
    }
    parts.retain(|part| !part.is_empty());
    if depth == 0 { Ok(parts) } else { Err(invalid("a `{` is not closed")) }
}

pub(super) fn unbrace(text: &str) -> &str {
    text.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(text)
}
