//! A GC log of any format: read, summarised, plotted, and converted without losing a pause.
#![no_main]

use vm_gc_verbose::read::{Converter, Entry, Reader, Summary};
use vm_gc_verbose::{Format, Plot};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let entries = read(bytes);
    let summary = Summary::from_iter(entries.iter().cloned());
    let all = summary.kinds().all();
    assert!(summary.percentile(99.9).is_none_or(|pause| pause <= all.max()));
    assert!(summary.throughput().is_none_or(|percent| (0.0..=100.0).contains(&percent)));
    let rates = [summary.allocation(), summary.promotion()].map(|rate| rate?.per_second());
    let trend = summary.after_collections().and_then(|after| after.trend);
    assert!(rates.into_iter().chain([trend]).flatten().all(f64::is_finite));
    assert!(summary.symptoms().iter().all(|it| !it.to_string().contains(char::is_control)));

    let mut plot = Plot::new("fuzz");
    entries.iter().for_each(|entry| plot.add(entry));
    assert!(!plot.to_string().contains("=\"NaN"));

    // Unified text has a line for each quantum of a heartbeat.
    let formats = [Format::JsonLines, Format::Unified];
    for format in formats.into_iter().take(if all.count() < 1000 { 2 } else { 1 }) {
        let mut converter = Converter::new(format, Vec::new()).unwrap();
        entries.iter().for_each(|entry| converter.write(entry).unwrap());
        let converted = Summary::from_iter(read(&converter.finish().unwrap()));
        assert_eq!(converted.kinds().all().count(), all.count(), "{format:?}");
        assert_eq!(converted.unread_pauses(), summary.unread_pauses(), "{format:?}");
    }
});

fn read(bytes: &[u8]) -> Vec<Entry> {
    Reader::new(bytes).into_iter().flatten().map_while(Result::ok).collect()
}
