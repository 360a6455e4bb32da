//! Attributes as names and bytes, and tables of them.

use core::fmt;

use crate::flaw::{FormatFlaw, Place};
use crate::pool::{Pool, Tag};
use crate::reader::{Decode, Reader, array_at, u16_at};
use crate::{JavaStr, PoolIndex};

/// The name and the length that start an attribute.
const HEADER_SIZE: usize = 6;

/// The name, the length, and what follows the header.
#[inline(always)]
fn split_header(bytes: &[u8]) -> Option<(PoolIndex, usize, &[u8])> {
    let (header, rest) = bytes.split_first_chunk::<HEADER_SIZE>()?;
    Some((PoolIndex(u16_at(header, 0)), u32::from_be_bytes(array_at(header, 2)) as usize, rest))
}

/// An attribute, known or not.
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub(super) pool: Pool<'a>,
    name: PoolIndex,
    /// Its contents and the rest of the file.
    onward: &'a [u8],
    pub(super) bytes: &'a [u8],
}

impl<'a> Attribute<'a> {
    #[inline]
    pub(crate) fn at(pool: Pool<'a>, header: usize) -> Option<Self> {
        let (name, length, onward) = split_header(pool.bytes.get(header..)?)?;
        Some(Self { pool, name, onward, bytes: onward.get(..length)? })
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
        self.pool.bytes.len() - self.onward.len()
    }

    /// Reads contents whose type the caller knows. They must fill the attribute exactly.
    #[inline(always)]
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
        Reader::new(self.onward)
    }

    /// Whether `onward` has been read just to its end.
    #[inline]
    pub(crate) fn ends_at(self, onward: Reader<'_>) -> bool {
        self.onward.len() - onward.rest().len() == self.bytes.len()
    }

    /// Inlined, so that success need not keep the attribute in memory for it.
    #[inline(always)]
    pub(crate) fn malformed(self, place: Option<Place>) -> crate::Error {
        #[cold]
        fn malformed(
            name: JavaStr<'_>,
            place: Option<Place>,
            length: usize,
            at: usize,
        ) -> crate::Error {
            crate::Error::from(FormatFlaw::AttributeLength(name.into(), place, length)).at_byte(at)
        }
        core::hint::cold_path();
        malformed(self.name(), place, self.declared_length(), self.file_offset())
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
    /// From the next attribute to the end of the file.
    onward: &'a [u8],
    /// Whether the file has ended within the count, or within an attribute that was taken.
    is_cut_off: bool,
    remaining: u16,
}

impl<'a> Attributes<'a> {
    /// The table whose count is at this position.
    #[inline]
    pub(crate) fn at(pool: Pool<'a>, count: usize) -> Self {
        Self::starting(pool, pool.bytes.get(count..).unwrap_or_default())
    }

    /// The table whose count comes first in `onward`, which reaches to the end of the file.
    #[inline]
    pub(super) fn starting(pool: Pool<'a>, onward: &'a [u8]) -> Self {
        let mut reader = Reader::new(onward);
        let count = reader.u16();
        Self {
            pool,
            onward: reader.rest(),
            is_cut_off: count.is_none(),
            remaining: count.unwrap_or(0),
        }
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
        let mut table = self;
        core::iter::from_fn(move || {
            let whole = table.next_or_rest()?;
            let room = end.checked_sub(whole.file_offset())?;
            Some(Attribute { bytes: &whole.bytes[..room.min(whole.bytes.len())], ..whole })
        })
    }

    /// The next attribute, with as much of its contents as the file has.
    #[inline(always)]
    pub(crate) fn next_or_rest(&mut self) -> Option<Attribute<'a>> {
        self.remaining = self.remaining.checked_sub(1)?;
        let (name, length, onward) = split_header(self.onward)?;
        let Some((bytes, after)) = onward.split_at_checked(length) else {
            core::hint::cold_path();
            (self.onward, self.is_cut_off) = (&[], true);
            return Some(Attribute { pool: self.pool, name, onward, bytes: onward });
        };
        self.onward = after;
        Some(Attribute { pool: self.pool, name, onward, bytes })
    }

    /// The position of the next attribute, or of what follows the last, if the file gets that far.
    #[inline]
    pub(crate) fn file_offset(&self) -> Option<usize> {
        (!self.is_cut_off).then(|| self.pool.bytes.len() - self.onward.len())
    }

    /// Where the table ends, if it is whole and each name is a `Utf8` constant.
    #[inline(always)]
    pub(super) fn checked_end(mut self) -> Option<usize> {
        while self.remaining > 0 {
            let name = self.next()?.name;
            self.pool.has(name, Tag::Utf8).then_some(())?;
        }
        self.file_offset()
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    #[inline]
    fn next(&mut self) -> Option<Attribute<'a>> {
        self.remaining = self.remaining.checked_sub(1)?;
        let (name, length, onward) = split_header(self.onward)?;
        let (bytes, after) = onward.split_at_checked(length)?;
        self.onward = after;
        Some(Attribute { pool: self.pool, name, onward, bytes })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining.into(), Some(self.remaining.into()))
    }
}

impl ExactSizeIterator for Attributes<'_> {}
