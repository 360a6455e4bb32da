//! Class names are modified UTF-8, file names are UTF-8. They differ in NUL and beyond U+FFFF.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::platform::path_from_bytes;

pub(crate) const CLASS_SUFFIX: &[u8] = b".class";

/// Calls `then` with the name of the file that holds `class`. Usual names need no allocation.
pub(crate) fn with_file_name<T>(class: &[u8], then: impl FnOnce(&[u8]) -> T) -> T {
    let class = to_utf8(class);
    let mut buffer = [0; 256];
    let Some(file) = buffer.get_mut(..class.len() + CLASS_SUFFIX.len()) else {
        return then(&[&class, CLASS_SUFFIX].concat());
    };
    let (stem, suffix) = file.split_at_mut(class.len());
    stem.copy_from_slice(&class);
    suffix.copy_from_slice(CLASS_SUFFIX);
    then(file)
}

/// Splits a name after its last slash.
pub(crate) fn split_package(name: &[u8]) -> (&[u8], &[u8]) {
    name.split_at(memchr::memrchr(b'/', name).map_or(0, |slash| slash + 1))
}

/// How a member of an archive is named in messages: `app.jar!/a/B.class`.
pub(crate) fn member_path(archive: &Path, member: &[u8]) -> PathBuf {
    let mut path = archive.as_os_str().to_owned();
    path.push("!/");
    path.push(&*path_from_bytes(member));
    path.into()
}

/// Modified UTF-8 to UTF-8. Whatever has no UTF-8 form stays as it is.
pub(crate) fn to_utf8(name: &[u8]) -> Cow<'_, [u8]> {
    if name.is_ascii() {
        return Cow::Borrowed(name);
    }
    let mut utf8 = Vec::with_capacity(name.len());
    let mut rest = name;
    loop {
        rest = match *rest {
            [] => return Cow::Owned(utf8),
            [0xc0, 0x80, ..] => {
                utf8.push(0);
                &rest[2..]
            }
            [
                0xed,
                a @ 0xa0..=0xaf,
                b @ 0x80..=0xbf,
                0xed,
                c @ 0xb0..=0xbf,
                d @ 0x80..=0xbf,
                ..,
            ] => {
                let ten_bits = |high: u8, low: u8| u32::from(high & 15) << 6 | u32::from(low & 63);
                let code = 0x10000 + (ten_bits(a, b) << 10 | ten_bits(c, d));
                let letter = char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                utf8.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes());
                &rest[6..]
            }
            [byte, ..] => {
                utf8.push(byte);
                &rest[1..]
            }
        };
    }
}

/// UTF-8 to modified UTF-8. Bytes that are not UTF-8 stay as they are.
pub(crate) fn to_modified_utf8(name: &[u8]) -> Cow<'_, [u8]> {
    if name.is_ascii() && memchr::memchr(0, name).is_none() {
        return Cow::Borrowed(name);
    }
    let mut modified = Vec::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        for unit in chunk.valid().encode_utf16() {
            let tail = |shift: u16| 0x80 | (unit >> shift & 63) as u8;
            match unit {
                1..0x80 => modified.push(unit as u8),
                0 | 0x80..0x800 => modified.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
                _ => modified.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
            }
        }
        modified.extend_from_slice(chunk.invalid());
    }
    Cow::Owned(modified)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_two_encodings_convert_both_ways() {
        let utf8 = "é\0\u{10400}€".as_bytes();
        let modified = b"\xc3\xa9\xc0\x80\xed\xa0\x81\xed\xb0\x80\xe2\x82\xac";
        assert_eq!(*to_modified_utf8(utf8), *modified);
        assert_eq!(*to_utf8(modified), *utf8);
    }

    #[test]
    fn half_a_surrogate_pair_is_kept() {
        assert_eq!(*to_utf8(b"a\xed\xa0\x81"), *b"a\xed\xa0\x81");
        assert_eq!(*to_modified_utf8(b"a\xed\xa0\x81"), *b"a\xed\xa0\x81");
    }

    #[test]
    fn a_long_name_gets_its_suffix_too() {
        for length in [0, 250, 251, 70_000] {
            let class = vec![b'a'; length];
            assert_eq!(with_file_name(&class, <[u8]>::to_vec), [&class, CLASS_SUFFIX].concat());
        }
    }
}
