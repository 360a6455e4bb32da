//! A `.trc` file, in each style. What precedes the file's header is its catalogue, so that
//! templates are fuzzed against the arguments.
#![no_main]

use vm_trace::catalog::Catalog;
use vm_trace::format::{Formatter, Style, Trace};

const HEADER: &[u8] = b"UTTH";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let start = bytes.windows(HEADER.len()).position(|window| window == HEADER).unwrap_or(0);
    let (catalog, file) = bytes.split_at(start);
    let catalog = Catalog::parse(&String::from_utf8_lossy(catalog), "fuzz.tdf").unwrap_or_default();
    let Ok(mut trace) = Trace::from_bytes(file.to_vec()) else { return };

    let counts = [Style::Plain, Style::OpenJ9, Style::Chrome].map(|style| {
        let mut text = Vec::new();
        let formatter = Formatter::new(&catalog).style(style).indent(true).escape_controls(true);
        let formatted = formatter.write(&mut trace, &mut text).expect("a trace that opens formats");
        assert!(!text.contains(&0x1b), "an escape reaches the terminal");
        formatted.records()
    });
    assert_eq!(counts, [counts[0]; 3]);
});
