//! What is counted and timed for each thread, for `ThreadMXBean`.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use vm_threads::Status;

/// What a program can turn on and off.
#[derive(Clone, Copy)]
pub struct Measures(u8);

static TURNED_ON: AtomicU8 = AtomicU8::new(Measures::PROCESSOR.0 | Measures::ALLOCATION.0);

impl Measures {
    pub const PROCESSOR: Self = Self(1);
    pub const ALLOCATION: Self = Self(2);
    pub const WAITS: Self = Self(4);

    pub fn is_on(self) -> bool {
        TURNED_ON.load(Relaxed) & self.0 != 0
    }

    /// It says whether it was on.
    pub fn turn(self, is_on: bool) -> bool {
        let before = if is_on {
            TURNED_ON.fetch_or(self.0, Relaxed)
        } else {
            TURNED_ON.fetch_and(!self.0, Relaxed)
        };
        before & self.0 != 0
    }
}

/// How often and how long a thread has waited: for a lock, and in `wait`, `park` or `sleep`.
#[derive(Default)]
pub struct Waits {
    totals: [(u64, Duration); 2],
    /// The wait that is being timed.
    current: Option<(usize, Instant)>,
}

impl Waits {
    pub(super) fn change_to(&mut self, status: Status) {
        self.totals = self.totals();
        let kind = match status {
            Status::Runnable => None,
            Status::Blocked | Status::Relocking => Some(0),
            _ => Some(1),
        };
        kind.inspect(|&kind| self.totals[kind].0 += 1);
        self.current = kind.filter(|_| Measures::WAITS.is_on()).map(|kind| (kind, Instant::now()));
    }

    pub fn totals(&self) -> [(u64, Duration); 2] {
        let mut totals = self.totals;
        self.current.inspect(|&(kind, since)| totals[kind].1 += since.elapsed());
        totals
    }

    pub fn reset_times(&mut self) {
        self.totals.iter_mut().for_each(|(_, time)| *time = Duration::ZERO);
        self.current = self.current.map(|(kind, _)| (kind, Instant::now()));
    }
}
