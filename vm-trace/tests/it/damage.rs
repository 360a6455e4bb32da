use std::fs;
use std::path::Path;

use vm_trace::ErrorKind;
use vm_trace::format::{Formatter, Style, Trace};

use crate::support::{CATALOG, Contents, Shared, Turn};
use crate::trace;

const PAGE: usize = 1000;
/// The page's header, the name `main` and the leading 0.
const FIRST_RECORD: usize = 70;
const RECORD: usize = 24;
const PER_PAGE: usize = 36;

/// Two full pages, whose arguments take every small value that could pass for a length.
fn sample() -> Vec<u8> {
    let (turn, file) = (Turn::take(), Shared::default());
    let engine = turn.builder("maximal=all,buffers=1000").sink(file.clone()).build().unwrap();
    let thread = engine.attach_thread("main");
    (0..2 * PER_PAGE as i32).for_each(|number| trace::Pair!(thread, number, number + 3));
    engine.shutdown().unwrap();
    file.bytes()
}

fn header_length(file: &[u8]) -> usize {
    u32::from_ne_bytes(file[4..8].try_into().unwrap()) as usize
}

/// A timer wrap would shift the records, and add a page or change the first one's length.
fn sample_without_timer_wrap() -> Vec<u8> {
    let is_plain = |file: &Vec<u8>| {
        let pages = file[header_length(file)..].chunks(PAGE);
        let end = ((FIRST_RECORD + PER_PAGE * RECORD - 1) as u32).to_ne_bytes();
        pages.len() == 2 && pages.into_iter().all(|page| page[60..64] == end)
    };
    std::iter::repeat_with(sample).take(20).find(is_plain).unwrap()
}

#[test]
fn a_file_cut_anywhere_gives_exactly_its_whole_records_and_a_warning() {
    let file = sample_without_timer_wrap();
    let (header, whole) = (header_length(&file), Contents::of_bytes(file.clone()).messages());
    for length in 0..header {
        assert_eq!(
            Trace::from_bytes(file[..length].to_vec()).unwrap_err().kind(),
            ErrorKind::Trace
        );
    }
    for length in 0..=2 * PAGE {
        let in_last_page = ((length % PAGE).saturating_sub(FIRST_RECORD) / RECORD).min(PER_PAGE);
        let cut = Contents::of_bytes(file[..header + length].to_vec());
        assert_eq!(cut.messages(), whole[..length / PAGE * PER_PAGE + in_last_page], "{length}");
        assert_eq!(cut.warnings.len(), usize::from(length % PAGE != 0), "{:?}", cut.warnings);
    }
}

/// Reads a file that is changed once it is open and `records` have been read.
fn read_around(file: &[u8], records: usize, change: impl FnOnce(&Path)) -> Contents {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("t.trc");
    fs::write(&path, file).unwrap();
    let mut trace = Trace::open([&path]).unwrap();
    let mut reader = trace.records(&CATALOG);
    let mut records: Vec<_> = reader.by_ref().take(records).map(Result::unwrap).collect();
    change(&path);
    records.extend(reader.by_ref().map(Result::unwrap));
    let prefix = format!("{}: ", path.display());
    let warnings = reader.warnings().iter().map(|it| it.to_string().replace(&prefix, "")).collect();
    Contents { records, warnings }
}

#[test]
fn a_file_that_is_cut_while_it_is_read_gives_its_whole_records_and_a_warning() {
    let file = sample_without_timer_wrap();
    let second_page = header_length(&file) + PAGE;
    for (read_before, length, records) in [
        (0, 0, 0),
        (0, second_page, PER_PAGE),
        (1, 0, PER_PAGE),
        (1, second_page + 10, PER_PAGE),
        (1, second_page + FIRST_RECORD + 3 * RECORD + 5, PER_PAGE + 3),
    ] {
        let cut = read_around(&file, read_before, |path| fs::write(path, &file[..length]).unwrap());
        assert_eq!(cut.numbers(), Vec::from_iter(0..records as i64));
        assert_eq!(cut.warnings, ["the file was cut while it was read; records are missing"]);
    }
}

#[test]
fn the_pages_of_a_later_run_do_not_pass_for_those_that_they_replace() {
    let (file, later) = (sample_without_timer_wrap(), sample_without_timer_wrap());
    let read = read_around(&file, 1, |path| fs::write(path, later).unwrap());
    assert_eq!(read.numbers(), Vec::from_iter(0..PER_PAGE as i64));
    assert_eq!(read.warnings, ["the file was overwritten while it was read; records are missing"]);
}

#[test]
fn a_file_that_grows_or_loses_its_name_is_read_as_it_was() {
    let file = sample_without_timer_wrap();
    let grown = read_around(&file[..file.len() - PAGE], 1, |path| fs::write(path, &file).unwrap());
    assert_eq!(grown.numbers().len(), PER_PAGE);
    assert_eq!(grown.warnings, ["the file grew while it was read; it is shown as it was"]);

    let replaced = read_around(&file, 1, |path| {
        fs::write(path.with_extension("new"), "other").unwrap();
        fs::rename(path.with_extension("new"), path).unwrap();
    });
    assert_eq!((replaced.numbers().len(), replaced.warnings.len()), (2 * PER_PAGE, 0));
}

#[test]
fn damage_costs_only_the_records_that_it_touches() {
    let file = sample_without_timer_wrap();
    let page = header_length(&file);
    let record = |number: usize| page + FIRST_RECORD + number * RECORD;
    for filler in [0, 0x18, 0xff] {
        for (range, gone) in [
            (record(10) + 2..record(12) - 3, 10..12),
            (record(21) - 1..record(21), 20..21),
            (page + 56..page + 63, 0..0),
        ] {
            let mut damaged = file.clone();
            damaged[range].fill(filler);
            if damaged == file {
                continue;
            }
            let contents = Contents::of_bytes(damaged);
            let expected = (0..2 * PER_PAGE as i64).filter(|number| !gone.contains(number));
            assert_eq!(contents.numbers(), Vec::from_iter(expected), "{filler} {gone:?}");
            assert!(contents.warnings[0].contains("is damaged"));
        }
    }
}

#[test]
fn random_damage_is_formatted_or_refused() {
    let file = include_bytes!("../demo/sample.trc");
    let mut random = fastrand::Rng::with_seed(1);
    let mut formatted = 0;
    for _ in 0..1500 {
        let mut damaged = file.to_vec();
        for _ in 0..random.usize(1..12) {
            let (place, byte) =
                (random.usize(..damaged.len().min(random.clone().usize(1..9000))), random.u8(..));
            damaged[place] = random.choice([0, 4, 8, 0xff, byte]).unwrap();
        }
        if let Ok(mut trace) = Trace::from_bytes(damaged) {
            let style = random.choice([Style::Plain, Style::OpenJ9, Style::Chrome]).unwrap();
            Formatter::new(&CATALOG)
                .style(style)
                .indent(true)
                .write(&mut trace, std::io::sink())
                .unwrap();
            formatted += 1;
        }
    }
    assert!((500..1500).contains(&formatted), "{formatted}");
}

#[test]
fn a_header_that_claims_too_much_is_refused() {
    for (offset, value) in [(4, (16 << 20) + 1), (16, (64 << 20) + 1), (16, 0u32)] {
        let mut file = include_bytes!("../demo/sample.trc").to_vec();
        file[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
        assert!(Trace::from_bytes(file).unwrap_err().to_string().contains("header is damaged"));
    }
}
