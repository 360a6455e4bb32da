//! Event types of a VM's own.

use std::any::Any;
use std::fmt::{self, Debug, Display};
use std::time::Duration;

use serde::Serialize;

use super::Text;
use crate::text::Millis;

/// An event type that a VM adds.
///
/// The log calls [`ends_chain`](Self::ends_chain) once, on the thread that reports the event. It
/// calls [`consume`](Self::consume), and then drops the event, on the thread that writes the chain:
/// one that reports, perhaps inside a pause, or the log's own. No lock is held, and both may report
/// further events. They must not wait for the application, allocate on the Java heap or collect,
/// nor call `flush` or `shutdown`. A panic in `consume` becomes a warning in the log.
///
/// ```
/// use vm_gc_verbose::event::{CustomEvent, Earlier, Note};
///
/// #[derive(Debug)]
/// struct DedupStart;
/// impl CustomEvent for DedupStart {}
///
/// #[derive(Debug)]
/// struct DedupEnd { strings: u64 }
/// impl CustomEvent for DedupEnd {
///     fn consume(&self, earlier: Earlier<'_>) -> Option<Note> {
///         let (_, took) = earlier.nearest::<DedupStart>()?;
///         Some(Note::new("dedup").number("strings", self.strings).duration("took_ms", took))
///     }
/// }
/// ```
pub trait CustomEvent: Any + Debug + Send {
    /// Whether the chain is detached and written once this event has joined it.
    fn ends_chain(&self) -> bool {
        false
    }

    /// Takes what it needs from the events before it in its chain, and says what to print.
    /// With `None`, the default, it drops out.
    fn consume(&self, earlier: Earlier<'_>) -> Option<Note> {
        let _ = earlier;
        None
    }
}

/// The events that precede a [`CustomEvent`] in its chain.
#[derive(Clone, Copy, Debug)]
pub struct Earlier<'a> {
    /// Those of a VM's own, with their times.
    pub(crate) events: &'a [(Duration, &'a dyn CustomEvent)],
    pub(crate) now: Duration,
}

impl<'a> Earlier<'a> {
    /// The nearest event of type `T`, and the time that has passed since.
    pub fn nearest<T: CustomEvent>(self) -> Option<(&'a T, Duration)> {
        self.events.iter().rev().find_map(|&(at, custom)| {
            let custom: &dyn Any = custom;
            Some((custom.downcast_ref()?, self.now.saturating_sub(at)))
        })
    }
}

/// A name and some fields, which every format can print.
#[derive(Clone, Debug)]
pub struct Note {
    pub(crate) name: Text,
    pub(crate) fields: Vec<(Text, Value)>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Value {
    Number(u64),
    Duration(Millis),
    Text(String),
}

impl Note {
    /// A note without fields.
    pub fn new(name: impl Into<Text>) -> Self {
        Self { name: name.into(), fields: Vec::new() }
    }

    /// Adds a number.
    #[must_use]
    pub fn number(self, name: impl Into<Text>, value: u64) -> Self {
        self.with(name.into(), Value::Number(value))
    }

    /// Adds a duration, which is printed in milliseconds.
    #[must_use]
    pub fn duration(self, name: impl Into<Text>, value: Duration) -> Self {
        self.with(name.into(), Value::Duration(Millis(value)))
    }

    /// Adds text.
    #[must_use]
    pub fn text(self, name: impl Into<Text>, value: impl Display) -> Self {
        self.with(name.into(), Value::Text(value.to_string()))
    }

    fn with(mut self, name: Text, value: Value) -> Self {
        self.fields.push((name, value));
        self
    }
}

impl Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        self.fields.iter().try_for_each(|(name, value)| match value {
            Value::Number(number) => write!(out, " {name}={number}"),
            Value::Duration(duration) => write!(out, " {name}={duration}"),
            Value::Text(text) => write!(out, " {name}=\"{text}\""),
        })
    }
}
