//! The limits that keep names, lines and lists of warnings short.

use vm_trace::catalog::Catalog;
use vm_trace::format::{Formatter, Trace};

use crate::support::{Contents, Shared, Turn};
use crate::trace;

const PAGE: usize = 1000;

/// A stream of `count` records, and the length of its header.
fn stream(count: i32) -> (Vec<u8>, usize) {
    let (turn, file) = (Turn::take(), Shared::default());
    let builder = turn.builder(&format!("maximal=all,buffers={PAGE}"));
    let engine = builder.sink(file.clone()).build().unwrap();
    (0..count).for_each(|number| trace::PairHere!(number, 0));
    engine.shutdown().unwrap();
    let bytes = file.bytes();
    let header = u32::from_ne_bytes(bytes[4..8].try_into().unwrap());
    (bytes, header as usize)
}

#[test]
fn a_thread_name_is_cut_at_512_bytes() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all");
    let thread = engine.attach_thread(&format!("x{}", "é".repeat(400)));
    trace::Pair!(thread, 1, 2);
    let snap = Contents::of_snap(&engine);
    assert_eq!(snap.records.last().unwrap().thread_name(), format!("x{}", "é".repeat(255)));
}

#[test]
fn iprint_indents_at_most_200_levels() {
    let (turn, console) = (Turn::take(), Shared::default());
    let engine = turn.builder("iprint=all").console(console.clone()).build().unwrap();
    let thread = engine.attach_thread("main");
    (0..250).for_each(|_| trace::Enter!(thread, 0));
    let lengths = Vec::from_iter(console.text().lines().map(str::len));
    assert_eq!([lengths[199], lengths[249]], [lengths[0] + 199, lengths[0] + 200]);
}

#[test]
fn at_most_100_damaged_pages_are_listed() {
    let (mut file, header) = stream(5000);
    file[header..].chunks_mut(PAGE).for_each(|page| page[300..400].fill(0xff));
    let warnings = Contents::of_bytes(file).warnings;
    assert_eq!(warnings.iter().filter(|it| it.contains("is damaged")).count(), 100);
    assert!(warnings[100].ends_with("further damage is not listed"));
}

#[test]
fn at_most_20_unknown_components_are_listed() {
    let (mut file, header) = stream(26);
    let labels = Vec::from_iter((header..file.len()).filter(|&at| file[at..].starts_with(b"wire")));
    labels.into_iter().zip(b'A'..=b'Z').for_each(|(at, letter)| file[at] = letter);
    let mut trace = Trace::from_bytes(file).unwrap();
    let formatted = Formatter::new(&Catalog::new()).write(&mut trace, std::io::sink()).unwrap();
    assert_eq!(formatted.warnings().len(), 20);
}

#[test]
fn a_label_of_more_than_255_bytes_counts_as_damage() {
    let turn = Turn::take();
    let engine = turn.engine("maximal=all");
    let thread = engine.attach_thread("main");
    trace::Pair!(thread, 1, 2);
    trace::Line!(thread, u32::from_ne_bytes(*b"xxxx"), "x".repeat(300));
    let mut file = Vec::new();
    engine.snap_to(&mut file).unwrap();

    // Its length comes first, and a greater one takes the arguments in.
    let label = file.windows(8).position(|it| it == b"wirexxxx").unwrap();
    let is_damaged = |length: u32| {
        file[label - 4..label].copy_from_slice(&length.to_ne_bytes());
        Contents::of_bytes(file.clone()).warnings.iter().any(|it| it.contains("is damaged"))
    };
    assert_eq!([255, 256].map(is_damaged), [false, true]);
}
