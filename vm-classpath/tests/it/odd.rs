//! Odd jars that hold the class `a/B`, with what Java 17 and 25 make of them. xtask asks real
//! `java` whether this table is true.

use Outcome::{Fails, Loads, Skips};

use super::build::{Zip, ZipMember, class_file, field};

pub const FILE: &str = "a/B.class";
const WIDE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Loads,
    /// The search goes on in the next jar.
    Skips,
    /// The search ends without a class.
    Fails,
}

pub fn class() -> Vec<u8> {
    class_file("a/B", "a")
}

fn plain() -> Zip {
    Zip::new().file(FILE, class())
}

fn deflated(change: impl FnOnce(&mut ZipMember)) -> Zip {
    plain().last(change)
}

fn stored(change: impl FnOnce(&mut ZipMember)) -> Zip {
    Zip::new().stored(FILE, class()).last(change)
}

fn beside(change: impl FnOnce(&mut ZipMember)) -> Zip {
    plain().file("x", "x").last(change)
}

fn padded(zip: fn(Zip, &'static str, Vec<u8>) -> Zip) -> Zip {
    zip(Zip::new(), FILE, [class(), vec![0; 2]].concat()).last(|it| it.size -= 2)
}

fn zip64(values: &[usize]) -> Vec<u8> {
    field(1, Vec::from_iter(values.iter().flat_map(|&it| (it as u64).to_le_bytes())))
}

/// A manifest of `len` bytes that claims to be `off_by` longer. Its CRC is wrong, and so is quick.
pub fn manifest(len: usize, off_by: i32) -> Zip {
    let mut text = format!("A: b\n{}", format!(" {}\n", "x".repeat(498)).repeat(len / 500 + 1));
    text.truncate(len);
    let size = (len as u32).wrapping_add_signed(off_by);
    plain().stored("META-INF/MANIFEST.MF", "").last(|it| (it.stored, it.size) = (text.into(), size))
}

/// A `Class-Path` line of 511 bytes that starts at `start`, and then another line.
fn longest_line(start: usize, end: &str) -> Zip {
    let filler = format!("X: {}\n", "x".repeat(96)).repeat(start / 100);
    let filler = format!("{filler}Y: {}\n", "y".repeat(start % 100 - 4));
    plain().manifest(&format!("{filler}{:511}{end}A: b\n", "Class-Path: "))
}

/// Each with its outcomes on 17 and on 25.
pub fn jars() -> Vec<(&'static str, Zip, [Outcome; 2])> {
    let (len, newer_skips) = (class().len(), [Loads, Skips]);
    let unfinished = |it: &mut ZipMember| it.stored[0] = 0;
    let extra = |extra: Vec<u8>| deflated(|it| it.central_extra = extra);
    let wide_size = |extra: Vec<u8>| deflated(|it| (it.size, it.central_extra) = (WIDE, extra));
    vec![
        ("plain", plain(), [Loads; 2]),
        ("no final block", deflated(unfinished), [Loads; 2]),
        ("bad block after the data", deflated(unfinished).last(|it| it.stored.push(7)), [Fails; 2]),
        ("bytes after the stream", deflated(|it| it.stored.extend([7; 9])), [Loads; 2]),
        ("stream without its last zero", deflated(|it| it.stored.truncate(len + 4)), [Loads; 2]),
        ("stream cut shorter", deflated(|it| it.stored.truncate(len + 3)), [Fails; 2]),
        ("longer than declared", padded(Zip::file), [Loads; 2]),
        ("stored, longer than declared", padded(Zip::stored), [Loads; 2]),
        ("shorter than declared", deflated(|it| it.size += 1), [Fails; 2]),
        ("stored, shorter than declared", stored(|it| it.size += 1), [Fails; 2]),
        ("stored size past the end", deflated(|it| it.stored_size = Some(1 << 30)), [Loads; 2]),
        ("stored, size past the end", stored(|it| it.stored_size = Some(1 << 30)), [Loads; 2]),
        ("named as a folder", deflated(|it| it.name.push(b'/')), [Loads; 2]),
        ("a folder after the class", plain().file("a/B.class/", ""), [Loads; 2]),
        ("only a folder", Zip::new().file("a/B.class/", ""), [Fails; 2]),
        ("count too high", Zip { overcounted: 4, ..plain() }, newer_skips),
        ("count too high, with room", Zip { overcounted: 1, ..extra(vec![0; 48]) }, [Loads; 2]),
        ("zip64, count too high", Zip { overcounted: 4, zip64: true, ..plain() }, newer_skips),
        ("disk number", Zip { disk: 1, ..plain() }, [Loads; 2]),
        (
            "end record in the comment",
            Zip { comment: [b"PK\x05\x06", &[1; 30][..]].concat(), ..plain() },
            [Loads; 2],
        ),
        ("the most trailing bytes", Zip { trailing: vec![1; 65_614], ..plain() }, [Loads; 2]),
        ("one more trailing byte", Zip { trailing: vec![1; 65_615], ..plain() }, [Skips; 2]),
        ("empty time field", extra(field(0x5455, [])), [Loads; 2]),
        ("cut Unicode Path", extra(field(0x7075, [1, 0])), [Loads; 2]),
        ("cut Unicode Comment", extra(field(0x6375, [1])), [Loads; 2]),
        ("AES field", extra(field(0x9901, [0; 7])), [Loads; 2]),
        ("field past its room", extra(vec![9, 9, 2, 0, 0]), [Skips; 2]),
        ("empty zip64 field", extra(zip64(&[])), [Loads; 2]),
        ("zip64 field too long", extra(zip64(&[1, 2])), newer_skips),
        ("zip64 field of 4 bytes", extra(field(1, [0; 4])), [Skips; 2]),
        ("zip64 size", wide_size(zip64(&[len])), [Loads; 2]),
        ("zip64 size that wraps", wide_size(zip64(&[len + (1 << 32)])), [Loads; 2]),
        ("negative zip64 size", wide_size(zip64(&[usize::MAX])), [Skips; 2]),
        ("zip64 size in an empty field", wide_size(zip64(&[])), [Skips; 2]),
        ("zip64 size in no field", wide_size(vec![]), newer_skips),
        ("zip64 size in another field", wide_size(field(9, [])), [Loads; 2]),
        ("header past 64 KiB", beside(|it| it.comment = vec![b'x'; 65_500]), newer_skips),
        ("comment not UTF-8", beside(|it| it.comment = vec![0xe9]), newer_skips),
        ("own comment not UTF-8", deflated(|it| it.comment = vec![0xe9]), [Fails, Skips]),
        ("manifest said to be empty", manifest(5, -5), [Loads; 2]),
        (
            "garbage past a manifest's size",
            plain().manifest("x\n").last(|it| it.size = 0),
            [Fails; 2],
        ),
        ("manifest with no final block", plain().manifest("A: b\n").last(unfinished), [Fails; 2]),
        (
            "the same with a Class-Path",
            plain().manifest("Class-Path: \n").last(unfinished),
            [Loads; 2],
        ),
        ("manifest said to be longer", manifest(5, 1), [Skips; 2]),
        ("manifest said to be 65,535 bytes", manifest(65_537, -2), [Loads; 2]),
        ("manifest said to be 65,536 bytes", manifest(65_537, -1), [Skips; 2]),
        ("manifest of 16,000,001 bytes", manifest(16_000_001, 0), [Skips; 2]),
        ("line of 511 and LF", longest_line(10, "\n"), [Loads; 2]),
        ("line of 511 and CRLF", longest_line(10, "\r\n"), [Skips; 2]),
        ("line of 511 at a block's end", longest_line(8192 - 512, "\r\n"), [Loads; 2]),
    ]
}
