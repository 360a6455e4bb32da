//! Promises about memory, checked with an allocator that counts for each thread.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use vm_trace::format::{Formatter, Trace};

use crate::support::{CATALOG, Turn};
use crate::trace;

#[derive(Clone, Copy, Default)]
struct Usage {
    allocations: usize,
    live: isize,
    peak: isize,
}

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(Usage { allocations: 0, live: 0, peak: 0 }) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Usage { allocations, live, peak } = USAGE.get();
        let live = live + layout.size() as isize;
        USAGE.set(Usage { allocations: allocations + 1, live, peak: peak.max(live) });
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        USAGE.set(Usage { live: USAGE.get().live - layout.size() as isize, ..USAGE.get() });
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

fn usage_of(work: impl FnOnce()) -> Usage {
    USAGE.take();
    work();
    USAGE.get()
}

#[test]
fn a_warm_ring_allocates_nothing() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all");
    let (thread, long) = (engine.attach_thread("main"), "x".repeat(300));
    let work = || {
        for number in 0..1000 {
            trace::PairHere!(number, 0);
            trace::Line!(thread, 1, long);
        }
    };
    assert!(usage_of(work).allocations > 0);
    assert_eq!(usage_of(work).allocations, 0);
}

#[test]
fn ten_times_the_records_format_in_the_same_memory() {
    let turn = Turn::take();
    let [small, large] = [3_000, 30_000].map(|count| {
        let engine = turn.engine("maximal=all,output=DIR/t.trc");
        (0..count).for_each(|number| trace::PairHere!(number, 0));
        engine.shutdown().unwrap();
        let formatter = Formatter::new(&CATALOG);
        let usage = usage_of(|| {
            let mut trace = Trace::open(turn.files("t.trc")).unwrap();
            assert_eq!(
                formatter.write(&mut trace, std::io::sink()).unwrap().records(),
                count as u64
            );
        });
        usage.peak
    });
    assert!(large < small + small / 20, "{small} bytes, then {large}");
}
