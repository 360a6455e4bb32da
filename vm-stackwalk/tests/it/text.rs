use std::time::Duration;

use vm_stackwalk::{
    DumpStyle, Frame, FrameSlice, LockObject, StackTraceElement, Stop, ThreadDump, ThreadInfo,
    ThreadState, ThrowableGraph, WalkOptions, Walker,
};

fn at(method: &str) -> StackTraceElement<&str> {
    StackTraceElement::new("C", method).file("C.java").line(7)
}

#[test]
fn elements_print_as_java_s() {
    let cases = [
        (at("m").loader("l").module("m", Some("1")), "l/m@1/C.m(C.java:7)"),
        (at("m").loader("l").module(None, Some("1")), "l//C.m(C.java:7)"),
        (at("m").built_in_loader("app").line(-1), "C.m(C.java)"),
        (at("m").jdk_module("java.base", Some("17")).native(), "java.base/C.m(Native Method)"),
        (at("m").loader("").module("", None).file(None), "C.m(Unknown Source)"),
    ];
    for (element, text) in cases {
        assert_eq!(element.to_string(), text);
    }
    assert_eq!(at("m").built_in_loader("app"), at("m").loader("app"));
    assert_ne!(at("m").built_in_loader("app"), at("m"));
}

#[test]
fn suppressed_causes_and_cycles() {
    let mut graph = ThrowableGraph::default();
    let top = graph.add("Top: oh", [at("a"), at("main")]);
    let closing = graph.add("Closing", [at("b"), at("main")]);
    let root = graph.add("Root", [at("b"), at("main")]);
    graph.add_suppressed(top, closing);
    graph.set_cause(closing, root);
    graph.set_cause(top, root);
    let expected = "\
Top: oh
\tat C.a(C.java:7)
\tat C.main(C.java:7)
\tSuppressed: Closing
\t\tat C.b(C.java:7)
\t\t... 1 more
\tCaused by: Root
\t\t... 2 more
Caused by: [CIRCULAR REFERENCE: Root]
";
    assert_eq!(graph.display(top).to_string(), expected);
}

#[test]
fn a_hundred_thousand_causes() {
    let mut graph = ThrowableGraph::default();
    let ids: Vec<_> = (0..=100_000).map(|_| graph.add("E", [at("m")])).collect();
    ids.windows(2).for_each(|pair| graph.set_cause(pair[0], pair[1]));
    let expected =
        format!("E\n\tat C.m(C.java:7)\n{}", "Caused by: E\n\t... 1 more\n".repeat(100_000));
    assert!(graph.display(ids[0]).to_string() == expected);
}

#[test]
fn an_empty_slice_is_a_stack_without_frames() {
    let mut walker = Walker::new(FrameSlice::<&str, ()>::new(&[], |_| ()), WalkOptions::new());
    assert_eq!((walker.next_frame(), walker.stop()), (Ok(None), Some(Stop::Bottom)));
}

#[test]
fn a_million_frames() {
    let stack = vec![Frame::new("m", 0); 1_000_000];
    let walker = Walker::new(FrameSlice::new(&stack, |_| ()), WalkOptions::new());
    let mut graph = ThrowableGraph::default();
    let id = graph.add("E", walker.into_iter().map(|frame| at(frame.unwrap().into_method())));
    assert!(graph.display(id).to_string()[2..] == "\tat C.m(C.java:7)\n".repeat(1_000_000));
}

#[test]
fn a_thread_dump_shows_locks_and_keeps_names_on_their_line() {
    let (inner, outer) = (LockObject::new(0x10, "[I"), LockObject::class_object(0x20, "C"));
    let thread = ThreadInfo::new("w\n1", 13, ThreadState::Waiting(inner))
        .daemon(true)
        .os_thread(0x6110, 0)
        .times(Duration::from_micros(170), Duration::from_millis(1090))
        .addresses(0xabc, 0x5678);
    let mut dump = ThreadDump::new(String::new(), DumpStyle::Jdk17);
    let mut stack = dump.thread(&thread).unwrap();
    stack.frame(&at("wait").native().jdk_module("java.base", Some("17")), []).unwrap();
    stack.frame(&at("run").loader("mine"), [outer, inner]).unwrap();
    stack.finish_with_synchronizers([]).unwrap();
    let expected = "\
\"w\\u000a1\" #13 daemon prio=5 os_prio=0 cpu=0.17ms elapsed=1.09s tid=0x0000000000000abc \
nid=0x6110 in Object.wait()  [0x0000000000005000]
   java.lang.Thread.State: WAITING (on object monitor)
\tat C.wait(java.base@17/Native Method)
\t- waiting on <0x0000000000000010> (a [I)
\tat C.run(C.java:7)
\t- locked <0x0000000000000010> (a [I)
\t- locked <0x0000000000000020> (a java.lang.Class for C)

   Locked ownable synchronizers:
\t- None

";
    assert_eq!(dump.into_inner(), expected);
}
