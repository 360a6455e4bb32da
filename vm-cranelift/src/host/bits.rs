//! A value as it passes between compiled code and the VM.

use vm_classfile::descriptor::ValueKind;

use crate::{Address, ClassWord, FieldOffset, MethodWord, Reference};

/// An argument or a result, without its type. One of 32 bits is in the low half, and a `float` or
/// `double` is its `to_bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Bits(pub u64);

impl Bits {
    /// The result of what has none.
    pub const VOID: Self = Self(0);

    /// These bits as an `int`.
    #[inline]
    pub const fn int(self) -> i32 {
        self.0 as i32
    }

    /// Clears what a register may hold above a 32-bit value.
    #[inline]
    pub(super) fn of_kind(self, kind: ValueKind) -> Self {
        if matches!(kind, ValueKind::Int | ValueKind::Float) { self.int().into() } else { self }
    }
}

impl From<i32> for Bits {
    #[inline]
    fn from(int: i32) -> Self {
        Self((int as u32).into())
    }
}

impl From<FieldOffset> for Bits {
    #[inline]
    fn from(offset: FieldOffset) -> Self {
        Self(offset.0.into())
    }
}

macro_rules! whole_words {
    ($($method:ident: $name:ident,)*) => {$(
        impl Bits {
            #[doc = concat!("These bits as the [`", stringify!($name), "`] that they are.")]
            #[inline]
            pub const fn $method(self) -> $name {
                $name(self.0)
            }
        }

        impl From<$name> for Bits {
            #[inline]
            fn from(word: $name) -> Self {
                Self(word.0)
            }
        }
    )*};
}

whole_words! {
    reference: Reference,
    address: Address,
    class: ClassWord,
    method: MethodWord,
}
