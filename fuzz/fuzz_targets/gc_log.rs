//! A GC log of any format: read, summarised, plotted, and converted without losing a pause.
#![no_main]

use vm_gc_verbose::read::{Converter, Entry, Reader, Summary};
use vm_gc_verbose::{Format, Plot};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let entries = read(bytes);
    let summary = Summary::from_iter(entries.iter().cloned());
    assert!(summary.percentile(99.9).is_none_or(|pause| pause <= summary.all().max()));
    assert!(summary.throughput().is_none_or(f64::is_finite));

    let mut plot = Plot::new("fuzz");
    entries.iter().for_each(|entry| plot.add(entry));
    assert!(!plot.to_string().contains("=\"NaN"));

    for format in [Format::Unified, Format::JsonLines] {
        let mut converter = Converter::new(format, Vec::new()).unwrap();
        entries.iter().for_each(|entry| converter.write(entry).unwrap());
        let converted = Summary::from_iter(read(&converter.finish().unwrap()));
        assert_eq!(converted.all().count(), summary.all().count(), "{format:?}");
    }
});

fn read(bytes: &[u8]) -> Vec<Entry> {
    Reader::new(bytes).into_iter().flatten().map_while(Result::ok).collect()
}
