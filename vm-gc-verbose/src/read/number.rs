//! Numbers and dates as logs print them.

use std::time::Duration;

use chrono::{NaiveDate, NaiveDateTime, Offset, Utc};

use crate::time::Date;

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

/// `2020-06-30T22:39:51.714`, perhaps with a zone after it.
pub(super) fn iso_date(text: &[u8]) -> Option<Date> {
    let field = |at: usize, length: usize| integer(text.get(at..at + length)?).map(|n| n as u32);
    let day = NaiveDate::from_ymd_opt(field(0, 4)?.cast_signed(), field(5, 2)?, field(8, 2)?)?;
    let is_zone = |byte: &u8| matches!(byte, b'+' | b'-' | b'Z');
    let rest = text.get(17..)?;
    let (seconds, zone) = rest.split_at(rest.iter().position(is_zone).unwrap_or(rest.len()));
    let micros = u32::try_from(scaled(seconds, 6)?).ok()?;
    let (second, micro) = (micros / 1_000_000, micros % 1_000_000);
    let local = day.and_hms_micro_opt(field(11, 2)?, field(14, 2)?, second, micro)?;
    let zone = match zone {
        [] => None,
        b"Z" => Some(Utc.fix()),
        _ => Some(str::from_utf8(zone).ok()?.parse().ok()?),
    };
    Some(Date { local, zone })
}

/// `Oct 31 20:10:49 2014`, with a weekday before it in the oldest logs.
pub(super) fn old_date(text: &[u8]) -> Option<Date> {
    let text = str::from_utf8(text).ok()?;
    let formats = ["%b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %Y"];
    let local = formats.iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok());
    Some(Date { local: local?, zone: None })
}

pub(super) fn micros(duration: Duration) -> i128 {
    duration.as_micros().cast_signed()
}
