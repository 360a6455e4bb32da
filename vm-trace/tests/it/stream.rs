use std::io::{self, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Instant;

use vm_trace::ErrorKind;

use crate::support::{Contents, Shared, Turn};
use crate::trace;

#[test]
fn nothing_is_lost_when_threads_end_panic_or_outlive_the_engine() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all,buffers=1k,output=DIR/t%p.trc");
    let work = |name: &str| {
        let thread = engine.attach_thread(name);
        (0..500).for_each(|number| trace::Pair!(thread, number, 0));
        thread
    };
    let _running = work("running");
    thread::scope(|scope| {
        scope.spawn(|| drop(work("ending")));
        scope.spawn(|| (0..20).for_each(|_| engine.flush().unwrap()));
        let panicking = scope.spawn(|| {
            let _thread = work("panicking");
            std::panic::resume_unwind(Box::new(()));
        });
        panicking.join().unwrap_err();
    });
    engine.shutdown().unwrap();
    for name in ["running", "ending", "panicking"] {
        let mut contents = turn.read(&format!("t{}.trc", std::process::id()));
        contents.records.retain(|record| record.thread_name() == name);
        assert_eq!(contents.numbers(), Vec::from_iter(0..500));
        assert_eq!(contents.warnings, [""; 0]);
    }
}

#[test]
fn records_of_every_length_come_back_whole() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all,buffers=1000,output=DIR/t.trc");
    let thread = engine.attach_thread("main");
    let lengths = (220..260).chain(840..940).chain(1820..1870).chain([32_767, 0]);
    lengths.clone().for_each(|length| trace::Line!(thread, length, "x".repeat(length as usize)));
    engine.shutdown().unwrap();
    let contents = turn.read("t.trc");
    let expected = lengths.map(|length| format!("{length} {}", "x".repeat(length as usize)));
    assert!(contents.messages().into_iter().eq(expected));
    assert_eq!(contents.warnings, [""; 0]);
}

#[test]
fn strings_and_records_are_cut_at_their_limits() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all,output=DIR/t.trc");
    let (thread, long) = (engine.attach_thread("main"), "x".repeat(40_000));
    trace::Texts!(thread, b'c', long, "", 1);
    trace::Texts!(thread, b'c', long, long, 2);
    engine.shutdown().unwrap();
    let messages = turn.read("t.trc").messages();
    assert_eq!(messages[0], format!("c <{}> <> 100% 1", &long[..32_767]));
    assert!(messages[1].ends_with("x<missing in trace>> 100% <missing in trace>"));
    assert_eq!(messages[1].matches('x').count(), 65_527 - 20);
}

#[test]
fn a_size_limit_and_generations_keep_the_latest_records() {
    for (output, files) in [("{DIR/t.trc,8k}", 1), ("{DIR/t#.trc,4k,3}", 3)] {
        let turn = Turn::take();
        let engine = turn.engine(&format!("maximal=all,buffers=1k,output={output}"));
        (0..2000).for_each(|number| trace::PairHere!(number, 0));
        engine.shutdown().unwrap();
        let sizes: Vec<_> = turn.files("t").iter().map(|it| it.metadata().unwrap().len()).collect();
        assert!(sizes.len() == files && sizes.iter().sum::<u64>() < 15 << 10, "{sizes:?}");
        let numbers = turn.read("t").numbers();
        assert!(numbers.len() > 200);
        assert_eq!(numbers, Vec::from_iter(numbers[0]..2000));
    }
}

#[test]
fn exceptions_can_have_a_file_of_their_own() {
    let turn = Turn::take();
    let engine = turn.engine("exception=wire.1,exception.output=DIR/e.trc");
    trace::PairHere!(1, 0);
    drop(engine);
    assert_eq!(turn.read("e.trc").numbers(), [1]);
}

/// A disk that hangs in its first write until the test lets it go.
struct Hanging(Option<Arc<Barrier>>, Shared);

impl Write for Hanging {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.take().map(|gate| gate.wait());
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn with_a_hanging_disk_the_vm_goes_on_and_the_loss_is_counted_and_shown() {
    let turn = Turn::take();
    for (buffers, backlog, count) in [("nodynamic", 256 << 10, 200), ("dynamic", 32 << 20, 1100)] {
        let (gate, file) = (Arc::new(Barrier::new(2)), Shared::default());
        let builder = turn.builder(&format!("maximal=all,buffers={{64k,{buffers}}}"));
        let engine = builder.sink(Hanging(Some(gate.clone()), file.clone())).build().unwrap();
        let (thread, text) = (engine.attach_thread("main"), "x".repeat(32_000));
        (0..count).for_each(|number| trace::Texts!(thread, b'c', "", text, number));
        gate.wait();
        assert_eq!(engine.shutdown().unwrap_err().kind(), ErrorKind::RecordsLost);
        let lost = engine.lost_records();
        assert!(file.bytes().len() < backlog + (128 << 10));
        let contents = Contents::of_bytes(file.bytes());
        assert!(lost > 0);
        assert_eq!(contents.lost(), lost);
        let kept = contents.records.iter().filter(|it| it.component() == "wire").count();
        assert_eq!(kept as u64 + lost, count as u64);
        assert!(contents.warnings[0].contains("drop records"));
    }
}

#[test]
fn an_automatic_snap_waits_5_seconds_for_a_hanging_disk() {
    let (turn, gate) = (Turn::take(), Arc::new(Barrier::new(2)));
    let builder = turn.builder("maximal=all,trigger=tpnid{wire.1,snap}");
    let _engine = builder.sink(Hanging(Some(gate.clone()), Shared::default())).build().unwrap();
    let start = Instant::now();
    trace::PairHere!(1, 0);
    let waited = start.elapsed();
    gate.wait();
    assert!((5..60).contains(&waited.as_secs()), "{waited:?}");
    assert_eq!(turn.read("Snap.").numbers(), [1]);
}

/// A disk with a number of free bytes.
struct Filling(Arc<AtomicUsize>, Shared);

impl Write for Filling {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.load(Relaxed).min(bytes.len()) {
            0 => Err(io::ErrorKind::StorageFull.into()),
            count => {
                self.0.fetch_sub(count, Relaxed);
                self.1.write(&bytes[..count])
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_disk_that_fills_and_is_freed_leaves_a_gap_that_is_accounted_for() {
    let turn = Turn::take();
    for free in [0, 100, 5000] {
        let (free, file) = (Arc::new(AtomicUsize::new(free)), Shared::default());
        let builder =
            turn.builder("maximal=all,buffers=1k").sink(Filling(free.clone(), file.clone()));
        let engine = builder.build().unwrap();
        (0..1000).for_each(|number| trace::PairHere!(number, 0));
        let full = ErrorKind::Io(io::ErrorKind::StorageFull);
        assert_eq!(engine.flush().unwrap_err().kind(), full);
        free.store(usize::MAX, Relaxed);
        trace::PairHere!(1000, 0);
        for _ in ["the VM's own call", "its exit hook"] {
            assert_eq!(engine.shutdown().unwrap_err().kind(), full);
        }
        let contents = Contents::of_bytes(file.bytes());
        assert_eq!(contents.numbers().last(), Some(&1000));
        assert_eq!(contents.lost(), engine.lost_records());
        assert_eq!(contents.numbers().len() as u64 + contents.lost(), 1001);
    }
}
