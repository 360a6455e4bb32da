//! What a tracepoint costs, beside a read of the clock and a `tracing` event.
//!
//! An iteration is a million calls, enough to fill buffers and keep a stream's writer busy. So a
//! millisecond in the table is a nanosecond a call.

use std::hint::black_box;
use std::io::BufWriter;
use std::sync::Mutex;

use divan::{Bencher, Divan};
use vm_trace::{Engine, ThreadTrace};

mod trace {
    include!("../tests/demo/wire.rs");
}

const CALLS: i32 = 1_000_000;

fn main() {
    Divan::default().sample_size(1).sample_count(18).config_with_args().main();
}

fn engine(options: &str) -> Engine {
    Engine::builder().components(trace::COMPONENTS).options(options).build().unwrap()
}

fn pairs(thread: &ThreadTrace) {
    (0..CALLS).for_each(|n| trace::Pair!(thread, n, n ^ 5));
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn read_clock(_: i32) {
    // SAFETY: every x86-64 CPU has the instruction.
    black_box(unsafe { std::arch::x86_64::_rdtsc() });
}

#[cfg(not(target_arch = "x86_64"))]
fn read_clock(_: i32) {
    black_box(std::time::Instant::now());
}

/// Two threads share nothing here, which shows what the machine itself makes of a second one.
#[divan::bench(threads = [1, 2])]
fn clock() {
    (0..CALLS).for_each(read_clock);
}

#[divan::bench]
fn off(bencher: Bencher<'_, '_>) {
    let engine = engine("");
    let thread = engine.attach_thread("main");
    bencher.bench_local(|| pairs(&thread));
}

#[divan::bench(threads = [1, 2])]
fn ring(bencher: Bencher<'_, '_>) {
    let engine = engine("maximal=all");
    bencher.with_inputs(|| engine.attach_thread("worker")).bench_refs(|thread| pairs(thread));
}

#[divan::bench]
fn ring_noenv(bencher: Bencher<'_, '_>) {
    let engine = engine("maximal=all");
    let _thread = engine.attach_thread("main");
    bencher.bench_local(|| (0..CALLS).for_each(|n| trace::PairHere!(n, n ^ 5)));
}

#[divan::bench]
fn ring_string(bencher: Bencher<'_, '_>) {
    let engine = engine("maximal=all");
    let thread = engine.attach_thread("main");
    let line = |n| trace::Line!(thread, n as u32, black_box("java/lang/Object"));
    bencher.bench_local(|| (0..CALLS).for_each(line));
}

#[divan::bench(sample_count = 9)]
fn file(bencher: Bencher<'_, '_>) {
    let directory = tempfile::tempdir().unwrap();
    let engine = engine(&format!("maximal=all,output={}/bench.trc", directory.path().display()));
    let thread = engine.attach_thread("main");
    bencher.with_inputs(|| engine.flush().unwrap()).bench_local_values(|()| pairs(&thread));
    engine.shutdown().expect("with records dropped, the time means nothing");
}

#[divan::bench(max_time = 2)]
fn tracing_to_file(bencher: Bencher<'_, '_>) {
    let log = Mutex::new(BufWriter::new(tempfile::tempfile().unwrap()));
    let _subscriber =
        tracing::subscriber::set_default(tracing_subscriber::fmt().with_writer(log).finish());
    bencher.bench_local(|| (0..CALLS).for_each(|n| tracing::info!(a = n, b = n ^ 5)));
}
