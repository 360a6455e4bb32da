//! Objects.
//!
//! ```text
//!  0         4         8          12                16
//! | lock    | hash    | RecordId | fields ...
//! | lock    | hash    | RecordId | array's length  | elements ...
//! ```
//!
//! The lowest bit of the hash is set in an old object whose next store of a reference the collector
//! must hear of. While it copies an object, it uses the word at 8 of the original.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::num::{NonZeroU32, NonZeroUsize};
use std::ptr;

use vm_threads::Header;

use super::place::Place;
use super::record::{Class, Record, RecordId, Shape};
use super::slot::{Slot, Storage};

const HASH: usize = 4;
pub const CLASS: usize = 8;
pub const HEADER_SIZE: usize = 12;
pub const ARRAY_LENGTH: usize = 12;
pub const ARRAY_ELEMENTS: usize = 16;

#[inline(always)]
pub const fn array_size(storage: Storage, length: usize) -> usize {
    (ARRAY_ELEMENTS + length * storage.size() + 7) & !7
}

/// A direct reference, which is not null. No object moves during `'h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Object<'h>(NonZeroUsize, PhantomData<&'h ()>);

impl<'h> Object<'h> {
    /// The bit of the header that asks for the write barrier.
    pub const REMEMBER_BIT: usize = HASH * 8;

    /// The slot must hold a reference that is up to date.
    #[inline(always)]
    pub fn from_slot(slot: Slot) -> Option<Self> {
        NonZeroUsize::new(slot.0 as usize).map(Self::from_word)
    }

    #[inline(always)]
    pub fn from_word(word: NonZeroUsize) -> Self {
        Self(word, PhantomData)
    }

    #[inline(always)]
    pub fn word(self) -> NonZeroUsize {
        self.0
    }

    #[inline(always)]
    pub fn slot(self) -> Slot {
        Slot(self.0.get() as u64)
    }

    #[inline(always)]
    pub fn place(self, offset: usize) -> Place<'h> {
        Place::at(self.0.get()).plus(offset)
    }

    #[inline(always)]
    pub fn header(self) -> &'h Header {
        // SAFETY: each object starts with one.
        unsafe { &*ptr::with_exposed_provenance(self.0.get()) }
    }

    #[inline(always)]
    pub fn record(self) -> &'static Record {
        self.place(CLASS).read::<RecordId>().get()
    }

    /// The record of an object that a collector may have claimed, which sets the two lowest bits.
    #[inline(always)]
    pub fn record_while_copied(self) -> &'static Record {
        let id = NonZeroU32::new(self.place(CLASS).read::<u32>() & !3);
        RecordId(id.expect("each object has a class")).get()
    }

    #[inline(always)]
    pub fn class(self) -> Class {
        self.record().class
    }

    #[inline(always)]
    pub fn must_be_remembered(self) -> bool {
        self.place(HASH).read::<u8>() & 1 != 0
    }

    /// Its identity hash, if it has been given one.
    #[inline(always)]
    pub fn known_hash(self) -> Option<i32> {
        Some((self.place(HASH).read::<u32>() >> 1) as i32).filter(|&hash| hash != 0)
    }

    /// Of an array.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.place(ARRAY_LENGTH).read::<u32>() as usize
    }

    /// Of an array of this storage; `None` if the index is out of bounds.
    #[inline(always)]
    pub fn element(self, storage: Storage, index: i32) -> Option<Place<'h>> {
        let index = index as u32 as usize;
        (index < self.length()).then(|| self.place(ARRAY_ELEMENTS + index * storage.size()))
    }

    /// Of an array of `T`s.
    #[inline]
    pub fn elements<T: Copy>(self) -> &'h [T] {
        assert!(matches!(self.record().shape, Shape::Array(it) if it.size() == size_of::<T>()));
        self.place(ARRAY_ELEMENTS).slice(self.length())
    }

    /// Whether an array of references may hold a value.
    #[inline(always)]
    pub fn can_hold(self, value: Option<Object<'_>>) -> bool {
        let component = self.record().component;
        value.is_none_or(|value| component.is_some_and(|it| value.record().is_subtype(it.get())))
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        let record = self.record_while_copied();
        match record.shape {
            Shape::Array(storage) => array_size(storage, self.length()),
            _ => record.instance_size as usize,
        }
    }
}
