//! HotSpot's lines, and the arithmetic of a summary.

use crate::support::*;

#[test]
fn any_decorations_will_do() {
    for (decorations, start) in [
        ("[1.010s][info][gc          ] ", Some(1000)),
        ("[2024-01-02T03:04:05.678+0100][1010ms][77][78][info ][gc] ", Some(1000)),
        ("[2024-01-02T03:04:05.678+0100][gc] ", Some(0)),
        ("[host][1010000000ns][info][gc] ", Some(1000)),
        ("[host][1.010s] ", Some(1000)),
        ("[1700000000000ms] ", Some(0)),
        ("app-1  | [1.010s][info][gc] ", Some(1000)),
        ("", None),
    ] {
        let log = format!(
            "{decorations}GC(7) Pause Young (Mixed) (G1 Evacuation Pause) 9M->2M(1G) 10.000ms"
        );
        let pause = &pauses(&log)[0];
        assert_eq!((pause.start(), pause.duration()), (start.map(ms), ms(10)), "{log}");
        assert_eq!((pause.kind(), pause.cause()), ("Young (Mixed)", Some("G1 Evacuation Pause")));
        assert_eq!(pause.heap_after().unwrap().total(), 1 << 30);
    }
}

#[test]
fn only_gc_lines_count_and_a_number_counts_once() {
    let log = "[1.0s][info][gc,start] GC(0) Pause Full (System.gc())
[1.1s][info][gc] GC(0) Pause Full (System.gc()) 9M->2M(20M) 1.000ms
[1.2s][info][gc] GC(1) Pause Remark 9M->9M(20M) 2.000ms
[1.3s][info][gc] GC(2) Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Pinned) 9M->2M(20M) 3.000ms
[1.4s][info][gc] GC(1) Pause Cleanup 4.000ms
[1.5s][info][gc] GC(1) Concurrent Mark Cycle 400.000ms
[1.6s][info][gc,stats] GC(3) Pause Full 1.000ms";
    let (summary, warnings) = read(log);
    assert_eq!((figures(&summary), warnings), ((3, 4, 10_000, 4000), vec![]));
    let causes: Vec<_> =
        summary.causes().iter().map(|(name, tally)| (name, tally.count())).collect();
    assert_eq!(causes, [("(none)", 2), ("G1 Evacuation Pause", 1), ("System.gc()", 1)]);
}

#[test]
fn percentiles_are_nearest_ranks() {
    let line = |n| format!("[{n}s][gc] GC({n}) Pause Young ({n}) {n}.123ms\n");
    let summary = read((1..=1000).map(line).collect::<String>()).0;
    let micros = [0.0, 5.0, 50.0, 99.9, 100.0].map(|p| summary.percentile(p).unwrap().as_micros());
    assert_eq!(micros, [1123, 50_123, 500_120, 999_120, 1_000_123]);
    let expected = 100.0 * (1.0 - 500.623 / 999.001_123);
    assert!((summary.throughput().unwrap() - expected).abs() < 1e-9);

    assert_eq!(summary.causes().iter().count(), 257);
    assert_eq!(
        summary.causes().iter().find(|(name, _)| *name == "(other)").unwrap().1.count(),
        744
    );
}

#[test]
fn names_in_a_summary_are_shortened() {
    let summary = read(format!("GC(0) Pause {} 1.0ms", "é".repeat(500))).0;
    assert_eq!(summary.kinds().iter().next().unwrap().0, "é".repeat(100));
}

#[test]
fn the_brackets_of_shenandoah_are_no_causes() {
    for kind in [
        "Init Mark (Global) (unload classes)",
        "Final Mark (Young)",
        "Degenerated GC (Young) (Roots)",
    ] {
        let pause = &pauses(&format!("[0.2s][info][gc] GC(1) Pause {kind} 0.057ms"))[0];
        assert_eq!((pause.kind(), pause.cause()), (kind, None));
    }
}

#[test]
fn a_pause_counts_at_most_10_000_collections() {
    let summary = read(r#"{"event":"pause","duration_ms":1,"collections":10001}"#).0;
    assert_eq!((summary.pauses().unwrap().count(), summary.collections()), (1, 10_000));
}

#[test]
fn a_collections_number_is_remembered_for_16_384_others() {
    let collections = |others: u64| {
        let numbers = (1..=1 + others).chain([1]);
        read(numbers.map(|n| format!("GC({n}) Pause Remark 1.0ms\n")).collect::<String>())
            .0
            .collections()
    };
    assert_eq!([16_383, 16_384].map(collections), [16_384, 16_386]);
}

#[test]
fn a_gc_line_is_a_pause_whatever_its_name() {
    assert_eq!(figures(&read("[1.0s][gc] GC(0) Pause Weak Roots 1.000ms").0), (1, 1, 1000, 1000));
}
