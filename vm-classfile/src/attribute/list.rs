//! Counted lists, and how their items are read.

use core::fmt;
use core::marker::PhantomData;

#[cfg(feature = "write")]
use crate::encode::{Encode, Put};
use crate::reader::{Decode, Reader};

/// How deep lists may lie inside each other. Only annotations can nest at all.
const MAX_DEPTH: u16 = 256;

impl<'a> Reader<'a> {
    /// Finds the end of a list of `count` items, and moves there.
    #[inline]
    pub(crate) fn list<T: Decode<'a>>(&mut self, count: u16) -> Option<List<'a, T>> {
        let bytes = match T::SIZE {
            Some(size) => self.take(size * usize::from(count))?,
            None => {
                let mut inside = *self;
                inside.depth = Some(self.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
                (0..count).try_for_each(|_| inside.read::<T>().map(drop))?;
                self.take(self.rest().len() - inside.rest().len())?
            }
        };
        Some(List { bytes, remaining: count, item: PhantomData })
    }

    /// A list whose count takes one byte.
    pub(crate) fn short_list<T: Decode<'a>>(&mut self) -> Option<List<'a, T>> {
        let count = self.u8()?;
        self.list(count.into())
    }
}

/// A list in a class file. It is an iterator that decodes each item as it goes.
pub struct List<'a, T> {
    bytes: &'a [u8],
    remaining: u16,
    item: PhantomData<fn() -> T>,
}

impl<T> List<'_, T> {
    /// Whether no item is left.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.remaining == 0
    }
}

impl<'a, T: Decode<'a>> Iterator for List<'a, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        if let Some(size @ 1..) = T::SIZE {
            // One test of the length then serves for the count and for all fields.
            let (item, rest) = self.bytes.split_at_checked(size)?;
            (self.bytes, self.remaining) = (rest, self.remaining - 1);
            return Reader::new(item).read();
        }
        self.remaining = self.remaining.checked_sub(1)?;
        let mut reader = Reader::new(self.bytes);
        let item = reader.read();
        self.bytes = reader.rest();
        item
    }

    /// Takes O(1) if all items have the same size.
    fn nth(&mut self, skipped: usize) -> Option<T> {
        let skipped = skipped.min(self.remaining.into());
        match T::SIZE {
            Some(size) => {
                self.bytes = &self.bytes[skipped * size..];
                self.remaining -= skipped as u16;
            }
            None => (0..skipped).for_each(|_| _ = self.next()),
        }
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining.into(), Some(self.remaining.into()))
    }
}

impl<'a, T: Decode<'a>> ExactSizeIterator for List<'a, T> {}

impl<T> Clone for List<'_, T> {
    #[inline]
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self { bytes: &[], remaining: 0, item: PhantomData }
    }
}

impl<'a, T: Decode<'a> + fmt::Debug> fmt::Debug for List<'a, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.clone()).finish()
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for List<'a, T> {
    #[inline]
    fn decode(reader: &mut Reader<'a>) -> Option<Self> {
        let count = reader.u16()?;
        reader.list(count)
    }
}

#[cfg(feature = "write")]
impl<'a, T: Decode<'a> + Encode> Encode for List<'a, T> {
    fn encode(self, out: &mut alloc::vec::Vec<u8>) {
        out.put(self.len() as u16).put_all(self);
    }
}

/// Declares structs whose fields lie one after the other in the class file.
macro_rules! records {
    ($(
        $(#[$meta:meta])*
        pub struct $name:ident $(<$lifetime:lifetime>)? {
            $($(#[$doc:meta])* pub $field:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct $name $(<$lifetime>)? {
            $($(#[$doc])* pub $field: $type,)*
        }

        impl<'a> $crate::reader::Decode<'a> for $name $(<$lifetime>)? {
            const SIZE: Option<usize> = $crate::attribute::list::total(&[
                $(<$type as $crate::reader::Decode<'a>>::SIZE),*
            ]);

            #[inline]
            fn decode(reader: &mut $crate::reader::Reader<'a>) -> Option<Self> {
                Some(Self { $($field: reader.read()?),* })
            }
        }

        #[cfg(feature = "write")]
        impl $(<$lifetime>)? $crate::encode::Encode for $name $(<$lifetime>)? {
            fn encode(self, out: &mut alloc::vec::Vec<u8>) {
                $($crate::encode::Encode::encode(self.$field, out);)*
            }
        }
    )*};
}

pub(super) use records;

pub(super) const fn total(sizes: &[Option<usize>]) -> Option<usize> {
    match sizes {
        [] => Some(0),
        [first, rest @ ..] => match (*first, total(rest)) {
            (Some(first), Some(rest)) => Some(first + rest),
            _ => None,
        },
    }
}
