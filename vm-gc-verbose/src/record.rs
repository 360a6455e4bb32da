//! What is left of a chain once its events have consumed each other: the input of every format.

use std::time::Duration;

use crate::clock::Calendar;
use crate::event::{
    Beat, CollectionEnd, CollectionKind, Heap, HeapResize, Initialized, Kickoff, Note, Notice,
    PauseStart, Phase, PhaseEnd, Thread, Trigger,
};
use crate::names::kind;
use crate::pause::Pause;
use crate::time::Period;

/// What is written as one piece.
#[allow(clippy::large_enum_variant, reason = "each is made, formatted and dropped at once")]
pub(crate) enum Block {
    Initialized(Duration, Initialized),
    Pause(PauseBlock),
    /// Something that happened while the application ran.
    Step(Step),
}

pub(crate) struct PauseBlock {
    pub span: Span,
    pub start: PauseStart,
    pub thread: Thread,
    pub steps: Vec<Step>,
    pub heap_after: Heap,
    pub out_of_memory: bool,
}

pub(crate) enum Step {
    Collection(Box<Collection>),
    Detail(Detail),
}

pub(crate) struct Collection {
    pub span: Span,
    pub heap_before: Heap,
    pub details: Vec<Detail>,
    pub end: CollectionEnd,
}

pub(crate) struct Detail {
    pub at: Duration,
    pub what: What,
}

pub(crate) enum What {
    Phase(TimedPhase),
    Kickoff(Kickoff),
    Beat(Beat),
    Resize(HeapResize),
    Notice(Notice),
    Note(Note),
}

pub(crate) struct TimedPhase {
    pub span: Span,
    pub end: PhaseEnd,
    /// The work stack overflowed between the start and the end.
    pub overflowed: bool,
}

/// From a start event to its end event.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: Duration,
    pub duration: Duration,
    pub untimed: Option<Untimed>,
}

/// Why a span has no duration.
#[derive(Clone, Copy)]
pub(crate) enum Untimed {
    ClockWentBack,
    NoStart,
    NoEnd,
}

impl Untimed {
    pub fn message(self) -> &'static str {
        match self {
            Self::ClockWentBack => "clock error detected, following timing may be inaccurate",
            Self::NoStart => "an end was reported without its start",
            Self::NoEnd => "a start was reported without its end",
        }
    }
}

impl Span {
    pub fn between(start: Option<Duration>, end: Duration) -> Self {
        match start {
            None => Self::untimed(end, Untimed::NoStart),
            Some(start) if end < start => Self::untimed(start, Untimed::ClockWentBack),
            Some(start) => Self { start, duration: end - start, untimed: None },
        }
    }

    pub fn untimed(at: Duration, untimed: Untimed) -> Self {
        Self { start: at, duration: Duration::ZERO, untimed: Some(untimed) }
    }

    pub fn end(self) -> Duration {
        self.start + self.duration
    }
}

impl Collection {
    pub fn phases(&self, phase: Phase) -> impl Iterator<Item = &TimedPhase> {
        self.details.iter().filter_map(move |detail| match &detail.what {
            What::Phase(timed) if timed.end.phase == phase => Some(timed),
            _ => None,
        })
    }
}

impl PauseBlock {
    fn collections(&self) -> impl Iterator<Item = &CollectionEnd> {
        self.steps.iter().filter_map(|step| match step {
            Step::Collection(collection) => Some(&collection.end),
            Step::Detail(_) => None,
        })
    }

    /// The phase that it served, if it is one of a real-time collector's short pauses.
    pub fn quantum(&self) -> Option<Phase> {
        match self.start.cause.0 {
            Trigger::Quantum(phase) if !self.start.synchronous => Some(phase),
            _ => None,
        }
    }

    pub fn figures(&self, calendar: Calendar) -> Pause {
        let is_concurrent = matches!(self.start.cause.0, Trigger::Concurrent(_));
        let kind = match self.collections().last() {
            _ if self.quantum().is_some() => kind::QUANTUM,
            _ if self.start.synchronous => kind::FULL,
            None => kind::CLEANUP,
            Some(last) if last.kind == CollectionKind::Nursery => kind::YOUNG,
            Some(last) if last.continues || is_concurrent => kind::REMARK,
            Some(_) => kind::FULL,
        };
        Pause {
            period: Period {
                start: Some(self.span.start),
                date: Some(calendar.zoned(self.span.start)),
                duration: self.span.duration,
            },
            kind: kind.to_owned(),
            cause: self.start.cause.name().to_owned(),
            thread: self.thread.name().to_owned(),
            collections: self.steps.iter().filter(|step| step.ends_collection()).count() as u64,
            heap_before: Some(self.start.heap),
            heap_after: Some(self.heap_after),
            promoted: self
                .collections()
                .filter_map(|end| Some(end.tenured?.bytes))
                .reduce(u64::saturating_add),
            evacuation_failed: false,
        }
    }
}

impl Step {
    pub fn ends_collection(&self) -> bool {
        match self {
            Self::Collection(collection) => !collection.end.continues,
            Self::Detail(detail) => matches!(detail.what, What::Beat(Beat::CycleEnd(_))),
        }
    }

    pub fn end(&self) -> Duration {
        match self {
            Self::Collection(collection) => collection.span.end(),
            Self::Detail(detail) => detail.at,
        }
    }
}
