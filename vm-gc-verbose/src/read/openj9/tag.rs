//! One XML tag. Real logs are often cut off or ill-formed, so tags are read one by one.

use std::borrow::Cow;

use quick_xml::escape::unescape;
use quick_xml::events::attributes::{Attribute, Attributes};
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
        self.all([name])[0]
    }

    /// The values of several, in one pass.
    pub fn all<const N: usize>(&self, names: [&str; N]) -> [Option<&'a str>; N] {
        let (mut values, mut attributes) = ([None; N], Attributes::new(self.rest, 0));
        attributes.with_checks(false);
        while values.contains(&None)
            && let Some(Ok(Attribute { key, value: Cow::Borrowed(value) })) = attributes.next()
        {
            if let Some(index) = names.iter().position(|name| *name == key.0) {
                values[index] = Some(value);
            }
        }
        values
    }

    /// The bytes in use, and all bytes, from the attributes of these names.
    pub fn occupancy(&self, free: &str, total: &str) -> Option<(u64, u64)> {
        let [free, total] = self.all([free, total]).map(|value| integer(value?));
        Some((total?.saturating_sub(free?), total?))
    }

    /// An attribute's value, with its entities resolved. Older VMs do not escape a name's `&`.
    pub fn text(&self, name: &str) -> Option<String> {
        let value = self.get(name)?;
        Some(unescape(value).unwrap_or(value.into()).into_owned())
    }
}
