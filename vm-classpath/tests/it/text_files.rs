//! Text files as people save them, and their limits.

use tempfile::tempdir;
use vm_classpath::{Jar, Jdk, MetaIndex, Options, SearchPath};

use crate::build::{Zip, class_file, write};

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

fn as_saved(text: &str) -> [Vec<u8>; 6] {
    let windows = text.replace('\n', "\r\n");
    [
        text.into(),
        text.replace('\n', "\r").into(),
        format!("\n{}", text.replace('\n', " \n\n")).into(),
        format!("\u{feff}{windows}").into(),
        utf16(&windows, u16::to_le_bytes),
        utf16(&windows, u16::to_be_bytes),
    ]
}

/// The release of a JDK 8 that has this `release` file.
fn release(file: impl AsRef<[u8]>) -> u16 {
    let home = tempdir().unwrap();
    let object = class_file("java/lang/Object", "x");
    Zip::new().file("java/lang/Object.class", object).write(home.path().join("lib/rt.jar"));
    write(home.path().join("release"), file);
    Jdk::open(home.path()).unwrap().release()
}

fn manifest_error(manifest: impl AsRef<[u8]>) -> Option<String> {
    let bytes = Zip::new().file("META-INF/MANIFEST.MF", manifest.as_ref()).bytes();
    let jar = Jar::from_bytes("a.jar", bytes.into(), &Options::new()).unwrap();
    jar.manifest_error().map(ToString::to_string)
}

#[test]
fn encodings_line_ends_and_blank_lines_change_nothing() {
    let dir = tempdir().unwrap();
    let file = |bytes| write(dir.path().join("größe"), bytes);
    for bytes in as_saved("# note\n-cp bä.jar\n") {
        let path = SearchPath::parse(format!("@{}", file(bytes).display())).unwrap();
        assert_eq!(path, SearchPath::from_iter(["bä.jar"]));
    }
    for bytes in as_saved("% VERSION 2\n# a.jar\nbä/\n") {
        assert_eq!(MetaIndex::read(file(bytes)).unwrap()["a.jar"], MetaIndex::new(["bä/"]));
    }
    assert_eq!(as_saved("OS_NAME=\"Linux\"\nJAVA_VERSION=\"1.7.0\"\n").map(release), [7; 6]);
}

#[test]
fn a_manifest_error_shows_what_an_editor_hides() {
    let marks = [r"\xef\xbb\xbfManifest", r"\xff\xfeM\x00", r"\xfe\xff\x00M"];
    for (manifest, mark) in as_saved("Manifest-Version: 1.0\n")[3..].iter().zip(marks) {
        let error = manifest_error(manifest).unwrap();
        assert!(error.contains("line 1") && error.contains(mark), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn a_path_in_an_argfile_need_not_be_utf_8() {
    let dir = tempdir().unwrap();
    let file = write(dir.path().join("args"), b"-cp caf\xe9.jar");
    let path = SearchPath::parse(format!("@{}", file.display())).unwrap();
    assert_eq!(path.elements()[0].as_os_str().as_encoded_bytes(), b"caf\xe9.jar");
}

#[test]
fn a_release_file_past_1_mib_is_ignored() {
    let padded = |len| format!("JAVA_VERSION=\"1.7\"{}", "\n".repeat(len))[..len].to_owned();
    assert_eq!([1 << 20, (1 << 20) + 1].map(padded).map(release), [7, 8]);
}

#[test]
fn an_attribute_name_has_at_most_70_bytes() {
    let fault = |len| manifest_error(format!("{}: x\n", "n".repeat(len)));
    assert_eq!(fault(70), None);
    assert!(fault(71).unwrap().contains("invalid attribute name"));
}
