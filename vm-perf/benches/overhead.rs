//! What counting and timing cost. Prints lines of `name nanoseconds`.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use vm_perf::{ClassLoading, Clock, Counter, CycleClock, MonotonicClock, Registry, Unit};

const ROUNDS: usize = 100;
const CALLS: u32 = 10_000;

fn measure(name: &str, work: impl Fn()) {
    let round = |_| {
        let start = Instant::now();
        (0..CALLS).for_each(|_| work());
        start.elapsed()
    };
    let best = (0..ROUNDS).map(round).min().unwrap_or_default();
    println!("{name} {:.2}", best.as_secs_f64() * 1e9 / f64::from(CALLS));
}

fn main() {
    let atomic = AtomicU64::new(0);
    measure("atomic_add", || _ = black_box(&atomic).fetch_add(1, Ordering::Relaxed));
    let registry = Registry::new();
    let (counter, off) = (registry.counter("count", Unit::Events), Counter::default());
    measure("increment", || black_box(&counter).increment());
    measure("increment_off", || black_box(&off).increment());

    let (monotonic, cycles) = (MonotonicClock::default(), CycleClock::calibrate());
    measure("clock_read", || _ = black_box(monotonic.now()));
    measure("cycle_clock_read", || _ = black_box(cycles.now()));
    for (name, registry) in [("scope", registry), ("scope_off", Registry::disabled())] {
        let (classes, timers) = (ClassLoading::new(&registry), registry.thread_timers());
        measure(name, || drop(black_box(&timers).enter(&classes.verify)));
    }

    let registry = Registry::builder().clock(cycles).build();
    let classes = ClassLoading::new(&registry);
    let timers = registry.thread_timers().batched(Duration::from_millis(10));
    measure("three_phases_batched", || {
        let mut phase = timers.enter(&classes.boot_lookup);
        phase.switch_to(&classes.parse);
        phase.switch_to(&classes.verify);
        timers.add(&classes.loaded_classes, 1);
        timers.add(&classes.loaded_bytes, 4000);
    });
}
