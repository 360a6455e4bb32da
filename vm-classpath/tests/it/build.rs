//! Builders of small classes and of zip archives, odd ones too. xtask uses them as well.

#![allow(dead_code)] // Each user needs a different part.

use std::fs;
use std::path::{Path, PathBuf};

/// A valid class whose one field is called `marker`.
pub fn class_file(name: impl AsRef<[u8]>, marker: &str) -> Vec<u8> {
    let mut class = vec![0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 52, 0, 7];
    for text in [name.as_ref(), b"java/lang/Object", marker.as_bytes(), b"I"] {
        class.push(1);
        class.extend((text.len() as u16).to_be_bytes());
        class.extend(text);
    }
    class.extend([7, 0, 1, 7, 0, 2]);
    let (header, field, no_methods_or_attributes) = ([0x21, 5, 6, 0], [1, 9, 3, 4, 0], [0, 0]);
    let words = [&header[..], &field, &no_methods_or_attributes].concat();
    class.extend(words.into_iter().flat_map(u16::to_be_bytes));
    class
}

/// Writes a file, and the directories above it.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = path.as_ref();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
    path.to_owned()
}

/// A deflate stream of one block that is not compressed.
pub fn deflate(data: &[u8]) -> Vec<u8> {
    let len = u16::try_from(data.len()).unwrap();
    [&[1][..], &len.to_le_bytes(), &(!len).to_le_bytes(), data].concat()
}

fn crc32(data: &[u8]) -> u32 {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    !data.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))
}

/// An extra field of a header.
pub fn field(tag: u16, data: impl AsRef<[u8]>) -> Vec<u8> {
    let data = data.as_ref();
    [&tag.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat()
}

#[derive(Clone, Default)]
pub struct ZipMember {
    pub name: Vec<u8>,
    pub stored: Vec<u8>,
    pub size: u32,
    /// If it is not the length of `stored`.
    pub stored_size: Option<u32>,
    pub crc: u32,
    pub method: u16,
    pub flags: u16,
    pub local_extra: Vec<u8>,
    pub central_extra: Vec<u8>,
    pub comment: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Zip {
    pub members: Vec<ZipMember>,
    pub prefix: Vec<u8>,
    /// Whether offsets count the prefix.
    pub adjusted: bool,
    pub zip64: bool,
    /// How many members the end record leaves out of its count.
    pub uncounted: usize,
    /// How many it counts that are not there.
    pub overcounted: usize,
    pub disk: usize,
    pub comment: Vec<u8>,
    pub trailing: Vec<u8>,
}

pub const DATA_DESCRIPTOR: u16 = 8;

/// Appends numbers, each with its width in bytes.
fn put(out: &mut Vec<u8>, fields: &[(usize, usize)]) {
    for &(value, width) in fields {
        out.extend(&(value as u64).to_le_bytes()[..width]);
    }
}

impl Zip {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn stored(mut self, name: impl AsRef<[u8]>, data: impl AsRef<[u8]>) -> Self {
        let (name, stored) = (name.as_ref().to_vec(), data.as_ref().to_vec());
        let (size, crc) = (stored.len() as u32, crc32(&stored));
        self.members.push(ZipMember { name, stored, size, crc, ..ZipMember::default() });
        self
    }

    pub fn file(self, name: impl AsRef<[u8]>, data: impl AsRef<[u8]>) -> Self {
        self.stored(name, data).last(|it| (it.method, it.stored) = (8, deflate(&it.stored)))
    }

    pub fn manifest(self, text: &str) -> Self {
        self.file("META-INF/MANIFEST.MF", text)
    }

    /// Gives the newest member another name in an Info-ZIP Unicode Path field.
    pub fn unicode_path(self, name: &str) -> Self {
        self.last(|it| {
            let head = [(0x7075, 2), (5 + name.len(), 2), (1, 1), (crc32(&it.name) as usize, 4)];
            put(&mut it.central_extra, &head);
            it.central_extra.extend(name.bytes());
        })
    }

    /// Changes the newest member.
    pub fn last(mut self, change: impl FnOnce(&mut ZipMember)) -> Self {
        change(self.members.last_mut().unwrap());
        self
    }

    pub fn write(&self, path: impl AsRef<Path>) -> PathBuf {
        write(path, self.bytes())
    }

    pub fn bytes(&self) -> Vec<u8> {
        // 2024-03-01 12:34:56.
        let (time, date) = (12 << 11 | 34 << 5 | 28, 44 << 9 | 3 << 5 | 1);
        let origin = if self.adjusted { 0 } else { self.prefix.len() };
        let (mut out, mut directory) = (self.prefix.clone(), Vec::new());
        for it in &self.members {
            let front =
                [(20, 2), (it.flags.into(), 2), (it.method.into(), 2), (time, 2), (date, 2)];
            let stored_size = it.stored_size.map_or(it.stored.len(), |size| size as usize);
            let sizes = [(it.crc as usize, 4), (stored_size, 4), (it.size as usize, 4)];
            directory.extend(b"PK\x01\x02\x14\x00");
            put(&mut directory, &[&front[..], &sizes].concat());
            put(&mut directory, &[(it.name.len(), 2), (it.central_extra.len(), 2)]);
            put(&mut directory, &[(it.comment.len(), 2), (0, 8), (out.len() - origin, 4)]);
            directory.extend([&it.name[..], &it.central_extra, &it.comment].concat());

            let sizes_follow = it.flags & DATA_DESCRIPTOR != 0;
            out.extend(b"PK\x03\x04");
            put(&mut out, &front);
            put(&mut out, if sizes_follow { &[(0, 4); 3] } else { &sizes });
            put(&mut out, &[(it.name.len(), 2), (it.local_extra.len(), 2)]);
            out.extend([&it.name[..], &it.local_extra, &it.stored].concat());
            if sizes_follow {
                out.extend(b"PK\x07\x08");
                put(&mut out, &sizes);
            }
        }
        let mut count = self.members.len() + self.overcounted - self.uncounted;
        let (len, start) = (directory.len(), out.len() - origin);
        out.extend(directory);
        if self.zip64 {
            out.extend(b"PK\x06\x06");
            put(&mut out, &[(44, 8), (45, 2), (45, 2), (0, 8), (count, 8), (count, 8)]);
            put(&mut out, &[(len, 8), (start, 8)]);
            out.extend(b"PK\x06\x07");
            put(&mut out, &[(0, 4), (start + len, 8), (1, 4)]);
            count = 0xffff;
        }
        out.extend(b"PK\x05\x06");
        put(
            &mut out,
            &[(self.disk, 2), (self.disk, 2), (count, 2), (count, 2), (len, 4), (start, 4)],
        );
        put(&mut out, &[(self.comment.len(), 2)]);
        [&out[..], &self.comment, &self.trailing].concat()
    }
}
