//! Logs that went through a container's runtime, a system log, a terminal or a web page.

use std::fs;

use serde_json::json;
use vm_gc_verbose::Format;
use vm_gc_verbose::read::{Input, Reader, Summary, WarningKind};

use crate::concurrent::{SAFEPOINTS, ZGC};
use crate::sample::every_event;
use crate::support::*;

pub const JAVA_8: &str = "0.307: [GC (Allocation Failure) 0.307: [DefNew
: 17472K->2176K(19648K), 0.0139326 secs] 17472K->4172K(63360K), 0.0140232 secs]
0.407: [Full GC (System.gc())  9000K->4000K(63360K), 0.0200000 secs]
";

#[test]
fn no_wrapper_changes_the_figures() {
    const TIME: &str = "2026-01-02T03:04:05.123456789Z";
    fn docker(text: &str) -> String {
        json!({"log": text, "stream": "stdout", "time": TIME}).to_string()
    }
    fn halves(line: &str) -> (&str, &str) {
        line.split_at(line.floor_char_boundary(line.len() / 2))
    }
    let wrappers: [fn(&str) -> String; 13] = [
        |line| docker(&format!("{line}\n")),
        docker,
        |line| {
            let (front, back) = halves(line);
            let piece = " ".repeat((16 << 10) - front.len()) + front;
            docker(&piece) + "\n" + &docker(&format!("{back}\r\n"))
        },
        |line| json!({"_PID": "71", "MESSAGE": line, "_HOSTNAME": "host"}).to_string(),
        |line| json!({"MESSAGE": format!("\x1b[32m{line}\x1b[0m").as_bytes()}).to_string(),
        |line| format!("{TIME} stdout F {line}"),
        |line| format!("{TIME} stdout P {}\n{TIME} stdout F {}", halves(line).0, halves(line).1),
        |line| format!("{TIME} {line}"),
        |line| format!("Jan  2 03:04:05 host java[71]: {line}"),
        |line| format!("2026-01-02T03:04:05+0100 host java[71]: {line}"),
        |line| format!("<30>Jan 12 03:04:05 host java: {line}"),
        |line| format!("\x1b[36mweb-1  |\x1b[0m {line}\x1b[K"),
        |line| if line.starts_with('{') { line.into() } else { line.replace(' ', "\u{a0}") },
    ];
    let ours = FORMATS.map(|format| written(format, every_event));
    for log in [ZGC, JAVA_8].into_iter().chain(ours.iter().map(String::as_str)) {
        let expected = read(log).0;
        for wrap in wrappers {
            let wrapped: String = log.lines().map(|line| wrap(line) + "\n").collect();
            let (summary, warnings) = read(&wrapped);
            assert_eq!(
                (figures(&summary), summary.elapsed(), warnings),
                (figures(&expected), expected.elapsed(), vec![]),
                "{wrapped}"
            );
        }
    }
}

#[test]
fn a_log_without_decorations_gives_no_false_warning() {
    let bare = ZGC.lines().map(|line| &line[line.find("] ").unwrap() + 2..]);
    let (summary, warnings) =
        read(["CPUs: 2 total"].into_iter().chain(bare).collect::<Vec<_>>().join("\n"));
    assert_eq!((figures(&summary), warnings), ((2, 4, 40, 14), vec![]));
}

#[test]
fn what_looks_like_a_pause_is_counted_and_named() {
    for odd in [
        "[2.0s][info][gc] GC(1) Pause Young (Normal) 9M->2M(20M) 3.0 furlongs",
        "[2.0s] GC(1) Pause Young (Normal) 9M->2M(20M) 3.000msHello",
        "[2.0s] GC(1) Pause Init Mark (unload classes) 22000.0msHello world",
        "[2.0s] GC(1) Pause Remark 900.0msINFO started",
        "[2.0s][info][gc,phases] GC(1) Pause Mark End soon",
        "unknown wrapper: GC(1) Pause Remark 3.000ms",
        r#"{"text":"[2.0s][info][gc] GC(1) Pause Full 3.000ms"}"#,
    ] {
        let log = format!("[1.0s][gc] GC(0) Pause Full 1.000ms\n{odd}\n{odd}\n");
        let mut reader = Reader::new(log.as_bytes()).unwrap();
        let summary: Summary = reader.by_ref().map(Result::unwrap).collect();
        let [warning] = reader.warnings() else { panic!("{odd}: {:?}", reader.warnings()) };
        assert_eq!(
            (warning.kind(), warning.line(), summary.unread_pauses()),
            (WarningKind::UnreadPause, 2, 2),
            "{odd}"
        );
        assert!(warning.to_string().contains("GC(1) Pause"), "{warning}");
    }
}

#[test]
fn a_set_may_have_a_stream_and_parts_without_pauses() {
    let dir = tempfile::tempdir().unwrap();
    let pause = |n| format!("[{n}.000s][info][gc] GC({n}) Pause Full 100.000ms\n");
    let parts = [pause(3), SAFEPOINTS.into(), "[0.1s][info][class,load] a.B\n".into(), pause(1)];
    let files = parts.iter().enumerate().map(|(n, text)| {
        let path = dir.path().join(n.to_string());
        fs::write(&path, text).unwrap();
        Input::file(path)
    });
    let piped = pause(2);
    let reader = Reader::of(files.chain([Input::stream("-", piped.as_bytes())])).unwrap();
    let summary: Summary = reader.map(Result::unwrap).collect();
    assert_eq!(
        (figures(&summary).1, summary.elapsed(), summary.runs().count()),
        (3, Some(ms(2100)), 1)
    );
    assert_eq!(figures(&read(converted(JAVA_8, Format::Unified)).0), (2, 2, 34_023, 20_000));
}
