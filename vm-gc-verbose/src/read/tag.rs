//! One XML tag. Real logs are often ill-formed, so tags are read one by one, without a tree.

use memchr::{memchr, memchr3};

use super::number::integer;

pub(super) struct Tag<'a> {
    /// With the slash of an end tag.
    pub name: &'a [u8],
    /// From the name's end up to the next tag.
    rest: &'a [u8],
}

impl<'a> Tag<'a> {
    /// `text` follows a `<`.
    pub fn new(text: &'a [u8]) -> Self {
        let ends_name = |&byte: &u8| byte <= b' ' || byte == b'>';
        let (name, rest) = text.split_at(text.iter().position(ends_name).unwrap_or(text.len()));
        Self { name, rest }
    }

    /// Where the `>` is, unless the tag is cut off.
    fn end(&self) -> Option<usize> {
        let mut at = 0;
        loop {
            at += memchr3(b'>', b'"', b'\'', &self.rest[at..])?;
            match self.rest[at] {
                b'>' => return Some(at),
                quote => at += memchr(quote, &self.rest[at + 1..])? + 2,
            }
        }
    }

    pub fn is_whole(&self) -> bool {
        self.end().is_some()
    }

    /// Whether it is written `<name />`.
    pub fn is_empty_element(&self) -> bool {
        self.end().is_some_and(|end| self.rest[..end].ends_with(b"/"))
    }

    /// An attribute's value, as it is written.
    pub fn get(&self, name: &str) -> Option<&'a [u8]> {
        let mut rest = self.rest;
        loop {
            let (key, after) = rest.split_at(rest.iter().position(|&byte| byte == b'=')?);
            let (&quote @ (b'"' | b'\''), after) = after[1..].trim_ascii_start().split_first()?
            else {
                return None;
            };
            let (value, after) = after.split_at(memchr(quote, after)?);
            if key.trim_ascii() == name.as_bytes() {
                return Some(value);
            }
            rest = &after[1..];
        }
    }

    /// The bytes in use, and all bytes, from the attributes of these names.
    pub fn occupancy(&self, free: &str, total: &str) -> Option<(u64, u64)> {
        let total = integer(self.get(total)?)?;
        Some((total.saturating_sub(integer(self.get(free)?)?), total))
    }

    /// An attribute's value, with its entities resolved.
    pub fn text(&self, name: &str) -> Option<String> {
        let value = String::from_utf8_lossy(self.get(name)?);
        let mut pieces = value.split('&');
        let mut text = pieces.next()?.to_owned();
        for piece in pieces {
            let resolved =
                piece.split_once(';').and_then(|(name, rest)| Some((entity(name)?, rest)));
            let (first, rest) = resolved.unwrap_or(('&', piece));
            text.push(first);
            text.push_str(rest);
        }
        Some(text)
    }
}

fn entity(name: &str) -> Option<char> {
    match name {
        "lt" => Some('<'),
        "gt" => Some('>'),
        "amp" => Some('&'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        _ => match name.strip_prefix("#x") {
            Some(hex) => char::from_u32(u32::from_str_radix(hex, 16).ok()?),
            None => char::from_u32(name.strip_prefix('#')?.parse().ok()?),
        },
    }
}
