//! Java's values. Nothing at run time says which type a value has: the bytecode knows.

use vm_classfile::descriptor::{FieldType, Primitive};

/// A real address in the [`Heap`](super::Heap)'s memory.
pub type Address = usize;

/// The address of an object, or null. It is stale after a collection, unless it was in a root.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Ref(pub Address);

impl Ref {
    pub const NULL: Self = Self(0);

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// The address of the field at this offset.
    pub fn at(self, offset: usize) -> Address {
        self.0 + offset
    }
}

/// A local variable or an operand. Of a 32-bit value, only the low half counts. A `long` or
/// `double` is all in the first of its two slots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(pub u64);

impl Slot {
    /// What a `void` method returns. It is also null, zero and `false`.
    pub const VOID: Self = Self(0);

    pub fn get<T: Value>(self) -> T {
        T::from_slot(self)
    }
}

/// A Rust type that stands for a Java type.
pub trait Value: Copy + Into<Slot> {
    /// How many slots it takes in a frame.
    const SLOTS: usize;

    fn from_slot(slot: Slot) -> Self;
}

macro_rules! values {
    ($($type:ty: $slots:literal, |$value:ident| $encode:expr, |$bits:ident| $decode:expr;)*) => {$(
        impl From<$type> for Slot {
            fn from($value: $type) -> Self {
                Self($encode)
            }
        }

        impl Value for $type {
            const SLOTS: usize = $slots;

            fn from_slot(Slot($bits): Slot) -> Self {
                $decode
            }
        }
    )*};
}

values! {
    bool: 1, |value| value.into(),           |bits| bits as u32 != 0;
    i32:  1, |value| value as u64,           |bits| bits as i32;
    i64:  2, |value| value as u64,           |bits| bits as i64;
    f32:  1, |value| value.to_bits().into(), |bits| f32::from_bits(bits as u32);
    f64:  2, |value| value.to_bits(),        |bits| f64::from_bits(bits);
    Ref:  1, |value| value.0 as u64,         |bits| Ref(bits as Address);
}

/// How a value lies in a field or an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Primitive(Primitive),
    Reference,
}

impl Storage {
    /// Its size in bytes.
    pub fn size(self) -> usize {
        match self {
            Self::Primitive(primitive) => primitive.size(),
            Self::Reference => size_of::<Ref>(),
        }
    }

    /// How many slots it takes in a frame.
    pub fn slots(self) -> usize {
        match self {
            Self::Primitive(primitive) => primitive.kind().slots(),
            Self::Reference => 1,
        }
    }

    /// Cuts an `int` down to this type, as storing it or returning it does.
    pub fn narrow(self, value: Slot) -> Slot {
        match self {
            Self::Primitive(Primitive::Boolean) => Slot(value.0 & 1),
            Self::Primitive(Primitive::Byte) => i32::from(value.0 as i8).into(),
            Self::Primitive(Primitive::Char) => i32::from(value.0 as u16).into(),
            Self::Primitive(Primitive::Short) => i32::from(value.0 as i16).into(),
            _ => value,
        }
    }
}

impl From<FieldType<'_>> for Storage {
    fn from(field_type: FieldType<'_>) -> Self {
        match field_type {
            FieldType::Primitive(primitive) => Self::Primitive(primitive),
            _ => Self::Reference,
        }
    }
}
