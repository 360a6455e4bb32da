//! The two ways in which `jlink --compress` packs a resource.

use libdeflater::Decompressor;

use super::index::{Index, number_in};
use crate::entry::MAX_INFLATION;

const MAGIC: u64 = 0xcafe_fafa;
const HEADER_LEN: usize = 29;
/// Each method may wrap the other. `jlink` itself applies only one.
const MAX_LAYERS: usize = 4;
const CORRUPT: &str = "its compressed data is corrupt";

const UTF8: u8 = 1;
const SHARED_STRING: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// Unpacks a resource to exactly `size` bytes. No layer may be larger than `limit`.
pub(super) fn unpack(
    index: &Index,
    stored: &[u8],
    size: usize,
    limit: u32,
    inflater: &mut Decompressor,
) -> Result<Vec<u8>, String> {
    let mut bytes = unpack_layer(index, stored, limit, inflater)?;
    for _ in 1..MAX_LAYERS {
        if header_of(index, &bytes).is_some() {
            bytes = unpack_layer(index, &bytes, limit, inflater)?;
        }
    }
    if bytes.len() == size { Ok(bytes) } else { Err("it is not of its declared size".into()) }
}

fn header_of<'a>(index: &Index, layer: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    layer.split_at_checked(HEADER_LEN).filter(|(header, _)| index.number(&header[..4]) == MAGIC)
}

fn unpack_layer(
    index: &Index,
    layer: &[u8],
    limit: u32,
    inflater: &mut Decompressor,
) -> Result<Vec<u8>, String> {
    let (header, payload) = header_of(index, layer).ok_or(CORRUPT)?;
    let size = index.number(&header[12..20]);
    if size > u64::from(limit) {
        return Err(format!("it unpacks past the limit of {limit} bytes"));
    }
    let unpacked = match index.string(index.number(&header[20..24])).ok_or(CORRUPT)? {
        b"zip" => inflate(payload, size, inflater),
        b"compact-cp" => restore_constants(index, Input(payload), size as usize),
        other => return Err(format!("its compression, {}, is unknown", other.escape_ascii())),
    };
    Ok(unpacked.ok_or(CORRUPT)?)
}

fn inflate(payload: &[u8], size: u64, inflater: &mut Decompressor) -> Option<Vec<u8>> {
    if size > payload.len() as u64 * MAX_INFLATION {
        return None;
    }
    let mut plain = vec![0; size as usize];
    (inflater.zlib_decompress(payload, &mut plain).ok()? == plain.len()).then_some(plain)
}

/// Puts back the UTF-8 constants that were moved to the image's strings.
fn restore_constants(index: &Index, mut input: Input<'_>, size: usize) -> Option<Vec<u8>> {
    let mut class = Vec::with_capacity(size.min(input.0.len() * 8));
    let front = input.take(10)?;
    class.extend_from_slice(front);
    let mut slots_left = number_in(&front[8..], true).saturating_sub(1);
    let mut text = Vec::new();
    while slots_left > 0 && class.len() <= size {
        let tag = input.take(1)?[0];
        match tag {
            UTF8 => {
                let len = number_in(input.take(2)?, true);
                push_utf8(&mut class, input.take(len as usize)?)?;
            }
            SHARED_STRING => push_utf8(&mut class, index.string(input.packed()?)?)?,
            SHARED_DESCRIPTOR => {
                restore_descriptor(index, &mut input, &mut text)?;
                push_utf8(&mut class, &text)?;
            }
            _ => {
                class.push(tag);
                class.extend_from_slice(input.take(constant_len(tag)?)?);
            }
        }
        let is_wide = matches!(tag, 5 | 6);
        slots_left = slots_left.saturating_sub(if is_wide { 2 } else { 1 });
    }
    class.extend_from_slice(input.0);
    (class.len() == size).then_some(class)
}

/// The bytes after the tag of a constant (JVMS 4.4).
fn constant_len(tag: u8) -> Option<usize> {
    match tag {
        7 | 8 | 16 | 19 | 20 => Some(2),
        15 => Some(3),
        3 | 4 | 9..=12 | 17 | 18 => Some(4),
        5 | 6 => Some(8),
        _ => None,
    }
}

/// A descriptor is stored without its class names, then a package and a name for each `L`.
fn restore_descriptor(index: &Index, input: &mut Input<'_>, text: &mut Vec<u8>) -> Option<()> {
    let skeleton = index.string(input.packed()?)?;
    let names_len = input.packed()?;
    let mut names = Input(input.take(names_len as usize)?);
    text.clear();
    for &byte in skeleton {
        text.push(byte);
        if byte == b'L' {
            let package = index.string(names.packed()?)?;
            if !package.is_empty() {
                text.extend_from_slice(package);
                text.push(b'/');
            }
            text.extend_from_slice(index.string(names.packed()?)?);
            u16::try_from(text.len()).ok()?;
        }
    }
    Some(())
}

fn push_utf8(class: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    class.push(UTF8);
    class.extend_from_slice(&u16::try_from(text.len()).ok()?.to_be_bytes());
    class.extend_from_slice(text);
    Some(())
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    /// With its top bit set, the next two give the length of a number. Otherwise it has four bytes.
    fn packed(&mut self) -> Option<u64> {
        let first = *self.0.first()?;
        if first & 0x80 == 0 {
            return Some(number_in(self.take(4)?, true));
        }
        let rest = self.take(usize::from(first >> 5 & 3))?.get(1..)?;
        Some(u64::from(first & 0x1f) << (8 * rest.len()) | number_in(rest, true))
    }
}
