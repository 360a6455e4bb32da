use std::fs;

use vm_perf::{ErrorKind, Registry, Snapshot, Unit, Variability};

const SAMPLE: &[u8] = include_bytes!("../data/sample.hsperfdata");

fn kind_of_error(bytes: &[u8]) -> ErrorKind {
    Snapshot::parse(bytes).unwrap_err().kind()
}

#[test]
fn a_file_of_this_crate_opens() {
    let snapshot = Snapshot::parse(SAMPLE).unwrap();
    assert_eq!(snapshot.number("java.cls.loadedClasses"), Some(1200));
    assert_eq!(snapshot.text("sun.rt.javaCommand"), Some("demo.Main one two"));
    assert_eq!(snapshot.duration("sun.cls.time").unwrap().as_millis(), 1750);
    assert_eq!(Snapshot::parse(&snapshot.to_bytes()).unwrap(), snapshot);
}

#[test]
fn big_endian_files_are_read() {
    let bytes = [
        &b"\xca\xfe\xc0\xc0\0\x02\0\x01"[..], // magic, order, version, ready
        &[0, 0, 0, 64, 0, 0, 0, 0],           // used, overflow
        &[0; 8],                              // modified
        &[0, 0, 0, 32, 0, 0, 0, 1],           // first entry, count
        &[0, 0, 0, 32, 0, 0, 0, 20],          // length, name offset
        b"\0\0\0\0J\x01\x02\x03\0\0\0\x18a.b\0", // scalar, supported, bytes, variable; name
        &(-258_i64).to_be_bytes(),
    ];
    let snapshot = Snapshot::parse(&bytes.concat()).unwrap();
    let entry = snapshot.get("a.b").unwrap();
    assert_eq!(snapshot.number("a.b"), Some(-258));
    assert_eq!((entry.unit(), entry.variability()), (Unit::Bytes, Variability::Variable));
    assert!(entry.is_supported());
}

#[test]
fn every_cut_is_reported_as_one() {
    let bytes = Registry::new().snapshot().to_bytes();
    for len in 0..bytes.len() {
        assert_eq!(kind_of_error(&bytes[..len]), ErrorKind::Truncated, "{len} bytes");
    }
}

#[test]
fn each_fault_has_its_kind() {
    let faults = [
        (0, 0, ErrorKind::NotPerfData),
        (4, 2, ErrorKind::Malformed), // byte order
        (6, 1, ErrorKind::Unsupported),
        (7, 0, ErrorKind::NotReady),
        (24, 0, ErrorKind::Malformed),    // first entry
        (31, 127, ErrorKind::Malformed),  // count
        (32, 0, ErrorKind::Malformed),    // entry length
        (35, 255, ErrorKind::Malformed),  // entry length
        (44, b'I', ErrorKind::Malformed), // type
        (46, 0, ErrorKind::Malformed),    // unit
        (49, 9, ErrorKind::Malformed),    // data offset
    ];
    for (offset, byte, kind) in faults {
        let mut bytes = SAMPLE.to_vec();
        bytes[offset] = byte;
        assert_eq!(kind_of_error(&bytes), kind, "offset {offset}");
    }
}

#[test]
fn whatever_survives_damage_can_be_written_again() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let mut bytes = SAMPLE.to_vec();
        for _ in 0..3 {
            bytes[random.usize(..400)] = random.u8(..);
        }
        if let Ok(snapshot) = Snapshot::parse(&bytes) {
            assert_eq!(Snapshot::parse(&snapshot.to_bytes()).unwrap(), snapshot);
        }
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, SAMPLE).unwrap();
    file.as_file().set_len(16 << 20).unwrap();
    assert!(Snapshot::read(&file).is_ok());
    file.as_file().set_len((16 << 20) + 1).unwrap();
    let error = Snapshot::read(&file).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::TooLarge, Some(file.path())));
    assert_eq!(
        error.to_string(),
        format!("{}: larger than the limit of 16 MiB", file.path().display())
    );
}

#[test]
fn the_system_s_error_is_the_source_and_is_shown_once() {
    let error = Snapshot::read("no/such/file").unwrap_err();
    let source = std::error::Error::source(&error).unwrap();
    assert_eq!(
        source.downcast_ref::<std::io::Error>().unwrap().kind(),
        std::io::ErrorKind::NotFound
    );
    assert_eq!(error.to_string(), "cannot read no/such/file");
    assert_eq!(format!("{error:#}"), format!("{error}: {source}"));
}
