//! The bookkeeping behind one thread's scopes.
//!
//! Scopes and suspensions are both frames on one stack, and two rules decide who is charged:
//!
//! - Self time goes to the timer of the top frame, unless that frame is a suspension.
//! - A timer's inclusive clock runs while its own topmost frame is not a suspension.
//!
//! Whenever the first rule charges a timer, so does the second. Self time therefore never exceeds
//! inclusive time, and no tick is anyone's self time twice.

use std::mem::{replace, take};
use std::sync::Arc;

use crate::{Counter, Timer};

/// How many counters a thread batches. Any others are added to directly.
const MAX_TALLIES: usize = 32;

/// Names one frame for good, even after another has taken its place on the stack.
pub(super) type FrameId = u64;

#[derive(Debug)]
struct Frame {
    id: FrameId,
    account: usize,
    suspension: bool,
    /// Whether the account's inclusive clock ran before this frame.
    was_running: bool,
}

/// What this thread owes to one timer.
#[derive(Debug)]
struct Account {
    timer: Timer,
    open_frames: usize,
    /// When the inclusive clock was last read, if it runs.
    running_since: Option<u64>,
    events: u64,
    inclusive: u64,
    self_time: u64,
}

impl Account {
    /// Starts or stops the inclusive clock, and returns whether it ran.
    #[inline]
    fn set_running(&mut self, running: bool, now: u64) -> bool {
        let since = replace(&mut self.running_since, running.then_some(now));
        self.inclusive += now - since.unwrap_or(now);
        since.is_some()
    }

    #[inline]
    fn publish_time(&mut self) {
        self.timer.0.add_time(take(&mut self.inclusive), take(&mut self.self_time));
    }
}

#[derive(Debug, Default)]
pub(super) struct Stack {
    frames: Vec<Frame>,
    accounts: Vec<Account>,
    tallies: Vec<(Counter, u64)>,
    last_id: FrameId,
    /// The latest reading of the clock.
    now: u64,
    /// If set, results are held back for this many ticks.
    pub batch_ticks: Option<u64>,
    flushed_at: u64,
}

impl Stack {
    /// Charges the time up to `now`. Every change to the frames comes after a call of this.
    #[inline]
    pub fn advance(&mut self, now: u64) {
        let elapsed = now.saturating_sub(self.now);
        self.now += elapsed;
        if let Some(top) = self.frames.last().filter(|top| !top.suspension) {
            self.accounts[top.account].self_time += elapsed;
        }
    }

    #[inline]
    pub fn enter(&mut self, timer: &Timer) -> FrameId {
        let known = self.accounts.iter().position(|known| Arc::ptr_eq(&known.timer.0, &timer.0));
        let account = known.unwrap_or_else(|| self.open_account(timer));
        match self.batch_ticks {
            Some(_) => self.accounts[account].events += 1,
            None => timer.0.events.increment(),
        }
        self.push(account, false)
    }

    #[cold]
    fn open_account(&mut self, timer: &Timer) -> usize {
        self.accounts.push(Account {
            timer: timer.clone(),
            open_frames: 0,
            running_since: None,
            events: 0,
            inclusive: 0,
            self_time: 0,
        });
        self.accounts.len() - 1
    }

    pub fn suspend(&mut self) -> Option<FrameId> {
        let account = self.frames.last()?.account;
        Some(self.push(account, true))
    }

    #[inline]
    fn push(&mut self, account: usize, suspension: bool) -> FrameId {
        let owed = &mut self.accounts[account];
        owed.open_frames += 1;
        let was_running = owed.set_running(!suspension, self.now);
        self.last_id += 1;
        self.frames.push(Frame { id: self.last_id, account, suspension, was_running });
        self.last_id
    }

    /// Ends a frame and all above it. Does nothing if that frame has ended already.
    #[inline]
    pub fn leave(&mut self, id: FrameId) {
        let mut candidates = self.frames.iter().rev().take_while(|frame| frame.id >= id);
        if !candidates.any(|frame| frame.id == id) {
            return;
        }
        while let Some(frame) = self.frames.pop_if(|frame| frame.id >= id) {
            let owed = &mut self.accounts[frame.account];
            owed.set_running(frame.was_running, self.now);
            owed.open_frames -= 1;
            if owed.open_frames == 0 && self.batch_ticks.is_none() {
                owed.publish_time();
            }
        }
        if self.batch_ticks.is_some_and(|ticks| self.now - self.flushed_at >= ticks) {
            self.flush();
        }
    }

    #[inline]
    pub fn add(&mut self, counter: &Counter, amount: u64) {
        let known = self.tallies.iter().position(|(known, _)| known.as_ptr() == counter.as_ptr());
        match known {
            Some(index) => self.tallies[index].1 = self.tallies[index].1.wrapping_add(amount),
            None if self.batch_ticks.is_some() && self.tallies.len() < MAX_TALLIES => {
                self.tallies.push((counter.clone(), amount));
            }
            None => counter.add(amount),
        }
    }

    /// Publishes all that is owed, for open scopes too.
    pub fn flush(&mut self) {
        self.flushed_at = self.now;
        for owed in &mut self.accounts {
            owed.set_running(owed.running_since.is_some(), self.now);
            owed.timer.0.events.add(take(&mut owed.events));
            owed.publish_time();
        }
        for (counter, amount) in &mut self.tallies {
            counter.add(take(amount));
        }
    }
}
