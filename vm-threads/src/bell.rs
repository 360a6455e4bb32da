//! How one thread sleeps until another rings for it.
//!
//! Each tone is a permit of its own: it stays until it is heard, and rings do not add up. A ring
//! wakes the sleeper only if it listens for that tone. Whoever hears a tone sees all that was
//! written before each ring of it.

use std::ops::BitOr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use crate::sync::{AtomicU32, Condvar, Mutex};

/// A set of reasons to wake up.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tones(u32);

impl Tones {
    /// The permit of `LockSupport`.
    pub const PERMIT: Self = Self(1);
    /// Look at your interrupt status again.
    pub const INTERRUPT: Self = Self(2);
    /// You have been taken off a monitor's queue: try to enter.
    pub const MONITOR: Self = Self(4);
    /// The permit of the VM's own waits.
    pub const WAKE: Self = Self(8);

    pub fn has(self, tone: Self) -> bool {
        self.0 & tone.0 != 0
    }
}

impl BitOr for Tones {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Above the tones that have rung, the word has those that the sleeper listens for.
const LISTENING_SHIFT: u32 = 8;

#[derive(Default)]
pub(crate) struct Bell {
    word: AtomicU32,
    /// The sleeper holds it from before it listens until it sleeps.
    falling_asleep: Mutex<()>,
    rung: Condvar,
}

impl Bell {
    pub fn ring(&self, tones: Tones) {
        let before = self.word.fetch_or(tones.0, Release);
        if tones.0 & !before & before >> LISTENING_SHIFT != 0 {
            drop(self.falling_asleep.lock());
            self.rung.notify_all();
        }
    }

    /// Takes those of `tones` that have rung.
    pub fn take(&self, tones: Tones) -> Tones {
        let listening = tones.0 << LISTENING_SHIFT;
        Tones(self.word.fetch_and(!(tones.0 | listening), Acquire) & tones.0)
    }

    /// Sleeps until one of `tones` has rung, and takes them. At the deadline there may be none.
    pub fn listen(&self, tones: Tones, deadline: Option<Instant>) -> Tones {
        let guard = self.falling_asleep.lock();
        self.word.fetch_or(tones.0 << LISTENING_SHIFT, Relaxed);
        drop(self.rung.wait_while(guard, deadline, |()| self.word.load(Relaxed) & tones.0 == 0));
        self.take(tones)
    }
}
