//! Numbers and dates as logs print them.

use std::time::Duration;

use chrono::{NaiveDate, NaiveDateTime};

pub(super) fn integer(digits: &[u8]) -> Option<u64> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0u64, |value, &digit| {
        value.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?.into())
    })
}

/// A number with a decimal point or comma, times ten to the power of `places`.
#[inline]
pub(super) fn scaled(text: &[u8], places: u32) -> Option<u64> {
    let mut parts = text.splitn(2, |byte| matches!(byte, b'.' | b','));
    let whole = integer(parts.next()?)?.checked_mul(10u64.pow(places))?;
    let Some(fraction) = parts.next() else { return Some(whole) };
    let (kept, rest) = fraction.split_at(fraction.len().min(places as usize));
    if !rest.iter().all(u8::is_ascii_digit) {
        return None;
    }
    whole.checked_add(integer(kept)? * 10u64.pow(places - kept.len() as u32))
}

pub(super) fn millis(text: &[u8]) -> Option<Duration> {
    scaled(text, 3).map(Duration::from_micros)
}

/// `2020-06-30T22:39:51.714`. A zone after it is ignored.
pub(super) fn iso_date(text: &[u8]) -> Option<NaiveDateTime> {
    let field = |at: usize, length: usize| integer(text.get(at..at + length)?).map(|n| n as u32);
    let date = NaiveDate::from_ymd_opt(field(0, 4)?.cast_signed(), field(5, 2)?, field(8, 2)?)?;
    date.and_hms_milli_opt(field(11, 2)?, field(14, 2)?, field(17, 2)?, field(20, 3).unwrap_or(0))
}

/// `Oct 31 20:10:49 2014`, with a weekday before it in the oldest logs.
pub(super) fn old_date(text: &[u8]) -> Option<NaiveDateTime> {
    let text = str::from_utf8(text).ok()?;
    let formats = ["%b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %Y"];
    formats.into_iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok())
}
