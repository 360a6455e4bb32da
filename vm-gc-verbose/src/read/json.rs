//! Reads our own JSON Lines.

use std::time::Duration;

use memchr::memchr_iter;
use serde_json::Value;

use super::entry::{Caveat, Fact};
use super::found::{Found, Sighting};
use super::modern::MAX_COLLECTIONS;
use super::number::iso_date;
use super::warning::WarningKind;
use crate::event::Heap;
use crate::pause::Pause;
use crate::time::Period;

const START: &[u8] = b"{\"event\":";

/// Where something that looks like one of our objects begins.
pub(super) fn find_start(line: &[u8]) -> Option<usize> {
    memchr_iter(b'{', line).find(|&at| line[at..].starts_with(START))
}

/// Returns whether the line was one of ours.
pub(super) fn line(line: &[u8], found: &mut Found) -> bool {
    if !line.starts_with(b"{") {
        return false;
    }
    let Ok(object) = serde_json::from_slice::<Value>(line) else {
        let is_ours = line.starts_with(START);
        if is_ours {
            found.warn(WarningKind::BrokenRecord);
        }
        return is_ours;
    };
    match object["event"].as_str() {
        Some("log") if object["format"] == "jvmkit-gc" => found.is_log = true,
        Some("pause") => match pause(&object) {
            Some(pause) => {
                // It may be converted from a log with whole seconds.
                let is_coarse =
                    pause.period.date.is_some_and(|date| date.micros() % 1_000_000 == 0);
                found
                    .add(Sighting { grain: Duration::from_secs(is_coarse.into()), ..pause.into() });
            }
            None => found.warn(WarningKind::BrokenRecord),
        },
        Some("collection") => found.collections(1),
        Some("mixed") => found.add(Fact::Caveat(Caveat::MixedJvms)),
        Some("initialized" | "note") => {}
        _ => return false,
    }
    true
}

fn pause(object: &Value) -> Option<Pause> {
    let text = |name| object[name].as_str().unwrap_or_default().to_owned();
    let heap =
        |name| Some(Heap::new(object[name]["used"].as_u64()?, object[name]["total"].as_u64()?));
    let millis = |name| {
        let millis = object[name].as_f64().filter(|&millis| millis >= 0.0)?;
        Some(Duration::from_micros((millis * 1000.0).round() as u64))
    };
    Some(Pause {
        period: Period {
            start: millis("uptime_ms"),
            date: object["timestamp"].as_str().and_then(|date| iso_date(date.as_bytes())),
            duration: millis("duration_ms")?,
        },
        kind: text("kind"),
        cause: text("cause"),
        thread: text("thread"),
        collections: object["collections"].as_u64()?.min(MAX_COLLECTIONS),
        heap_before: heap("before"),
        heap_after: heap("after"),
    })
}

/// The run that a converted log says the line belongs to.
pub(super) fn run(line: &[u8]) -> Option<u64> {
    let rest = line.strip_prefix(b"{\"event\":\"pause\",\"run\":")?;
    super::number::integer(rest.split(|&byte| byte == b',').next()?)
}
