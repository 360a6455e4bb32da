//! The contents of a `java.lang.String`.

use std::ops::Range;

use vm_classfile::JavaString;

/// The characters of a string, in either of the JDK's encodings.
#[derive(Clone, Copy, Debug)]
pub enum Chars<'a> {
    /// One byte for each.
    Latin1(&'a [u8]),
    /// One unit for each, paired or not.
    Utf16(&'a [u16]),
}

impl<'a> Chars<'a> {
    /// What `String.length` gives.
    pub const fn len(self) -> usize {
        match self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    /// Whether there are none.
    pub const fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The UTF-16 units.
    pub fn units(self) -> impl Iterator<Item = u16> + Clone + use<'a> {
        let (bytes, units): (&[u8], &[u16]) = match self {
            Self::Latin1(bytes) => (bytes, &[]),
            Self::Utf16(units) => (&[], units),
        };
        bytes.iter().map(|&byte| byte.into()).chain(units.iter().copied())
    }

    /// The text in modified UTF-8.
    pub fn to_java_string(self) -> JavaString {
        match self {
            Self::Latin1(bytes) if bytes.is_ascii() && !bytes.contains(&0) => {
                JavaString::from_bytes(bytes)
            }
            _ => JavaString::from_utf16(self.units()),
        }
    }

    /// The length in modified UTF-8.
    pub(crate) fn encoded_len(self) -> usize {
        let length = |unit| match unit {
            0x01..=0x7f => 1,
            0 | 0x80..=0x7ff => 2,
            _ => 3,
        };
        self.units().map(length).sum()
    }

    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Latin1(bytes) => Self::Latin1(&bytes[range]),
            Self::Utf16(units) => Self::Utf16(&units[range]),
        }
    }
}
