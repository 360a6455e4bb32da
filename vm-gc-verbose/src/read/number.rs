//! Numbers and dates as logs print them.

use std::time::Duration;

use chrono::{NaiveDate, NaiveDateTime, Offset, Utc};

use crate::time::Date;

#[inline]
pub(super) fn integer(digits: &str) -> Option<u64> {
    digits.parse().ok()
}

/// A number with a decimal point or comma, times ten to the power of `places`.
#[inline]
pub(super) fn scaled(text: &str, places: u32) -> Option<u64> {
    let (mut value, mut decimals) = (0u64, None);
    for byte in text.bytes() {
        match (byte, &mut decimals) {
            (b'0'..=b'9', Some(count)) if *count == places => {}
            (b'0'..=b'9', _) => {
                value = value.checked_mul(10)?.checked_add((byte - b'0').into())?;
                decimals = decimals.map(|count| count + 1);
            }
            (b'.' | b',', None) => decimals = Some(0),
            _ => return None,
        }
    }
    let is_whole = !text.is_empty() && decimals != Some(0);
    value.checked_mul(10u64.pow(places - decimals.unwrap_or(0))).filter(|_| is_whole)
}

pub(super) fn millis(text: &str) -> Option<Duration> {
    scaled(text, 3).map(Duration::from_micros)
}

/// `2020-06-30T22:39:51.714`, perhaps with a zone after it. The fields are cut out by hand: that
/// is faster than chrono's parser, and takes a decimal comma.
pub(super) fn iso_date(text: &str) -> Option<Date> {
    let field = |at: usize, length: usize| text.get(at..at + length)?.parse::<u32>().ok();
    let day = NaiveDate::from_ymd_opt(field(0, 4)?.cast_signed(), field(5, 2)?, field(8, 2)?)?;
    let rest = text.get(17..)?;
    let zone = rest.bytes().position(|byte| matches!(byte, b'+' | b'-' | b'Z'));
    let (seconds, zone) = rest.split_at(zone.unwrap_or(rest.len()));
    let micros = u32::try_from(scaled(seconds, 6)?).ok()?;
    let (second, micro) = (micros / 1_000_000, micros % 1_000_000);
    let local = day.and_hms_micro_opt(field(11, 2)?, field(14, 2)?, second, micro)?;
    let zone = match zone {
        "" => None,
        "Z" => Some(Utc.fix()),
        _ => Some(zone.parse().ok()?),
    };
    Some(Date { local, zone })
}

/// `Oct 31 20:10:49 2014`, with a weekday before it in the oldest logs.
pub(super) fn old_date(text: &str) -> Option<Date> {
    let formats = ["%b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %Y"];
    let local = formats.iter().find_map(|format| NaiveDateTime::parse_from_str(text, format).ok());
    Some(Date { local: local?, zone: None })
}

pub(super) fn micros(duration: Duration) -> i128 {
    duration.as_micros().cast_signed()
}
