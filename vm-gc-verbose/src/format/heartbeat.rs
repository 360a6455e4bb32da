//! Sums up a real-time collector's quanta, as both XML formats do.

use std::time::Duration;

use crate::event::{Phase, Trigger};
use crate::record::{Block, PauseBlock};

/// OpenJ9's default for `verbosegcCycleTime`.
const BEAT: Duration = Duration::from_secs(1);

pub(super) struct Heartbeat {
    pub phase: Phase,
    pub start: Duration,
    pub end: Duration,
    /// How long after the start the longest quantum began.
    pub longest_after: Duration,
    pub count: u16,
    lengths: Spread,
    times_to_stop: Spread,
    free: Spread,
}

struct Spread {
    least: u128,
    sum: u128,
    most: u128,
}

/// The heartbeat that is not yet written.
#[derive(Default)]
pub(super) struct Pending(pub Option<Heartbeat>);

impl Pending {
    /// Takes in any block. Returns the heartbeats to write before what is left of it.
    pub fn add(&mut self, block: &Block) -> [Option<Heartbeat>; 2] {
        let Block::Pause(pause) = block else { return [self.0.take(), None] };
        let earlier = self.0.take_if(|beat| pause.quantum() != Some(beat.phase));
        if let Some(phase) = pause.quantum() {
            self.0.get_or_insert_with(|| Heartbeat::new(phase, pause.span.start)).add(pause);
        }
        let is_due = |beat: &mut Heartbeat| {
            beat.end.saturating_sub(beat.start) >= BEAT
                || beat.count == u16::MAX
                || !pause.steps.is_empty()
        };
        [earlier, self.0.take_if(is_due)]
    }
}

impl Heartbeat {
    fn new(phase: Phase, start: Duration) -> Self {
        let [lengths, times_to_stop, free] =
            [(); 3].map(|()| Spread { least: u128::MAX, sum: 0, most: 0 });
        Self {
            phase,
            start,
            end: start,
            longest_after: Duration::ZERO,
            count: 0,
            lengths,
            times_to_stop,
            free,
        }
    }

    fn add(&mut self, pause: &PauseBlock) {
        if pause.span.duration.as_micros() > self.lengths.most {
            self.longest_after = pause.span.start.saturating_sub(self.start);
        }
        self.count += 1;
        self.end = pause.span.end();
        self.lengths.add(pause.span.duration.as_micros());
        self.times_to_stop.add(pause.start.time_to_stop.as_micros());
        self.free.add(pause.heap_after.whole().free().into());
    }

    /// The least, the mean and the most, as for the other two.
    pub fn free(&self) -> [u64; 3] {
        self.free.figures(self.count)
    }

    pub fn lengths(&self) -> [Duration; 3] {
        self.lengths.figures(self.count).map(Duration::from_micros)
    }

    pub fn times_to_stop(&self) -> [Duration; 3] {
        self.times_to_stop.figures(self.count).map(Duration::from_micros)
    }
}

impl Spread {
    fn add(&mut self, value: u128) {
        *self = Self {
            least: self.least.min(value),
            sum: self.sum + value,
            most: self.most.max(value),
        };
    }

    fn figures(&self, count: u16) -> [u64; 3] {
        [self.least, self.sum / u128::from(count), self.most]
            .map(|it| it.try_into().unwrap_or(u64::MAX))
    }
}

/// Why a synchronous collection ran, in OpenJ9's words, and the bytes that were asked for.
pub(super) fn reason(pause: &PauseBlock) -> (&str, Option<u64>) {
    match pause.start.cause.0 {
        Trigger::Allocation { bytes, .. } => ("out of memory", Some(bytes)),
        Trigger::Explicit => ("system GC", None),
        _ => (pause.start.cause.name(), None),
    }
}
