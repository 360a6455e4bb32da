//! The hand-over of buffers, and snaps beside a writer, in every order that loom finds.

#![cfg(loom)]

use loom::thread;
use vm_trace::__private::models::{Owner, Writer};

fn model(test: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(test);
}

#[test]
fn a_snap_beside_a_writer_sees_whole_records_without_a_gap() {
    model(|| {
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
    model(|| {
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
    model(|| {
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
