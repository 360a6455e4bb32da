//! ZGC, Shenandoah and safepoints. The lines are from runs of Java 11 to 25, with rounder figures.

use vm_gc_verbose::Format;
use vm_gc_verbose::read::{Summary, Tally};

use crate::support::*;

pub const ZGC: &str = "[1.000s][info][gc       ] Using The Z Garbage Collector
[1.000s][info][gc,start ] GC(0) Garbage Collection (Warmup)
[1.001s][info][gc,phases] GC(0) Pause Mark Start 0.006ms
[1.001s][debug][gc,phases] GC(0) Pause Roots Setup 0.001ms
[1.010s][info][gc,phases] GC(0) Concurrent Mark 9.000ms
[1.011s][info][gc,phases] GC(0) Pause Mark End 0.014ms
[1.030s][info][gc       ] Allocation Stall (pool (1) worker) 27.753ms
[1.040s][info][gc,phases] GC(0) Pause Relocate Start 0.013ms
[1.050s][info][gc,heap  ] GC(0)      Used:  22M (34%)  28M (44%)  36M (56%)  20M (31%)  38M (59%)  20M (31%)
[1.050s][info][gc,heap  ] GC(0) Reclaimed:    -          -         0M (0%)   18M (28%)    -          -
[1.050s][info][gc       ] GC(0) Garbage Collection (Warmup) 22M(34%)->20M(31%)
[2.000s][info][gc,start ] GC(1) Garbage Collection (System.gc())
[2.001s][info][gc,phases] GC(1) Pause Mark Start 0.007ms
[2.050s][info][gc,heap  ] GC(1) Reclaimed:    -          -         0M (0%)   30M (47%)    -          -
[2.050s][info][gc       ] GC(1) Garbage Collection (System.gc()) 30M(47%)->10M(16%)
[2.100s][info][gc,stats ]        Phase: Pause Mark End   0.014 / 0.014   0.014 / 0.014   ms
";

pub const GENERATIONAL_ZGC: &str = "[1.000s][info][gc] GC(5) Major Collection (Allocation Rate)
[1.001s][info][gc,phases] GC(5) Y: Pause Mark Start (Major) 0.063ms
[1.010s][info][gc] GC(6) Minor Collection (High Usage)
[1.011s][info][gc,phases] GC(6) y: Pause Mark Start 0.030ms
[1.012s][info][gc] GC(6) y: Relocation Stall (ZWorkerYoung#0) 0.773ms
[1.013s][info][gc] Relocation Stall (main) 1.008ms
[1.020s][info][gc] GC(6) Minor Collection (High Usage) 58M(91%)->54M(84%) 0.010s
[1.025s][info][gc,phases] GC(5) O: Pause Mark End 0.016ms
[1.033s][info][gc,heap] GC(5) Y:  Promoted:  -  -  10M (16%)  12M (19%)
[1.033s][info][gc] GC(5) Major Collection (Allocation Rate) 58M(91%)->40M(62%) 0.033s
[1.040s][info][gc] GC(7) Minor Collection (Allocation Rate) Aborted
";

pub const SHENANDOAH: &str = "[0.080s][info][gc] Using Shenandoah
[0.393s][info][gc] Trigger (Young): Learning 1 of 5. Free (44800K) is below initial threshold (45875K)
[0.400s][info][gc] GC(0) Pause Init Mark (Young) 0.000ms
[0.422s][info][gc] GC(0) Pause Final Mark (Young) 0.083ms
[0.423s][info][gc] GC(0) Concurrent cleanup (Young) 21M->21M(64M) 0.005ms
[0.438s][info][gc] GC(0) Concurrent cleanup (Young) 62M->12M(64M) 0.000ms
[0.500s][info][gc] Trigger (Global): GC request (System.gc())
[0.501s][info][gc] GC(1) Pause Init Mark (Global) (unload classes) 0.019ms
[0.510s][info][gc] GC(1) Concurrent cleanup (unload classes) 30M->30M(64M) 0.005ms
[0.520s][info][gc] Trigger: Handle Allocation Failure
[0.540s][info][gc] GC(2) Pause Degenerated GC (Young) (Evacuation) 47M->41M(64M) 10.000ms
[0.600s][info][gc] Trigger: Handle Allocation Failure
[0.610s][info][gc] GC(3) Degenerated GC upgrading to Full GC
[0.670s][info][gc] GC(3) Pause Degenerated GC (Young) (Roots) 53M->24M(64M) 60.000ms
[0.700s][info][gc,stats] Pause Init Mark (G)                 185 us
";

pub const SAFEPOINTS: &str = r#"[0.088s][info][safepoint] Entering safepoint region: RevokeBias
[0.092s][info][safepoint] Total time for which application threads were stopped: 0.0030000 seconds, Stopping threads took: 0.0020000 seconds
[0.140s][info][gc,phases] GC(0)   Other: 0.7ms
[0.140s][info][safepoint] Safepoint "G1CollectFull", Time since last: 26171197 ns, Reaching safepoint: 4000 ns, Cleanup: 7528 ns, At safepoint: 9988472 ns, Total: 10000000 ns
[0.240s][info][safepoint] Safepoint "G1CollectFull", Time since last: 31397593 ns, Reaching safepoint: 6000 ns, At safepoint: 4990999 ns, Leaving safepoint: 3001 ns, Total: 5000000 ns, Threads: 0 runnable, 10 total
"#;

fn micros(tally: Tally) -> (u64, u128, u128) {
    (tally.count(), tally.total().as_micros(), tally.max().as_micros())
}

/// The log with all decorations, without tags, and converted to each format. None may warn.
fn variants(log: &str) -> impl Iterator<Item = Summary> {
    let without_tags =
        |line: &str| format!("{}{}\n", &line[..8], &line[line.find("] ").unwrap() + 1..]);
    let logs = [
        log.to_owned(),
        log.lines().map(without_tags).collect(),
        converted(log, Format::JsonLines),
        converted(log, Format::Unified),
    ];
    logs.into_iter().map(|log| {
        let (summary, warnings) = read(&log);
        assert_eq!(warnings, [], "{log}");
        summary
    })
}

#[test]
fn zgc_has_pauses_cycles_and_stalls() {
    for summary in variants(ZGC) {
        assert_eq!(figures(&summary), (2, 4, 40, 14));
        assert_eq!(counts(summary.causes()), [("System.gc()", 1), ("Warmup", 3)]);
        assert_eq!(micros(summary.cycles().all()), (2, 100_000, 50_000));
        assert_eq!(micros(summary.stalls().unwrap().all()), (1, 27_753, 27_753));
        assert_eq!(summary.peak_heap(), Some(38 << 20));
        let allocation = summary.allocation().unwrap();
        assert_eq!(
            (allocation.per_second(), allocation.is_lower_bound()),
            (Some(f64::from(20 << 20)), false)
        );
    }
}

#[test]
fn a_minor_cycle_may_run_inside_a_major_one() {
    for summary in variants(GENERATIONAL_ZGC) {
        assert_eq!((figures(&summary), summary.runs().count()), ((2, 3, 109, 63), 1));
        assert_eq!(counts(summary.kinds()), [("Mark End (Old)", 1), ("Mark Start (Young)", 2)]);
        assert_eq!(micros(summary.cycles().all()), (2, 43_000, 33_000));
        assert_eq!(counts(summary.stalls().unwrap()), [("Relocation", 1)]);
        assert_eq!(summary.promotion().unwrap().bytes(), 12 << 20);
    }
}

#[test]
fn zgc_without_details_does_not_pass_for_a_collector_without_pauses() {
    let is_plain = |line: &&str| !line.contains("[gc,");
    for log in [ZGC, GENERATIONAL_ZGC] {
        let log: String = log.split_inclusive('\n').filter(is_plain).collect();
        for summary in variants(&log) {
            assert_eq!(
                (summary.pauses(), summary.throughput(), summary.percentile(50.0)),
                (None, None, None)
            );
            assert_eq!((summary.missing_option(), summary.collections()), (Some("-Xlog:gc*"), 2));
            assert!(summary.allocation().unwrap().is_lower_bound());
        }
    }
    // Nor do the pauses of another run pass for all.
    let cycles =
        (0..3).map(|n| format!("[9.0s][gc] GC({n}) Garbage Collection (Timer) 9M(14%)->2M(3%)\n"));
    assert_eq!(read(cycles.fold(ZGC.to_owned(), |log, line| log + &line)).0.pauses(), None);
    assert_eq!(read(ZGC.lines().next().unwrap()).0.pauses(), Some(Tally::default()));
}

#[test]
fn shenandoah_has_causes_and_sizes_beside_its_pauses() {
    for summary in variants(SHENANDOAH) {
        assert_eq!(figures(&summary), (4, 5, 70_102, 60_000));
        assert_eq!(
            counts(summary.causes()),
            [("Allocation Failure", 2), ("Learning", 2), ("System.gc()", 1)]
        );
        assert_eq!(summary.kinds().get("Full after Degenerated GC").unwrap().total(), ms(60));
        assert_eq!(
            (counts(summary.cycles()), summary.cycles().all().total()),
            (vec![("Young", 1)], ms(38))
        );
        assert_eq!(summary.peak_heap(), Some(62 << 20));
        let after = summary.after_collections().unwrap();
        assert_eq!([after.first, after.max, after.last], [12 << 20, 41 << 20, 24 << 20]);
    }
}

#[test]
fn safepoints_are_no_pauses() {
    for summary in variants(SAFEPOINTS) {
        assert_eq!(micros(summary.safepoints().get("G1CollectFull").unwrap()), (2, 15_000, 10_000));
        assert_eq!(micros(summary.times_to_stop().all()), (3, 2010, 2000));
        assert_eq!(counts(summary.safepoints())[1], ("RevokeBias", 1));
        assert_eq!(summary.pauses(), None);
    }
}

#[test]
fn g1_may_abort_its_marking() {
    let log = "[1.000s][info][gc] GC(0) Pause Young (Concurrent Start) (G1 Evacuation Pause) 41M->38M(64M) 1.000ms
[1.200s][info][gc] GC(2) Pause Full (G1 Compaction Pause) 63M->20M(64M) 100.000ms
[1.210s][info][gc,marking] GC(1) Concurrent Mark Abort
[1.210s][info][gc] GC(1) Concurrent Mark Cycle 210.000ms
[1.500s][info][gc] GC(3) Pause Full (System.gc()) 29M->20M(64M) 80.000ms
[2.000s][info][gc] GC(4) Pause Young (Concurrent Start) (G1 Evacuation Pause) 41M->38M(64M) 1.000ms
[2.250s][info][gc] GC(5) Concurrent Mark Cycle 250.000ms
";
    // Either sign is enough.
    for left_out in ["Abort", "Compaction"] {
        let log: String = log.split_inclusive('\n').filter(|it| !it.contains(left_out)).collect();
        for summary in variants(&log) {
            let total = |kind| summary.cycles().get(kind).unwrap().total();
            assert_eq!(["Mark (aborted)", "Mark"].map(total), [ms(210), ms(250)]);
        }
    }
}

#[test]
fn conversion_rounds_the_time_to_stop() {
    let log = r#"[0.140s][safepoint] Safepoint "A", Reaching safepoint: 1900 ns, Total: 5000 ns"#;
    let summary = read(converted(log, Format::Unified)).0;
    assert_eq!(micros(summary.times_to_stop().all()), (1, 2, 2));
}

#[test]
fn short_pauses_convert_without_sizes_as_gcviewer_needs() {
    for log in [ZGC, SHENANDOAH] {
        assert!(!converted(log, Format::Unified).contains("0K->"));
    }
}
