//! A `.tdf` file or a catalogue, and the code that is generated from it.
#![no_main]

use jvmkit_fuzz::{as_on_windows, scratch_file};
use vm_trace::catalog::Catalog;
use vm_trace::codegen::Generator;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = scratch_file("fuzz.tdf", bytes);
    let _ = Generator::new().file(&file).generate();

    let Ok(catalog) = Catalog::read(&file) else { return };
    let written = catalog.to_string();
    let again = Catalog::parse(&written, "written.dat").expect("our own catalogue parses");
    assert!(!catalog.changes_in(&again).iter().any(|change| change.is_breaking()));

    if let Some(text) = str::from_utf8(bytes).ok().and_then(as_on_windows) {
        assert_eq!(Catalog::parse(&text, &file).unwrap().to_string(), written);
    }
});
