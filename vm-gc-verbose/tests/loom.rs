//! Appending, detaching and shutting down. Run with `cargo xtask loom vm-gc-verbose`.
#![cfg(loom)]

use std::sync::{Arc, Mutex};
use std::time::Duration;

use loom::thread;
use vm_gc_verbose::event::{CustomEvent, Earlier, Event, Note, Thread};
use vm_gc_verbose::{Agent, Format, GcLog, GcLogBuilder};

type Seen = Arc<Mutex<Vec<u8>>>;

/// Notes the order of consumption. Odd numbers end the chain.
#[derive(Debug)]
struct Numbered(u8, Seen);

impl CustomEvent for Numbered {
    fn ends_chain(&self) -> bool {
        self.0 % 2 == 1
    }

    fn consume(&self, _: Earlier<'_>) -> Option<Note> {
        self.1.lock().unwrap().push(self.0);
        None
    }
}

/// Two threads each report two of the numbers. Returns those consumed, and the chains lost.
fn race(options: impl Fn(GcLogBuilder) -> GcLogBuilder, numbers: [[u8; 2]; 2]) -> (Vec<u8>, u64) {
    let builder = GcLog::builder().agent(Agent::callback(Format::Unified, |_| {}));
    let log = Arc::new(options(builder).timeout(Duration::MAX).build().unwrap());
    let seen = Seen::default();
    let [first, second] = numbers.map(|numbers| {
        let (log, seen) = (Arc::clone(&log), Arc::clone(&seen));
        move || {
            for number in numbers {
                log.report(
                    Event::from(Numbered(number, Arc::clone(&seen))).thread(Thread::default()),
                );
            }
        }
    });
    let other = thread::spawn(first);
    second();
    other.join().unwrap();
    assert_eq!(log.shutdown().is_ok(), log.lost_records() == 0);
    (seen.lock().unwrap().clone(), log.lost_records())
}

fn assert_complete_and_in_order((seen, lost): (Vec<u8>, u64)) {
    let (low, high): (Vec<u8>, Vec<u8>) = seen.iter().partition(|&&number| number < 3);
    assert_eq!((low, high, lost), (vec![0, 1], vec![3, 4], 0));
}

/// With a third thread, only interleavings of at most three preemptions are tried.
fn bounded(check: fn()) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(check);
}

/// No bound on preemptions.
#[test]
fn no_event_falls_between_append_and_detach() {
    loom::model(|| {
        assert_complete_and_in_order(race(|log| log.queue_capacity(1), [[0, 1], [3, 4]]))
    });
}

#[test]
fn the_background_writer_gets_every_event() {
    bounded(|| assert_complete_and_in_order(race(|log| log.background(true), [[0, 1], [3, 4]])));
}

#[test]
fn a_chain_is_either_written_or_counted_as_lost() {
    bounded(|| {
        let (seen, lost) = race(|log| log.background(true).queue_capacity(1), [[1, 3], [5, 7]]);
        assert_eq!(seen.len() as u64 + lost, 4);
    });
}

/// No bound on preemptions.
#[test]
fn turning_the_log_on_cannot_undo_a_shutdown() {
    loom::model(|| {
        let agent = Agent::callback(Format::Unified, |_| {});
        let log = Arc::new(GcLog::builder().agent(agent).timeout(Duration::MAX).build().unwrap());
        log.set_enabled(false);
        let other = Arc::clone(&log);
        let other = thread::spawn(move || other.set_enabled(true));
        log.shutdown().unwrap();
        other.join().unwrap();
        assert!(!log.is_enabled());
    });
}
