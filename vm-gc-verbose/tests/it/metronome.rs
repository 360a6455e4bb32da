//! A real-time collector's events, and OpenJ9's records of them.

use vm_gc_verbose::Format;
use vm_gc_verbose::event::{Cause, PauseEnd, PauseStart, Phase};

use crate::sample::{heap, real_time};
use crate::support::*;

#[test]
fn every_format_keeps_the_count_the_total_and_the_longest() {
    for format in FORMATS {
        let log = written(format, real_time);
        for log in
            [converted(&log, Format::JsonLines), converted(&log, Format::Unified), log.clone()]
        {
            let (summary, warnings) = read(&log);
            let (_, pauses, total, max) = figures(&summary);
            assert_eq!((pauses, total, max, warnings), (251, 775_000, 25_000, vec![]), "{log}");
            assert_eq!(counts(summary.kinds()), [("Full", 1), ("Quantum", 250)]);
            assert_eq!(summary.causes().get("Allocation Failure").unwrap().total(), ms(25));
        }
        let summary = read(&log).0;
        assert_eq!((summary.collections(), summary.peak_heap()), (2, Some(61 << 20)), "{format:?}");
    }
}

#[test]
fn a_heartbeat_ends_with_its_second_or_its_phase() {
    let log = written(Format::Xml, real_time);
    let quanta =
        log.lines().filter_map(|line| line.split_once("<quanta quantumCount=")?.1.get(..24));
    let expected = [
        r#""101" quantumType="mark""#,
        r#""99" quantumType="mark" "#,
        r#""50" quantumType="sweep""#,
    ];
    assert_eq!(quanta.collect::<Vec<_>>(), expected);
    assert_eq!(counts(read(log).0.cycles()), [("Metronome", 1)]);
}

#[test]
fn the_last_heartbeat_is_written_as_the_log_ends() {
    for format in FORMATS {
        let log = written(format, |log| {
            log.report(PauseStart::new(Cause::quantum(Phase::Mark), heap(9)));
            log.report(PauseEnd::new());
        });
        let (summary, warnings) = read(log);
        assert_eq!((figures(&summary).1, warnings), (1, vec![]), "{format:?}");
    }
}

#[test]
fn the_oldest_logs_count_collections_by_their_triggers() {
    let log = r#"<verbosegc version="1">
<gc type="trigger start" id="1" timestamp="Tue Sep 27 09:41:55 2011" intervalms="0.000" />
<gc type="heartbeat" id="1" timestamp="Tue Sep 27 09:41:56 2011" intervalms="1003.000">
  <summary quantumcount="171">
    <quantum minms="0.100" meanms="0.470" maxms="0.599" />
    <heap minfree="1000" meanfree="2000" maxfree="3000" />
    <immortal minfree="1" meanfree="1" maxfree="1" />
  </summary>
</gc>
<gc type="trigger end" id="1" timestamp="Tue Sep 27 09:41:56 2011" intervalms="1003.000" />
<gc type="synchgc" id="1" timestamp="Tue Sep 27 09:41:59 2011" intervalms="2000.000">
  <details reason="system garbage collect" /><duration timems="12.000" />
</gc>
</verbosegc>"#;
    let (summary, warnings) = read(log);
    assert_eq!((figures(&summary), warnings), ((2, 172, 171 * 470 + 12_000, 12_000), vec![]));
    assert_eq!(counts(summary.causes()), [("System.gc()", 1), ("Time Slice", 171)]);
}

#[test]
fn a_heartbeat_has_at_most_65_535_quanta() {
    let pauses = |count: u32| {
        let quanta = format!(
            r#"<quanta quantumCount="{count}" minTimeMs="1" meanTimeMs="1" maxTimeMs="1"/>"#
        );
        let summary = read(format!("<verbosegc>\n<gc-op type=\"heartbeat\">{quanta}</gc-op>\n")).0;
        (figures(&summary).1, summary.unread_pauses())
    };
    assert_eq!([65_535, 65_536].map(pauses), [(65_535, 0), (0, 1)]);
}
