//! A growing constant pool, in which no constant ever changes its index.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use hashbrown::HashMap;

use super::constant::{Const, Shape};
use super::count::{count, too_large};
use crate::attribute::AttributeValue;
use crate::encode::Put;
use crate::error::error;
use crate::pool::{Constant, Pool, Slot, Tag};
use crate::{ClassFile, Error, JavaString, PoolIndex, Result};

#[derive(Clone, Debug)]
pub(super) struct PoolBuilder {
    /// Every constant that was ever added, in no particular order.
    bytes: Vec<u8>,
    /// Where `bytes` holds each index. Unusable indices have an empty range.
    ranges: Vec<Range<usize>>,
    slots: Vec<Slot>,
    known: HashMap<Vec<u8>, PoolIndex>,
    /// The rows of `BootstrapMethods`, encoded.
    bootstrap_rows: Vec<Vec<u8>>,
    known_rows: HashMap<Vec<u8>, u16>,
    has_new_rows: bool,
    /// The first thing that went wrong anywhere in the class.
    pub error: Option<Error>,
}

impl PoolBuilder {
    pub fn new() -> Self {
        Self {
            bytes: Vec::new(),
            ranges: vec![Range::default()],
            slots: vec![Slot::default()],
            known: HashMap::new(),
            bootstrap_rows: Vec::new(),
            known_rows: HashMap::new(),
            has_new_rows: false,
            error: None,
        }
    }

    pub fn of(class: &ClassFile<'_>) -> Self {
        let mut pool = Self::new();
        for (_, constant) in class.pool().iter() {
            let mut encoded = Vec::new();
            encoded.put(constant);
            pool.push(encoded);
        }
        let rows = class.attributes().get("BootstrapMethods").map(|rows| rows.decode());
        if let Some(Ok(AttributeValue::BootstrapMethods(rows))) = rows {
            for (position, row) in (0..=u16::MAX).zip(rows) {
                let mut encoded = Vec::new();
                encoded.put(row);
                pool.known_rows.entry(encoded.clone()).or_insert(position);
                pool.bootstrap_rows.push(encoded);
            }
        }
        pool
    }

    /// The constants so far, for reading.
    pub fn view(&self) -> Pool<'_> {
        Pool { bytes: &self.bytes, slots: &self.slots }
    }

    /// Keeps an error for `build`, and goes on with a stand-in.
    pub fn defer<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| self.fail(error))
    }

    pub fn fail<T: Default>(&mut self, error: Error) -> T {
        self.error.get_or_insert(error);
        T::default()
    }

    pub fn name(&mut self, name: impl Into<Const>) -> PoolIndex {
        self.add(Tag::Utf8, name.into())
    }

    pub fn class(&mut self, class: impl Into<Const>) -> PoolIndex {
        self.add(Tag::Class, class.into())
    }

    pub fn value(&mut self, value: impl Into<Const>) -> PoolIndex {
        self.add(Tag::String, value.into())
    }

    /// Bare text becomes a constant of the kind `text_as`.
    pub fn add(&mut self, text_as: Tag, constant: Const) -> PoolIndex {
        if let Shape::Index(index) = constant.0 {
            return index;
        }
        let encoded = self.encode(text_as, constant);
        self.known.get(&encoded).copied().unwrap_or_else(|| self.push(encoded))
    }

    pub fn replace(&mut self, index: PoolIndex, constant: Const) {
        let text_as = self.view().tag(index).unwrap_or(Tag::Utf8);
        let encoded = self.encode(text_as, constant);
        let old = self.encoded(index);
        if old.is_empty() || encoded.is_empty() || width(&old) != width(&encoded) {
            return self.fail(error!(ClassFormat, "{index} is not a constant of the same width"));
        }
        if self.known.get(&old) == Some(&index) {
            self.known.remove(&old);
        }
        self.store(index, encoded);
    }

    /// The contents of `BootstrapMethods`, if a dynamic constant has added to them.
    pub fn changed_bootstrap_methods(&self) -> Option<Vec<u8>> {
        self.has_new_rows.then(|| {
            let mut contents = Vec::new();
            contents.put(self.bootstrap_rows.len() as u16);
            contents.put_all(self.bootstrap_rows.iter().map(Vec::as_slice));
            contents
        })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.put(self.slots.len() as u16);
        out.put_all(self.ranges.iter().map(|range| &self.bytes[range.clone()]));
    }

    /// Adds the parts of a constant, and returns its tag and body.
    fn encode(&mut self, text_as: Tag, constant: Const) -> Vec<u8> {
        match constant.0 {
            Shape::Index(index) => self.encoded(index),
            Shape::Encoded(bytes) => bytes,
            Shape::Utf8(text) => self.encode_utf8(&text),
            Shape::Text(text) if text_as == Tag::Utf8 => self.encode_utf8(&text),
            Shape::Text(text) => {
                let mut bytes = Vec::new();
                bytes.put((text_as, self.name(text)));
                bytes
            }
            Shape::Composite(mut bytes, parts) => {
                bytes.put_all(parts.into_iter().map(|(text_as, part)| self.add(text_as, part)));
                bytes
            }
            Shape::Dynamic(tag, bootstrap, arguments, name_and_type) => {
                let mut bytes = Vec::new();
                let row = self.bootstrap_row(*bootstrap, arguments);
                bytes.put((tag, row, self.name(*name_and_type)));
                bytes
            }
        }
    }

    fn encode_utf8(&mut self, text: &JavaString) -> Vec<u8> {
        self.defer(count(text.as_bytes().len(), "bytes of text"));
        let mut bytes = Vec::new();
        bytes.put(Constant::Utf8(text.as_java_str()));
        bytes
    }

    fn encoded(&self, index: PoolIndex) -> Vec<u8> {
        self.bytes[self.ranges.get(index.index()).cloned().unwrap_or_default()].to_vec()
    }

    fn bootstrap_row(&mut self, method: Const, arguments: Vec<Const>) -> u16 {
        let mut row = Vec::new();
        row.put((self.value(method), self.defer(count(arguments.len(), "bootstrap arguments"))));
        row.put_all(arguments.into_iter().map(|argument| self.value(argument)));
        if let Some(&position) = self.known_rows.get(&row) {
            return position;
        }
        let position = self.bootstrap_rows.len() as u16;
        self.defer(count(self.bootstrap_rows.len() + 1, "bootstrap methods"));
        self.known_rows.insert(row.clone(), position);
        self.bootstrap_rows.push(row);
        self.has_new_rows = true;
        position
    }

    fn push(&mut self, encoded: Vec<u8>) -> PoolIndex {
        let (index, end) = (self.slots.len(), self.slots.len() + width(&encoded));
        if end > u16::MAX.into() {
            return self.fail(error!(ClassFormat, "the constants need more than 65534 indices"));
        }
        self.slots.resize(end, Slot::default());
        self.ranges.resize(end, Range::default());
        self.store(PoolIndex(index as u16), encoded);
        PoolIndex(index as u16)
    }

    fn store(&mut self, index: PoolIndex, encoded: Vec<u8>) {
        let start = self.bytes.len();
        if start + encoded.len() > ClassFile::MAX_SIZE {
            return self.fail(too_large());
        }
        self.bytes.extend(&encoded);
        self.ranges[index.index()] = start..self.bytes.len();
        let tag = Tag::from_byte(encoded[0]);
        self.slots[index.index()] = tag.map(|_| Slot::at(&self.bytes, start)).unwrap_or_default();
        self.known.entry(encoded).or_insert(index);
    }
}

/// How many indices a constant takes.
fn width(encoded: &[u8]) -> usize {
    let tag = encoded.first().copied().and_then(Tag::from_byte);
    if matches!(tag, Some(Tag::Long | Tag::Double)) { 2 } else { 1 }
}
