//! One XML tag. Real logs are often cut off or ill-formed, so tags are read one by one.

use std::borrow::Cow;

use quick_xml::escape::unescape;
use quick_xml::events::attributes::Attributes;
use quick_xml::parser::{ElementParser, Parser};

use crate::read::number::integer;

pub(super) struct Tag<'a> {
    /// With the slash of an end tag.
    pub name: &'a str,
    /// From the name's end up to the next tag.
    rest: &'a str,
}

impl<'a> Tag<'a> {
    /// `text` follows a `<`.
    pub fn new(text: &'a str) -> Self {
        let end = text.bytes().position(|byte| byte <= b' ' || byte == b'>');
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        Self { name, rest }
    }

    /// Where the `>` is, unless the tag is cut off.
    fn end(&self) -> Option<usize> {
        ElementParser::default().feed(self.rest.as_bytes())
    }

    pub fn is_whole(&self) -> bool {
        self.end().is_some()
    }

    /// Whether it is written `<name />`.
    pub fn is_empty_element(&self) -> bool {
        self.end().is_some_and(|end| self.rest[..end].ends_with('/'))
    }

    /// An attribute's value, as it is written.
    pub fn get(&self, name: &str) -> Option<&'a str> {
        let mut attributes = Attributes::new(self.rest, 0);
        let mut whole = attributes.with_checks(false).map_while(Result::ok);
        match whole.find(|attribute| attribute.key.0 == name)?.value {
            Cow::Borrowed(value) => Some(value),
            Cow::Owned(_) => None,
        }
    }

    /// The bytes in use, and all bytes, from the attributes of these names.
    pub fn occupancy(&self, free: &str, total: &str) -> Option<(u64, u64)> {
        let total = integer(self.get(total)?)?;
        Some((total.saturating_sub(integer(self.get(free)?)?), total))
    }

    /// An attribute's value, with its entities resolved. Older VMs do not escape a name's `&`.
    pub fn text(&self, name: &str) -> Option<String> {
        let value = self.get(name)?;
        Some(unescape(value).unwrap_or(value.into()).into_owned())
    }
}
