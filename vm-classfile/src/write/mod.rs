//! The writer: from a parsed class back to bytes. To change a class, use the
//! [builder](crate::build).

mod attribute;
mod constant;
mod instruction;

use alloc::vec::Vec;

use self::attribute::{Place, put_attributes};
use crate::attribute::List;
use crate::{AccessFlags, ClassFile, CodeOffset, LocalSlot, PoolIndex, Version};

/// Encodes a class from its decoded constants, instructions and attributes.
///
/// The result equals the bytes that were parsed. Only what cannot be decoded is copied: unknown,
/// malformed or misplaced attributes, and the code from an illegal instruction on.
pub fn encode(class: &ClassFile<'_>) -> Vec<u8> {
    let mut out = Vec::with_capacity(class.bytes().len());
    out.put(Header(class.version())).put(class.pool().count() as u16);
    for (_, constant) in class.pool().iter() {
        out.put(constant);
    }
    out.put((class.raw_flags(), class.this_class(), class.superclass())).put(class.interfaces());

    out.put(class.fields().len() as u16);
    for field in class.fields() {
        out.put((field.flags(), field.name_index(), field.descriptor_index()));
        put_attributes(&mut out, field.attributes(), Place::Other);
    }
    out.put(class.methods().len() as u16);
    for method in class.methods() {
        out.put((method.raw_flags(), method.name_index(), method.descriptor_index()));
        put_attributes(&mut out, method.attributes(), Place::Method);
    }
    put_attributes(&mut out, class.attributes(), Place::Class);
    out
}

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

impl<T: Encode> Encode for List<'_, T>
where
    Self: ExactSizeIterator<Item = T>,
{
    fn encode(self, out: &mut Vec<u8>) {
        out.put(self.len() as u16).put_all(self);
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
