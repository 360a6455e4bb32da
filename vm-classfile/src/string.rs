//! Modified UTF-8 (JVMS 4.4.7), kept as the bytes that the class file has.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt::{self, Write};

/// A borrowed string in modified UTF-8.
///
/// It is lossless: half a surrogate pair stays what it is. It compares, sorts and hashes as its
/// bytes do, so a VM can key its own interner on [`as_bytes`](Self::as_bytes).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JavaStr<'a>(&'a [u8]);

impl<'a> JavaStr<'a> {
    /// Wraps bytes without checking them. Malformed ones decode to U+FFFD.
    #[inline]
    pub const fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The encoded bytes.
    #[inline]
    pub const fn as_bytes(self) -> &'a [u8] {
        self.0
    }

    /// The length in bytes.
    #[inline]
    pub const fn len(self) -> usize {
        self.0.len()
    }

    /// Whether the string has no bytes.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// The UTF-16 units of the `java.lang.String` that this denotes.
    pub fn utf16(self) -> impl Iterator<Item = u16> + Clone + use<'a> {
        let mut rest = self.0;
        core::iter::from_fn(move || {
            let (unit, length) = first_unit(rest).or(rest.first().map(|_| (0xfffd, 1)))?;
            rest = &rest[length..];
            Some(unit)
        })
    }

    /// The characters, with U+FFFD for half a surrogate pair.
    pub fn chars_lossy(self) -> impl Iterator<Item = char> + use<'a> {
        char::decode_utf16(self.utf16()).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// The text as Rust holds it, with U+FFFD for half a surrogate pair.
    pub fn to_string_lossy(self) -> Cow<'a, str> {
        match str::from_utf8(self.0) {
            Ok(text) => Cow::Borrowed(text),
            Err(_) => Cow::Owned(self.chars_lossy().collect()),
        }
    }

    /// The package of an internal class name: `java/lang` for `java/lang/String`.
    #[inline]
    pub fn package(self) -> Self {
        Self(&self.0[..memchr::memrchr(b'/', self.0).unwrap_or(0)])
    }

    /// A class name as `Class.getName` gives it: with dots for slashes.
    pub fn to_dotted(self) -> String {
        self.to_string_lossy().replace('/', ".")
    }
}

/// Decodes one UTF-16 unit, and says how many bytes it took. Overlong forms are let through.
#[inline]
pub(crate) fn first_unit(bytes: &[u8]) -> Option<(u16, usize)> {
    let low = |byte: u8| u16::from(byte & 0x3f);
    match *bytes {
        [a @ 0x01..=0x7f, ..] => Some((a.into(), 1)),
        [a @ 0xc0..=0xdf, b @ 0x80..=0xbf, ..] => Some((low(a) << 6 | low(b), 2)),
        [a @ 0xe0..=0xef, b @ 0x80..=0xbf, c @ 0x80..=0xbf, ..] => {
            Some((u16::from(a & 0x0f) << 12 | low(b) << 6 | low(c), 3))
        }
        _ => None,
    }
}

/// The length of the shortest encoding of a unit.
pub(crate) fn encoded_length(unit: u16) -> usize {
    match unit {
        0x01..=0x7f => 1,
        0 | 0x80..=0x7ff => 2,
        _ => 3,
    }
}

/// An owned string in modified UTF-8. A map keyed by it can be searched with `&[u8]`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JavaString(Box<[u8]>);

impl JavaString {
    /// Takes bytes that are encoded already, without checking them.
    pub fn from_bytes(bytes: impl Into<Box<[u8]>>) -> Self {
        Self(bytes.into())
    }

    /// Encodes UTF-16 units, paired or not.
    pub fn from_utf16(units: impl IntoIterator<Item = u16>) -> Self {
        let mut bytes = Vec::new();
        for unit in units {
            let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
            match encoded_length(unit) {
                1 => bytes.push(unit as u8),
                2 => bytes.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
                _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
            }
        }
        Self(bytes.into())
    }

    /// Borrows the string.
    #[inline]
    pub fn as_java_str(&self) -> JavaStr<'_> {
        JavaStr(&self.0)
    }

    /// The encoded bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

impl From<&str> for JavaString {
    fn from(text: &str) -> Self {
        Self::from_utf16(text.encode_utf16())
    }
}

impl From<&String> for JavaString {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for JavaString {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<JavaStr<'_>> for JavaString {
    fn from(text: JavaStr<'_>) -> Self {
        Self(text.0.into())
    }
}

impl<'a> From<&'a JavaString> for JavaStr<'a> {
    fn from(text: &'a JavaString) -> Self {
        text.as_java_str()
    }
}

impl AsRef<[u8]> for JavaStr<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        self.0
    }
}

impl AsRef<[u8]> for JavaString {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Borrow<[u8]> for JavaString {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl PartialEq<&str> for JavaStr<'_> {
    #[inline(always)]
    fn eq(&self, text: &&str) -> bool {
        // The encodings differ only in NUL and in characters beyond U+FFFF.
        if text.bytes().all(|byte| (0x01..0xf0).contains(&byte)) {
            self.0 == text.as_bytes()
        } else {
            self.utf16().eq(text.encode_utf16())
        }
    }
}

impl PartialEq<&str> for JavaString {
    fn eq(&self, text: &&str) -> bool {
        self.as_java_str() == *text
    }
}

impl fmt::Display for JavaStr<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.to_string_lossy())
    }
}

impl fmt::Debug for JavaStr<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_char('"')?;
        for decoded in char::decode_utf16(self.utf16()) {
            match decoded {
                Ok(c) => out.write_str(&c.escape_debug().to_string())?,
                Err(half) => write!(out, "\\u{{{:x}}}", half.unpaired_surrogate())?,
            }
        }
        out.write_char('"')
    }
}

impl fmt::Display for JavaString {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.as_java_str(), out)
    }
}

impl fmt::Debug for JavaString {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.as_java_str(), out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nul_and_supplementary_characters_encode_as_data_output_stream_does() {
        let text = JavaString::from("a\0é😀");
        assert_eq!(text.as_bytes(), b"a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80");
        assert_eq!(text.as_java_str().to_string_lossy(), "a\0é😀");
        assert_eq!(text, "a\0é😀");
    }

    #[test]
    fn every_unit_survives_alone() {
        let text = JavaString::from_utf16(0..=u16::MAX);
        assert!(text.as_java_str().utf16().eq(0..=u16::MAX));
    }

    #[test]
    fn malformed_bytes_decode_to_replacement_characters() {
        assert_eq!(JavaStr::new(b"\xe2\x82a\xff").to_string(), "\u{fffd}\u{fffd}a\u{fffd}");
    }
}
