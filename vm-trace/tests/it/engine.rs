use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::{fs, ptr, thread};

use vm_trace::{ErrorKind, Value};

use crate::support::{Contents, Shared, Turn};
use crate::trace;

/// The expected lines are those of glibc's `printf`.
#[test]
fn arguments_come_back_as_printf_shows_them() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all");
    let thread = engine.attach_thread("main");
    trace::Integers!(thread, -3, u16::MAX, i32::MIN, u32::MAX, i64::MIN, u64::MAX, -1, 7);
    trace::Widths!(thread, 42, 42, -42, 7, 0xab, 255, 8, "ab", "abc");
    trace::Reals!(thread, 0.5, -2.125, 1234.5678, 1e10, 0.00001234);
    trace::Reals!(thread, f64::INFINITY, f64::NAN, 0.0, 100000.0, 999999.9);
    trace::Texts!(thread, b'x', String::from("a\0b"), "é\0", 5);
    trace::Texts!(thread, b'y', None::<&str>, None::<&str>, 6);
    trace::Pointers!(thread, 0xbeef, ptr::null::<u8>());
    assert_eq!(
        Contents::of_snap(&engine).messages(),
        [
            "-3 65535 -2147483648 4294967295 -9223372036854775808 ffffffffffffffff -1 7",
            "[   42] [42   ] [-0042] [+007] [000000AB] [0xff] [010] [ab  ] [ab]",
            "0.500000    -2.12 1.234568e+03 1e+10 1.234E-05",
            "inf      nan 0.000000e+00 100000 1E+06",
            "x <a?b> <é\0> 100% 5",
            "y <[Null Pointer]> <> 100% 6",
            "0xbeef 0x0",
        ]
    );
}

#[test]
fn arguments_are_evaluated_only_while_the_tracepoint_is_on() {
    let turn = Turn::take();
    let engine = turn.engine("");
    let thread = engine.attach_thread("main");
    let mut evaluated = 0;
    let mut next = || {
        evaluated += 1;
        evaluated
    };
    trace::Pair!(thread, next(), 0);
    assert!(!trace::TrcEnabled_Line());
    engine.configure("maximal=all").unwrap();
    assert!(trace::TrcEnabled_Line() && !trace::TrcEnabled_Costly());
    trace::Costly!(thread, next());
    trace::Pair!(thread, next(), 0);
    engine.configure("none,minimal=wire").unwrap();
    trace::Pair!(thread, 8, 9);
    assert_eq!(Contents::of_snap(&engine).messages(), ["a=1 b=0", "a=??? b=???"]);
}

#[test]
fn noenv_uses_the_attached_thread_or_attaches_one() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all");
    let main = engine.attach_thread_with_id(&"é".repeat(300), 0x77);
    trace::PairHere!(1, 0);
    trace::Helper!(main, 2);
    let helper = thread::Builder::new().name("native".into()).spawn(|| trace::PairHere!(3, 0));
    helper.unwrap().join().unwrap();
    let records = Contents::of_snap(&engine).records;
    assert_eq!((records[0].thread_id(), records[0].thread_name()), (0x77, &*"é".repeat(256)));
    assert_eq!((records[1].component(), records[1].parent()), ("util", Some("wire")));
    assert_eq!(records[2].thread_name(), "native");
    assert_eq!(records[3].message(), "***** Thread ended *****");
}

#[test]
fn a_component_serves_one_engine_at_a_time() {
    let turn = Turn::take();
    let first = turn.engine("maximal=all");
    trace::PairHere!(1, 0);
    assert_eq!(turn.builder("").build().unwrap_err().kind(), ErrorKind::Unavailable);
    first.shutdown().unwrap();
    assert!(trace::WIRE.destinations().all(|bits| bits == 0));
    assert_eq!(first.configure("maximal=all").unwrap_err().kind(), ErrorKind::Unavailable);
    let second = turn.engine("maximal=all");
    trace::PairHere!(2, 0);
    assert_eq!(Contents::of_snap(&second).numbers(), [2]);
}

#[test]
fn snaps_beside_a_writer_hold_its_latest_records_without_a_gap() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all,buffers=1k");
    let done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            (0..20_000).for_each(|number| trace::PairHere!(number, 0));
            done.store(true, Relaxed);
        });
        while !done.load(Relaxed) {
            let snap = Contents::of_snap(&engine);
            assert_eq!(snap.warnings, [""; 0]);
            assert!(snap.numbers().windows(2).all(|pair| pair[1] == pair[0] + 1));
        }
    });
    let last = Contents::of_snap(&engine).numbers();
    assert!(last.len() > 30 && last.ends_with(&[19_999]), "{last:?}");
}

#[test]
fn a_ring_keeps_the_last_64_ended_threads_and_cuts_what_exceeds_a_buffer() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all,buffers=1k");
    (0..70)
        .for_each(|number| trace::Line!(engine.attach_thread("brief"), number, "x".repeat(2000)));
    let snap = Contents::of_snap(&engine);
    assert_eq!(snap.numbers(), Vec::from_iter(6..70));
    assert!(snap.messages()[0].ends_with("xxx<missing in trace>"));
}

#[test]
fn print_count_exception_and_external() {
    let turn = Turn::take();
    let (console, heard) = (Shared::default(), Arc::new(Mutex::new(Vec::new())));
    let listener = {
        let heard = heard.clone();
        move |hit: &vm_trace::Hit<'_>| {
            heard.lock().unwrap().push((hit.name(), hit.values().next() == Some(Value::Signed(1))));
            trace::Enter!(hit.thread(), 2);
        }
    };
    let options = "iprint=wire,count=wire{entry},exception=wire{exception},external=wire{entry}";
    let engine = turn.builder(options).console(console.clone()).listener(listener).build().unwrap();
    let thread = engine.attach_thread("main");
    trace::Enter!(thread, 1);
    trace::Throw!(thread);
    trace::Leave!(thread, 2);
    trace::Line!(thread, 0, "\x1b[2J");
    assert_eq!(
        console.text().lines().map(|line| &line[12..]).collect::<Vec<_>>(),
        [
            "*0x1            wire.9         > enter 1",
            " 0x1            wire.9          > enter 2",
            " 0x1            wire.11     *    - thrown",
            " 0x1            wire.10         < leave 2",
            r" 0x1            wire.8          - 0 \u001b[2J",
        ]
    );
    assert_eq!(*heard.lock().unwrap(), [("Enter", true)]);
    let shared = Contents::of_snap(&engine).records;
    assert_eq!(
        shared.iter().map(|it| (it.thread_id(), it.id())).collect::<Vec<_>>(),
        [(0, 259), (0, 11)]
    );
    engine.shutdown().unwrap();
    assert_eq!(fs::read_to_string(turn.path().join("utTrcCounters")).unwrap(), "wire.9 2 \n");
}

#[test]
fn triggers_wait_count_and_call_the_vm_which_may_use_auxiliary_tracepoints() {
    let turn = Turn::take();
    let builder = turn.builder("maximal=wire,trigger=tpnid{wire.0,JStackTrace,1,2}");
    let builder = builder.action("jstacktrace", |hit| trace::Frame!(hit.thread(), hit.message()));
    let engine = builder.build().unwrap();
    let thread = engine.attach_thread("main");
    trace::Frame!(thread, "outside an action");
    (0..4).for_each(|number| trace::Pair!(thread, number, 0));
    let expected = ["a=0 b=0", "a=1 b=0", "at a=1 b=0", "a=2 b=0", "at a=2 b=0", "a=3 b=0"];
    assert_eq!(Contents::of_snap(&engine).messages(), expected);
}

#[test]
fn triggers_suspend_and_resume_around_their_own_records() {
    let turn = Turn::take();
    for (start, this) in [("suspend", ""), ("resumecount=1", "this")] {
        let triggers =
            format!("trigger={{group{{entry,resume{this}}},group{{exit,suspend{this}}}}}");
        let engine = turn.engine(&format!("maximal=all,{start},{triggers}"));
        let thread = engine.attach_thread("main");
        trace::Pair!(thread, 0, 0);
        trace::Enter!(thread, 1);
        trace::Pair!(thread, 2, 0);
        trace::Leave!(thread, 3);
        trace::Pair!(thread, 4, 0);
        assert_eq!(Contents::of_snap(&engine).numbers(), [1, 2, 3]);
    }
}

#[test]
fn automatic_snaps_stop_at_100() {
    let turn = Turn::take();
    let engine = turn.engine("trigger=tpnid{wire.1,snap}");
    (0..105).for_each(|number| trace::PairHere!(number, 0));
    assert_eq!(turn.files("Snap.").len(), 100);
    assert!(engine.snap().unwrap().to_string_lossy().ends_with(".0101.trc"));
}

#[test]
fn assertions_keep_the_meaning_of_their_c_conditions() {
    let turn = Turn::take();
    let engine = turn.engine("nofatalassert");
    let thread = engine.attach_thread("main");
    for (index, pointer) in [(1, Some(&thread)), (3, None)] {
        trace::IsTrue!(thread, index < 2);
        trace::NotNull!(pointer);
        trace::InRange!(index, 3);
        trace::HasAccess!(pointer.is_some());
        trace::Thorough!(true);
    }
    trace::Unreachable!();
    let messages = Contents::of_snap(&engine).messages();
    assert!(messages[0].starts_with(concat!("** ASSERTION FAILED ** at ", file!(), ":")));
    assert_eq!(
        messages.iter().map(|it| it.split_once(": ").unwrap().1).collect::<Vec<_>>(),
        [
            "(index < 2)",
            "(pointer) != NULL",
            "((index) >= 0) && ((index) < (3))",
            "pointer.is_some()",
            "(0 /* unreachable */)"
        ]
    );
}

#[test]
fn a_failed_assertion_and_a_panic_each_leave_one_snap_and_a_flushed_stream() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all,output=DIR/t.trc");
    engine.snap_on_panic();
    trace::PairHere!(1, 0);
    let panic = catch_unwind(|| trace::Unreachable!()).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("unreachable */); the trace is in "));
    assert_eq!(turn.read("Snap.").messages().len(), 2);

    trace::PairHere!(2, 0);
    catch_unwind(AssertUnwindSafe(|| panic!("on purpose"))).unwrap_err();
    assert_eq!(turn.files("Snap.").len(), 2);
    assert_eq!(turn.read("t.trc").messages().last().unwrap(), "a=2 b=0");
}

#[cfg(feature = "tracing")]
#[test]
fn external_tracepoints_reach_tracing() {
    let turn = Turn::take();
    let _engine = turn.builder("external=all").forward_to_tracing().build().unwrap();
    let log = Shared::default();
    let subscriber = tracing_subscriber::fmt().without_time().with_writer(Mutex::new(log.clone()));
    tracing::subscriber::with_default(subscriber.finish(), || trace::PairHere!(1, 2));
    let expected =
        r#"INFO vm_trace: a=1 b=2 component="wire" id=1 tracepoint="PairHere" kind="Event""#;
    assert_eq!(log.text().trim(), expected);
}

#[test]
fn snaps_on_demand_leave_the_automatic_ones_their_share() {
    let turn = Turn::take();
    let engine = turn.engine("trigger=tpnid{wire.1,snap}");
    (0..100).for_each(|_| _ = engine.snap().unwrap());
    trace::PairHere!(1, 2);
    assert_eq!(turn.files("Snap").len(), 101);
}

#[test]
fn a_missing_dump_directory_is_made() {
    let turn = Turn::take();
    let dumps = turn.path().join("var/dumps");
    let engine = turn.builder("count=all").dump_directory(&dumps).build().unwrap();
    assert!(engine.snap().unwrap().starts_with(&dumps));
    fs::remove_dir_all(&dumps).unwrap();
    trace::PairHere!(1, 2);
    assert!(engine.shutdown().is_ok() && dumps.join("utTrcCounters").exists());
}

#[test]
fn a_thread_that_the_vm_did_not_attach_takes_none_of_its_ids() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all");
    let main = engine.attach_thread_with_id("main", 2);
    trace::Pair!(main, 1, 0);
    thread::spawn(|| trace::PairHere!(2, 0)).join().unwrap();
    trace::Pair!(main, 3, 0);
    assert_eq!(Contents::of_snap(&engine).numbers(), [1, 2, 3]);
}

#[test]
fn an_unmounted_buffer_goes_on_in_another_thread_and_leaves_the_first() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all");
    let (_carrier, moving) = (engine.attach_thread("carrier"), engine.attach_thread("moving"));
    trace::PairHere!(1, 0);
    let moving = moving.unmount().unwrap();
    trace::PairHere!(2, 0);
    let other = thread::spawn(|| {
        let moving = moving.mount();
        trace::Pair!(moving, 3, 0);
        trace::PairHere!(4, 0);
    });
    other.join().unwrap();
    let snap = Contents::of_snap(&engine);
    let threads = Vec::from_iter(snap.records.iter().map(|record| record.thread_name()));
    assert_eq!(snap.numbers(), [1, 2, 3, 4]);
    assert_eq!(threads[..4], ["moving", "carrier", "moving", "moving"]);
}
