//! Rates, trends and symptoms.

use vm_gc_verbose::Format;
use vm_gc_verbose::read::SymptomKind;

use crate::concurrent::{SHENANDOAH, ZGC};
use crate::sample::every_event;
use crate::support::*;

const MIB: f64 = (1 << 20) as f64;

fn symptoms(log: &str) -> Vec<SymptomKind> {
    read(log).0.symptoms().iter().map(|symptom| symptom.kind()).collect()
}

/// A pause each second that frees 50 MiB and leaves what `left` says.
fn steady(count: u64, title: &str, left: impl Fn(u64) -> u64) -> String {
    let line = |n| {
        let (s, after) = (n + 1, left(n));
        format!(
            "[{s}.000s][gc,heap] GC({n}) Tenured: 7M->9M(9G)\n[{s}.000s][gc] GC({n}) Pause {title} {}M->{after}M(9G) 1.000ms\n",
            after + 50
        )
    };
    (0..count).map(line).collect()
}

#[test]
fn rates_are_what_was_freed_and_what_stayed() {
    let summary = read(steady(101, "Young (Allocation Failure)", |n| 10 + 2 * n)).0;
    let rates = [summary.allocation(), summary.promotion()]
        .map(|it| it.unwrap().per_second().unwrap() / MIB);
    assert_eq!(rates, [52.0, 2.0]);
    let after = summary.after_collections().unwrap();
    assert_eq!([after.first, after.last, after.max].map(|bytes| bytes >> 20), [10, 210, 210]);
    assert!((after.trend.unwrap() / MIB - 2.0).abs() < 1e-9);

    assert_eq!(read("GC(0) Pause Young 9M->2M(20M) 1.0ms").0.allocation(), None);
    for format in [Format::Xml, Format::OldXml, Format::JsonLines] {
        assert_eq!(pauses(&written(format, every_event))[0].promoted(), Some(500), "{format:?}");
    }
}

#[test]
fn a_heap_grows_only_if_the_old_generation_was_collected_in_vain() {
    let full = "Full (Allocation Failure)";
    for count in [4, 1000] {
        assert_eq!(symptoms(&steady(count, full, |n| 10 + 2 * n)), [SymptomKind::GrowingHeap]);
    }
    let leak = read(steady(8, full, |n| 100 + 10 * n)).0.symptoms();
    assert!(leak[0].evidence().ends_with("100, 120, 140 and 160 MiB"), "{leak:?}");
    // Promotion, warming up, and a saw-tooth.
    assert_eq!(symptoms(&steady(1000, "Young (Allocation Failure)", |n| 10 + 2 * n)), []);
    assert_eq!(symptoms(&steady(1000, full, |n| 10 + n.min(300))), []);
    assert_eq!(symptoms(&steady(1000, full, |n| 10 + n % 100)), []);
}

#[test]
fn each_symptom_has_its_evidence() {
    let log = "[1.000s][gc] GC(0) Pause Young (Concurrent Start) (G1 Humongous Allocation) 9M->2M(20M) 1.000ms
[2.000s][gc] GC(1) To-space exhausted
[2.000s][gc] GC(1) Pause Young (Normal) (G1 Evacuation Pause) 9M->9M(20M) 2.000ms
[3.000s][gc] GC(2) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Pinned) 9M->9M(20M) 3.000ms
[4.000s][gc] GC(3) Pause Full (G1 Compaction Pause) 9M->2M(20M) 40.000ms
[5.000s][gc] GC(4) Pause Full (System.gc()) 9M->2M(20M) 50.000ms";
    assert_eq!(
        read(log).0.symptoms().iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "Full collections: 1 pause of 40.000 ms at 3.960 s; 1 caused by G1 Compaction Pause.",
            "No room to move live objects to: 2 pauses of 5.000 ms in all, the longest 3.000 ms at 2.997 s.",
            "Humongous allocations: 1 pause of 1.000 ms at 0.999 s.",
            "Calls of System.gc(): 1 collection, with 1 pause of 50.000 ms at 4.950 s.",
        ]
    );
    assert_eq!(symptoms(ZGC), [SymptomKind::AllocationStalls, SymptomKind::ExplicitCalls]);
    assert!(symptoms(SHENANDOAH).contains(&SymptomKind::DegeneratedCollections));
}
