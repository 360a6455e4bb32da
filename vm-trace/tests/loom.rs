//! Buffers, their hand-over and shutdown under loom. Each model tries the orders that need at most
//! its number of preemptions.

#![cfg(loom)]

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};

use loom::sync::atomic::AtomicUsize;
use loom::sync::atomic::Ordering::Relaxed;
use loom::thread;
use vm_trace::__private::models::{Found, Owner, Writer, set_ticks};
use vm_trace::catalog::Catalog;
use vm_trace::format::Trace;
use vm_trace::{Engine, Value};

mod trace {
    include!("demo/wire.rs");
}

fn model(preemptions: usize, test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        set_ticks(1 << 32);
        test();
    });
}

#[test]
fn a_snap_beside_a_writer_sees_whole_records_without_a_gap() {
    model(3, || {
        let (mut owner, observer) = Owner::new(None);
        let writing = thread::spawn(move || (0..5).for_each(|number| owner.write(number)));
        let seen = observer.snap().numbers;
        assert!(seen.windows(2).all(|pair| pair[1] == pair[0] + 1), "{seen:?}");
        writing.join().unwrap();
        assert_eq!(observer.snap().numbers, [2, 3, 4]);
    });
}

#[test]
fn a_flush_beside_a_writer_hands_each_record_over_once_and_in_order() {
    model(3, || {
        let writer = Writer::new(10);
        let (mut owner, observer) = Owner::new(Some(&writer));
        let writing = thread::spawn(move || {
            (0..3).for_each(|number| owner.write(number));
            owner.end();
        });
        observer.flush();
        writing.join().unwrap();
        assert_eq!(writer.close(), 0);
        assert_eq!(writer.run().numbers, [0, 1, 2]);
    });
}

#[test]
fn with_a_full_queue_each_record_is_written_or_reported_as_lost() {
    model(3, || {
        let writer = Writer::new(1);
        let (mut owner, _) = Owner::new(Some(&writer));
        let draining = thread::spawn({
            let writer = writer.clone();
            move || writer.run()
        });
        (0..7).for_each(|number| owner.write(number));
        owner.end();
        let counted = writer.close();
        let found = draining.join().unwrap();
        assert!(found.numbers.is_sorted_by(|a, b| a < b), "{found:?}");
        assert_eq!(found.numbers.len() as u64 + found.lost, 7);
        assert_eq!(found.lost, counted);
    });
}

/// The low half of the ticks wraps within a page, between two pages, and within the next.
const TIMES: [u64; 5] = [(2 << 32) - 1, 2 << 32, (3 << 32) + 5, (4 << 32) + 1, (4 << 32) + 2];

fn write_across_wraps(owner: &mut Owner) {
    for (number, ticks) in (0..).zip(TIMES) {
        set_ticks(ticks);
        owner.write(number);
    }
}

#[track_caller]
fn assert_dated_rightly(found: &Found) {
    assert!(found.numbers.windows(2).all(|pair| pair[1] == pair[0] + 1), "{found:?}");
    assert_eq!(found.ticks, Vec::from_iter(found.numbers.iter().map(|&it| TIMES[it as usize])));
}

#[test]
fn a_snap_beside_a_wrap_of_the_ring_and_of_the_timer_dates_each_record_rightly() {
    model(3, || {
        let (mut owner, observer) = Owner::new(None);
        let writing = thread::spawn(move || write_across_wraps(&mut owner));
        assert_dated_rightly(&observer.snap());
        writing.join().unwrap();
        let last = observer.snap();
        assert_dated_rightly(&last);
        assert_eq!(last.numbers, [2, 3, 4]);
    });
}

#[test]
fn a_flush_beside_a_wrap_of_the_tape_and_of_the_timer_dates_each_record_rightly() {
    model(3, || {
        let writer = Writer::new(10);
        let (mut owner, observer) = Owner::new(Some(&writer));
        let writing = thread::spawn(move || {
            write_across_wraps(&mut owner);
            owner.end();
        });
        observer.flush();
        writing.join().unwrap();
        assert_eq!(writer.close(), 0);
        let found = writer.run();
        assert_dated_rightly(&found);
        assert_eq!(found.numbers.len(), TIMES.len());
    });
}

/// A sink whose bytes count once they are flushed.
#[derive(Default)]
struct Disk {
    pending: Vec<u8>,
    stored: Arc<Mutex<Vec<u8>>>,
}

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stored.lock().unwrap().append(&mut self.pending);
        Ok(())
    }
}

/// Models a whole engine, with its writer's thread. `test` shuts it down, and returns the file as
/// it was at each moment that matters. The result is the lists of numbers that those files held.
fn model_engine(
    preemptions: usize,
    test: fn(Arc<Engine>, Arc<Mutex<Vec<u8>>>) -> Vec<Vec<u8>>,
) -> BTreeSet<Vec<i64>> {
    // A component serves one engine at a time.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let (sender, files) = std::sync::mpsc::channel();
    model(preemptions, move || {
        let disk = Disk::default();
        let stored = disk.stored.clone();
        let builder = Engine::builder().components(&[&trace::WIRE]).sink(disk);
        let engine = builder.options("maximal=wire,buffers=1000").build().unwrap();
        sender.send(test(Arc::new(engine), stored)).unwrap();
    });

    let catalog = Catalog::parse(trace::CATALOG, "demo").unwrap();
    let numbers = |file| {
        let mut trace = Trace::from_bytes(file).unwrap();
        let mut records = trace.records(&catalog);
        let numbers = records.by_ref().filter_map(|record| match record.unwrap().values().next() {
            Some(Value::Signed(number)) => Some(number),
            _ => None,
        });
        let numbers = numbers.collect();
        assert!(records.warnings().is_empty(), "{:?}", records.warnings());
        numbers
    };
    files.try_iter().flatten().map(numbers).collect()
}

#[test]
fn shutdown_saves_the_earlier_records_of_a_thread_that_goes_on_or_ends() {
    let seen = model_engine(2, |engine, stored| {
        let thread = engine.attach_thread("t");
        trace::Pair!(thread, 0, 0);
        let thread = thread.unmount().unwrap();
        // Loom does not see the tracepoint's switch. This has it try both orders around that.
        let switch = Arc::new(AtomicUsize::new(0));
        let touch_switch = move || switch.fetch_add(1, Relaxed);
        let ending = thread::spawn({
            let touch_switch = touch_switch.clone();
            move || {
                let thread = thread.mount();
                touch_switch();
                trace::Pair!(thread, 1, 0);
            }
        });
        touch_switch();
        // The record that races with it may be counted as lost.
        let _ = engine.shutdown();
        let file = stored.lock().unwrap().clone();
        ending.join().unwrap();
        vec![file]
    });
    assert_eq!(seen, [vec![0], vec![0, 1]].into());
}

#[test]
fn each_of_two_shutdowns_returns_only_when_the_file_is_whole() {
    let seen = model_engine(2, |engine, stored| {
        let thread = engine.attach_thread("t");
        trace::Pair!(thread, 0, 0);
        let shut_down = move || {
            engine.shutdown().unwrap();
            stored.lock().unwrap().clone()
        };
        let exit_hook = thread::spawn(shut_down.clone());
        vec![shut_down(), exit_hook.join().unwrap()]
    });
    assert_eq!(seen, [vec![0]].into());
}
