//! What counting and timing cost.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use divan::{Bencher, Divan};
use vm_perf::{ClassLoading, Clock, Counter, CycleClock, MonotonicClock, Registry, Unit};

fn main() {
    Divan::default().sample_size(10_000).sample_count(1000).config_with_args().main();
}

#[divan::bench]
fn atomic_add(bencher: Bencher<'_, '_>) {
    let atomic = AtomicU64::new(0);
    bencher.bench_local(|| _ = black_box(&atomic).fetch_add(1, Ordering::Relaxed));
}

#[divan::bench]
fn increment(bencher: Bencher<'_, '_>) {
    let counter = Registry::new().counter("count", Unit::Events);
    bencher.bench_local(|| black_box(&counter).increment());
}

#[divan::bench]
fn increment_off(bencher: Bencher<'_, '_>) {
    let counter = Counter::default();
    bencher.bench_local(|| black_box(&counter).increment());
}

#[divan::bench]
fn clock_read(bencher: Bencher<'_, '_>) {
    let clock = MonotonicClock::default();
    bencher.bench_local(|| clock.now());
}

#[divan::bench]
fn cycle_clock_read(bencher: Bencher<'_, '_>) {
    let clock = CycleClock::calibrate();
    bencher.bench_local(|| clock.now());
}

#[divan::bench]
fn scope(bencher: Bencher<'_, '_>) {
    scope_in(&Registry::new(), bencher);
}

#[divan::bench]
fn scope_off(bencher: Bencher<'_, '_>) {
    scope_in(&Registry::disabled(), bencher);
}

fn scope_in(registry: &Registry, bencher: Bencher<'_, '_>) {
    let (classes, timers) = (ClassLoading::new(registry), registry.thread_timers());
    bencher.bench_local(|| drop(black_box(&timers).enter(&classes.verify)));
}

#[divan::bench]
fn three_phases_batched(bencher: Bencher<'_, '_>) {
    let registry = Registry::builder().clock(CycleClock::calibrate()).build();
    let classes = ClassLoading::new(&registry);
    let timers = registry.thread_timers().batched(Duration::from_millis(10));
    bencher.bench_local(|| {
        let mut phase = timers.enter(&classes.boot_lookup);
        phase.switch_to(&classes.parse);
        phase.switch_to(&classes.verify);
        timers.add(&classes.loaded_classes, 1);
        timers.add(&classes.loaded_bytes, 4000);
    });
}
