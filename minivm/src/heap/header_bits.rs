//! MMTk's bits in an object's header: the forwarding word, its two low bits, and the barrier's bit.
//!
//! MMTk's own accessors take a locked instruction for each store, three for each object that it copies.
//! None is needed here. Bits are stored only while the world is stopped, or into a new object, and
//! then nobody changes the rest of their byte. The forwarding bits are stored by the worker that has
//! claimed the object, or into a copy that no other has seen.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

use mmtk::util::ObjectReference;
use mmtk::util::metadata::MetadataValue;
use mmtk::util::metadata::header_metadata::HeaderMetadataSpec;

use super::instance::from_mmtk;
use crate::model::CLASS;

#[inline(always)]
pub fn widen(value: impl MetadataValue) -> u64 {
    value.to_u64().expect("it is a word at most")
}

#[inline(always)]
pub fn narrow<T: MetadataValue>(value: u64) -> T {
    T::from_u64(value).expect("MMTk asks with a type that is wide enough")
}

#[inline(always)]
pub fn forwarding_word(object: ObjectReference) -> &'static AtomicU64 {
    from_mmtk(object).place(CLASS).word()
}

/// Less than a byte of a header.
pub struct Bits {
    byte: &'static AtomicU8,
    shift: u32,
    mask: u8,
}

impl Bits {
    /// `None` for the forwarding word.
    #[inline(always)]
    pub fn of(object: ObjectReference, spec: &HeaderMetadataSpec) -> Option<Self> {
        let (offset, shift) = (spec.bit_offset as usize / 8, spec.bit_offset as u32 % 8);
        (spec.num_of_bits < 8).then(|| Self {
            byte: from_mmtk(object).place(offset).byte(),
            shift,
            mask: ((1 << spec.num_of_bits) - 1) << shift,
        })
    }

    #[inline(always)]
    pub fn load(&self) -> u8 {
        self.within(self.byte.load(Acquire))
    }

    #[inline(always)]
    pub fn store(&self, value: u8) {
        self.byte.store(self.replaced(self.byte.load(Relaxed), value), Release);
    }

    /// It gives what was there either way. Running threads may use it.
    #[inline(always)]
    pub fn exchange(&self, expected: u8, new: u8) -> Result<u8, u8> {
        let change = |byte| (self.within(byte) == expected).then(|| self.replaced(byte, new));
        let found = self.byte.fetch_update(AcqRel, Acquire, change);
        found.map(|_| expected).map_err(|byte| self.within(byte))
    }

    #[inline(always)]
    fn within(&self, byte: u8) -> u8 {
        (byte & self.mask) >> self.shift
    }

    #[inline(always)]
    fn replaced(&self, byte: u8, value: u8) -> u8 {
        byte & !self.mask | value << self.shift & self.mask
    }
}
