//! Big-endian writes.

use alloc::vec::Vec;

use crate::{AccessFlags, CodeOffset, LocalSlot, PoolIndex, Version};

/// Something that can be written into a class file.
pub(crate) trait Encode {
    fn encode(self, out: &mut Vec<u8>);
}

/// Lets writes be chained.
pub(crate) trait Put {
    fn put(&mut self, value: impl Encode) -> &mut Self;

    /// Writes the items without a count.
    fn put_all(&mut self, items: impl IntoIterator<Item: Encode>) -> &mut Self {
        items.into_iter().fold(self, |out, item| out.put(item))
    }
}

impl Put for Vec<u8> {
    #[inline]
    fn put(&mut self, value: impl Encode) -> &mut Self {
        value.encode(self);
        self
    }
}

/// The magic number and the version.
pub(crate) struct Header(pub Version);

impl Encode for Header {
    fn encode(self, out: &mut Vec<u8>) {
        out.put((0xcafe_babe_u32, self.0.minor, self.0.major));
    }
}

macro_rules! numbers {
    ($($number:ty: $bytes:expr;)*) => {$(
        impl Encode for $number {
            #[inline]
            fn encode(self, out: &mut Vec<u8>) {
                let bytes: fn(Self) -> _ = $bytes;
                out.extend_from_slice(&bytes(self));
            }
        }
    )*};
}

numbers! {
    u8: u8::to_be_bytes;
    u16: u16::to_be_bytes;
    u32: u32::to_be_bytes;
    i16: i16::to_be_bytes;
    i32: i32::to_be_bytes;
    i64: i64::to_be_bytes;
    f32: f32::to_be_bytes;
    f64: f64::to_be_bytes;
    PoolIndex: |index| index.0.to_be_bytes();
    Option<PoolIndex>: |index| index.unwrap_or_default().0.to_be_bytes();
    CodeOffset: |offset| (offset.0 as u16).to_be_bytes();
    LocalSlot: |slot| slot.0.to_be_bytes();
    AccessFlags: |flags| flags.0.to_be_bytes();
}

impl Encode for &[u8] {
    #[inline]
    fn encode(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }
}

impl<A: Encode, B: Encode> Encode for (A, B) {
    fn encode(self, out: &mut Vec<u8>) {
        out.put(self.0).put(self.1);
    }
}

impl<A: Encode, B: Encode, C: Encode> Encode for (A, B, C) {
    fn encode(self, out: &mut Vec<u8>) {
        out.put(self.0).put(self.1).put(self.2);
    }
}

/// Writes a 32-bit length, and after it what `contents` writes.
pub(crate) fn put_sized<T>(out: &mut Vec<u8>, contents: impl FnOnce(&mut Vec<u8>) -> T) -> T {
    let start = out.put(0_u32).len();
    let result = contents(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_be_bytes());
    result
}
