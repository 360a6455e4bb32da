//! The chain that any thread appends to, and the queue of detached chains behind it.
//!
//! One short lock covers appending and detaching, so no event falls between the two. The thread
//! that writes takes the [`Output`] out of the lock: writing holds nobody up, chains stay in order,
//! and an agent may itself report events.

use std::mem;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use crate::event::Stamped;
use crate::output::{Losses, Output};
use crate::sync::{Condvar, Mutex, MutexGuard, lock};

/// A chain is detached at this length even if no event ends it.
const MAX_CHAIN_EVENTS: usize = 4096;
/// The background thread looks for work this often. Waking it for each chain would cost the
/// collector a system call.
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    pub background: bool,
    /// How many detached events may wait.
    pub capacity: usize,
    pub timeout: Duration,
}

pub(crate) struct Chains {
    state: Mutex<State>,
    changed: Condvar,
    policy: Policy,
    pub losses: Arc<Losses>,
}

struct State {
    /// The detached chains, then the open one.
    events: Vec<Stamped>,
    /// Where the open chain begins.
    detached: usize,
    /// Absent while a thread is writing, and after the footers.
    output: Option<Box<Output>>,
    queued_chains: u64,
    written_chains: u64,
    /// Chains dropped since the writer last looked.
    dropped: u64,
    closing: bool,
    finished: bool,
}

type Locked<'a> = MutexGuard<'a, State>;

impl Chains {
    pub fn new(output: Output, policy: Policy) -> Self {
        let losses = Arc::clone(&output.losses);
        let state = State {
            events: Vec::new(),
            detached: 0,
            output: Some(Box::new(output)),
            queued_chains: 0,
            written_chains: 0,
            dropped: 0,
            closing: false,
            finished: false,
        };
        Self { state: Mutex::new(state), changed: Condvar::new(), policy, losses }
    }

    pub fn append(&self, mut event: Stamped) {
        let Policy { background, capacity, timeout } = self.policy;
        let mut state = lock(&self.state);
        if !background && state.detached >= capacity {
            state = self.wait_until(state, timeout, |state| state.detached < capacity);
        }
        if state.closing {
            return;
        }
        event.ends_chain |= state.events.len() - state.detached + 1 >= MAX_CHAIN_EVENTS;
        let ends_chain = event.ends_chain;
        state.events.push(event);
        if !ends_chain {
            return;
        }

        let waiting = state.detached;
        if waiting >= capacity {
            let dropped = state.events.split_off(waiting);
            state.dropped += 1;
            drop(state);
            // A VM's own event may run any code as it is dropped, so the lock goes first.
            drop(dropped);
            return self.losses.count();
        }
        state.detach();
        if !background {
            drop(self.write_detached(state));
        } else if (waiting..state.detached).contains(&(capacity / 2)) {
            drop(state);
            self.changed.notify_all();
        }
    }

    /// The background thread's whole life.
    pub fn write_until_closed(&self) {
        let mut state = self.write_detached(lock(&self.state));
        while !state.finished {
            state = self.write_detached(self.wait(state, POLL));
        }
    }

    /// Detaches the open chain and waits for all chains so far. Returns whether they are written.
    pub fn flush(&self, close: bool) -> bool {
        let mut state = lock(&self.state);
        if close || state.detached < self.policy.capacity {
            state.detach();
        }
        state.closing |= close;
        let goal = state.queued_chains;
        if self.policy.background {
            self.changed.notify_all();
        } else {
            state = self.write_detached(state);
        }
        let done =
            |state: &State| if close { state.finished } else { state.written_chains >= goal };
        done(&self.wait_until(state, self.policy.timeout, done))
    }

    /// Writes until no detached chain is left, unless another thread is at it already.
    fn write_detached<'a>(&'a self, mut state: Locked<'a>) -> Locked<'a> {
        let Some(mut output) = state.output.take() else { return state };
        while state.detached > 0 {
            let State { events, detached, .. } = &mut *state;
            output.batch.extend(events.drain(mem::take(detached)..));
            mem::swap(events, &mut output.batch);
            let (chains, dropped) = (state.queued_chains, mem::take(&mut state.dropped));
            drop(state);
            output.write_batch(dropped);
            state = lock(&self.state);
            state.written_chains = chains;
            self.changed.notify_all();
        }
        if state.closing {
            drop(state);
            output.finish();
            state = lock(&self.state);
            state.finished = true;
            self.changed.notify_all();
        } else {
            state.output = Some(output);
        }
        state
    }

    fn wait_until<'a>(
        &self,
        mut state: Locked<'a>,
        timeout: Duration,
        done: impl Fn(&State) -> bool,
    ) -> Locked<'a> {
        let start = Instant::now();
        while !done(&state) {
            let Some(left) = timeout.checked_sub(start.elapsed()) else { break };
            state = self.wait(state, left);
        }
        state
    }

    fn wait<'a>(&self, state: Locked<'a>, timeout: Duration) -> Locked<'a> {
        self.changed.wait_timeout(state, timeout).unwrap_or_else(PoisonError::into_inner).0
    }
}

impl State {
    fn detach(&mut self) {
        if self.events.len() > self.detached {
            self.detached = self.events.len();
            self.events[self.detached - 1].ends_chain = true;
            self.queued_chains += 1;
        }
    }
}
