//! Attributes as names and bytes, and tables of them.

use core::fmt;

use crate::error::error;
use crate::pool::Pool;
use crate::reader::{Decode, Reader};
use crate::{JavaStr, PoolIndex};

/// The name and the length that start an attribute.
const HEADER_SIZE: usize = 6;

/// An attribute, known or not.
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub(super) pool: Pool<'a>,
    name: PoolIndex,
    start: u32,
    pub(super) bytes: &'a [u8],
}

impl<'a> Attribute<'a> {
    #[inline]
    pub(crate) fn at(pool: Pool<'a>, header: usize) -> Option<Self> {
        let mut reader = Reader::new(pool.bytes.get(header..)?);
        let (name, length) = (PoolIndex(reader.u16()?), reader.u32()?);
        let start = (header + HEADER_SIZE) as u32;
        Some(Self { pool, name, start, bytes: reader.take(length as usize)? })
    }

    /// Its name.
    #[inline]
    pub fn name(self) -> JavaStr<'a> {
        self.pool.text(self.name)
    }

    /// The `Utf8` constant of its name.
    #[inline]
    pub fn name_index(self) -> PoolIndex {
        self.name
    }

    /// Its contents, without the name and the length.
    #[inline]
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The position of its contents in the class file.
    #[inline]
    pub fn file_offset(self) -> usize {
        self.start as usize
    }

    /// Reads contents whose type the caller knows. They must fill the attribute exactly.
    #[inline]
    pub(crate) fn read_exactly<T: Decode<'a>>(self) -> crate::Result<T> {
        let mut reader = Reader::new(self.bytes);
        reader.read().filter(|_| reader.rest().is_empty()).ok_or_else(|| self.malformed())
    }

    #[cold]
    pub(crate) fn malformed(self) -> crate::Error {
        let (name, length) = (self.name(), self.bytes.len());
        error!(ClassFormat, "the {name} attribute is malformed, or its length {length} is wrong")
            .at_byte(self.file_offset())
    }

    #[inline]
    pub(crate) fn end(self) -> usize {
        self.file_offset() + self.bytes.len()
    }
}

impl fmt::Debug for Attribute<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = out.debug_struct("Attribute");
        out.field("name", &self.name()).field("length", &self.bytes.len()).finish()
    }
}

/// The attributes of a class, a member, a method body or a record component.
#[derive(Clone, Debug)]
pub struct Attributes<'a> {
    pool: Pool<'a>,
    next: usize,
    remaining: u16,
}

impl<'a> Attributes<'a> {
    /// The table whose count is at this position.
    #[inline]
    pub(crate) fn at(pool: Pool<'a>, count: usize) -> Self {
        let remaining = pool.bytes.get(count..).and_then(|rest| Reader::new(rest).u16());
        Self { pool, next: count.saturating_add(2), remaining: remaining.unwrap_or(0) }
    }

    /// The first attribute with this name.
    #[inline]
    pub fn get(&self, name: impl AsRef<[u8]>) -> Option<Attribute<'a>> {
        self.clone().find(|attribute| attribute.name().as_bytes() == name.as_ref())
    }

    pub(crate) fn signature(&self) -> Option<JavaStr<'a>> {
        self.pool.utf8(self.get("Signature")?.read_exactly().ok()?).ok()
    }

    /// The attributes that start before `end`. One that reaches further is cut there.
    #[cfg(feature = "print")]
    pub(crate) fn until(self, end: usize) -> impl Iterator<Item = Attribute<'a>> {
        let Self { pool, mut next, remaining } = self;
        (0..remaining).map_while(move |_| {
            let mut reader = Reader::new(pool.bytes.get(next..end)?);
            let (name, length) = (PoolIndex(reader.u16()?), reader.u32()?);
            let bytes = reader.take(length as usize).unwrap_or(reader.rest());
            let attribute = Attribute { pool, name, start: (next + HEADER_SIZE) as u32, bytes };
            next = attribute.end();
            Some(attribute)
        })
    }

    /// Where the table ends, if it is whole and each name is a `Utf8` constant.
    #[inline]
    pub(super) fn checked_end(mut self) -> Option<usize> {
        while self.remaining > 0 {
            self.pool.expect(self.next()?.name, crate::pool::Tag::Utf8).ok()?;
        }
        Some(self.next)
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    #[inline]
    fn next(&mut self) -> Option<Attribute<'a>> {
        self.remaining = self.remaining.checked_sub(1)?;
        let attribute = Attribute::at(self.pool, self.next)?;
        self.next = attribute.end();
        Some(attribute)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining.into(), Some(self.remaining.into()))
    }
}

impl ExactSizeIterator for Attributes<'_> {}
