//! An hsperfdata file. What is read must come back from a saved copy.
#![no_main]

use vm_perf::Snapshot;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(snapshot) = Snapshot::parse(bytes) else { return };
    for entry in snapshot.entries() {
        assert!(snapshot.get(entry.name()).is_some());
        let _ = snapshot.duration(entry.name());
    }
    let saved = Snapshot::parse(&snapshot.to_bytes()).expect("our own file parses");
    assert_eq!(saved.entries(), snapshot.entries());
});
