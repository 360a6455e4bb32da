//! The cheapest clock that is right: the processor's cycle counter where the kernel trusts it, and
//! otherwise the monotonic clock, in nanoseconds.
//!
//! This file is `common/ticks.rs`, linked into each crate that stamps or times short events.

use std::time::Instant;

const CLOCK_SOURCE: &str = "/sys/devices/system/clocksource/clocksource0/current_clocksource";

/// A source of ticks, whose rate its user works out from two [readings](Self::reading).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ticker {
    counts_cycles: bool,
    start: Instant,
}

/// The ticks and the monotonic clock at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub ticks: u64,
    pub instant: Instant,
}

impl Ticker {
    pub fn new() -> Self {
        let has_counter = cfg!(all(target_os = "linux", target_arch = "x86_64", not(miri)));
        let source = has_counter.then(|| std::fs::read(CLOCK_SOURCE).ok());
        Self::for_clock_source(&source.flatten().unwrap_or_default())
    }

    /// CPUID tells only that the counter's rate is constant. Linux keeps time by it only if it has
    /// also seen all cores agree, which they may not across sockets or in a guest.
    fn for_clock_source(name: &[u8]) -> Self {
        Self { counts_cycles: name.trim_ascii() == b"tsc", start: Instant::now() }
    }

    /// If not, a tick is a nanosecond.
    #[inline(always)]
    pub fn counts_cycles(&self) -> bool {
        self.counts_cycles
    }

    /// The ticks since some fixed moment. They are never 0, which OpenJ9's formatter takes for a
    /// missing time.
    #[inline(always)]
    pub fn now(&self) -> u64 {
        if self.counts_cycles() { cycles() } else { self.nanoseconds() }
    }

    fn nanoseconds(&self) -> u64 {
        const ORIGIN: u64 = 1 << 32;
        ORIGIN + self.start.elapsed().as_nanos() as u64
    }

    /// Reads both clocks. A thread that was held up between the two for `tolerance` ticks or more
    /// tries again a few times, and keeps the pair that was least disturbed.
    pub fn reading(&self, tolerance: u64) -> Reading {
        let attempt = || {
            let (before, instant, after) = (self.now(), Instant::now(), self.now());
            (after.wrapping_sub(before), before.midpoint(after), instant)
        };
        let better =
            |best: (u64, _, _), _| if best.0 < tolerance { best } else { best.min(attempt()) };
        let (_gap, ticks, instant) = (0..4).fold(attempt(), better);
        Reading { ticks, instant }
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
fn cycles() -> u64 {
    // SAFETY: every x86-64 processor has this instruction, and it touches no memory.
    unsafe { std::arch::x86_64::_rdtsc() }
}

#[cfg(not(target_arch = "x86_64"))]
fn cycles() -> u64 {
    0
}

#[cfg(test)]
mod tests {
    use super::Ticker;

    #[test]
    fn only_the_kernel_s_choice_of_the_counter_is_trusted() {
        assert!(Ticker::for_clock_source(b"tsc\n").counts_cycles());
        for name in ["kvm-clock\n", "hpet\n", "tsc-early\n", "hyperv_clocksource_tsc_page\n", ""] {
            let ticker = Ticker::for_clock_source(name.as_bytes());
            assert!(!ticker.counts_cycles(), "{name}");
            let (ticks, elapsed) = (ticker.now(), ticker.start.elapsed());
            assert!((0..=elapsed.as_nanos()).contains(&u128::from(ticks - (1 << 32))));
        }
    }
}
