//! A `meta-index` file. A byte-order mark and CRLF must make no difference.
#![no_main]

use std::collections::BTreeMap;

use jvmkit_fuzz::{as_on_windows, scratch_file};
use vm_classpath::MetaIndex;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let found = read(bytes);
    for (jar, index) in found.iter().flatten() {
        let _ = (index.may_contain(jar), index.may_contain("java/lang/Object.class"));
    }
    if let Some(text) = str::from_utf8(bytes).ok().and_then(as_on_windows) {
        assert_eq!(read(text.as_bytes()), found);
    }
});

fn read(bytes: &[u8]) -> Option<BTreeMap<String, MetaIndex>> {
    MetaIndex::read(scratch_file("meta-index", bytes)).ok()
}
