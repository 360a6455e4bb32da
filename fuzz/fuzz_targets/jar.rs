//! A jar in memory, and the same bytes as a target on disk, where nested jars and jmods count too.
#![no_main]

use jvmkit_fuzz::{options, read_everything, scratch_file};
use vm_classpath::{Bytes, ClassPath, Jar};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(jar) = Jar::from_bytes("fuzz.jar", Bytes::copy_from_slice(bytes), &options()) {
        read_everything(&jar);
    }
    // Without manifests, so that no `Class-Path` leads to other files.
    let builder = ClassPath::builder().options(options().manifests(false)).threads(1);
    if let Ok(opened) = builder.targets([scratch_file("fuzz.jar", bytes)]).open() {
        opened.path.self_check().unwrap();
        opened.path.entries().for_each(|entry| read_everything(&**entry));
    }
});
