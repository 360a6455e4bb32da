//! Legal names and descriptors (JVMS 4.2, 4.3).

use core::fmt;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::JavaStr;
use crate::descriptor::leading_brackets;

const MAX_DIMENSIONS: usize = 255;

/// What a `Utf8` constant is used as.
#[derive(Clone, Copy)]
pub(super) enum Role {
    ClassName,
    FieldName,
    MethodName,
    FieldDescriptor,
    MethodDescriptor,
}

impl Role {
    #[inline]
    pub fn bit(self) -> u8 {
        1 << self as u8
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::ClassName => "class name",
            Self::FieldName => "field or variable name",
            Self::MethodName => "method name",
            Self::FieldDescriptor => "field descriptor",
            Self::MethodDescriptor => "method descriptor",
        })
    }
}

/// Which characters a name may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    /// Before Java 5: those of the Java language.
    Identifiers,
    /// Since then: all but a few.
    Free,
}

const SEPARATOR: u8 = 1;
const SLASH: u8 = 2;
const ANGLE: u8 = 4;

static SPECIAL: [u8; 256] = {
    let mut table = [0; 256];
    (table[b'.' as usize], table[b';' as usize], table[b'[' as usize]) =
        (SEPARATOR, SEPARATOR, SEPARATOR);
    (table[b'/' as usize], table[b'<' as usize], table[b'>' as usize]) = (SLASH, ANGLE, ANGLE);
    table
};

impl Spelling {
    pub fn is_class_name(self, text: &[u8]) -> bool {
        if text.starts_with(b"[") {
            self.is_field_descriptor(text)
        } else {
            self.class_name_length(text) == Some(text.len())
        }
    }

    pub fn is_field_name(self, text: &[u8]) -> bool {
        self.is_unqualified(text, SEPARATOR | SLASH)
    }

    pub fn is_method_name(self, text: &[u8]) -> bool {
        matches!(text, b"<init>" | b"<clinit>")
            || self.is_unqualified(text, SEPARATOR | SLASH | ANGLE)
    }

    pub fn is_field_descriptor(self, text: &[u8]) -> bool {
        self.after_type(text).is_some_and(<[u8]>::is_empty)
    }

    /// The slots that a method descriptor's parameters take, if it is legal.
    pub fn parameter_slots(self, text: &[u8]) -> Option<u16> {
        let (mut rest, mut slots) = (text.strip_prefix(b"(")?, 0u16);
        loop {
            match rest {
                b")V" => return Some(slots),
                [b')', result @ ..] => return self.is_field_descriptor(result).then_some(slots),
                [b'J' | b'D', ..] => slots = slots.saturating_add(2),
                _ => slots = slots.saturating_add(1),
            }
            rest = self.after_type(rest)?;
        }
    }

    /// What follows the field type at the start of `text`.
    #[inline]
    fn after_type(self, text: &[u8]) -> Option<&[u8]> {
        let dimensions = Some(leading_brackets(text)).filter(|&count| count <= MAX_DIMENSIONS)?;
        match &text[dimensions..] {
            [b'L', rest @ ..] => rest[self.class_name_length(rest)?..].strip_prefix(b";"),
            [b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z', rest @ ..] => Some(rest),
            _ => None,
        }
    }

    fn is_unqualified(self, text: &[u8], forbidden: u8) -> bool {
        match self {
            Self::Identifiers => identifier_length(text, false) == Some(text.len()),
            Self::Free => {
                let seen = text.iter().fold(0, |seen, &byte| seen | SPECIAL[usize::from(byte)]);
                !text.is_empty() && seen & forbidden == 0
            }
        }
    }

    /// The length of the class name at the start of `text`, if there is a legal one.
    #[inline]
    fn class_name_length(self, text: &[u8]) -> Option<usize> {
        if self == Self::Identifiers {
            return identifier_length(text, true);
        }
        // A slash may neither start nor end the name, nor follow another.
        let (mut previous, mut doubled, mut length) = (SLASH, 0, 0);
        for &byte in text {
            let special = SPECIAL[usize::from(byte)];
            if special == SEPARATOR {
                break;
            }
            doubled |= previous & special;
            (previous, length) = (special, length + 1);
        }
        ((doubled | previous) & SLASH == 0).then_some(length)
    }
}

/// The length of the Java identifier at the start of `text`. With `slashes` it may have any that
/// are not doubled, even at its ends, as HotSpot allows in old classes.
fn identifier_length(text: &[u8], slashes: bool) -> Option<usize> {
    let mut length = 0;
    while let Some(&byte) = text.get(length) {
        length += match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => 1,
            b'0'..=b'9' if length > 0 => 1,
            b'/' if slashes && text[..length].ends_with(b"/") => return None,
            b'/' if slashes => 1,
            0x80.. => match identifier_character(&text[length..], length == 0) {
                Some(size) => size,
                None => break,
            },
            _ => break,
        };
    }
    (length > 0).then_some(length)
}

/// The size of the first character, if `Character.isJavaIdentifierStart` or `...Part` holds.
#[cold]
fn identifier_character(text: &[u8], is_first: bool) -> Option<usize> {
    use GeneralCategory::*;
    let c = char::decode_utf16(JavaStr::new(text).utf16()).next()?.ok()?;
    let legal = match c.general_category() {
        UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter => true,
        LetterNumber | CurrencySymbol | ConnectorPunctuation => true,
        DecimalNumber | SpacingMark | NonspacingMark | Format => !is_first,
        Control => !is_first && !matches!(c, '\t'..='\r' | '\x1c'..='\x1f'),
        _ => false,
    };
    let size = if c.len_utf16() == 2 { 6 } else { crate::string::first_unit(text)?.1 };
    legal.then_some(size)
}
