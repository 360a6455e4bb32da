//! What is written reads back, and text stays text.

use vm_gc_verbose::event::{
    Cause, CollectionEnd, CollectionKind, CollectionStart, Event, Heap, Initialized, PauseEnd,
    PauseStart, Thread,
};
use vm_gc_verbose::read::{Converter, Reader};
use vm_gc_verbose::{Format, Plot};

use crate::sample::{AWKWARD, every_event, heap};
use crate::support::*;

#[test]
fn each_format_reads_back_to_what_went_in() {
    let expected = [
        ("Young", "Allocation Failure", 2, 11, 12),
        ("Remark", "Concurrent Mark End", 16, 61, 21),
        ("Full", "Allocation Failure", 12, 31, 26),
        ("Remark", "Allocation Taxation", 4, 27, 27),
        ("Full", "System.gc()", 3, 28, 6),
    ];
    for format in FORMATS {
        let log = written(format, every_event);
        let (summary, warnings) = read(&log);
        assert_eq!((figures(&summary), warnings), (EVERY_EVENT, vec![]), "{format:?}");
        for (pause, expected) in pauses(&log).iter().zip(expected) {
            let [before, after] =
                [pause.heap_before(), pause.heap_after()].map(|h| h.unwrap().used() >> 20);
            let ticks = pause.duration().as_micros() / 1250;
            assert_eq!(
                (pause.kind(), pause.cause().unwrap(), ticks, before, after),
                expected,
                "{format:?}"
            );
        }
    }
}

#[test]
fn logs_of_the_first_release_still_open() {
    let stored = [
        include_str!("../data/modern.xml"),
        include_str!("../data/old.xml"),
        include_str!("../data/unified.txt"),
        include_str!("../data/lines.jsonl"),
    ];
    for log in stored {
        assert_eq!(figures(&read(log).0), (2, 2, 5000, 2500));
    }
}

#[test]
fn json_lines_are_spelled_as_in_the_first_release() {
    let log = written(Format::JsonLines, |log| {
        let report = |event: Event| log.report(event.thread(Thread::new(1, "main")));
        let heap = |mib: u64| Heap::new(mib << 20, 64 << 20);
        report(Initialized::new("semispace").vm_args(["-Xmx64m"]).into());
        report(PauseStart::new(Cause::allocation(24), heap(60)).into());
        report(CollectionEnd::new(CollectionKind::Global, heap(9)).into());
        report(PauseEnd::new().into());
    });
    assert_eq!(
        log.lines().collect::<Vec<_>>(),
        include_str!("../data/lines.jsonl").lines().take(3).collect::<Vec<_>>()
    );
}

#[test]
fn a_log_without_pauses_is_still_a_log() {
    for format in FORMATS {
        assert_eq!(figures(&read(written(format, |_| {})).0), (0, 0, 0, 0));
    }
}

#[test]
fn a_collection_between_pauses_counts_where_the_format_can_say_so() {
    for (format, collections) in FORMATS.into_iter().zip([1, 1, 0, 1]) {
        let log = written(format, |log| {
            log.report(CollectionStart::new(heap(9)));
            log.report(CollectionEnd::new(CollectionKind::Global, heap(1)));
        });
        assert_eq!(figures(&read(log).0), (collections, 0, 0, 0));
    }
}

#[test]
fn only_the_old_format_adds_the_time_to_stop() {
    for (format, length) in FORMATS.into_iter().zip([5, 7, 5, 5]) {
        let log = written(format, |log| {
            let start = PauseStart::new(Cause::explicit(), heap(1)).time_to_stop(ms(2));
            log.report(Event::from(start).at(ms(10)));
            log.report(Event::from(PauseEnd::new()).at(ms(15)));
        });
        assert_eq!(pauses(&log)[0].duration(), ms(length));
    }
}

#[test]
fn names_stay_text() {
    let in_xml = AWKWARD.replace('\0', "\\u0000").replace('\x1b', "\\u001b");
    for (format, name) in
        FORMATS.into_iter().zip([Some(&*in_xml), Some(&in_xml), None, Some(AWKWARD)])
    {
        let log = written(format, every_event);
        assert!(!log.contains(|c: char| c.is_control() && c != '\n'), "{format:?}");
        assert_eq!(pauses(&log)[0].thread(), name);
    }
}

#[test]
fn conversion_keeps_the_figures() {
    for from in FORMATS {
        let log = written(from, every_event);
        for to in [Format::Unified, Format::JsonLines] {
            assert_eq!(figures(&read(converted(&log, to)).0), EVERY_EVENT);
        }
    }
    assert!(Converter::new(Format::Xml, Vec::new()).is_err());
}

#[test]
fn unified_text_invents_no_figure() {
    let untimed = "[GC remark, 0.0040000 secs]
[GC pause (young) 38123K->35456K(65536K), 0.0050000 secs]
[GC pause (young) 39999K->35001K(65536K), 0.0050000 secs]
[GC cleanup 41M->40M(64M), 0.0010000 secs]
";
    let all = |log: &str| {
        let it = read(log).0;
        (figures(&it), it.elapsed(), it.peak_heap(), it.allocation(), it.after_collections())
    };
    for log in [untimed, "[GC remark, 0.0040000 secs]\n"] {
        assert_eq!(all(&converted(log, Format::Unified)), all(log), "{log}");
    }
}

#[test]
fn a_heap_without_a_size_is_unknown() {
    let log = "[0.000s][info][gc,init] Version: jvmkit-0.1.0
[0.510s][info][gc] GC(0) Pause Init Mark 0K->0K(0K) 0.139ms
[0.535s][info][gc] GC(1) Pause Final Mark 0K->0K(0K) 0.127ms";
    let summary = read(log).0;
    assert_eq!((figures(&summary).1, summary.peak_heap(), summary.allocation()), (2, None, None));
}

fn plot(title: &str, log: &str) -> String {
    let mut plot = Plot::new(title);
    Reader::new(log.as_bytes()).unwrap().for_each(|entry| plot.add(&entry.unwrap()));
    plot.to_string()
}

#[test]
fn names_stay_text_in_a_plot() {
    let svg = plot(AWKWARD, &written(Format::JsonLines, every_event));
    assert_eq!(svg.matches("&lt;a b='c'&gt;&amp;amp;&quot;").count(), 2 + 6);
    assert!(!svg.contains("<a ") && !svg.contains(|c: char| c.is_control() && c != '\n'));
}

#[test]
fn a_long_log_is_plotted_with_few_bars_and_keeps_its_longest_pause() {
    let line = |n| {
        format!("[{n}s][gc] GC({n}) Pause Young 2M->1M(4M) {}ms\n", if n == 3333 { 77 } else { 1 })
    };
    let svg = plot("long", &(1..6000).map(line).collect::<String>());
    assert!((1000..=2000).contains(&svg.matches("ms: Young").count()));
    assert!(svg.contains("77.000 ms: Young"));
    assert!(!plot("empty", "[0.1s][info][gc] Using G1").contains("NaN"));
}

#[test]
fn a_plot_has_a_panel_for_what_the_log_has() {
    use crate::concurrent::{SAFEPOINTS, SHENANDOAH, ZGC};
    let panels = |log| {
        let svg = plot("", log);
        let headings = svg.split("font-weight=\"bold\">").skip(1);
        headings.map(|rest| &rest[..rest.find([' ', '<']).unwrap()]).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(panels(ZGC), "Heap Concurrent Pause Stall");
    assert_eq!(panels(SHENANDOAH), "Heap Concurrent Pause");
    assert_eq!(panels(SAFEPOINTS), "Stopped");
    assert!(plot("", SAFEPOINTS).contains("does not record pauses"));
}

#[test]
fn a_date_stays_before_the_year_10_000() {
    let log = written(Format::JsonLines, |log| {
        let far = ms(1 << 50);
        log.report(Event::from(PauseStart::new(Cause::explicit(), heap(1))).at(far));
        log.report(Event::from(PauseEnd::new()).at(far));
    });
    assert!(log.contains(r#""timestamp":"9999-12-31T"#), "{log}");
}
