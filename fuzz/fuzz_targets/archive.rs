//! The shared archive. The input is a patch over the archive of a real jar, and the checksum is
//! made right afterwards: otherwise the checksum or the jar's stamp would turn away every input.
#![no_main]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jvmkit_fuzz::{jar_of, options, scratch, scratch_file};
use vm_classpath::{ClassPath, Opened};

/// Where the checksum is. It covers all that follows it.
const CHECKSUM: std::ops::Range<usize> = 12..16;

static JAR: LazyLock<PathBuf> =
    LazyLock::new(|| scratch_file("app.jar", &jar_of(&[("p/A.class", b"A"), ("q/B.class", b"B")])));

static GOOD: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let file = scratch().join("good");
    let path = open(&file).path;
    path.record_package("p/A", 0);
    path.save_archive(&file).unwrap();
    fs::read(file).unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&cut, patch)) = input.split_first() else { return };
    let mut archive = GOOD.clone();
    archive.resize(archive.len().max(patch.len()), 0);
    archive.iter_mut().zip(patch).for_each(|(byte, change)| *byte ^= change);
    archive.truncate(archive.len().saturating_sub(cut.into()));
    if let Some(body) = archive.get(CHECKSUM.end..) {
        let checksum = crc32fast::hash(body).to_le_bytes();
        archive[CHECKSUM].copy_from_slice(&checksum);
    }

    let path = open(&scratch_file("archive", &archive)).path;
    // A forged index can hide a class, but never supply other bytes.
    if let Ok(Some(found)) = path.find_class("p/A") {
        assert_eq!(found.bytes, "A");
    }
    for package in path.system_packages() {
        let _ = path.system_package(package);
    }
});

fn open(archive: &Path) -> Opened {
    let builder = ClassPath::builder().options(options()).threads(1).archive(archive);
    builder.search_path([&*JAR].into_iter().collect()).open().expect("the jar is always there")
}
