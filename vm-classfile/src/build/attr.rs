//! Attributes by value, and the tables that hold them.

use alloc::vec::Vec;

use super::Const;
use super::count::count;
use super::pool::PoolBuilder;
use crate::attribute::{Attribute, Attributes};
use crate::encode::{Encode, Put};
use crate::pool::Tag;
use crate::{PoolIndex, Result};

/// An attribute, put together piece by piece in the order of the JVMS.
///
/// ```
/// # use vm_classfile::build::Attr;
/// Attr::new("SourceFile").utf8("A.java");
/// Attr::new("ConstantValue").value(7);
/// Attr::new("NestMembers").classes(["A$B", "A$C"]);
/// Attr::new("InnerClasses").u16(1).class("A$B").class("A").utf8("B").u16(0x0008);
/// Attr::new("Record").u16(1).utf8("x").utf8("I").attributes([]);
/// Attr::new("ScalaSig").bytes([5, 0, 0]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Attr {
    name: Const,
    length: Option<u32>,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
enum Piece {
    Bytes(Vec<u8>),
    /// The tag says what bare text means.
    Constant(Tag, Const),
    Count(usize),
    Attribute(Attr),
}

impl Attr {
    /// An attribute without contents so far.
    pub fn new(name: impl Into<Const>) -> Self {
        Self { name: name.into(), length: None, pieces: Vec::new() }
    }

    /// Appends bytes.
    pub fn bytes(mut self, bytes: impl AsRef<[u8]>) -> Self {
        match self.pieces.last_mut() {
            Some(Piece::Bytes(last)) => last.extend(bytes.as_ref()),
            _ => self.pieces.push(Piece::Bytes(bytes.as_ref().into())),
        }
        self
    }

    /// Appends one byte.
    pub fn u8(self, number: u8) -> Self {
        self.bytes([number])
    }

    /// Appends a 16-bit number.
    pub fn u16(self, number: u16) -> Self {
        self.bytes(number.to_be_bytes())
    }

    /// Appends a 32-bit number.
    pub fn u32(self, number: u32) -> Self {
        self.bytes(number.to_be_bytes())
    }

    /// Appends the index of a constant. Text becomes a `Utf8`.
    pub fn utf8(self, text: impl Into<Const>) -> Self {
        self.piece(Piece::Constant(Tag::Utf8, text.into()))
    }

    /// Appends the index of a constant. Text becomes a `Class`.
    pub fn class(self, class: impl Into<Const>) -> Self {
        self.piece(Piece::Constant(Tag::Class, class.into()))
    }

    /// Appends the index of a constant. Text becomes a `String`.
    pub fn value(self, value: impl Into<Const>) -> Self {
        self.piece(Piece::Constant(Tag::String, value.into()))
    }

    /// Appends a count and that many indices. Text becomes a `Class`.
    pub fn classes(self, classes: impl IntoIterator<Item: Into<Const>>) -> Self {
        self.list(classes.into_iter().map(|class| Piece::Constant(Tag::Class, class.into())))
    }

    /// Appends a count and that many attributes.
    pub fn attributes(self, attributes: impl IntoIterator<Item = Self>) -> Self {
        self.list(attributes.into_iter().map(Piece::Attribute))
    }

    /// Declares this length instead of the true one.
    pub fn length(mut self, length: u32) -> Self {
        self.length = Some(length);
        self
    }

    fn piece(mut self, piece: Piece) -> Self {
        self.pieces.push(piece);
        self
    }

    fn list(mut self, items: impl Iterator<Item = Piece>) -> Self {
        let items = Vec::from_iter(items);
        self.pieces.push(Piece::Count(items.len()));
        self.pieces.extend(items);
        self
    }

    pub(super) fn encode(self, pool: &mut PoolBuilder) -> EncodedAttr {
        let (name, mut contents) = (pool.name(self.name), Vec::new());
        for piece in self.pieces {
            match piece {
                Piece::Bytes(bytes) => contents.put(bytes.as_slice()),
                Piece::Constant(text_as, constant) => contents.put(pool.add(text_as, constant)),
                Piece::Count(items) => contents.put(pool.defer(count(items, "items of a list"))),
                Piece::Attribute(nested) => contents.put(&nested.encode(pool)),
            };
        }
        EncodedAttr { name, length: self.length, contents }
    }
}

/// A copy for the class that it was parsed from: the indices inside stay as they are.
impl From<Attribute<'_>> for Attr {
    fn from(attribute: Attribute<'_>) -> Self {
        Self::new(attribute.name()).bytes(attribute.bytes())
    }
}

#[derive(Clone, Debug)]
pub(super) struct EncodedAttr {
    pub name: PoolIndex,
    length: Option<u32>,
    pub contents: Vec<u8>,
}

impl EncodedAttr {
    pub fn new(name: PoolIndex, contents: Vec<u8>) -> Self {
        Self { name, length: None, contents }
    }
}

impl Encode for &EncodedAttr {
    fn encode(self, out: &mut Vec<u8>) {
        let length = self.length.unwrap_or(self.contents.len() as u32);
        out.put((self.name, length, self.contents.as_slice()));
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct AttrTable(pub Vec<EncodedAttr>);

impl AttrTable {
    pub fn of(attributes: Attributes<'_>) -> Self {
        Self(attributes.map(|it| EncodedAttr::new(it.name_index(), it.bytes().into())).collect())
    }

    pub fn add(&mut self, pool: &mut PoolBuilder, attribute: Attr) {
        self.0.push(attribute.encode(pool));
    }

    pub fn position(&self, pool: &PoolBuilder, name: &str) -> Option<usize> {
        self.0.iter().position(|attribute| pool.view().text(attribute.name) == name)
    }

    pub fn remove(&mut self, pool: &PoolBuilder, name: &[u8]) {
        self.0.retain(|attribute| pool.view().text(attribute.name).as_bytes() != name);
    }

    pub fn write(&self, out: &mut Vec<u8>) -> Result<()> {
        out.put(count(self.0.len(), "attributes")?).put_all(&self.0);
        Ok(())
    }
}
