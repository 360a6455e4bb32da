//! What a collector reports. Pass any event to [`GcLog::report`](crate::GcLog::report).
//!
//! | Event | Output | Ends the chain |
//! |---|---|---|
//! | [`Initialized`] | at the top of each file | yes |
//! | [`PauseStart`], [`PauseEnd`] | one record that holds all events between them | the end |
//! | [`CollectionStart`] (optional), [`CollectionEnd`] | the end | no |
//! | [`PhaseStart`], [`PhaseEnd`] | the end | the end of [`Phase::ConcurrentSweep`] |
//! | [`Kickoff`] | yes | yes |
//! | [`HeapResize`] | unless an earlier one absorbs it | no |
//! | [`Notice`] | yes, but for a copy-forward abort | no |
//! | a [`CustomEvent`] | its choice | its choice |

/// Defines builder methods that each set the field of the same name.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[inline]
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

mod collection;
mod concurrent;
mod custom;
mod heap;
mod notice;
mod pause;
mod phase;
mod startup;
mod thread;

use std::borrow::Cow;
use std::time::Duration;

pub use collection::{CollectionEnd, CollectionKind, CollectionStart, Objects, References};
pub use concurrent::{Kickoff, Tracing};
pub(crate) use custom::Value;
pub use custom::{CustomEvent, Earlier, Note};
pub(crate) use heap::{Area, percent};
pub use heap::{Heap, HeapResize, Space};
pub use notice::Notice;
pub(crate) use notice::NoticeKind;
pub(crate) use pause::Trigger;
pub use pause::{Cause, PauseEnd, PauseStart};
pub use phase::{Phase, PhaseEnd, PhaseStart};
pub use startup::Initialized;
pub use thread::Thread;

/// A reason or a name: a literal, which costs no allocation, or a `String`.
pub type Text = Cow<'static, str>;

/// Any event, with the time and thread that the caller chose for it.
///
/// Every event type converts into this one, so it needs naming only to choose those:
/// `Event::from(PauseEnd::new()).at(uptime)`.
#[derive(Debug)]
pub struct Event {
    pub(crate) payload: Payload,
    pub(crate) at: Option<Duration>,
    pub(crate) thread: Option<Thread>,
}

impl Event {
    setters! {
        /// The uptime at which it happened. Default: the log's clock as it is reported.
        at: Duration,
        /// The thread that it happened on. Default: the one that reports it.
        thread: Thread,
    }

    #[inline]
    fn new(payload: Payload) -> Self {
        Self { payload, at: None, thread: None }
    }
}

macro_rules! payloads {
    ($($event:ident),*) => {
        #[derive(Debug)]
        pub(crate) enum Payload {
            $($event($event),)*
            Custom(Box<dyn CustomEvent>),
        }

        $(impl From<$event> for Event {
            #[inline]
            fn from(event: $event) -> Self {
                Self::new(Payload::$event(event))
            }
        })*
    };
}

payloads! {
    Initialized, PauseStart, PauseEnd, CollectionStart, CollectionEnd, PhaseStart, PhaseEnd,
    Kickoff, HeapResize, Notice
}

impl<T: CustomEvent> From<T> for Event {
    fn from(event: T) -> Self {
        Self::new(Payload::Custom(Box::new(event)))
    }
}

impl Payload {
    pub fn ends_chain(&self) -> bool {
        match self {
            Self::Initialized(_) | Self::PauseEnd(_) | Self::Kickoff(_) => true,
            Self::PhaseEnd(end) => end.phase == Phase::ConcurrentSweep,
            Self::Custom(event) => event.ends_chain(),
            _ => false,
        }
    }
}

/// An event in the chain.
#[derive(Debug)]
pub(crate) struct Stamped {
    pub payload: Payload,
    pub at: Duration,
    pub thread: Thread,
    pub ends_chain: bool,
}
