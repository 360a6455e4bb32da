//! The consume step: each end takes what it needs from its start, and starts drop out.
//!
//! Open starts outlive their chain, because another thread may end a chain at any moment.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use crate::event::{
    Cause, CollectionEnd, Earlier, Heap, Metronome, Notice, NoticeKind, PauseEnd, PauseStart,
    Payload, PhaseEnd, PhaseStart, Stamped, Thread,
};
use crate::format::notes;
use crate::record::{Block, Collection, Detail, PauseBlock, Span, Step, TimedPhase, Untimed, What};

/// Beyond this many unfinished pauses, the oldest is written as having no end.
const MAX_OPEN_PAUSES: usize = 1024;
/// Beyond this many events in one pause, its further details are only counted.
const MAX_PAUSE_EVENTS: usize = 4096;

#[derive(Default)]
pub(crate) struct Assembler {
    /// At most one, unless several threads each pause a heap of their own.
    pauses: Vec<OpenPause>,
    between_pauses: Scope,
    has_begun: bool,
    done: Vec<Block>,
}

struct OpenPause {
    at: Duration,
    start: PauseStart,
    thread: Thread,
    scope: Scope,
    events: usize,
}

/// What has happened in one pause, or outside all pauses.
#[derive(Default)]
struct Scope {
    steps: Vec<Step>,
    /// The details since the last start or end of a collection.
    details: Vec<Detail>,
    /// When the next collection to end began, and the heap then.
    collecting_since: Option<(Duration, Heap)>,
    /// Whether a `CollectionStart` is waiting for its end.
    is_collecting: bool,
    phases: Vec<(Duration, PhaseStart)>,
}

impl Assembler {
    /// Consumes one chain, and returns the blocks that it completes.
    pub fn consume(&mut self, chain: &[Stamped]) -> Vec<Block> {
        let mut customs = Vec::new();
        for event in chain {
            self.consume_event(event, Earlier { events: &customs, now: event.at });
            if let Payload::Custom(custom) = &event.payload {
                customs.push((event.at, custom.as_ref()));
            }
        }
        self.release_steps();
        self.has_begun |= !self.done.is_empty();
        mem::take(&mut self.done)
    }

    /// The pauses that never ended.
    pub fn finish(&mut self) -> Vec<Block> {
        mem::take(&mut self.pauses).into_iter().map(OpenPause::abandon).collect()
    }

    /// A warning that this many chains never got here.
    pub fn gap(&mut self, at: Duration, chains: u64) -> Block {
        self.has_begun = true;
        let notice = Notice::counted("records were lost, as the log could not keep up", chains);
        Block::Step(Step::Detail(Detail { at, what: What::Notice(notice) }))
    }

    fn consume_event(&mut self, event: &Stamped, earlier: Earlier<'_>) {
        let at = event.at;
        let what = match &event.payload {
            Payload::PauseStart(start) => return self.start_pause(event, start),
            Payload::PauseEnd(end) => return self.end_pause(event, end),
            Payload::CollectionStart(start) => {
                if let Some(scope) = self.scope(event) {
                    scope.close_details();
                    scope.collecting_since = Some((at, start.heap));
                    scope.is_collecting = true;
                }
                return;
            }
            Payload::CollectionEnd(end) => return self.end_collection(event, end),
            Payload::PhaseStart(start) => {
                if let Some(scope) = self.scope(event) {
                    scope.start_phase(at, start.clone());
                }
                return;
            }
            Payload::PhaseEnd(end) => What::Phase(self.end_phase(event, end)),
            Payload::Initialized(settings) => {
                // The schema has one place for it: the top.
                if !self.has_begun && self.done.is_empty() {
                    return self.done.push(Block::Initialized(at, settings.clone()));
                }
                What::Note(notes::initialized(settings))
            }
            Payload::Kickoff(kickoff) => What::Kickoff(kickoff.clone()),
            Payload::Metronome(Metronome(beat)) => What::Beat(beat.clone()),
            Payload::HeapResize(resize) => What::Resize(resize.clone()),
            Payload::Notice(Notice(NoticeKind::CopyForwardAborted)) => return,
            Payload::Notice(notice) => What::Notice(notice.clone()),
            Payload::Custom(custom) => {
                match catch_unwind(AssertUnwindSafe(|| custom.consume(earlier))) {
                    Ok(Some(note)) => What::Note(note),
                    Ok(None) => return,
                    Err(_) => What::Notice(Notice::warning("an event of the VM's panicked")),
                }
            }
        };
        if let Some(scope) = self.scope(event) {
            scope.add(Detail { at, what });
        }
    }

    /// The pause that the event's thread began, or else the latest: workers report into it.
    fn pause_of(&self, event: &Stamped) -> Option<usize> {
        self.own_pause(event).or(self.pauses.len().checked_sub(1))
    }

    fn own_pause(&self, event: &Stamped) -> Option<usize> {
        self.pauses.iter().position(|pause| pause.thread.id == event.thread.id)
    }

    /// Where the event belongs, unless that pause is full.
    fn scope(&mut self, event: &Stamped) -> Option<&mut Scope> {
        let Some(index) = self.pause_of(event) else { return Some(&mut self.between_pauses) };
        let pause = &mut self.pauses[index];
        pause.events += 1;
        // A full pause still takes the collections that such a flood of details belongs to.
        let is_collection = matches!(event.payload, Payload::CollectionEnd(_));
        let has_room = pause.events <= MAX_PAUSE_EVENTS
            || is_collection && pause.scope.steps.len() < 2 * MAX_PAUSE_EVENTS;
        has_room.then_some(&mut pause.scope)
    }

    fn start_pause(&mut self, event: &Stamped, start: &PauseStart) {
        self.release_steps();
        let oldest = (self.pauses.len() == MAX_OPEN_PAUSES).then_some(0);
        if let Some(stale) = self.own_pause(event).or(oldest) {
            self.done.push(self.pauses.remove(stale).abandon());
        }
        self.pauses.push(OpenPause::new(event, start.clone()));
    }

    fn end_pause(&mut self, event: &Stamped, end: &PauseEnd) {
        self.release_steps();
        let open = self.pause_of(event).map(|index| self.pauses.remove(index));
        let span = Span::between(open.as_ref().map(|pause| pause.at), event.at);
        let mut pause = open.unwrap_or_else(|| {
            let heap = end.heap.unwrap_or_default();
            OpenPause::new(event, PauseStart::new(Cause::other("unknown"), heap))
        });
        self.between_pauses.take_over(&mut pause.scope);
        self.done.push(pause.close(span, end));
    }

    fn end_collection(&mut self, event: &Stamped, end: &CollectionEnd) {
        let in_pause = !self.pauses.is_empty();
        let Some(scope) = self.scope(event) else { return };
        let since = scope.collecting_since.take();
        scope.is_collecting = false;
        if in_pause {
            scope.collecting_since = Some((event.at, end.heap));
        }
        scope.steps.push(Step::Collection(Box::new(Collection {
            span: Span::between(since.map(|(at, _)| at), event.at),
            heap_before: since.map_or(end.heap, |(_, heap)| heap),
            details: mem::take(&mut scope.details),
            end: end.clone(),
        })));
    }

    fn end_phase(&mut self, event: &Stamped, end: &PhaseEnd) -> TimedPhase {
        let in_pause = self.pause_of(event).and_then(|i| self.pauses[i].scope.take_start(end));
        let start = in_pause.or_else(|| self.between_pauses.take_start(end));
        TimedPhase {
            span: Span::between(start.as_ref().map(|(at, _)| *at), event.at),
            overflowed: start
                .is_some_and(|(_, s)| end.work_stack_overflows > s.work_stack_overflows),
            end: end.clone(),
        }
    }

    fn release_steps(&mut self) {
        self.between_pauses.close_details();
        self.done.extend(self.between_pauses.steps.drain(..).map(Block::Step));
    }
}

impl OpenPause {
    fn new(event: &Stamped, start: PauseStart) -> Self {
        let scope = Scope { collecting_since: Some((event.at, start.heap)), ..Scope::default() };
        Self { at: event.at, start, thread: event.thread.clone(), scope, events: 0 }
    }

    fn abandon(self) -> Block {
        let span = Span::untimed(self.at, Untimed::NoEnd);
        self.close(span, &PauseEnd::new())
    }

    fn close(mut self, span: Span, end: &PauseEnd) -> Block {
        if self.events > MAX_PAUSE_EVENTS {
            let notice = Notice::counted("too many events in one pause", self.events as u64);
            self.scope.add(Detail { at: span.end(), what: What::Notice(notice) });
        }
        self.scope.close_details();
        let last_seen = self.scope.collecting_since.map_or(self.start.heap, |(_, heap)| heap);
        Block::Pause(PauseBlock {
            span,
            start: self.start,
            thread: self.thread,
            steps: self.scope.steps,
            heap_after: end.heap.unwrap_or(last_seen),
            out_of_memory: end.out_of_memory,
        })
    }
}

impl Scope {
    fn add(&mut self, detail: Detail) {
        let absorbs = |earlier: &mut Detail| match (&mut earlier.what, &detail.what) {
            (What::Resize(earlier), What::Resize(later)) => earlier.absorb(later),
            _ => false,
        };
        if !(matches!(detail.what, What::Resize(_)) && self.details.iter_mut().any(absorbs)) {
            self.details.push(detail);
        }
    }

    /// Makes steps of the details that no collection has claimed.
    fn close_details(&mut self) {
        self.steps.extend(self.details.drain(..).map(Step::Detail));
    }

    /// Takes over what a pause began and did not end, and so goes on beside the application.
    fn take_over(&mut self, pause: &mut Self) {
        for (at, start) in pause.phases.drain(..) {
            self.start_phase(at, start);
        }
        if pause.is_collecting {
            self.collecting_since = pause.collecting_since;
        }
    }

    fn start_phase(&mut self, at: Duration, start: PhaseStart) {
        self.phases.retain(|(_, open)| open.phase != start.phase);
        self.phases.push((at, start));
    }

    fn take_start(&mut self, end: &PhaseEnd) -> Option<(Duration, PhaseStart)> {
        let index = self.phases.iter().position(|(_, start)| start.phase == end.phase)?;
        Some(self.phases.swap_remove(index))
    }
}
