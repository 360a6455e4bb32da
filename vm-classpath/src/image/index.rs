//! The front of a jimage: its header, perfect hash table, locations and strings.

use bytes::Bytes;

pub(crate) const MAGIC: u32 = 0xcafe_dada;
const MAJOR_VERSION: u32 = 1;
/// From version 1.1 on, a module keeps here what replaces its files under `--enable-preview`.
const PREVIEW_FOLDER: &[u8] = b"META-INF/preview";
const HEADER_LEN: usize = 28;
const HASH_PRIME: u32 = 0x0100_0193;
/// The longest string of a class file, with its NUL.
const MAX_STRING_LEN: usize = 1 << 16;
/// A location has each of the 31 kinds of attribute at most once, and then its end.
const MAX_ATTRIBUTES: usize = 32;

pub(super) struct Index {
    big_endian: bool,
    has_previews: bool,
    redirects: Bytes,
    offsets: Bytes,
    locations: Bytes,
    strings: Bytes,
    pub data: Bytes,
    /// Where `data` is in the file.
    pub data_start: u64,
}

/// Where a resource is, and its name in parts: `/module/parent/base.extension`. The parts are
/// offsets of strings.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub module: u64,
    pub parent: u64,
    pub base: u64,
    pub extension: u64,
    pub offset: u64,
    /// 0 if it is not compressed.
    pub compressed_size: u64,
    pub size: u64,
}

impl Index {
    pub(super) fn parse(mut file: Bytes) -> Result<Self, String> {
        let big_endian = file.starts_with(&MAGIC.to_be_bytes());
        if !big_endian && !file.starts_with(&MAGIC.to_le_bytes()) {
            return Err("not a jimage".into());
        }
        let mut take = |len: u64| {
            let fits = len <= file.len() as u64;
            fits.then(|| file.split_to(len as usize)).ok_or("the jimage is cut short")
        };
        let header = take(HEADER_LEN as u64)?;
        let field = |number: usize| number_in(&header[number * 4..][..4], big_endian);
        let (major, minor) = (field(1) >> 16, field(1) & 0xffff);
        if major != u64::from(MAJOR_VERSION) {
            return Err(format!("jimage version {major}.{minor} is not supported"));
        }
        let (slots, locations_len, strings_len) = (field(4), field(5), field(6));
        Ok(Self {
            big_endian,
            has_previews: minor >= 1,
            redirects: take(slots * 4)?,
            offsets: take(slots * 4)?,
            locations: take(locations_len)?,
            strings: take(strings_len)?,
            data: file,
            data_start: HEADER_LEN as u64 + slots * 8 + locations_len + strings_len,
        })
    }

    /// A number in the image's byte order.
    pub(super) fn number(&self, bytes: &[u8]) -> u64 {
        number_in(bytes, self.big_endian)
    }

    pub(super) fn slots(&self) -> u32 {
        (self.offsets.len() / 4) as u32
    }

    /// The room that the locations and strings take.
    pub(super) fn len(&self) -> usize {
        self.locations.len() + self.strings.len()
    }

    fn word(&self, table: &[u8], slot: u32) -> Option<u32> {
        let word = *table.as_chunks().0.get(slot as usize)?;
        Some(if self.big_endian { u32::from_be_bytes(word) } else { u32::from_le_bytes(word) })
    }

    pub(super) fn string(&self, offset: u64) -> Option<&[u8]> {
        let rest = self.strings.get(offset.try_into().ok()?..)?;
        Some(&rest[..memchr::memchr(0, &rest[..rest.len().min(MAX_STRING_LEN)])?])
    }

    pub(super) fn location(&self, slot: u32) -> Option<Location> {
        let mut rest = self.locations.get(self.word(&self.offsets, slot)? as usize..)?;
        // Later versions add attributes. They go to the place of the end.
        let mut values = [0; 8];
        for _ in 0..MAX_ATTRIBUTES {
            let (&tag, after_tag) = rest.split_first()?;
            let (kind, len) = (usize::from(tag >> 3), usize::from(tag & 7) + 1);
            if kind == 0 {
                let [_, module, parent, base, extension, offset, compressed_size, size] = values;
                return Some(Location {
                    module,
                    parent,
                    base,
                    extension,
                    offset,
                    compressed_size,
                    size,
                });
            }
            values[if kind < values.len() { kind } else { 0 }] = match after_tag.first_chunk() {
                Some(&word) => u64::from_be_bytes(word) >> (64 - 8 * len),
                None => number_in(after_tag.get(..len)?, true),
            };
            rest = &after_tag[len..];
        }
        None
    }

    /// Whether a resource counts only under `--enable-preview`, and then by another name.
    pub(super) fn is_preview(&self, location: &Location) -> bool {
        let below = || self.string(location.parent)?.strip_prefix(PREVIEW_FOLDER);
        self.has_previews && matches!(below(), Some([] | [b'/', ..]))
    }

    /// The name of a resource within its module, in pieces.
    pub(super) fn name(&self, location: &Location) -> Option<[&[u8]; 5]> {
        let (parent, extension) = (self.string(location.parent)?, self.string(location.extension)?);
        let slash: &[u8] = if parent.is_empty() { b"" } else { b"/" };
        let dot: &[u8] = if extension.is_empty() { b"" } else { b"." };
        Some([parent, slash, self.string(location.base)?, dot, extension])
    }

    pub(super) fn find(&self, module: &[u8], name: &[u8]) -> Option<Location> {
        let slot_from = |seed: u32| {
            let step = |hash: u32, byte: &u8| hash.wrapping_mul(HASH_PRIME) ^ u32::from(*byte);
            let pieces: [&[u8]; 4] = [b"/", module, b"/", name];
            let hash = pieces.iter().fold(seed, |hash, piece| piece.iter().fold(hash, step));
            (hash & 0x7fff_ffff).checked_rem(self.slots())
        };
        let slot = match self.word(&self.redirects, slot_from(HASH_PRIME)?)? as i32 {
            0 => return None,
            direct @ ..0 => !direct as u32,
            seed => slot_from(seed as u32)?,
        };
        // An absent name lands on some other resource.
        let location = self.location(slot)?;
        let is_it = self.is_named(&location, name) && self.string(location.module)? == module;
        (is_it && !self.is_preview(&location)).then_some(location)
    }

    pub(super) fn is_named(&self, location: &Location, name: &[u8]) -> bool {
        let Some(pieces) = self.name(location) else { return false };
        let unmatched = pieces.iter().try_fold(name, |rest, piece| rest.strip_prefix(*piece));
        unmatched.is_some_and(<[u8]>::is_empty)
    }
}

pub(super) fn number_in(bytes: &[u8], big_endian: bool) -> u64 {
    let push = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
    if big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rev().fold(0, push) }
}
