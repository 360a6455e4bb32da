//! What counting and timing cost. Prints lines of `name nanoseconds`.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use vm_perf::{ClassLoading, Clock, Counter, CycleClock, MonotonicClock, Registry, Unit};

const ROUNDS: usize = 100;
const CALLS: u32 = 10_000;

fn round(work: impl Fn()) -> Duration {
    let start = Instant::now();
    (0..CALLS).for_each(|_| work());
    start.elapsed()
}

fn print_best(name: &str, rounds: impl IntoIterator<Item = Duration>) {
    let best = rounds.into_iter().min().unwrap_or_default();
    println!("{name} {:.2}", best.as_secs_f64() * 1e9 / f64::from(CALLS));
}

fn measure(name: &str, work: impl Fn()) {
    print_best(name, (0..ROUNDS).map(|_| round(&work)));
}

fn main() {
    let registry = Registry::new();
    let (counter, off) = (registry.counter("count", Unit::Events), Counter::default());
    let atomic = AtomicU64::new(0);
    // The rounds take turns, so that a change in the machine's speed affects them alike.
    let turn = |_| {
        let bare = round(|| _ = black_box(&atomic).fetch_add(1, Ordering::Relaxed));
        (bare, round(|| black_box(&counter).increment()))
    };
    let (bare, ours): (Vec<_>, Vec<_>) = (0..20 * ROUNDS).map(turn).unzip();
    print_best("atomic_add", bare);
    print_best("increment", ours);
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
