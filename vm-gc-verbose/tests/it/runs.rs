//! Which time counts: pauses inside pauses, zones, restarts, and JVMs that share a stream.

use std::fs;

use vm_gc_verbose::Format;
use vm_gc_verbose::read::{Input, Reader, Summary, WarningKind};

use crate::support::*;

const YOUNG: &str = "Pause Young (Allocation Failure) 12M->2M(46M)";

fn throughput(summary: &Summary) -> Option<u32> {
    summary.throughput().map(|percent| percent.round() as u32)
}

fn date(second: u64) -> String {
    format!("2026-01-02T03:{:02}:{:02}.000+0100", second / 60, second % 60)
}

#[test]
fn a_pause_inside_another_is_a_part_of_it() {
    let lines = [
        (417, "GC(0) Pause Young (Allocation Failure) 17M->16M(61M) 50.392ms"),
        (549, "GC(2) Pause Full (Allocation Failure) 49M->36M(61M) 38.814ms"),
        (549, "GC(1) Pause Young (Allocation Failure) 49M->36M(61M) 38.893ms"),
        (560, "GC(3) Pause Initial Mark 37M->37M(61M) 0.100ms"),
        (600, "GC(4) Pause Young (CMS Final Remark) 40M->37M(61M) 0.300ms"),
        (601, "GC(3) Pause Remark 40M->37M(61M) 1.000ms"),
        // These two only follow each other.
        (700, "GC(5) Pause Young (Allocation Failure) 60M->60M(61M) 0.151ms"),
        (701, "GC(6) Pause Full (Allocation Failure) 60M->36M(61M) 1.000ms"),
    ];
    let decorations: [fn(u64) -> String; 4] = [
        |ms| format!("[0.{ms}s][info][gc] "),
        |ms| format!("[2026-01-02T03:04:05.{ms}+0100] "),
        |ms| format!("[{ms}000000ns][77] "),
        |_| String::new(),
    ];
    for decorate in decorations {
        let log: String = lines.iter().map(|(ms, text)| decorate(*ms) + text + "\n").collect();
        let (summary, warnings) = read(&log);
        assert_eq!((figures(&summary), warnings), ((7, 6, 91_536, 50_392), vec![]), "{log}");
        assert_eq!((summary.runs().count(), pauses(&log)[1].kind()), (1, "Full"));
    }
}

#[test]
fn times_show_nesting_whatever_the_collector() {
    let log = "[1.040s][gc] GC(7) Pause Young (Normal) (G1 Evacuation Pause) 30.000ms
[1.090s][gc] GC(7) Pause Full 40.000ms
[1.100s][gc] GC(7) Pause Degenerated GC (Mark) 100.000ms";
    assert_eq!(figures(&read(log).0), (1, 1, 100_000, 100_000));
}

#[test]
fn a_change_of_zone_takes_no_time() {
    let json = |date| {
        format!(r#"{{"event":"pause","timestamp":"{date}","duration_ms":500,"collections":1}}"#)
    };
    let unified = |date| format!("[{date}][gc] GC({}) {YOUNG} 500.000ms", &date_number(date));
    fn date_number(date: &str) -> u8 {
        date.contains(":02.").into()
    }
    let xml = |date| {
        format!(
            r#"<exclusive-start timestamp="{date}" intervalms="4000.000"/><exclusive-end durationms="500.000"/>"#
        )
    };
    for dates in [
        ["2026-03-29T01:59:58.000+0100", "2026-03-29T03:00:02.000+0200"],
        ["2026-10-25T02:59:58.000-03:30", "2026-10-25T06:30:02.000Z"],
    ] {
        for lines in [dates.map(json), dates.map(unified), dates.map(xml)] {
            assert_eq!(read(lines.join("\n")).0.elapsed(), Some(ms(4500)), "{lines:?}");
        }
    }

    // OpenJ9 states no zone, but its intervals show the change.
    let old = |time| {
        format!(
            r#"<sys timestamp="Oct 25 {time} 2026" intervalms="3500.000"><time totalms="500.000"/></sys>"#
        )
    };
    for lines in [
        ["2026-03-29T01:59:58.000", "2026-03-29T03:00:02.000"].map(xml),
        ["2026-10-25T02:59:58.000", "2026-10-25T02:00:02.000"].map(xml),
        ["01:59:58", "03:00:02"].map(old),
        ["02:59:58", "02:00:02"].map(old),
    ] {
        let (summary, warnings) = read(lines.join("\n"));
        assert_eq!((summary.elapsed(), warnings), (Some(ms(4500)), vec![]), "{lines:?}");
    }
}

#[test]
fn files_keep_their_order_in_the_hour_that_repeats() {
    let unified = |date, s: u64| format!("[{date}][{s}.000s][gc] GC({}) {YOUNG} 10.000ms", s / 20);
    let json = |date, s| {
        format!(
            r#"{{"event":"pause","uptime_ms":{s}000,"timestamp":"{date}","duration_ms":10,"collections":1}}"#
        )
    };
    let xml = |date, id| {
        format!(
            r#"<exclusive-start timestamp="{date}" intervalms="20000"/><exclusive-end id="{id}" durationms="10"/>"#
        )
    };
    let (summer, winter) = ("2026-10-25T02:59:50.000", "2026-10-25T02:00:10.000");
    for logs in [
        [unified(format!("{summer}+0200"), 100), unified(format!("{winter}+0100"), 120)],
        [json(summer, 100), json(winter, 120)],
        [xml(summer, 500), xml(winter, 512)],
    ] {
        let dir = tempfile::tempdir().unwrap();
        let [a, b] = ["a", "b"].map(|name| dir.path().join(name));
        fs::write(&a, &logs[0]).and(fs::write(&b, &logs[1])).unwrap();
        for paths in [[&a, &b], [&b, &a]] {
            let summary: Summary = Reader::open(paths).unwrap().map(Result::unwrap).collect();
            assert_eq!(
                (summary.runs().count(), summary.elapsed()),
                (1, Some(ms(20_010))),
                "{logs:?}"
            );
        }
    }
}

/// Two JVMs that are each paused for one second in two. The second is `ahead` by some pauses.
fn two_jvms(ahead: u64, line: impl Fn(u64, u64, u64) -> String) -> String {
    let both = |n| [line(0, n, 2 * n + 2), line(1, n + ahead, 2 * (n + ahead) + 2)];
    (0..10).flat_map(both).map(|line| line + "\n").collect()
}

#[test]
fn jvms_are_told_apart_by_any_mark() {
    let marks: [fn(u64, u64) -> String; 10] = [
        |jvm, s| format!("web-{jvm}  | [{s}.000s][info][gc]"),
        |jvm, s| format!("web-{jvm} | {} [{s}.000s]", date(s)),
        |jvm, s| format!("[pod/web-{jvm}/app] [{s}.000s][gc]"),
        |jvm, s| format!("Jan  2 03:04:{:02} host java[7{jvm}]: [{s}.000s][gc]", s % 60),
        |jvm, s| format!("<14>1 {} host java 7{jvm} - - [{s}.000s][gc]", date(s)),
        |jvm, s| format!("[{s}.000s][7{jvm}][info][gc]"),
        |jvm, s| format!("[{s}.000s][7{jvm}][{s}]"),
        |jvm, s| format!("[{s}.000s][host-{jvm}][gc]"),
        |jvm, s| format!("{s} web{jvm}.log:[{s}.000s][gc]"),
        |jvm, s| format!("[{}][{s}.000s][gc]", date(s + jvm)),
    ];
    for (mark, ahead) in marks.iter().flat_map(|mark| [(mark, 0), (mark, 300)]) {
        let log =
            two_jvms(ahead, |jvm, n, s| format!("{} GC({n}) {YOUNG} 1000.000ms", mark(jvm, s)));
        let logs =
            [converted(&log, Format::Unified), converted(&log, Format::JsonLines), log.clone()];
        for (summary, _) in logs.iter().map(read) {
            let runs: Vec<_> =
                summary.runs().map(|run| (run.pauses().count(), run.elapsed())).collect();
            assert_eq!(runs, [(10, Some(ms(19_000))); 2], "{log}");
            assert_eq!((summary.collections(), throughput(&summary)), (20, Some(47)));
        }
    }
}

#[test]
fn jvms_that_cannot_be_told_apart_have_no_throughput() {
    let lines: [fn(u64, u64, u64) -> String; 3] = [
        |_, n, s| format!("[{s}.000s][gc] GC({n}) {YOUNG} 1000.000ms"),
        |jvm, n, s| format!("[{}][gc] GC({n}) {YOUNG} 1000.000ms", date(s % 600 + jvm)),
        |_, _, s| {
            format!(r#"{{"event":"pause","uptime_ms":{s}000,"duration_ms":1000,"collections":1}}"#)
        },
    ];
    for (line, ahead) in lines.iter().flat_map(|line| [(line, 0), (line, 300)]) {
        let log = two_jvms(ahead, line);
        let (summary, warnings) = read(&log);
        assert_eq!(
            (summary.pauses().unwrap().count(), summary.throughput(), summary.elapsed()),
            (20, None, None),
            "{log}"
        );
        assert!(warnings.contains(&WarningKind::MixedJvms));
    }
}

#[test]
fn restarts_and_missing_files_leave_their_time_out() {
    let lines: [fn(u64, u64, u64) -> String; 4] = [
        |_, n, s| format!("[{s}.000s][gc] GC({n}) {YOUNG} 1000.000ms\n"),
        |run, n, s| format!("[{s}.000s][7{run}][gc] GC({n}) {YOUNG} 1000.000ms\n"),
        |run, n, s| format!("[{}][gc] GC({n}) {YOUNG} 1000.000ms\n", date(run * 500 + s)),
        |_, _, s| {
            format!(
                "{{\"event\":\"pause\",\"uptime_ms\":{s}000,\"duration_ms\":1000,\"collections\":1}}\n"
            )
        },
    ];
    for line in lines {
        let run = |(run, pauses)| (0..pauses).map(move |n| line(run, n, 2 * n + 2));
        let log: String = (0..).zip([10, 3, 20, 10, 30]).flat_map(run).collect();
        let summary = read(&log).0;
        assert_eq!((summary.collections(), summary.elapsed()), (73, Some(ms(141_000))), "{log}");
    }
    let (summary, warnings) =
        read((0..10).chain(300..310).map(|n| lines[0](0, n, 2 * n + 2)).collect::<String>());
    assert_eq!((throughput(&summary), warnings), (Some(47), vec![WarningKind::Gap]));
}

#[test]
fn thread_ids_are_no_jvms() {
    let log = format!(
        "[0.1s][70][gc] Using G1\n[1.0s][75][gc] GC(0) {YOUNG} 1.0ms
[1.5s][72][gc] GC(1) Concurrent Mark Cycle\n[2.0s][75][gc] GC(2) {YOUNG} 1.0ms"
    );
    assert_eq!(read(log).0.runs().count(), 1);
}

#[test]
fn of_many_jvms_only_the_sums_are_kept() {
    let line = |jvm, n| format!("[{}.000s][{jvm}][gc] GC({n}) {YOUNG} 1000.000ms\n", 2 * n + 2);
    let summary =
        read((0..1100).flat_map(|jvm| [line(jvm, 0), line(jvm, 1)]).collect::<String>()).0;
    assert_eq!((summary.runs().count(), summary.elapsed()), (1024, Some(ms(1100 * 3000))));
}

#[test]
fn a_jvms_safepoints_may_have_a_file_of_their_own() {
    let pause = |s| format!("[{s}.000s][info][gc] GC({s}) {YOUNG} 100.000ms\n");
    let safepoint = |s| format!("[{s}.001s][info][safepoint] Safepoint \"A\", Total: 1000 ns\n");
    let pauses: String = (2..9).map(pause).collect();
    // Either file may begin first.
    for first in [1, 2] {
        let safepoints: String = (first..9).map(safepoint).collect();
        let files = [&pauses, &safepoints].map(|text| Input::stream("-", text.as_bytes()));
        let mut reader = Reader::of(files).unwrap();
        let entries: Vec<_> = reader.by_ref().map(Result::unwrap).collect();
        assert!(reader.warnings().is_empty(), "{:?}", reader.warnings());
        let ends = entries.iter().filter_map(|entry| entry.fact().period()?.end());
        assert_eq!(ends.max(), Some(ms(8001)));
        assert_eq!(read(safepoints.repeat(2)).1, [WarningKind::TimeWentBack]);
    }
}
