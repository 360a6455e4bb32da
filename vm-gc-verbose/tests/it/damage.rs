//! Logs as they really arrive.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use vm_gc_verbose::read::{Reader, WarningKind};
use vm_gc_verbose::{ErrorKind, Format, Plot};

use crate::concurrent::{GENERATIONAL_ZGC, SAFEPOINTS, SHENANDOAH, ZGC};
use crate::sample::{every_event, real_time};
use crate::support::*;
use crate::wrappers::JAVA_8;

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    for format in FORMATS {
        let log = written(format, every_event);
        let marked = format!("\u{feff}{}", log.replace('\n', "\r\n"));
        let utf16 =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let (front, back) = log.as_bytes().split_at(1000);
        let variants: [Vec<u8>; 8] = [
            marked.clone().into(),
            log.replace('\n', "\r").into(),
            log.trim_end().into(),
            format!("\0\0\0\0\0{log}").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            gzip(&utf16(&marked, u16::to_le_bytes)),
            [gzip(front), gzip(back)].concat(),
        ];
        for (index, variant) in variants.iter().enumerate() {
            let (summary, warnings) = read(variant);
            assert_eq!((figures(&summary), warnings), (EVERY_EVENT, vec![]), "{format:?} {index}");
        }
    }
}

#[test]
fn decimal_commas_are_points() {
    for format in [Format::Xml, Format::OldXml, Format::Unified] {
        let log = written(format, every_event);
        let summary = read(log.replace('.', ",")).0;
        assert_eq!((figures(&summary), summary.elapsed()), (EVERY_EVENT, read(log).0.elapsed()));
    }
}

#[test]
fn the_layout_of_xml_does_not_matter() {
    for format in [Format::Xml, Format::OldXml] {
        let log = written(format, every_event);
        let unclosed = ["</vmargs>", "</initialized>", "</gc>", "</gc-end>"];
        let unclosed = unclosed.iter().fold(log.clone(), |log, tag| log.replace(tag, ""));
        for variant in [log.replace('\n', ""), log.replace("\" ", "\"\n   "), unclosed] {
            assert_eq!(figures(&read(variant).0), EVERY_EVENT, "{format:?}");
        }
    }
}

#[test]
fn a_log_cut_anywhere_has_just_its_whole_pauses() {
    let ends = [r#"durationms="2.500" />"#, "</af>", "2.500ms", "}]}"];
    for (format, end) in FORMATS.into_iter().zip(ends) {
        let log = written(format, |log| simple_pauses(log, 2));
        for cut in log.find(end).unwrap()..log.len() {
            let (summary, warnings) = read(&log[..cut]);
            let whole = log[..cut].matches(end).count();
            assert_eq!(
                summary.pauses().unwrap().total().as_micros(),
                whole as u128 * 2500,
                "{format:?} {cut}"
            );
            if log[cut - 1..].starts_with(&end[end.len() - 2..]) && log[..=cut].ends_with(end) {
                assert!(warnings.contains(&WarningKind::BrokenRecord), "{format:?} {cut}");
            }
        }
    }
}

#[test]
fn other_output_is_skipped_with_a_warning() {
    for format in FORMATS {
        let log = written(format, every_event);
        for noise in
            ["\n[main] INFO a < b, Pause 3.0ms\n{\"x\":1}\n", "\nworking... ", "\n[app] said: "]
        {
            let (summary, warnings) = read(log.replace('\n', noise));
            assert_eq!(
                (figures(&summary), warnings),
                (EVERY_EVENT, vec![WarningKind::OtherOutput]),
                "{format:?} {noise}"
            );
        }
    }
}

#[test]
fn joined_logs_add_up() {
    for first in FORMATS {
        for second in FORMATS {
            let logs = [first, second].map(|format| written(format, |log| simple_pauses(log, 400)));
            let (summary, warnings) = read(logs.concat());
            assert_eq!(figures(&summary), (800, 800, 2_000_000, 2500), "{first:?} {second:?}");
            assert!(first != second || warnings == [WarningKind::TimeWentBack]);
        }
    }
}

#[test]
fn cut_gzip_and_long_lines_warn() {
    let log = written(Format::Xml, |log| simple_pauses(log, 600));
    let packed = gzip(log.as_bytes());
    let (summary, warnings) = read(&packed[..packed.len() / 2]);
    assert!(
        (200..400).contains(&summary.pauses().unwrap().count())
            && warnings.contains(&WarningKind::BadGzip)
    );

    let (summary, warnings) = read(format!("{}\n{log}", "x".repeat(1 << 20)));
    assert_eq!((summary.pauses().unwrap().count(), warnings), (600, vec![WarningKind::LongLine]));
    assert_eq!(read(log.repeat(2).replace('\n', "")).0.pauses().unwrap().count(), 1200);
}

#[test]
fn what_is_no_log_is_an_error() {
    for text in [
        "",
        "\n",
        "hello",
        "<?xml version=\"1.0\" ?>\n<project><con/><gc/></project>",
        "{\"event\":\"pause\"}",
        "The root is <verbosegc version=\"1\">, and lines say [gc].",
        "[0.004s][info][class,load] java.lang.Object",
        "[GC] is short, and so is [GC thread].",
        "[GC",
    ] {
        let error = Reader::new(text.as_bytes()).unwrap().next().unwrap().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotAGcLog, "{text}");
    }
}

#[test]
fn mangled_logs_never_panic() {
    let mut random = fastrand::Rng::with_seed(9);
    let pieces =
        ["<", ">", "\"", "[", "]", "(", ")", "\n", "é", "&#", "18446744073709551615", "9999999999"];
    let ours = FORMATS.iter().flat_map(|&it| [written(it, every_event), written(it, real_time)]);
    let hotspot = [ZGC, GENERATIONAL_ZGC, SHENANDOAH, SAFEPOINTS, JAVA_8].map(String::from);
    for log in ours.chain(hotspot) {
        for _ in 0..20 {
            let mut log = log.as_bytes()[..log.len().min(10_000)].to_vec();
            for _ in 0..log.len() / 100 {
                let at = random.usize(..log.len() - 3);
                log.splice(at..at + random.usize(..3), random.choice(pieces).unwrap().bytes());
            }
            let mut plot = Plot::new("");
            Reader::new(log.as_slice()).unwrap().flatten().for_each(|entry| plot.add(&entry));
            assert!(!plot.to_string().contains("NaN"));
        }
    }
}

#[test]
fn a_tag_that_never_ends_costs_only_its_own_record() {
    let log = written(Format::Xml, |log| simple_pauses(log, 2));
    let spread = format!("<exclusive-end {}", "a=\"b\"\n".repeat(1000));
    let (summary, warnings) = read(log.replacen("<exclusive-end ", &spread, 1));
    assert!(summary.pauses().unwrap().count() == 1 && warnings.contains(&WarningKind::UnreadPause));
}

#[test]
fn errors_and_warnings_know_their_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("gc.log");
    let error = Reader::open([&path]).unwrap().next().unwrap().unwrap_err();
    assert_eq!(error.path(), Some(path.as_path()));

    std::fs::write(&path, "hello\n[gc] GC(0) Pause Full 1.0ms").unwrap();
    let mut reader = Reader::open([&path]).unwrap();
    assert_eq!(reader.by_ref().count(), 1);
    assert_eq!(reader.warnings()[0].path(), Some(path.as_path()));
}

#[test]
fn a_tag_over_several_lines_has_at_most_4_kib() {
    let log = written(Format::Xml, |log| simple_pauses(log, 3));
    let with_padding = |length| {
        let start = format!("<exclusive-end\n pad=\"{}\"\n ", "x".repeat(length));
        let (summary, warnings) = read(log.replacen("<exclusive-end ", &start, 1));
        (summary.pauses().unwrap().count(), warnings)
    };
    assert_eq!(with_padding(3900), (3, vec![]));
    assert_eq!(with_padding(4096), (2, vec![WarningKind::OtherOutput, WarningKind::UnreadPause]));
}
