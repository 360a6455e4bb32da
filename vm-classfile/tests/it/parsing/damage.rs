//! One exact error at one exact offset for each way in which a file can be damaged.

use vm_classfile::{ClassFile, ErrorKind};

/// Each item that is read in one piece, with what an error calls its part.
const ITEMS: &[(&[u8], &str)] = &[
    (b"\xca\xfe\xba\xbe", "the header"),
    (&[0, 0, 0, 61], "the header"),
    (&[0, 6], "the constant pool"),
    (b"\x01\0\x01A", "the constant pool"),
    (&[7, 0, 1], "the constant pool"),
    (b"\x01\0\x04Code", "the constant pool"),
    (&[5, 0, 0, 0, 0, 0, 0, 0, 0], "the constant pool"),
    (&[0, 1], "the class's flags"),
    (&[0, 2], "the class's name"),
    (&[0, 2], "the superclass"),
    (&[0, 1], "the interfaces"),
    (&[0, 2], "the interfaces"),
    (&[0, 1], "a field"),
    (&[0, 0], "a field"),
    (&[0, 1], "a field"),
    (&[0, 1], "a field"),
    (&[0, 0], "an attribute"),
    (&[0, 1], "a method"),
    (&[0, 0], "a method"),
    (&[0, 1], "a method"),
    (&[0, 1], "a method"),
    (&[0, 1], "an attribute"),
    (&[0, 3], "an attribute"),
    (&[0, 0, 0, 13], "an attribute"),
    (&[0, 0, 0, 0, 0, 0, 0, 1, 0xb1, 0, 0, 0, 0], "an attribute"),
    (&[0, 0], "an attribute"),
];

fn whole() -> Vec<u8> {
    ITEMS.iter().flat_map(|item| item.0).copied().collect()
}

fn error_with(position: usize, byte: u8) -> String {
    let mut bytes = whole();
    bytes[position] = byte;
    ClassFile::parse(&bytes).unwrap_err().to_string()
}

#[test]
fn every_prefix_is_cut_off_at_the_start_of_its_last_item() {
    let (bytes, mut start) = (whole(), 0);
    ClassFile::parse(&bytes).unwrap();
    for (item, part) in ITEMS {
        for length in start..start + item.len() {
            let error = ClassFile::parse(&bytes[..length]).unwrap_err();
            assert_eq!(error.message(), format!("the file is cut off in {part}"), "at {length}");
            assert_eq!((error.kind(), error.file_offset()), (ErrorKind::ClassFormat, Some(start)));
            assert_eq!(error.class().is_some(), length >= 37, "the name is known once it is read");
        }
        start += item.len();
    }
}

#[test]
fn a_wrong_byte_is_named_with_its_place() {
    for (position, byte, expected) in [
        (0, 0x50, "at byte 0: not a class file: it starts with 0x50febabe"),
        (9, 0, "at byte 8: the constant pool's count is 0"),
        (9, 5, "at byte 24: the last constant needs two indices, and has one"),
        (14, 2, "at byte 14: constant #2 has unknown tag 2"),
        (16, 2, "at byte 14: constant #2 is Class, not Utf8"),
        (36, 4, "at byte 35: constant #4 is Long, not Class"),
        (38, 5, "in A at byte 37: there is no constant #5; expected Class"),
        (42, 0, "in A at byte 41: there is no constant #0; expected Class"),
        (48, 2, "in A at byte 47: constant #2 is Class, not Utf8"),
        (50, 2, "in A at byte 49: constant #2 is Class, not Utf8"),
        (64, 2, "in A at byte 63: constant #2 is Class, not Utf8"),
        (65, 0xff, "in A at byte 69: the file is cut off in an attribute"),
        (76, 2, "in A.AA at byte 69: the Code attribute is malformed, or its length 13 is wrong"),
    ] {
        assert_eq!(error_with(position, byte), format!("ClassFormatError {expected}"));
    }
}

#[test]
fn bytes_after_the_class_are_refused() {
    let error = ClassFile::parse(&[whole(), vec![0; 3]].concat()).unwrap_err();
    assert_eq!(
        (error.message(), error.file_offset()),
        ("3 extra bytes follow the class", Some(84))
    );
}

#[test]
fn a_version_from_the_future_explains_an_unknown_tag() {
    let mut bytes = whole();
    (bytes[7], bytes[14]) = (99, 21);
    assert_eq!(ClassFile::parse(&bytes).unwrap_err().kind(), ErrorKind::UnsupportedClassVersion);
}

#[test]
fn a_file_past_64_mib_is_refused() {
    let mut bytes = vec![0; ClassFile::MAX_SIZE + 1];
    bytes[..84].copy_from_slice(&whole());
    let error = ClassFile::parse(&bytes).unwrap_err();
    assert_eq!(error.message(), "67108865 bytes exceed the limit of 64 MiB");
}
