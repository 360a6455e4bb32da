//! Legal names and descriptors (JVMS 4.2, 4.3).

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::JavaStr;
use crate::descriptor::{Primitive, leading_brackets};
use crate::flaw::{Defect, Role};
use crate::text::Text;

const MAX_DIMENSIONS: usize = 255;

/// Which characters a name may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    /// Before Java 5: those of the Java language.
    Identifiers,
    /// Since then: all but a few.
    Free,
}

impl Spelling {
    #[inline(always)]
    pub fn is_class_name(self, text: Text<'_>) -> bool {
        if text.bytes().starts_with(b"[") {
            self.is_field_descriptor(text)
        } else {
            self.class_name_end(text, 0) == Some(text.len()) && !text.bytes().ends_with(b"/")
        }
    }

    #[inline(always)]
    pub fn is_field_name(self, text: Text<'_>) -> bool {
        self.is_unqualified(text, b".;[/")
    }

    #[inline(always)]
    pub fn is_method_name(self, text: Text<'_>) -> bool {
        self.is_unqualified(text, b".;[/<>") || matches!(text.bytes(), b"<init>" | b"<clinit>")
    }

    #[inline]
    pub fn is_field_descriptor(self, text: Text<'_>) -> bool {
        self.type_end(text, 0) == Some(text.len())
    }

    /// The slots that a value takes, if this is a legal field descriptor.
    #[inline(always)]
    pub fn field_slots(self, text: Text<'_>) -> Option<u16> {
        self.is_field_descriptor(text)
            .then(|| 1 + u16::from(matches!(text.bytes()[0], b'J' | b'D')))
    }

    /// The slots that a method descriptor's parameters take, if it is legal.
    pub fn parameter_slots(self, text: Text<'_>) -> Option<u16> {
        match self {
            Self::Identifiers => Self::Identifiers.count_slots(text),
            Self::Free => Self::Free.count_slots(text),
        }
    }

    /// Inlined, so that each spelling gets a loop of its own.
    #[inline(always)]
    fn count_slots(self, text: Text<'_>) -> Option<u16> {
        let bytes = text.bytes();
        let (mut at, mut slots) = (bytes.starts_with(b"(").then_some(1)?, 0_u32);
        while *bytes.get(at)? != b')' {
            slots += 1 + u32::from((bytes[at] == b'J') | (bytes[at] == b'D'));
            at = self.type_end(text, at)?;
        }
        let end = if *bytes.get(at + 1)? == b'V' { at + 2 } else { self.type_end(text, at + 1)? };
        (end == bytes.len()).then(|| slots.try_into().unwrap_or(u16::MAX))
    }

    /// What is wrong first with a text that is illegal in a role.
    #[cold]
    pub fn defect(self, text: Text<'_>, role: Role) -> Defect {
        let mut rest = match (role, text.bytes()) {
            (Role::MethodDescriptor, [b'(', ..]) => text.skip(1),
            (Role::FieldDescriptor, _) | (Role::ClassName, [b'[', ..]) => text,
            _ => return Defect::Other,
        };
        if role == Role::MethodDescriptor {
            while let Some(length) = self.type_end(rest, 0) {
                rest = rest.skip(length);
            }
            rest = rest.skip(rest.bytes().starts_with(b")").into());
        }
        let dimensions = leading_brackets(rest.bytes());
        let names_class =
            matches!(&rest.bytes()[dimensions..], [b'L', name @ ..] if name.contains(&b';'));
        if dimensions > MAX_DIMENSIONS {
            Defect::Dimensions
        } else if names_class && self == Self::Free && self.type_end(rest, 0).is_none() {
            Defect::InnerName
        } else {
            Defect::Other
        }
    }

    /// The end of the field type that starts at a position.
    #[inline(always)]
    fn type_end(self, text: Text<'_>, mut at: usize) -> Option<usize> {
        let bytes = text.bytes();
        if *bytes.get(at)? == b'[' {
            at += Some(leading_brackets(&bytes[at..])).filter(|&it| it <= MAX_DIMENSIONS)?;
        }
        match *bytes.get(at)? {
            b'L' => {
                let end = self.class_name_end(text, at + 1)?;
                (*bytes.get(end)? == b';').then_some(end + 1)
            }
            letter => Primitive::from_descriptor(letter).map(|_| at + 1),
        }
    }

    #[inline(always)]
    fn is_unqualified<const N: usize>(self, text: Text<'_>, forbidden: &[u8; N]) -> bool {
        match self {
            Self::Identifiers => identifier_length(text.bytes(), false) == Some(text.len()),
            Self::Free => {
                text.len() > 0 && text.find(|block| block.any_of(forbidden)) == text.len()
            }
        }
    }

    /// The end of the class name that starts at a position, if there is a legal one.
    #[inline(always)]
    fn class_name_end(self, text: Text<'_>, start: usize) -> Option<usize> {
        if self == Self::Identifiers {
            return Some(start + identifier_length(&text.bytes()[start..], true)?);
        }
        // A slash may neither start nor end the name. One that follows another ends the search,
        // and so counts as ending the name with a slash.
        let mut after_slash = 1;
        let end = text.find_from(
            start,
            #[inline(always)]
            |block| {
                let slashes = block.any_of(b"/");
                let doubled = slashes & (slashes << 1 | after_slash);
                after_slash = slashes >> 31;
                block.any_of(b".;[") | doubled
            },
        );
        (end > start && *text.bytes().get(end - 1)? != b'/').then_some(end)
    }
}

/// The length of the Java identifier at the start of `text`. With `slashes` it may have any that
/// are not doubled, even at its ends, as HotSpot allows in old classes.
#[inline(never)]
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
