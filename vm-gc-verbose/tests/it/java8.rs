//! HotSpot's logs up to Java 8. The lines are from runs of Java 8, shortened or torn on purpose.

use vm_gc_verbose::read::{Reader, WarningKind};

use crate::support::*;

/// Each pause's kind, cause, length in microseconds, and KiB in use before and after.
fn read_pauses(log: &str) -> Vec<String> {
    assert_eq!(read(log).1, [], "{log}");
    let describe = |pause: &vm_gc_verbose::Pause| {
        let [before, after] =
            [pause.heap_before(), pause.heap_after()].map(|it| it.map_or(0, |it| it.used() >> 10));
        let (kind, cause) = (pause.kind(), pause.cause().unwrap_or("-"));
        format!("{kind}, {cause}, {}, {before}, {after}", pause.duration().as_micros())
    };
    pauses(log).iter().map(describe).collect()
}

#[test]
fn any_stamps_will_do() {
    for (stamp, start) in [
        ("", None),
        ("1.331: ", Some(1331)),
        ("1,331: #7: ", Some(1331)),
        ("2026-12-29T11:15:46.121+0000: 1.331: ", Some(1331)),
        ("2026-12-29T11:15:46.121-0500: ", Some(0)),
        ("the program's own words 1.331: ", Some(1331)),
    ] {
        let log =
            format!("{stamp}[GC (Allocation Failure)  17472K->4182K(63360K), 0.0416121 secs]");
        assert_eq!(read_pauses(&log), ["Young, Allocation Failure, 41612, 17472, 4182"]);
        assert_eq!(pauses(&log)[0].start(), start.map(ms), "{log}");
    }
}

#[test]
fn the_generations_are_parts_of_one_pause() {
    let log = "OpenJDK 64-Bit Server VM (25.472-b08) for linux-amd64 JRE (1.8.0_472-b08)
Memory: 4k page, physical 24681188k(21400140k free), swap 0k(0k free)
{Heap before GC invocations=0 (full 0):
 def new generation   total 19648K, used 17472K [0x00000000fc000000, 0x00000000fd550000)
0.307: [GC (Allocation Failure) 0.307: [DefNew
Desired survivor size 1114112 bytes, new threshold 1 (max 15)
- age   1:    2228208 bytes,    2228208 total
: 17472K->2176K(19648K), 0.0139326 secs] 17472K->4172K(63360K), 0.0140232 secs] [Times: user=0.00 sys=0.01, real=0.01 secs]
}
0.800: [GC (Allocation Failure) 0.800: [DefNew (promotion failed) : 19644K->19644K(19648K), 0.0000170 secs]0.800: [Tenured: 41900K->23000K(43712K), 0.0200000 secs] 61544K->23000K(63360K), [Metaspace: 2700K->2700K(1056768K)], 0.0202320 secs]
0.900: [Full GC (System.gc()) 0.900: [Class Histogram (before full gc):
   1:          4312       34468416  [B
   2:           503          43696  [Ljava.lang.Object;
, 0.0010000 secs][PSYoungGen: 99K->0K(900K)] [ParOldGen: 1K->9K(900K)] 100K->9K(1800K), 0.0300000 secs]
";
    assert_eq!(
        read_pauses(log),
        [
            "Young, Allocation Failure, 14023, 17472, 4172",
            "Full, Allocation Failure, 20232, 61544, 23000",
            "Full, System.gc(), 30000, 100, 9"
        ]
    );
    let pauses = pauses(log);
    assert_eq!((pauses[0].promoted(), pauses[1].evacuation_failed()), (Some(1996 << 10), true));
}

#[test]
fn cms_may_tear_a_pause_and_scavenge_inside_a_remark() {
    let log = "1.000: [GC (CMS Initial Mark) [1 CMS-initial-mark: 700K(900K)] 800K(1000K), 0.0010000 secs]
1.001: [CMS-concurrent-mark-start]
1.100: [GC (Allocation Failure) 1.100: [ParNew1.101: [CMS-concurrent-abortable-preclean: 0.002/0.090 secs] [Times: user=0.01 sys=0.00, real=0.09 secs]
: 100K->10K(100K), 0.0019000 secs] 900K->820K(1000K), 0.0020000 secs] [Times: user=0.01 sys=0.00, real=0.00 secs]
1.200: [GC (CMS Final Remark) [YG occupancy: 50 K (100 K)]1.200: [GC (CMS Final Remark) 1.200: [ParNew: 50K->5K(100K), 0.0009 secs] 860K->815K(1000K), 0.0010000 secs]
1.201: [Rescan (parallel) , 0.0007821 secs][1 CMS-remark: 810K(900K)] 815K(1000K), 0.0030000 secs]
1.300: [CMS-concurrent-reset: 0.006/0.018 secs]
1.400: [GC (Allocation Failure) 1.400: [ParNew: 100K->100K(100K), 0.0000209 secs]1.400: [CMS1.401: [CMS-concurrent-mark: 0.034/0.077 secs]
 (concurrent mode failure): 880K->300K(900K), 0.0264423 secs] 980K->300K(1000K), [CMS Perm : 26K->26K(65K)], 0.0270000 secs]
";
    assert_eq!(
        read_pauses(log),
        [
            "Initial Mark, -, 1000, 800, 800",
            "Young, Allocation Failure, 2000, 900, 820",
            "Remark, -, 3000, 815, 815",
            "Full, Allocation Failure, 27000, 980, 300"
        ]
    );
    let summary = read(log).0;
    assert_eq!((summary.cycles().all().count(), summary.cycles().all().total()), (1, ms(300)));
    assert!(summary.allocation().unwrap().is_lower_bound());
}

#[test]
fn g1_gives_its_sizes_after_the_pause() {
    let log = "0.316: [GC pause (G1 Humongous Allocation) (young) (initial-mark)0.317: [GC concurrent-mark-start]
 (to-space exhausted), 0.0132154 secs]
   [Parallel Time: 11.9 ms, GC Workers: 2]
      [GC Worker Start (ms): Min: 315.9, Avg: 321.8, Max: 327.7, Diff: 11.8]
   [Eden: 7168.0K(7168.0K)->0.0B(7168.0K) Survivors: 0.0B->1024.0K Heap: 7.5M(64.0M)->1899.0K(64.0M)]
 [Times: user=0.00 sys=0.00, real=0.01 secs]
0.400: [GC remark 0.400: [Finalize Marking, 0.0006 secs] 0.401: [GC ref-proc, 0.0004 secs], 0.0040000 secs]
0.415: [GC cleanup 41M->40M(64M), 0.0010000 secs]
0.500: [GC pause (mixed) 38M->35M(64M), 0.0050000 secs]
0.505: Total time for which application threads were stopped: 0.0052000 seconds, Stopping threads took: 0.0001000 seconds
";
    assert_eq!(
        read_pauses(log),
        [
            "Young (Concurrent Start), G1 Humongous Allocation, 13215, 7680, 1899",
            "Remark, -, 4000, 0, 0",
            "Cleanup, -, 1000, 41984, 40960",
            "Young (Mixed), -, 5000, 38912, 35840"
        ]
    );
    assert_eq!(
        (pauses(log)[0].promoted(), pauses(log)[0].evacuation_failed()),
        (Some(363 << 10), true)
    );
    let summary = read(log).0;
    assert_eq!(summary.cycles().all().total(), ms(100));
    assert_eq!(summary.times_to_stop().all().total().as_micros(), 100);
}

#[test]
fn shenandoah_announces_its_pauses() {
    let log = "2.464: [Pause Init Mark (process weakrefs), start]
    Using 2 of 2 workers for init marking
2.472: [Pause Init Mark (process weakrefs), 3.341 ms]
3.344: [Concurrent cleanup 1613M->1361M(1636M), 0.092 ms]
Trigger: Handle Allocation Failure
5.220: [Pause Degenerated GC (Update Refs) 3M->1M(9M), 184.489 ms]
";
    assert_eq!(
        read_pauses(log),
        [
            "Init Mark (process weakrefs), -, 3341, 0, 0",
            "Degenerated GC (Update Refs), Allocation Failure, 184489, 3072, 1024"
        ]
    );
    assert_eq!(read(log).0.peak_heap(), Some(1613 << 20));
}

#[test]
fn a_pause_that_never_ends_is_named_or_else_cut_off() {
    let whole = "0.100: [GC (Allocation Failure)  9K->4K(60K), 0.0010000 secs]\n";
    let torn = "0.050: [Full GC (Ergonomics) [PSYoungGen: 9K->0K(9\n";
    let (summary, warnings) = read([torn, whole].concat());
    assert_eq!(
        (figures(&summary).1, summary.unread_pauses(), warnings),
        (1, 1, vec![WarningKind::UnreadPause])
    );
    let (summary, warnings) = read([whole, torn].concat());
    assert_eq!(
        (figures(&summary).1, summary.unread_pauses(), warnings),
        (1, 0, vec![WarningKind::BrokenRecord])
    );
    assert_eq!(read([whole, "9K->4K(60K), 0.0010000 secs]\n"].concat()).0.unread_pauses(), 1);
}

#[test]
fn a_last_pause_of_unknown_form_is_not_taken_for_a_cut() {
    let whole = "0.100: [GC (Allocation Failure)  9K->4K(60K), 0.0010000 secs]\n";
    for odd in ["0.200: [GC 9K->4K(60K), 3 furlongs]\n", "said: GC(1) Pause Full 3.000ms\n"] {
        assert_eq!(read([whole, odd].concat()).0.unread_pauses(), 1, "{odd}");
    }
}

#[test]
fn an_unread_pause_counts_at_the_end_of_any_run() {
    let whole = "0.100: [GC (Allocation Failure)  9K->4K(60K), 0.0010000 secs]\n";
    let restart = format!("OpenJDK 64-Bit Server VM (25.1) for linux-amd64 JRE (1.8.0)\n{whole}");
    for length in ["30.0 sXcs]", "30.0 secsHello\n]"] {
        for rest in ["", &restart] {
            let log = format!("{whole}3.0: [Full GC (Ergonomics)  9K->4K(60K), {length}\n{rest}");
            assert_eq!(read(&log).0.unread_pauses(), 1, "{log}");
        }
    }
}

#[test]
fn a_warning_of_the_vm_is_no_header() {
    let warning = "OpenJDK 64-Bit Server VM warning: Try -XX:ReservedCodeCacheSize=\n";
    assert!(Reader::new(warning.as_bytes()).unwrap().next().unwrap().is_err());
    assert_eq!(read([warning, crate::concurrent::SAFEPOINTS].concat()).0.pauses(), None);
    let torn = format!("1.0: [GC pause (G1 Evacuation Pause) (young)\n{warning}, 30.0 secs]\n");
    assert_eq!(read_pauses(&torn), ["Young (Normal), G1 Evacuation Pause, 30000000, 0, 0"]);
}

#[test]
fn g1_may_abort_its_marking() {
    let log =
        "0.500: [GC pause (G1 Evacuation Pause) (young) (initial-mark) 9M->8M(64M), 0.0040000 secs]
0.510: [Full GC (System.gc())  9M->4M(64M), 0.0190000 secs]
0.530: [GC concurrent-mark-abort]
";
    assert_eq!(read(log).0.cycles().get("Mark (aborted)").unwrap().total(), ms(30));
}
