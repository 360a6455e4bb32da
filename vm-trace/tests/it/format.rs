use vm_trace::catalog::Catalog;
use vm_trace::format::{Formatter, Style, Trace};

use crate::support::{CATALOG, Contents, Shared, Turn};
use crate::trace;

/// Written by version 0.1.0. It must stay readable, so it is never made again.
const SAMPLE: &[u8] = include_bytes!("../demo/sample.trc");

fn text(file: &[u8], formatter: Formatter<'_>) -> String {
    let mut out = Vec::new();
    formatter.write(&mut Trace::from_bytes(file.to_vec()).unwrap(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn without_times(text: &str) -> Vec<&str> {
    text.lines().map(|line| &line[19..]).collect()
}

fn record(work: impl FnOnce(&vm_trace::Engine)) -> Vec<u8> {
    let (turn, file) = (Turn::take(), Shared::default());
    work(&turn.builder("maximal=all,buffers=1000").sink(file.clone()).build().unwrap());
    file.bytes()
}

#[test]
fn a_catalogue_of_the_first_release_still_formats_its_trace() {
    let stored =
        Catalog::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/demo/sample.dat")).unwrap();
    assert!(stored.warnings().is_empty());
    assert_eq!(text(SAMPLE, Formatter::new(&stored)), text(SAMPLE, Formatter::new(&CATALOG)));
}

#[test]
fn threads_are_merged_by_time_and_indented_apart() {
    assert_eq!(
        without_times(&text(SAMPLE, Formatter::new(&CATALOG).indent(true)))[..7],
        [
            r#"0x1 main     wire.10              < leave 0"#,
            r#"0x1 main     wire.9               > enter 1"#,
            r#"0x2 w"\u001b wire.9               > enter 2"#,
            r#"0x1 main     util(wire).0             helper 3"#,
            r#"0x1 main     wire.5                   1.000000     2.50 0.000000e+00 1e+10 0.0001"#,
            r#"0x2 w"\u001b wire.6                   c <café> <a\u000ab> 100% -1"#,
            r#"0x1 main     wire.10              < leave 1"#,
        ]
    );
}

#[test]
fn filters_keep_threads_and_components() {
    let count = |formatter| text(SAMPLE, formatter).lines().count();
    let all = || Formatter::new(&CATALOG);
    assert_eq!(
        [all().thread("main"), all().thread("0x2"), all().thread("1").thread("2")].map(count),
        [6, 3, 9]
    );
    assert_eq!(
        [all().component("util"), all().component("WIRE"), all().component("x")].map(count),
        [1, 7, 0]
    );
}

#[test]
fn the_openj9_style_shows_values_as_java_does() {
    let text = text(SAMPLE, Formatter::new(&CATALOG).style(Style::OpenJ9));
    assert!(
        text.contains(" *0x0000000000000001 util(wire).0        Event       helper 3\n"),
        "{text}"
    );
    assert!(text.contains("  1.0      2.5 0.0 1.0E10 1.0E-4\n"));
    assert!(text.contains("c <caf\u{fffd}\u{fffd}> <a\nb> 100% -1\n"));
}

#[test]
fn the_chrome_style_is_json_with_balanced_spans() {
    let json = text(SAMPLE, Formatter::new(&CATALOG).style(Style::Chrome));
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    let events = json["traceEvents"].as_array().unwrap();
    let track = |name: &str| {
        let tid = &events.iter().find(|event| event["args"]["name"] == name).unwrap()["tid"];
        let own = events.iter().filter(|event| event["tid"] == *tid);
        own.map(|event| event["ph"].as_str().unwrap()).collect::<String>()
    };
    assert_eq!([track("main"), track("w\"\x1b")], ["MiBiiEi", "MBiiE"]);
}

#[test]
fn the_chrome_style_keeps_text_whole_and_inert() {
    let hostile = "\"\\ \x1b[2J \x7f \u{9b} \u{202e} \u{2028} é😀";
    let file = record(|engine| trace::Line!(engine.attach_thread(hostile), 1, hostile));
    let text = text(&file, Formatter::new(&CATALOG).style(Style::Chrome));
    assert!(!text.contains(['\x1b', '\x7f', '\u{9b}', '\u{202e}', '\u{2028}']), "{text:?}");
    let events = &serde_json::from_str::<serde_json::Value>(&text).unwrap()["traceEvents"];
    assert_eq!(events[1]["args"]["name"], hostile);
    assert_eq!(events[2]["args"]["message"], format!("1 {hostile}"));
}

#[test]
fn a_tracepoint_that_the_catalogue_lacks_is_shown_as_bytes() {
    let (empty, mut out) = (Catalog::new(), Vec::new());
    let mut trace = Trace::from_bytes(SAMPLE.to_vec()).unwrap();
    let formatted = Formatter::new(&empty).write(&mut trace, &mut out).unwrap();
    assert!(String::from_utf8(out).unwrap().contains("(not in the catalogue) 03 00 00 00\n"));
    assert_eq!(
        formatted.warnings()[0].to_string(),
        "trace: the catalogue lacks tracepoints of util"
    );
}

#[test]
fn indentation_and_widths_are_bounded() {
    let file = record(|engine| {
        let thread = engine.attach_thread("main");
        (0..1100).for_each(|_| trace::Enter!(thread, 0));
    });
    let wide = Catalog::parse(&trace::CATALOG.replace("enter %d", "%999999999d"), "wide").unwrap();
    let text = text(&file, Formatter::new(&wide).indent(true));
    assert_eq!(text.lines().map(str::len).max(), Some(51 + 2 * 1000 + 1024));
}

#[test]
fn a_record_in_several_snaps_or_in_the_stream_too_is_read_once() {
    for options in ["maximal=all,buffers=1000", "maximal=all,buffers=1000,output=DIR/vm.trc"] {
        let turn = Turn::take();
        let engine = turn.engine(options);
        let thread = engine.attach_thread("main");
        for number in 1..=200 {
            trace::Pair!(thread, number, 0);
            if number % 7 == 0 {
                engine.flush().unwrap();
            }
            if number % 10 == 0 {
                engine.snap().unwrap();
            }
        }
        engine.shutdown().unwrap();
        let mut files = turn.files("");
        for _ in 0..2 {
            let contents = Contents::of(Trace::open(&files).unwrap());
            assert_eq!(contents.numbers(), Vec::from_iter(1..=200), "{options}");
            assert_eq!(contents.warnings, [""; 0]);
            files.reverse();
        }
    }
}
