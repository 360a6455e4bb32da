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
            self.class_name_length(text) == Some(text.len()) && !text.bytes().ends_with(b"/")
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
        self.type_length(text) == Some(text.len())
    }

    /// The slots that a method descriptor's parameters take, if it is legal.
    pub fn parameter_slots(self, text: Text<'_>) -> Option<u16> {
        let (mut rest, mut slots) = (text.bytes().starts_with(b"(").then(|| text.skip(1))?, 0u16);
        loop {
            let first = *rest.bytes().first()?;
            if first == b')' {
                let legal = rest.bytes() == b")V" || self.is_field_descriptor(rest.skip(1));
                return legal.then_some(slots);
            }
            slots = slots.saturating_add(1 + u16::from((first == b'J') | (first == b'D')));
            rest = rest.skip(self.type_length(rest)?);
        }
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
            while let Some(length) = self.type_length(rest) {
                rest = rest.skip(length);
            }
            rest = rest.skip(rest.bytes().starts_with(b")").into());
        }
        let dimensions = leading_brackets(rest.bytes());
        let names_class =
            matches!(&rest.bytes()[dimensions..], [b'L', name @ ..] if name.contains(&b';'));
        if dimensions > MAX_DIMENSIONS {
            Defect::Dimensions
        } else if names_class && self == Self::Free && self.type_length(rest).is_none() {
            Defect::InnerName
        } else {
            Defect::Other
        }
    }

    /// The length of the field type at the start of `text`.
    #[inline(always)]
    fn type_length(self, text: Text<'_>) -> Option<usize> {
        let is_array = *text.bytes().first()? == b'[';
        let dimensions = if is_array { leading_brackets(text.bytes()) } else { 0 };
        if dimensions > MAX_DIMENSIONS {
            return None;
        }
        match text.bytes().get(dimensions)? {
            b'L' => {
                let end = dimensions + 1 + self.class_name_length(text.skip(dimensions + 1))?;
                (text.bytes().get(end) == Some(&b';')).then_some(end + 1)
            }
            &letter => Primitive::from_descriptor(letter).map(|_| dimensions + 1),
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

    /// The length of the class name at the start of `text`, if there is a legal one.
    #[inline(always)]
    fn class_name_length(self, text: Text<'_>) -> Option<usize> {
        if self == Self::Identifiers {
            return identifier_length(text.bytes(), true);
        }
        // A slash may neither start nor end the name. One that follows another ends the search,
        // and so counts as ending the name with a slash.
        let mut after_slash = 1;
        let length = text.find(|block| {
            let slashes = block.any_of(b"/");
            let doubled = slashes & (slashes << 1 | after_slash);
            after_slash = slashes >> 31;
            block.any_of(b".;[") | doubled
        });
        (*text.bytes()[..length].last()? != b'/').then_some(length)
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
