//! How events consume each other, and what ends a chain.

use std::thread;

use vm_gc_verbose::event::*;
use vm_gc_verbose::{Agent, Format, GcLog};

use crate::sample::heap;
use crate::support::*;

fn card_cleaning(format: Format, start: Option<(u64, u64)>, (at, overflows): (u64, u64)) -> String {
    written(format, |log| {
        if let Some((at, overflows)) = start {
            let start = PhaseStart::new(Phase::FinalCardCleaning).work_stack_overflows(overflows);
            log.report(Event::from(start).at(ms(at)));
        }
        let end = PhaseEnd::new(Phase::FinalCardCleaning).cards(12).bytes(345);
        log.report(Event::from(end.work_stack_overflows(overflows)).at(ms(at)));
    })
}

#[test]
fn a_start_prints_nothing_and_does_not_end_the_chain() {
    let buffer = Buffer::default();
    let log = log_to(Agent::writer(Format::OldXml, buffer.clone()));
    log.report(Notice::excessive_gc());
    log.report(PhaseStart::new(Phase::FinalCardCleaning));
    assert_eq!(buffer.text(), "");
    log.shutdown().unwrap();
    assert_eq!(buffer.text(), written(Format::OldXml, |log| log.report(Notice::excessive_gc())));
}

#[test]
fn the_end_takes_the_time_of_its_start_and_warns_only_if_the_count_rose() {
    let expected = r#"<con event="final card cleaning">
  <stats cardscleaned="12" traced="345" durationms="4.000" />
  <warning details="concurrent work stack overflow" count="5" />
</con>"#;
    assert!(card_cleaning(Format::OldXml, Some((10, 3)), (14, 5)).contains(expected));
    for format in FORMATS {
        for (count, warns) in [(2, false), (3, false), (4, true)] {
            assert_eq!(
                card_cleaning(format, Some((10, 3)), (14, count)).contains("warning"),
                warns
            );
        }
    }
}

#[test]
fn a_missing_start_or_a_backward_clock_gives_zero_and_a_warning() {
    for (start, warning) in
        [(None, "without its start"), (Some((20, 9)), "clock error detected in stats durationms")]
    {
        let log = card_cleaning(Format::OldXml, start, (14, 9));
        assert!(
            log.contains(warning)
                && log.contains(r#"durationms="0.000""#)
                && !log.contains("overflow")
        );
    }
}

#[test]
fn unmatched_pauses_are_written_with_a_warning() {
    let log = written(Format::Xml, |log| {
        log.report(PauseEnd::new());
        log.report(PauseStart::new(Cause::explicit(), heap(1)));
        simple_pauses(log, 1);
        log.report(PauseStart::new(Cause::explicit(), heap(1)));
    });
    assert_eq!(figures(&read(&log).0), (1, 4, 2500, 2500));
    assert_eq!(
        (log.matches("without its start").count(), log.matches("without its end").count()),
        (1, 2)
    );
}

#[test]
fn like_resizes_merge_up_to_the_end_of_the_collection() {
    let log = written(Format::OldXml, |log| {
        let resize =
            |from, to, why| log.report(HeapResize::new(Space::Tenure, from, to, why).took(ms(1)));
        log.report(PauseStart::new(Cause::explicit(), heap(1)));
        resize(10, 20, "full");
        resize(20, 21, "other");
        resize(21, 51, "full");
        log.report(CollectionEnd::new(CollectionKind::Global, heap(1)));
        resize(51, 52, "full");
        log.report(PauseEnd::new());
    });
    assert_eq!(log.matches("<expansion").count(), 3);
    assert!(log.contains(r#"amount="40" newsize="51" timetaken="2.000" reason="full""#));
}

#[test]
fn a_vm_adds_events_of_its_own() {
    #[derive(Debug)]
    struct Start(u64);
    impl CustomEvent for Start {}

    #[derive(Debug)]
    struct End;
    impl CustomEvent for End {
        fn ends_chain(&self) -> bool {
            true
        }

        fn consume(&self, earlier: Earlier<'_>) -> Option<Note> {
            let (start, took) = earlier.nearest::<Start>()?;
            Some(Note::new("dedup").number("from", start.0).duration("ms", took))
        }
    }

    let buffer = Buffer::default();
    let log = log_to(Agent::writer(Format::JsonLines, buffer.clone()));
    log.report(Start(1));
    log.report(Start(2));
    log.report(End);
    log.report(End);
    assert_eq!(buffer.text().lines().count(), 2);
    assert!(buffer.text().contains(r#"[{"dedup":{"from":2,"ms":1.250}}]"#));
}

#[test]
fn a_chain_and_a_pause_are_bounded() {
    let flood = |log: &GcLog| (0..4096).for_each(|_| log.report(Notice::warning("flood")));
    let buffer = Buffer::default();
    let log = log_to(Agent::writer(Format::OldXml, buffer.clone()));
    flood(&log);
    assert_eq!(buffer.text().matches("flood").count(), 4096);

    let text = written(Format::OldXml, |log| {
        log.report(PauseStart::new(Cause::explicit(), heap(1)));
        flood(log);
        flood(log);
        log.report(CollectionEnd::new(CollectionKind::Global, heap(1)));
        log.report(PauseEnd::new());
    });
    assert_eq!((text.matches("flood").count(), read(&text).0.collections()), (4096, 1));
    assert!(text.contains(r#"too many events in one pause" count="8193""#));
}

#[test]
fn open_pauses_are_bounded() {
    let buffer = Buffer::default();
    let log = log_to(Agent::writer(Format::JsonLines, buffer.clone()));
    for id in 0..=1024 {
        log.report(
            Event::from(PauseStart::new(Cause::explicit(), heap(1))).thread(Thread::new(id, "")),
        );
    }
    log.flush().unwrap();
    assert_eq!(pauses(&buffer.text()).len(), 1);
}

#[test]
fn the_pauses_of_eight_threads_all_arrive_whole() {
    for background in [false, true] {
        let buffer = Buffer::default();
        let agent = Agent::writer(Format::Xml, buffer.clone());
        let log = GcLog::builder()
            .agent(agent)
            .background(background)
            .timeout(ms(600_000))
            .build()
            .unwrap();
        let work = |id: u64| {
            for round in 0..100 {
                log.report(PauseStart::new(Cause::explicit(), Heap::new(id, 1000)));
                thread::yield_now();
                log.report(CollectionEnd::new(
                    CollectionKind::Global,
                    Heap::new(id * 100 + round, 1000),
                ));
                log.report(PauseEnd::new());
            }
        };
        thread::scope(|scope| (0..8).for_each(|id| drop(scope.spawn(move || work(id)))));
        log.shutdown().unwrap();

        let mut rounds = [0; 8];
        for pause in pauses(&buffer.text()) {
            let id = pause.heap_before().unwrap().used();
            assert_eq!(pause.heap_after().unwrap().used(), id * 100 + rounds[id as usize]);
            rounds[id as usize] += 1;
        }
        assert_eq!(rounds, [100; 8]);
    }
}

#[test]
fn a_log_can_be_off() {
    let silent = GcLog::default();
    silent.set_enabled(true);
    assert!(!silent.is_enabled());
    let log = written(Format::Xml, |log| {
        log.set_enabled(false);
        simple_pauses(log, 3);
        log.set_enabled(true);
        simple_pauses(log, 1);
    });
    assert_eq!(pauses(&log).len(), 1);
}

#[test]
fn what_begins_in_a_pause_may_end_after_it() {
    let log = written(Format::Unified, |log| {
        let report = |event: Event, millis| log.report(event.at(ms(millis)));
        report(PauseStart::new(Cause::explicit(), heap(60)).into(), 10);
        report(CollectionStart::new(heap(60)).into(), 11);
        report(PhaseStart::new(Phase::ConcurrentSweep).into(), 12);
        report(PauseEnd::new().into(), 13);
        report(PhaseEnd::new(Phase::ConcurrentSweep).into(), 42);
        report(CollectionEnd::new(CollectionKind::Global, heap(10)).into(), 51);
    });
    assert!(log.contains("concurrent-sweep duration_ms=30.000"), "{log}");
    assert!(log.contains(r#"collection type="global" duration_ms=40.000"#), "{log}");
    assert!(!log.contains("warning"), "{log}");
}

#[test]
fn a_closed_log_stays_off() {
    let log = log_to(Agent::writer(Format::Xml, Buffer::default()));
    log.shutdown().unwrap();
    log.set_enabled(true);
    assert!(!log.is_enabled());
}

#[test]
fn a_name_cannot_reorder_its_line() {
    for format in FORMATS {
        let log = written(format, |log| log.report(Notice::warning("a\u{2067}b")));
        assert!(log.contains(r"a\u2067b"), "{log}");
    }
}
