//! The objects of JSON Lines, for both writing and reading.

use std::io::{self, Write};
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use crate::escape::SpelledOut;
use crate::event::{Initialized, Note, Text, Value};
use crate::pause::Pause;
use crate::text::{Millis, needs_spelling_out};
use crate::time::Date;

pub(crate) const FORMAT: &str = "jvmkit-gc";

#[derive(Serialize, Deserialize)]
pub(crate) struct Line<E> {
    #[serde(flatten)]
    pub event: E,
    /// In a converted log, which run it belongs to.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub run: u64,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub details: Option<Vec<Detail>>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
#[allow(clippy::large_enum_variant, reason = "each is made, used and dropped at once")]
pub(crate) enum Event {
    Log {
        format: String,
        version: u32,
    },
    Initialized {
        #[serde(flatten)]
        stamp: Stamp,
        #[serde(flatten, skip_deserializing)]
        settings: Option<Settings>,
    },
    Pause(PauseFields),
    Collection(Stamp),
    Note(Stamp),
    /// One that only a converted log has, or another program's.
    #[serde(other)]
    Other,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Stamp {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uptime_ms: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timestamp: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PauseFields {
    #[serde(flatten)]
    pub stamp: Stamp,
    pub duration_ms: Millis,
    pub collections: u64,
    #[serde(default)]
    pub kind: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub cause: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub thread: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Occupancy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Occupancy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promoted_bytes: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub evacuation_failed: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Occupancy {
    pub used: u64,
    pub total: u64,
}

/// An object whose members keep their order.
struct Members<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Members<K, V> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

#[derive(Serialize)]
pub(crate) struct Settings {
    policy: String,
    attributes: Members<String, String>,
    system: Members<String, String>,
    vm_args: Vec<String>,
}

impl From<&Initialized> for Settings {
    fn from(settings: &Initialized) -> Self {
        let Initialized { policy, attributes, system, vm_args } = settings.clone();
        Self { policy, attributes: Members(attributes), system: Members(system), vm_args }
    }
}

/// `{"name":{"field":1}}`
#[derive(Serialize)]
pub(crate) struct Detail(Members<Text, Members<Text, Value>>);

impl From<Note> for Detail {
    fn from(note: Note) -> Self {
        Self(Members(vec![(note.name, Members(note.fields))]))
    }
}

impl<E: Serialize> Line<E> {
    /// With its line break.
    pub fn text(&self) -> String {
        let mut json = serde_json::Serializer::with_formatter(Vec::new(), Style);
        self.serialize(&mut json).expect("all keys are strings, and a vector takes any bytes");
        String::from_utf8(json.into_inner()).expect("JSON is text") + "\n"
    }
}

impl Stamp {
    pub fn new(uptime: Option<Duration>, date: Option<Date>) -> Self {
        Self { uptime_ms: uptime.map(Millis), timestamp: date.map(|date| date.to_string()) }
    }
}

impl From<&Pause> for Event {
    fn from(pause: &Pause) -> Self {
        let [before, after] = [pause.heap_before, pause.heap_after]
            .map(|heap| heap.map(|heap| Occupancy { used: heap.used(), total: heap.total() }));
        Self::Pause(PauseFields {
            stamp: Stamp::new(pause.start(), pause.period.date),
            duration_ms: Millis(pause.duration()),
            collections: pause.collections,
            kind: pause.kind.clone(),
            cause: pause.cause.clone(),
            thread: pause.thread.clone(),
            before,
            after,
            promoted_bytes: pause.promoted,
            evacuation_failed: pause.evacuation_failed,
        })
    }
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

/// Times keep their three decimals, and no character can drive a terminal.
struct Style;

impl serde_json::ser::Formatter for Style {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        write!(out, "{value:.3}")
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        text.chars().try_for_each(|c| match needs_spelling_out(c) {
            true => write!(out, "{}", SpelledOut(c)),
            false => out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes()),
        })
    }
}
