//! A manifest in a well-formed jar. Its line endings must make no difference.
#![no_main]

use jvmkit_fuzz::{jar_of, options, read_everything};
use vm_classpath::Jar;

/// The longest line that has room for a carriage return.
const MAX_LINE: usize = 510;

libfuzzer_sys::fuzz_target!(|manifest: &[u8]| {
    let found = read(manifest);
    let lines = Vec::from_iter(manifest.split(|&byte| byte == b'\n'));
    if lines.iter().all(|line| line.len() <= MAX_LINE && !line.contains(&b'\r')) {
        assert_eq!(read(&lines.join(&b"\r\n"[..])), found);
    }
});

fn read(manifest: &[u8]) -> Option<(String, bool, bool)> {
    let bytes = jar_of(&[
        ("META-INF/MANIFEST.MF", manifest),
        ("META-INF/versions/11/p/A.class", b"new"),
        ("p/A.class", b"old"),
    ]);
    let jar = Jar::from_bytes("fuzz.jar", bytes.into(), &options()).ok()?;
    read_everything(&jar);
    assert_eq!(jar.main_attributes().is_err(), jar.manifest_error().is_some());
    Some((jar.class_path().to_owned(), jar.is_multi_release(), jar.manifest_error().is_some()))
}
