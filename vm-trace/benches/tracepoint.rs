//! What a tracepoint costs, beside a read of the clock and a `tracing` event.
//!
//! Prints `name nanoseconds` lines. Each figure is the best of several rounds.

use std::fs::File;
use std::hint::black_box;
use std::io::BufWriter;
use std::sync::{Barrier, Mutex};
use std::time::Instant;

use vm_trace::{Engine, ThreadTrace};

mod trace {
    include!("../tests/demo/wire.rs");
}

const ROUNDS: usize = 9;
const CALLS: i32 = 1_000_000;

fn round(calls: i32, mut call: impl FnMut(i32)) -> f64 {
    let start = Instant::now();
    (0..calls).for_each(&mut call);
    start.elapsed().as_nanos() as f64 / f64::from(calls)
}

fn report(name: &str, round: impl FnMut() -> f64) {
    let best = std::iter::repeat_with(round).take(ROUNDS).fold(f64::INFINITY, f64::min);
    println!("{name} {best:.2}");
}

fn engine(options: &str) -> Engine {
    Engine::builder().components(trace::COMPONENTS).options(options).build().unwrap()
}

fn pairs(thread: &ThreadTrace) -> f64 {
    round(CALLS, |n| trace::Pair!(thread, n, n ^ 5))
}

/// The time of the slower of two threads that start together.
fn on_two_threads(work: impl Fn(&Barrier) -> f64 + Sync) -> f64 {
    let start = Barrier::new(2);
    std::thread::scope(|scope| {
        let other = scope.spawn(|| work(&start));
        work(&start).max(other.join().unwrap())
    })
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
fn read_clock(_: i32) {
    // SAFETY: every x86-64 CPU has the instruction.
    black_box(unsafe { std::arch::x86_64::_rdtsc() });
}

#[cfg(not(target_arch = "x86_64"))]
fn read_clock(_: i32) {
    black_box(Instant::now());
}

fn main() {
    let directory = tempfile::tempdir().unwrap();
    report("clock", || round(CALLS, read_clock));
    // Two threads that share nothing: what the machine itself makes of a second thread.
    report("clock-two-threads", || {
        on_two_threads(|start| {
            start.wait();
            round(CALLS, read_clock)
        })
    });

    let ring = engine("");
    let thread = ring.attach_thread("main");
    report("off", || pairs(&thread));
    ring.configure("maximal=all").unwrap();
    report("ring", || pairs(&thread));
    report("ring-noenv", || round(CALLS, |n| trace::PairHere!(n, n ^ 5)));
    report("ring-string", || {
        round(CALLS, |n| trace::Line!(thread, n as u32, black_box("java/lang/Object")))
    });
    report("ring-two-threads", || {
        on_two_threads(|start| {
            let thread = ring.attach_thread("worker");
            start.wait();
            pairs(&thread)
        })
    });
    drop(ring);

    let file =
        engine(&format!("maximal=all,output={}", directory.path().join("bench.trc").display()));
    let thread = file.attach_thread("main");
    report("file", || {
        file.flush().unwrap();
        pairs(&thread)
    });
    let _ = file.shutdown();
    println!("file-lost {}", file.lost_records());

    let log = BufWriter::new(File::create(directory.path().join("tracing.log")).unwrap());
    tracing_subscriber::fmt().with_writer(Mutex::new(log)).init();
    report("tracing", || round(CALLS / 20, |n| tracing::info!(a = n, b = n ^ 5)));
}
