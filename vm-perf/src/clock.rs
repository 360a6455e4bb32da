//! Sources of time.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::ticks::Ticker;

const NANOS_PER_SECOND: u64 = 1_000_000_000;

/// The time that timers measure. A step backwards counts as no time.
///
/// Any thread that opens or ends a scope, makes an entry or takes a snapshot calls
/// [`now`](Self::now), as does the [ticking thread](crate::RegistryBuilder::tick_every), which the VM
/// does not know. None holds a lock of ours, but each may hold any of the VM's or be in a collection.
/// So it must not block, load a class, collect or use a timer, and all threads must see one time.
///
/// ```
/// struct Micros(std::time::Instant);
///
/// impl vm_perf::Clock for Micros {
///     fn now(&self) -> u64 {
///         self.0.elapsed().as_micros() as u64
///     }
///
///     fn frequency(&self) -> u64 {
///         1_000_000
///     }
/// }
///
/// let registry = vm_perf::Registry::builder().clock(Micros(std::time::Instant::now())).build();
/// assert_eq!(registry.snapshot().number("sun.os.hrt.frequency"), Some(1_000_000));
/// ```
pub trait Clock: Send + Sync + 'static {
    /// Ticks since any fixed moment.
    fn now(&self) -> u64;

    /// Ticks per second. A registry asks once.
    fn frequency(&self) -> u64;
}

/// The system's monotonic clock, in nanoseconds. Registries use it unless told otherwise.
#[derive(Clone, Copy, Debug)]
pub struct MonotonicClock {
    start: Instant,
}

impl Default for MonotonicClock {
    fn default() -> Self {
        Self { start: Instant::now() }
    }
}

impl Clock for MonotonicClock {
    fn now(&self) -> u64 {
        self.start.elapsed().as_nanos() as u64
    }

    fn frequency(&self) -> u64 {
        NANOS_PER_SECOND
    }
}

/// The processor's cycle counter, which is cheaper to read than [`MonotonicClock`]: for scopes
/// that last microseconds. Where the system does not trust that counter, it is the monotonic clock.
#[derive(Clone, Copy, Debug)]
pub struct CycleClock {
    ticker: Ticker,
    frequency: u64,
}

impl CycleClock {
    /// Measures the counter's frequency, which takes a quarter of a millisecond.
    pub fn calibrate() -> Self {
        let ticker = Ticker::new();
        if !ticker.counts_cycles() {
            return Self { ticker, frequency: NANOS_PER_SECOND };
        }
        let first = ticker.reading(0);
        while first.instant.elapsed() < Duration::from_micros(250) {
            std::hint::spin_loop();
        }
        let last = ticker.reading(0);
        let (cycles, time) = (last.ticks.saturating_sub(first.ticks), last.instant - first.instant);
        Self { ticker, frequency: (cycles as f64 / time.as_secs_f64()) as u64 }
    }
}

impl Clock for CycleClock {
    fn now(&self) -> u64 {
        self.ticker.now()
    }

    fn frequency(&self) -> u64 {
        self.frequency
    }
}

/// A clock for tests, in nanoseconds, that moves only when told to. Clones share their time.
#[derive(Clone, Debug, Default)]
pub struct ManualClock(Arc<AtomicU64>);

impl ManualClock {
    /// Lets `ticks` nanoseconds pass.
    pub fn advance(&self, ticks: u64) {
        self.0.fetch_add(ticks, Relaxed);
    }
}

impl Clock for ManualClock {
    fn now(&self) -> u64 {
        self.0.load(Relaxed)
    }

    fn frequency(&self) -> u64 {
        NANOS_PER_SECOND
    }
}

/// Ticks per second, never zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frequency(u64);

impl Frequency {
    pub fn new(hertz: u64) -> Self {
        Self(hertz.clamp(1, i64::MAX as u64))
    }

    pub fn hertz(self) -> i64 {
        self.0.cast_signed()
    }

    pub fn duration(self, ticks: u64) -> Duration {
        let nanos = u128::from(ticks % self.0) * u128::from(NANOS_PER_SECOND) / u128::from(self.0);
        Duration::new(ticks / self.0, nanos as u32)
    }

    pub fn ticks(self, time: Duration) -> u64 {
        let ticks = time.as_nanos().saturating_mul(self.0.into()) / u128::from(NANOS_PER_SECOND);
        ticks.try_into().unwrap_or(u64::MAX)
    }
}

impl Default for Frequency {
    fn default() -> Self {
        Self(NANOS_PER_SECOND)
    }
}

/// The entry that gives readers the frequency.
pub(crate) const FREQUENCY_NAME: &str = "sun.os.hrt.frequency";
