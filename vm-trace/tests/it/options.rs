use std::fs;

use vm_trace::{Engine, ErrorKind};

use crate::support::{Shared, Turn};
use crate::trace;

fn maximal_ids() -> Vec<usize> {
    let ids = trace::WIRE.destinations().enumerate();
    ids.filter(|(_, bits)| bits & 2 != 0).map(|(id, _)| id).collect()
}

#[test]
fn selectors_pick_levels_groups_and_ids() {
    let turn = Turn::take();
    for (options, ids) in [
        ("-Xtrace:MAXIMAL=Wire{NUMBERS;other}", &[3, 4, 5, 6][..]),
        ("maximal=all{l4},maximal=!wire{level2}", &[6, 7, 8]),
        ("maximal={wire.5-3,tpnid{wire.9,wire.11}},none=wire.4", &[3, 5, 9, 11]),
        ("maximal=wire(entry), maximal=all{nosuchgroup}", &[9]),
        ("maximal=util", &[]),
    ] {
        let _engine = turn.engine(options);
        assert_eq!(maximal_ids(), ids, "{options}");
    }
}

#[test]
fn options_wait_for_components_that_register_later() {
    let _turn = Turn::take();
    let engine = Engine::builder().options("maximal={wire.1,util,typo}").build().unwrap();
    engine.register(&trace::WIRE).unwrap();
    assert_eq!(maximal_ids(), [1]);
    assert_eq!(trace::UTIL.destinations().collect::<Vec<_>>(), [2]);
    assert_eq!(engine.unknown_components(), ["typo"]);
}

#[test]
fn a_wrong_option_names_its_cause_and_changes_nothing() {
    let turn = Turn::take();
    let engine = turn.engine("");
    for (option, cause) in [
        ("maximal", "needs a value"),
        ("maximal=wire{", "not closed"),
        ("maximal=wire{level}", "expected a number"),
        ("maximal=wire{nothing}", "no group `nothing`"),
        ("maximal=wire.19", "there is no wire.19"),
        ("maximal=stack", "auxiliary"),
        ("trigger=tpnid{wire.0,javadump}", "no action `javadump`"),
        ("trigger=method{a.b,snap}", "Java methods"),
        ("output=x.trc", "fixed at start-up"),
        ("output={x.trc,1m,2}", "needs a `#`"),
        ("output={x#.trc,1m,37}", "1 to 36"),
        ("buffers=999", "from 1000 bytes to 64m"),
        ("buffers=65m", "from 1000 bytes to 64m"),
        ("resumecount=1,suspendcount=1", "exclude each other"),
        ("colour=red", "no such option"),
    ] {
        let error = engine.configure(&format!("maximal=all,{option}")).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidOption);
        assert!(error.to_string().contains(cause), "{option}: {error}");
        assert_eq!(maximal_ids(), [0; 0]);
    }
}

#[test]
fn a_wrong_option_leaves_the_output_file_alone() {
    let turn = Turn::take();
    fs::write(turn.path().join("t.trc"), "precious").unwrap();
    turn.builder("output=DIR/t.trc,maximal=wire.99").build().unwrap_err();
    assert_eq!(fs::read(turn.path().join("t.trc")).unwrap(), b"precious");
}

#[test]
fn a_properties_file_has_an_option_on_each_line() {
    let turn = Turn::take();
    let (path, console) = (turn.path().join("p"), Shared::default());
    fs::write(&path, "\u{feff}// why\r\nmaximal=wire.1\r\n\r\nwhat\r\n").unwrap();
    drop(turn.builder("properties=DIR/p").console(console.clone()).build().unwrap());
    assert_eq!(console.text(), "Trace options in force:\n  maximal=wire.1\n");
    fs::write(&path, "suspend\nproperties=p\n").unwrap();
    assert_eq!(turn.builder("properties=DIR/p").build().unwrap_err().line(), Some(2));
}

#[test]
fn scrambled_options_are_taken_or_refused() {
    let turn = Turn::take();
    let engine = turn.builder("").console(Shared::default()).build().unwrap();
    let words = [
        "maximal=", "trigger=", "tpnid", "wire", "all", "{", "}", "(", ")", ",", "!", ".", "-",
        "l", "3", "é", ";", "=",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut taken = 0;
    for _ in 0..5000 {
        let tail: String = (0..random.usize(..7)).map(|_| random.choice(words).unwrap()).collect();
        match engine.configure(&format!("none,{}{tail}", words[random.usize(..2)])) {
            Ok(()) => taken += 1,
            Err(error) => assert_eq!(error.kind(), ErrorKind::InvalidOption),
        }
    }
    assert!((100..4000).contains(&taken), "{taken}");
}
