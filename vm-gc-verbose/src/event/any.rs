//! One type for all events.

use std::time::Duration;

use super::field::setters;
use super::{
    CollectionEnd, CollectionStart, CustomEvent, HeapResize, Initialized, Kickoff, Metronome,
    Notice, PauseEnd, PauseStart, Phase, PhaseEnd, PhaseStart, Thread,
};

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
    Kickoff, HeapResize, Notice, Metronome
}

impl<T: CustomEvent> From<T> for Event {
    fn from(event: T) -> Self {
        Self::new(Payload::Custom(Box::new(event)))
    }
}

impl Payload {
    pub fn ends_chain(&self) -> bool {
        match self {
            Self::Initialized(_) | Self::PauseEnd(_) | Self::Kickoff(_) | Self::Metronome(_) => {
                true
            }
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
