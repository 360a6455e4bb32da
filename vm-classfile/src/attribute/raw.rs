//! Attributes as names and bytes, and tables of them.

use core::fmt;

use crate::flaw::{FormatFlaw, Place};
use crate::pool::Pool;
use crate::reader::{Decode, Reader, array_at};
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
        reader.read().filter(|_| reader.rest().is_empty()).ok_or_else(|| self.malformed(None))
    }

    /// The length in its header, which in a damaged file may be more than it has.
    #[inline]
    pub(crate) fn declared_length(self) -> usize {
        u32::from_be_bytes(array_at(self.pool.bytes, self.file_offset() - 4)) as usize
    }

    /// Its contents and the rest of the file, for a rule that goes by counts and not by its length.
    #[inline]
    pub(crate) fn onward(self) -> Reader<'a> {
        Reader::new(&self.pool.bytes[self.file_offset()..])
    }

    /// Whether `onward` has been read just to its end.
    #[inline]
    pub(crate) fn ends_at(self, onward: Reader<'_>) -> bool {
        self.pool.bytes.len() - onward.rest().len() == self.end()
    }

    #[cold]
    pub(crate) fn malformed(self, place: Option<Place>) -> crate::Error {
        let flaw = FormatFlaw::AttributeLength(self.name().into(), place, self.declared_length());
        crate::Error::from(flaw).at_byte(self.file_offset())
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

    /// The next attribute, with as much of its contents as the file has.
    #[inline]
    pub(crate) fn next_or_rest(&mut self) -> Option<Attribute<'a>> {
        self.remaining = self.remaining.checked_sub(1)?;
        let mut reader = Reader::new(self.pool.bytes.get(self.next..)?);
        let (name, length) = (PoolIndex(reader.u16()?), reader.u32()? as usize);
        let start = self.next + HEADER_SIZE;
        self.next = start.saturating_add(length);
        let bytes = reader.take(length).unwrap_or(reader.rest());
        Some(Attribute { pool: self.pool, name, start: start as u32, bytes })
    }

    /// The position of the next attribute, or of what follows the last.
    #[inline]
    pub(crate) fn file_offset(&self) -> usize {
        self.next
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
