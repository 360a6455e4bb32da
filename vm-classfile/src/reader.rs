//! Big-endian reads that cannot panic.

use crate::{AccessFlags, CodeOffset, LocalSlot, PoolIndex};

/// A cursor over bytes. Every read gives `None` at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reader<'a> {
    rest: &'a [u8],
    /// How many lists enclose the position. It bounds the recursion over nested annotations.
    pub(crate) depth: u16,
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) const fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, depth: 0 }
    }

    #[inline]
    pub(crate) const fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub(crate) fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        Some(taken)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk()?;
        self.rest = rest;
        Some(*taken)
    }

    #[inline]
    pub(crate) fn read<T: Decode<'a>>(&mut self) -> Option<T> {
        T::decode(self)
    }

    #[inline]
    pub(crate) fn u8(&mut self) -> Option<u8> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u16(&mut self) -> Option<u16> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_be_bytes)
    }

    #[inline]
    pub(crate) fn i32(&mut self) -> Option<i32> {
        self.array().map(i32::from_be_bytes)
    }
}

/// Something that can be read from a class file. Users cannot name this trait.
pub trait Decode<'a>: Sized {
    /// The encoded size, if it is always the same.
    const SIZE: Option<usize> = None;

    fn decode(reader: &mut Reader<'a>) -> Option<Self>;
}

impl Decode<'_> for () {
    const SIZE: Option<usize> = Some(0);

    fn decode(_: &mut Reader<'_>) -> Option<Self> {
        Some(())
    }
}

impl<'a, A: Decode<'a>, B: Decode<'a>> Decode<'a> for (A, B) {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Option<Self> {
        Some((reader.read()?, reader.read()?))
    }
}

macro_rules! numbers {
    ($($number:ty: $size:literal, $read:expr;)*) => {$(
        impl Decode<'_> for $number {
            const SIZE: Option<usize> = Some($size);

            #[inline]
            fn decode(reader: &mut Reader<'_>) -> Option<Self> {
                reader.array::<$size>().map($read)
            }
        }
    )*};
}

numbers! {
    u8: 1, u8::from_be_bytes;
    u16: 2, u16::from_be_bytes;
    PoolIndex: 2, |bytes| PoolIndex(u16::from_be_bytes(bytes));
    Option<PoolIndex>: 2, |bytes| (bytes != [0, 0]).then(|| PoolIndex(u16::from_be_bytes(bytes)));
    CodeOffset: 2, |bytes| CodeOffset(u16::from_be_bytes(bytes).into());
    LocalSlot: 2, |bytes| LocalSlot(u16::from_be_bytes(bytes));
    AccessFlags: 2, |bytes| AccessFlags(u16::from_be_bytes(bytes));
}

/// The bytes at a position that was checked before; zeros if it is out of range after all.
#[inline]
pub(crate) fn array_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    bytes.get(at..at + N).and_then(|found| found.try_into().ok()).unwrap_or([0; N])
}

#[inline]
pub(crate) fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_be_bytes(array_at(bytes, at))
}

#[inline]
pub(crate) fn i32_at(bytes: &[u8], at: usize) -> i32 {
    i32::from_be_bytes(array_at(bytes, at))
}

/// The bytes at a position, with zeros for those past the end.
#[inline(always)]
pub(crate) fn padded_at<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    match bytes.get(at..at + N).and_then(<[u8]>::first_chunk) {
        Some(&whole) => whole,
        None => padded(bytes, at),
    }
}

/// The rare case of [`padded_at`].
#[cold]
pub(crate) fn padded<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    core::array::from_fn(|offset| bytes.get(at + offset).copied().unwrap_or(0))
}
