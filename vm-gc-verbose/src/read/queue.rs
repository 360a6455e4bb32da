//! The entries that wait to be handed out. The latest are held back, because HotSpot logs a pause
//! that happens inside another one first, as if it were a pause of its own.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::entry::{Entry, Fact, Run};
use crate::names::kind;
use crate::pause::Pause;

const HELD_BACK: usize = 16;

#[derive(Default)]
pub(super) struct Queue {
    entries: VecDeque<Entry>,
    runs: u64,
}

impl Queue {
    pub fn new_run(&mut self, jvm: Option<Arc<str>>) -> Run {
        self.runs += 1;
        Run { number: self.runs - 1, jvm }
    }

    pub fn push(&mut self, run: &Run, fact: Fact) {
        self.entries.push_back(Entry { run: run.clone(), fact });
    }

    pub fn pop(&mut self, is_finished: bool) -> Option<Entry> {
        (is_finished || self.entries.len() > HELD_BACK).then(|| self.entries.pop_front())?
    }

    /// Makes the run's last pause a part of `outer`, and with it any before that began inside.
    pub fn absorb(&mut self, run: &Run, outer: &mut Pause) {
        let mut room = outer.duration();
        let mut is_last = true;
        for index in (0..self.entries.len()).rev() {
            let Entry { run: its, fact: Fact::Pause(inner) } = &self.entries[index] else {
                continue;
            };
            if its.number != run.number {
                continue;
            }
            let starts = inner.start().zip(outer.start());
            let began_inside = starts.is_some_and(|(a, b)| a >= b + Duration::from_millis(1));
            if !is_last && (!began_inside || inner.duration() > room) {
                return;
            }
            (room, is_last) = (room.saturating_sub(inner.duration()), false);
            outer.evacuation_failed |= inner.evacuation_failed;
            outer.collections += inner.collections;
            if inner.kind.starts_with(kind::FULL) {
                outer.kind.clone_from(&inner.kind);
                outer.promoted = None;
            }
            self.entries.remove(index);
        }
    }
}
