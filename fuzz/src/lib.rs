//! What several fuzz targets share.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tempfile::TempDir;
use vm_classpath::{Entry, Options, ReadBuffer};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// Options under which no member that is within the limit reaches the fuzzer's memory cap.
pub fn options() -> Options {
    Options::new().release(17).max_member_size(1 << 20)
}

/// This process's own directory, for the readers that take only paths.
pub fn scratch() -> &'static Path {
    static DIRECTORY: LazyLock<TempDir> =
        LazyLock::new(|| TempDir::with_prefix("jvmkit-fuzz-").unwrap());
    DIRECTORY.path()
}

/// Writes a file in the scratch directory.
pub fn scratch_file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = scratch().join(name);
    // Some file systems flush a file that is truncated, which is slow.
    let _ = fs::remove_file(&path);
    fs::write(&path, bytes).unwrap();
    path
}

/// A well-formed jar.
pub fn jar_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Reads all that an entry lists. Both ways to read a class must agree.
pub fn read_everything(entry: &dyn Entry) {
    let members = entry.contents().unwrap_or_default();
    assert!(members.is_sorted_by_key(|member| member.name()));
    for member in &members {
        let _ = (entry.read(member.name()), entry.module_of(member.name()));
    }
    let mut buffer = ReadBuffer::new();
    for class in entry.classes().unwrap_or_default().iter() {
        let owned = entry.read_listed(class).ok();
        assert_eq!(owned.as_deref(), entry.read_listed_into(class, &mut buffer).ok());
    }
}

/// Text as a Windows editor saves it, or `None` if it has been there already.
pub fn as_on_windows(text: &str) -> Option<String> {
    let is_plain = !text.contains(['\r', '\u{feff}']);
    is_plain.then(|| format!("\u{feff}{}", text.replace('\n', "\r\n")))
}
